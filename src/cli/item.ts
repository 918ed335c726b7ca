import type { Command } from 'commander';
import { WatchbillError } from '../common/errors.ts';
import type { Api } from '../protocol/api.ts';
import {
  defineCommand,
  defineGroup,
  fetchAllPages,
  type Output,
  parseChoice,
  parseList,
  readText,
  readTextArgument,
} from './command.ts';
import { describeItemState, formatAddedLine, formatAge, formatTable, type ItemSummary, indentText } from './format.ts';
import { importItemList, type ListOptions } from './item-import.ts';

type Update = Parameters<Api['items']['update']>[0];
type Content = Pick<Update, 'body' | 'priority' | 'after' | 'documents' | 'accept'> & { bodyFile?: string };

/** Item references contain no spaces, so both spaces and commas are separators. */
function parseRefs(value: string, previous?: string[]): string[] {
  return parseList(value.replace(/\s+/g, ','), previous);
}

/** Also accepts the displayed form, such as "in review". */
function parseStatus(value: string): string {
  return parseChoice(value).replace(/[\s_]+/g, '-');
}

const contentOptions = [
  ['--body <text>', 'what is wanted, in full'],
  ['--body-file <path>', 'the same from a file; "-" is standard input'],
  ['--priority <level>', 'low, normal, high or urgent', parseChoice],
  ['--after <items>', 'the items that must be done first', parseRefs],
  ['--documents <names>', 'the strategy documents that it belongs to', parseList],
  ['--accept <rule>', '"review" waits for you, and "auto" closes it on its outcome', parseChoice],
] as const;

async function readItemContent({
  body,
  bodyFile,
  priority,
  after,
  documents,
  accept,
}: Content): Promise<Omit<Content, 'bodyFile'>> {
  if (body !== undefined && bodyFile !== undefined)
    throw new WatchbillError('invalid_input', 'Give either --body or --body-file.');
  return { body: bodyFile === undefined ? body : await readText(bodyFile), priority, after, documents, accept };
}

function formatChange(item: ItemSummary): Output {
  const detail = describeItemState(item);
  return { json: item, text: `${item.ref} is ${item.status.replace('-', ' ')}${detail && ` (${detail})`}.` };
}

function registerReads(item: Command, example: string): void {
  defineCommand<[], { status?: ItemSummary['status'] }>(item, 'list', {
    summary: 'List the unfinished items',
    example: 'item list --status done',
    isDefault: true,
    options: [['--status <status>', 'open, in-progress, in-review, done or cancelled', parseStatus]],
    async run(api, _, { status }) {
      const items = await fetchAllPages(
        (page) => api.items.list({ ...page, status }),
        (page) => page.items,
      );
      const rows = items.map((entry) => [
        entry.ref,
        entry.status,
        entry.priority,
        entry.title,
        describeItemState(entry),
      ]);
      const empty = status
        ? `No item is ${status.replace('-', ' ')}.`
        : `No unfinished items. Try: watchbill ${example}`;
      const reported = items.find((entry) => entry.status === 'in-review' && entry.landing?.state !== 'open');
      const hint = reported
        ? ['', `An item in review waits for you: watchbill item accept ${reported.ref}, or reopen`]
        : [];
      return {
        json: { items },
        text: [...formatTable(['ITEM', 'STATUS', 'PRIORITY', 'TITLE', ''], rows, empty), ...hint],
      };
    },
  });

  defineCommand<[string]>(item, 'show <item>', {
    summary: 'Show an item with its history',
    example: 'item show WB-1',
    async run(api, [ref]) {
      const json = await api.items.get({ ref });
      const text = [
        `${json.ref} ${indentText(json.title)}`,
        [json.status, `${json.priority} priority`, describeItemState(json)].filter(Boolean).join(', '),
        `Accept: ${json.accept}`,
        `Added by: ${json.createdBy}`,
        ...(json.usage.tokens + json.usage.dollars > 0
          ? [`Usage: ${json.usage.tokens} tokens, $${json.usage.dollars.toFixed(2)}`]
          : []),
        ...(json.documents.length > 0 ? [`Documents: ${json.documents.map(({ name }) => name).join(', ')}`] : []),
        ...json.dependencies.map(({ ref, title, status }) => `After ${ref} (${status}): ${indentText(title)}`),
        ...(json.body ? ['', `    ${indentText(json.body)}`] : []),
        ...(json.notes.length > 0 ? [''] : []),
        ...json.notes.map(
          ({ at, kind, author, text }) =>
            `${formatAge(at).padStart(11)}  ${kind === 'event' ? '' : `${author} (${kind}): `}${indentText(text)}`,
        ),
      ];
      return { json, text };
    },
  });
}

type AddOptions = Content & ListOptions & { assign?: string; frozen?: boolean; from?: string };

