import type { Command } from 'commander';
import { WatchbillError } from '../common/errors.ts';
import { formatCount, formatDuration } from '../common/text.ts';
import type { Api } from '../protocol/api.ts';
import {
  defineCommand,
  defineGroup,
  fetchAllPages,
  parseChoice,
  parseList,
  parseNumber,
  readTextArgument,
} from './command.ts';
import { formatAge, formatTable, indentText } from './format.ts';

type ChiefConfig = Awaited<ReturnType<Api['chief']['set']>>;
type Figures = Awaited<ReturnType<Api['chief']['get']>>['figures'];
type Run = Awaited<ReturnType<Api['chief']['run']>>;
type Permission = ChiefConfig['authority'][number];
type Decision = Run['decisions'][number];

function parseNumericId(text: string, command: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new WatchbillError('invalid_input', `"${text}" is not a number from \`watchbill chief ${command}\`.`);
}

/** Relative, because most deadlines are 24 hours away and a time of day would be ambiguous. */
function formatTimeUntil(time: string): string {
  const seconds = Math.round((Date.parse(time) - Date.now()) / 1_000);
  return seconds > 0 ? `in ${formatDuration(seconds)}` : 'now';
}

function formatConfigLines({ brain, agent, authority, generation, wakes, waitingFor, until }: ChiefConfig): string[] {
  return [
    `Brain      ${agent === null ? brain : `the agent ${agent}`} (generation ${generation}, ${formatCount(wakes, 'run')} so far)`,
    `Authority  ${authority.join(', ')}`,
    `Waits for  ${waitingFor}${until ? `, ${formatTimeUntil(until)}` : ''}`,
  ];
}

function formatFigureLines(figures: Figures, hours: number): string[] {
  const {
    runs,
    runsWithEffect,
    failedRuns,
    unknownOutcomes,
    closureSecondsMedian: median,
    closureSecondsP95: p95,
  } = figures;
  const share = runs > 0 ? ` (${Math.round((runsWithEffect / runs) * 100)}%)` : '';
  const latency =
    median === null || p95 === null ? '' : `, in a median of ${formatDuration(median)} (p95 ${formatDuration(p95)})`;
  const rows = figures.pending.map(({ reason, count, oldestSeconds }) => [
    reason,
    count,
    formatDuration(oldestSeconds),
  ]);
  return [
    `In the last ${formatDuration(hours * 3_600)}:`,
    `  Runs      ${runs}, of which ${runsWithEffect}${share} changed work, ${failedRuns} failed and ${unknownOutcomes} had an unknown outcome`,
    `  Resolved  ${formatCount(figures.resolved, 'obligation')}${latency}`,
    `  Repairs   ${figures.ownerRepairs} by the owner`,
    `  Retries   ${figures.deliveryRetries} of wakes`,
    '',
    ...formatTable(['PENDING BECAUSE', 'COUNT', 'OLDEST'], rows, 'No obligation is pending.'),
  ];
}

const resultSuffixes: Readonly<Record<Decision['result'], string>> = {
  applied: '',
  stale: ' (stale: its subject had changed)',
  repeated: ' (not sent: the owner knows already)',
  void: ' (void)',
};

function formatRunLines({ id, brain, state, startedAt, error, obligations, decisions }: Run): string[] {
  const skipped = obligations.filter((offered) => !decisions.some(({ obligation }) => obligation === offered));
  return [
    `Run ${id} by ${brain}, ${formatAge(startedAt)}: ${state}.${error ? ` ${error}` : ''}`,
    ...decisions.map(({ obligation, action, agent, session, minutes, note, result }) => {
      const object = { assign: agent, adopt: session, defer: `${minutes} min` }[action as string];
      return `  ${obligation}: ${action}${object ? ` ${object}` : ''}${resultSuffixes[result]}${note && `. ${indentText(note)}`}`;
    }),
    ...(skipped.length > 0 ? [`  Not decided: ${skipped.join(', ')}`] : []),
  ];
}

