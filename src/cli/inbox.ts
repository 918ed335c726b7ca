import type { Command } from 'commander';
import { toSingleLine } from '../common/text.ts';
import type { Api } from '../protocol/api.ts';
import { defineCommand, fetchAllPages, readTextArgument } from './command.ts';
import { InvalidArgumentError } from './commander.ts';
import { describeItemState, formatAge, formatUsageLines, type ItemSummary } from './format.ts';

type Notice = Awaited<ReturnType<Api['notices']['list']>>['notices'][number];

function formatNoticeLine({ id, at, project, text, awaitsAnswer }: Notice): string {
  return `${awaitsAnswer ? '?' : ' '} ${String(id).padStart(4)} ${formatAge(at).padStart(11)}  ${project === 'default' ? '' : `[${project}] `}${text}`;
}

function formatAnswerHint(notices: readonly Notice[]): string[] {
  const question = notices.find(({ awaitsAnswer }) => awaitsAnswer);
  if (!question) return [];
  const hasApproval = notices.some(({ awaitsAnswer, approval }) => awaitsAnswer && approval !== null);
  return [
    '',
    `A "?" awaits your answer: watchbill answer ${question.id} "…"`,
    ...(hasApproval ? ['To decide approvals: watchbill approve'] : []),
  ];
}

/** Parses a duration before now (`8h`), the latest occurrence of a local time (`22:00`), or an ISO date. */
function parseSince(input: string): string {
  // Reject months and milliseconds, whose "m" would otherwise parse as minutes.
  const [, count, unit = ''] = /^(\d+(?:\.\d+)?) *(?!mo|ms)([mhdw])[a-z]*$/.exec(input.trim().toLowerCase()) ?? [];
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(input.trim()) ?? [];
  let ms = /^\d{4}-\d\d-\d\d/.test(input) ? Date.parse(input.length === 10 ? `${input}T00:00` : input) : Number.NaN;
  if (count) ms = Math.max(0, Date.now() - Number(count) * ({ m: 1, h: 60, d: 1_440, w: 10_080 }[unit] ?? 0) * 60_000);
  if (hour) {
    const time = new Date();
    if (time.setHours(Number(hour), Number(minute), 0, 0) > Date.now()) time.setDate(time.getDate() - 1);
    ms = time.getTime();
  }
  if (Number.isNaN(ms)) throw new InvalidArgumentError('Write it like 8h, 2d, 22:00 or 2027-01-31.');
  return new Date(ms).toISOString();
}

function formatSection(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', heading, ...lines] : [];
}

function formatItemLines(items: readonly ItemSummary[]): string[] {
  return items.map((item) => {
    const detail = item.status === 'cancelled' ? 'cancelled' : describeItemState(item);
    return `  ${item.ref} ${toSingleLine(item.title, 100)}${detail && ` (${detail})`}`;
  });
}

export function register(program: Command): void {
  defineCommand<[], { all?: boolean; peek?: boolean }>(program, 'inbox', {
    summary: 'Show unread notices and open questions, and mark them read',
    example: 'inbox',
    options: [
      ['--all', 'show those that were read too'],
      ['--peek', 'leave them unread'],
    ],
    async run(api, _, { all, peek }) {
      const notices = await fetchAllPages(
        (page) => api.notices.list({ ...page, inbox: !all }),
        (page) => page.notices,
      );
      const unread = peek ? [] : notices.filter(({ state }) => state !== 'read').map(({ id }) => id);
      while (unread.length > 0) await api.notices.read({ ids: unread.splice(0, 1_000) });
      return {
        json: { notices },
        text:
          notices.length > 0 ? [...notices.map(formatNoticeLine), ...formatAnswerHint(notices)] : 'Nothing needs you.',
      };
    },
  });

  defineCommand<[string, string[]]>(program, 'answer <notice> <text...>', {
    summary: 'Answer a notice, by its number or its item; this unblocks the item and wakes whoever asked',
    example: 'answer WB-1 "Use the staging database."',
    async run(api, [noticeOrItem, words]) {
      const number = /^#?(\d+)$/.exec(noticeOrItem)?.[1];
      const json = await api.notices.answer({
        ...(number ? { id: Number(number) } : { item: noticeOrItem }),
        text: await readTextArgument(words),
      });
      const effects = [
        json.unblocked && `${json.unblocked} is unblocked.`,
        json.woken && `${json.woken} gets your answer.`,
      ];
      return { json, text: [`Answered notice ${json.id}.`, ...effects].filter(Boolean).join(' ') };
    },
  });

  defineCommand<[string[]], { outcome?: boolean }>(program, 'notify <text...>', {
    summary: 'Send the owner a notice, from a script or to try a channel',
    example: 'notify "The nightly build failed."',
    options: [['--outcome', 'it is news, and needs no attention']],
    async run(api, [words], { outcome }) {
      const json = await api.notices.create({
        text: await readTextArgument(words),
        kind: outcome ? 'outcome' : 'attention',
      });
      return { json, text: `Wrote notice ${json.id}.` };
    },
  });

  defineCommand<[], { since?: string }>(program, 'recap', {
    summary: 'Show what finished, what is blocked, the open questions and the usage',
    example: 'recap --since 22:00',
    options: [['--since <time>', 'such as 8h, 22:00 or 2027-01-31; 24h by default', parseSince]],
    async run(api, _, options) {
      const json = await api.recap.get({ since: options.since });
      const turns = json.turns.map(({ agent, turns }) => `${agent} ${turns}`).join(', ');
      const text = [
        `Since ${formatAge(json.since)}: ${json.finished.filter(({ status }) => status === 'done').length} done, ${json.inReview.length} in review, ${json.blocked.length} blocked.`,
        ...formatSection('Finished', formatItemLines(json.finished)),
        ...formatSection('In review (watchbill item accept, or reopen)', formatItemLines(json.inReview)),
        ...formatSection('In progress', formatItemLines(json.inProgress)),
        ...formatSection('Blocked', formatItemLines(json.blocked)),
        ...formatSection('Open questions', [
          ...json.questions.map(formatNoticeLine),
          ...formatAnswerHint(json.questions),
        ]),
        ...formatSection(
          'Usage',
          [`Turns: ${turns || 'none'}`, ...formatUsageLines(json.modelUsage)].map((line) => `  ${line}`),
        ),
        ...(json.isCut ? ['', 'A list was cut short. `watchbill item list` has them all.'] : []),
      ];
      return { json, text };
    },
  });
}
