import { z } from 'zod';
import { getOperation } from '../domain/operations.ts';
import type { Session } from '../domain/sessions/state.ts';
import { isOperated } from '../protocol/surfaces.ts';

type Audience = 'workers' | 'operated' | 'chief' | 'all';

/** The operations that a model gets as tools: who is shown each, the fields that it needs, and when to use it. */
const declared: Readonly<Record<string, readonly [Audience, readonly string[], string]>> = {
  'messages.reply': [
    'workers',
    ['id', 'text', 'anyway'],
    'Answer a message, in its room or to its sender. If another agent answered first, yours is held and you are shown theirs.',
  ],
  'messages.send': [
    'workers',
    ['to', 'text', 'item', 'expectsReply'],
    'Write to an agent by name, to "steering" (whoever leads the work) or to "owner" (the person in charge). It wakes them, so send only what they must act on.',
  ],
  'messages.get': ['all', ['id'], 'Read a message in full, when you were shown only an excerpt.'],
  'wakes.ack': ['operated', ['id'], 'Confirm that you have read mail that needs no reply.'],
  'elections.pass': [
    'workers',
    ['messageId', 'reason'],
    'Decline a room message that another agent should answer. The next one is woken at once.',
  ],
  'elections.dismiss': ['workers', ['messageId'], 'Say that a room message needs no answer from anyone.'],
  'items.get': ['all', ['ref'], 'Read an item: its description, documents, notes and the results of its dependencies.'],
  'items.claim': [
    'workers',
    ['ref'],
    'Take an item before you work on it. Keep the fence that it returns: items_note, items_report and items_release need it.',
  ],
  'items.next': ['operated', [], 'Claim the best item that is ready, and read it.'],
  'items.note': ['workers', ['ref', 'fence', 'text'], 'Record progress or a finding on an item that you hold.'],
  'items.report': [
    'workers',
    ['ref', 'fence', 'kind', 'text'],
    'Finish an item that you hold. "outcome": it is done; say what you did and how you checked it. "blocked": ask the owner one question, then stop, and you are woken with the answer.',
  ],
  'items.land': [
    'workers',
    ['ref', 'fence', 'pullRequest'],
    'After you have opened a pull request for your item and set it to merge, give its address here and stop. You are woken when it is merged, closed or dropped from the queue.',
  ],
  'items.release': ['workers', ['ref', 'fence'], 'Give back an item that you will not finish.'],
  'items.create': [
    'workers',
    ['title', 'body', 'priority', 'after'],
    'Add work that you found but should not do now to the backlog.',
  ],
  'sessions.park': [
    'workers',
    ['reason', 'item'],
    'Say that you are waiting for something, then stop. You keep your items, and are woken by mail or when `item` is done.',
  ],
  'seats.take': [
    'workers',
    ['document'],
    'Become the steering seat, which gets the mail for "steering" and the fleet report. Only when asked to lead.',
  ],
  'report.get': [
    'workers',
    [],
    'If you hold a seat: read what work is available, who is stuck and why, each with its remedy.',
  ],
  'report.mend': ['workers', ['id'], 'If you hold a seat: carry out the remedy of one finding in the report.'],
  'topics.record': [
    'workers',
    ['run', 'topics'],
    'At the end of a discovery run, record its topics and learn which were seen or covered before.',
  ],
  'chief.decide': ['chief', ['run', 'decisions'], 'Give all your decisions for the run that woke you, in one call.'],
};

export interface Tool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { type: 'object' };
  readonly annotations: { readOnlyHint: boolean; destructiveHint: false; openWorldHint: false };
}

const tools = Object.entries(declared).map(([operation, [audience, fields, description]]) => {
  const { input, effect } = getOperation(operation);
  const picked = z.object(Object.fromEntries(fields.map((field) => [field, (input as z.ZodObject).shape[field]])));
  const { $schema: _, ...inputSchema } = z.toJSONSchema(picked, { io: 'input' });
  const annotations = { readOnlyHint: effect === 'read', destructiveHint: false, openWorldHint: false } as const;
  const tool: Tool = {
    name: operation.replace('.', '_'),
    description,
    inputSchema: { ...inputSchema, type: 'object' },
    annotations,
  };
  return { operation, audience, tool };
});

/** Without a launched session, the caller may be anything, a chief included. */
export function listTools(session: Pick<Session, 'purpose' | 'surface'> | undefined): Tool[] {
  const isShown = (audience: Audience): boolean => {
    if (audience === 'all' || !session) return true;
    if (session.purpose === 'chief') return audience === 'chief';
    return audience === 'workers' || (audience === 'operated' && isOperated(session));
  };
  return tools.filter(({ audience }) => isShown(audience)).map(({ tool }) => tool);
}

export function getToolOperation(name: string): string | undefined {
  return tools.find(({ tool }) => tool.name === name)?.operation;
}