function registerConfig(chief: Command, example: string): void {
  defineCommand<[], { hours?: number }>(chief, 'show', {
    summary: 'Show its brain, what it waits for, and the effect that it has had',
    example: 'chief show --hours 168',
    isDefault: true,
    options: [['--hours <count>', 'how far the figures look back; 24 by default', parseNumber]],
    async run(api, _, { hours = 24 }) {
      const json = await api.chief.get({ hours });
      return { json, text: [...formatConfigLines(json), '', ...formatFigureLines(json.figures, hours)] };
    },
  });

  defineCommand<[], { brain?: ChiefConfig['brain']; agent?: string; allow?: string[]; deny?: string[] }>(chief, 'set', {
    summary: 'Change its brain or its authority',
    example,
    options: [
      ['--brain <kind>', 'rules, model (the one in WATCHBILL_CHIEF_MODEL) or off', parseChoice],
      ['--agent <name>', 'make this agent its brain'],
      ['--allow <decisions>', 'add to its authority, such as abandon or assign-any', parseList],
      ['--deny <decisions>', 'take from its authority', parseList],
    ],
    async run(api, _, { brain, agent, allow = [], deny = [] }) {
      // `chief.set` supersedes the current run, so reject a call that changes nothing.
      if (brain === undefined && agent === undefined && allow.length + deny.length === 0)
        throw new WatchbillError('invalid_input', 'Say what to change: --brain, --agent, --allow or --deny.');
      const granted = [...(await api.chief.get()).authority, ...allow.map(parseChoice)];
      // Send unknown `deny` values so that the server rejects them. Ignoring a typo would leave the permission granted.
      const unknownDenials = deny
        .map(parseChoice)
        .filter((permission) => ![...granted, 'abandon', 'assign-any'].includes(permission));
      const authority = [
        ...granted.filter((permission) => !deny.map(parseChoice).includes(permission)),
        ...unknownDenials,
      ] as Permission[];
      const json = await api.chief.set({ brain, agent, authority });
      return { json, text: formatConfigLines(json) };
    },
  });

  defineCommand(chief, 'rotate', {
    summary: 'Give it a fresh conversation now',
    example: 'chief rotate',
    async run(api) {
      const json = await api.chief.rotate();
      return { json, text: formatConfigLines(json) };
    },
  });
}

function registerReview(chief: Command): void {
  defineCommand(chief, 'obligations', {
    summary: 'List what needs a decision, with its age and why it waits',
    example: 'chief obligations',
    async run(api) {
      const obligations = await fetchAllPages(
        (page) => api.obligations.list({ ...page, pending: true }),
        (page) => page.obligations,
      );
      const rows = obligations
        .toReversed()
        .map(({ id, kind, items, createdAt, reason, dueAt, evidence }) => [
          id,
          kind,
          items.join(', ') || null,
          formatAge(createdAt),
          reason,
          dueAt === null ? 'you' : `chief, ${formatTimeUntil(dueAt)}`,
          evidence.at(-1)?.text ?? null,
        ]);
      const heading = ['ID', 'KIND', 'ITEMS', 'OPENED', 'REASON', 'NEXT', 'LAST EVIDENCE'];
      return { json: { obligations }, text: formatTable(heading, rows, 'No obligation is pending.') };
    },
  });

  defineCommand<[string | undefined]>(chief, 'runs [id]', {
    summary: 'Show its last twenty runs, or one, with their decisions',
    example: 'chief runs 12',
    async run(api, [id]) {
      const runs = id
        ? [await api.chief.run({ id: parseNumericId(id, 'runs') })]
        : (await api.chief.runs({ limit: 20 })).runs;
      return {
        json: { runs },
        text: runs.length > 0 ? runs.toReversed().flatMap(formatRunLines) : 'It has not run yet.',
      };
    },
  });

  defineCommand<[string, string, string[]], Partial<Pick<Decision, 'agent' | 'session' | 'minutes'>>>(
    chief,
    'decide <obligation> <decision> [note...]',
    {
      summary: 'Decide one by hand: close, release, abandon, adopt, assign, retire, resend or defer',
      example: 'chief decide 7 assign "The tests still fail." --agent dba',
      options: [
        ['--agent <name>', 'for assign'],
        ['--session <id>', 'for adopt'],
        ['--minutes <count>', 'for defer', parseNumber],
      ],
      async run(api, [obligation, action, words], { agent, session, minutes }) {
        const decision = {
          obligation: parseNumericId(obligation, 'obligations'),
          action: parseChoice(action) as Decision['action'],
          note: await readTextArgument(words),
        };
        const json = await api.chief.decide({ decisions: [{ ...decision, agent, session, minutes }] });
        return { json, text: formatRunLines(json) };
      },
    },
  );
}

export function register(program: Command): void {
  const example = 'chief set --agent lead --allow abandon';
  const chief = defineGroup(program, 'chief', 'Set up the reviewer, see what it decides, or decide yourself', example);
  registerConfig(chief, example);
  registerReview(chief);
}