function registerAdd(item: Command, example: string): void {
  defineCommand<[string[]], AddOptions>(item, 'add [title...]', {
    summary: 'Add an item to the backlog, or many from a list',
    example,
    options: [
      ...contentOptions,
      ['--assign <agent>', 'invite this agent'],
      ['--frozen', 'keep it out of the backlog for now'],
      ['--key <key>', 'an idempotency key, so that a repeated command adds it once'],
      ['--from <file>', 'add each entry of a plain list, a Markdown checklist or JSON; "-" is standard input'],
      ['--chain', 'with --from: each entry comes after the one before'],
      ['--again', 'with --from: also add entries whose title the project already has'],
    ],
    async run(api, [words], options) {
      const { assign, frozen, key, from } = options;
      const throwInputError = (message: string): never => {
        throw new WatchbillError('invalid_input', message);
      };
      if ((from === undefined) === (words.length === 0))
        throwInputError('Give either a title, or a list with --from FILE.');
      if (from === undefined && (options.chain || options.again))
        throwInputError('--chain and --again need --from FILE.');
      if (from === '-' && options.bodyFile === '-')
        throwInputError('Only one of --from and --body-file can be standard input.');
      const shared = { ...(await readItemContent(options)), assign, frozen };
      if (from !== undefined) return importItemList(api, await readText(from), shared, options);
      const json = await api.items.create({ title: await readTextArgument(words), ...shared, key });
      return { json, text: formatAddedLine(json) };
    },
  });
}

function registerEdits(item: Command): void {
  defineCommand<[string], Content & { title?: string }>(item, 'set <item>', {
    summary: 'Change an item; --after and --documents replace their lists',
    example: 'item set WB-2 --priority high',
    options: [['--title <text>', 'its title'], ...contentOptions],
    async run(api, [ref], options) {
      const changes = { title: options.title, ...(await readItemContent(options)) };
      if (Object.values(changes).every((value) => value === undefined))
        throw new WatchbillError(
          'invalid_input',
          'Say what to change, such as --priority high. --help lists the options.',
        );
      return formatChange(await api.items.update({ ref, ...changes }));
    },
  });

  defineCommand<[string, string]>(item, 'assign <item> <agent>', {
    summary: 'Invite an agent, now or once the item is runnable',
    example: 'item assign WB-1 dba',
    run: async (api, [ref, agent]) => formatChange(await api.items.assign({ ref, agent })),
  });

  defineCommand<[string, string[]]>(item, 'note <item> <text...>', {
    summary: 'Add a note',
    example: 'item note WB-1 "Staging has the same problem."',
    run: async (api, [ref, words]) => formatChange(await api.items.note({ ref, text: await readTextArgument(words) })),
  });

  defineCommand<[string, string[]]>(item, 'block <item> <reason...>', {
    summary: 'Hold an item back, for a reason',
    example: 'item block WB-1 "waiting for legal"',
    async run(api, [ref, words]) {
      return formatChange(await api.items.update({ ref, blocked: await readTextArgument(words) }));
    },
  });

  defineCommand<[string, string[]], { assign?: string }>(item, 'reopen <item> [note...]', {
    summary: 'Send an item back to the backlog, saying what is still wanted',
    example: 'item reopen WB-1 "The test still fails." --assign dba',
    options: [['--assign <agent>', 'invite this agent']],
    run: async (api, [ref, words], { assign }) =>
      formatChange(await api.items.reopen({ ref, note: (await readTextArgument(words)) || undefined, assign })),
  });
}

const transitions: Readonly<Record<string, readonly [string, (api: Api, ref: string) => Promise<ItemSummary>]>> = {
  accept: ['Mark an item done', (api, ref) => api.items.accept({ ref })],
  cancel: ['Cancel an item for good', (api, ref) => api.items.cancel({ ref })],
  release: ['Take an item from its holder', (api, ref) => api.items.release({ ref })],
  unassign: ['Take an assignment back', (api, ref) => api.items.assign({ ref, agent: null })],
  freeze: ['Keep an item out of the backlog', (api, ref) => api.items.update({ ref, frozen: true })],
  unfreeze: ['Let a frozen item be worked on', (api, ref) => api.items.update({ ref, frozen: false })],
  unblock: ['Let a blocked item go on', (api, ref) => api.items.update({ ref, blocked: null })],
};

export function register(program: Command): void {
  const example = 'item add "Add an index on orders" --priority high';
  const item = defineGroup(program, 'item', 'Add, list, assign and accept work', example);
  registerReads(item, example);
  registerAdd(item, example);
  registerEdits(item);
  for (const [name, [summary, transition]] of Object.entries(transitions)) {
    defineCommand<[string]>(item, `${name} <item>`, {
      summary,
      example: `item ${name} WB-1`,
      run: async (api, [ref]) => formatChange(await transition(api, ref)),
    });
  }
}
