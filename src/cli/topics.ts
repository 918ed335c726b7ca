import type { Command } from 'commander';
import { quoteText, toSingleLine } from '../common/text.ts';
import type { Api } from '../protocol/api.ts';
import { type GuardedResult, recordGuarded } from '../protocol/guarded-topics.ts';
import { defineCommand, defineGroup, fetchAllPages, parseChoice, printWarning, readText } from './command.ts';
import { formatAddedLine, formatAge, formatTable } from './format.ts';
import { parseList } from './lists.ts';

function formatOrdinal(count: number): string {
  const isTeen = Math.floor(count / 10) % 10 === 1;
  return `${count}${(!isTeen && ['th', 'st', 'nd', 'rd'][count % 10]) || 'th'}`;
}

function formatTopicLine({ name, times, covered, match }: GuardedResult['topics'][number]): string {
  const annotations = [
    times > 1 && `surfaced ${formatOrdinal(times)} time`,
    covered && 'marked covered',
    match &&
      match.name !== name &&
      `${match.grade === 'same' ? 'same as' : 'related to'} ${quoteText(match.name, 200)}`,
  ].filter(Boolean);
  return `${toSingleLine(name, Number.POSITIVE_INFINITY)}${annotations.length > 0 ? `  (${annotations.join(', ')})` : ''}`;
}

type PromoteOptions = Pick<Parameters<Api['topics']['promote']>[0], 'title' | 'priority' | 'assign'>;

function registerRecord(topics: Command, example: string): void {
  defineCommand<[string | undefined], { run?: string; domain?: string; dryRun?: boolean }>(topics, 'record [file]', {
    summary: 'Record a run’s topics, as lines or JSON from a file or standard input, and print them annotated',
    example,
    options: [
      ['--run <id>', 'names the run, so that recording it again changes nothing'],
      ['--domain <text>', 'the field that they belong to'],
      ['--dry-run', 'annotate, and write nothing'],
    ],
    async run(api, [file = '-'], { run = crypto.randomUUID(), domain, dryRun }) {
      const parsedTopics = parseList(await readText(file, { mayBeEmpty: true }), (message) =>
        printWarning(`warning: ${message}`),
      ).map(({ text, fields }) => ({
        name: text,
        domain: typeof fields.domain === 'string' && fields.domain.trim() ? fields.domain : domain,
      }));
      const json = await recordGuarded(api.topics.record, { run, topics: parsedTopics, dryRun }, printWarning);
      if (json.repeated) printWarning(`warning: the run "${run}" was recorded before, so nothing changed.`);
      // An unavailable topic queue must not fail the caller's pipeline, but invalid input must.
      const failed = json.warning?.code === 'invalid_input' || json.warning?.code === 'too_large';
      return { json, text: json.topics.map(formatTopicLine), failed };
    },
  });
}

export function register(program: Command): void {
  const example = 'topics record found.txt --run 2027-01-31';
  const topics = defineGroup(program, 'topics', 'Remember what discovery runs surface, and what is covered', example);
  registerRecord(topics, example);

  defineCommand<[], { covered?: boolean; open?: boolean }>(topics, 'list', {
    summary: 'List the topics, newest first',
    example: 'topics list --open',
    isDefault: true,
    options: [
      ['--covered', 'only those that are covered'],
      ['--open', 'only those that are not'],
    ],
    async run(api, _, options) {
      const covered = options.covered === options.open ? undefined : options.covered === true;
      const all = await fetchAllPages(
        (page) => api.topics.list({ ...page, covered }),
        (page) => page.topics,
      );
      const rows = all.map((topic) => [
        topic.times,
        formatAge(topic.lastSurfacedAt),
        topic.coveredAt?.slice(0, 10) ?? null,
        topic.item,
        topic.domain || null,
        topic.name,
      ]);
      return {
        json: { topics: all },
        text: formatTable(
          ['TIMES', 'LAST', 'COVERED', 'ITEM', 'DOMAIN', 'TOPIC'],
          rows,
          `No such topics. Try: watchbill ${example}`,
        ),
      };
    },
  });

  for (const [verb, summary] of [
    ['cover', 'Mark a topic as dealt with'],
    ['uncover', 'Take that mark away'],
  ] as const) {
    defineCommand<[string[]]>(topics, `${verb} <name...>`, {
      summary,
      example: `topics ${verb} "Gemma 4 chat templates"`,
      async run(api, [words]) {
        const json = await api.topics[verb]({ name: words.join(' ') });
        return { json, text: `${quoteText(json.name, 200)} is ${json.covered ? 'covered' : 'not covered'}.` };
      },
    });
  }

  defineCommand<[string[]], PromoteOptions>(topics, 'promote <name...>', {
    summary: 'Make an item of a topic, which is covered when that is done',
    example: 'topics promote "Gemma 4 chat templates" --assign writer',
    options: [
      ['--title <text>', 'the item’s title; by default the topic'],
      ['--priority <level>', 'low, normal, high or urgent', parseChoice],
      ['--assign <agent>', 'invite this agent'],
    ],
    async run(api, [words], { title, priority, assign }) {
      const json = await api.topics.promote({ name: words.join(' '), title, priority, assign });
      return { json, text: formatAddedLine(json) };
    },
  });
}
