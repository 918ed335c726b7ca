import type { z } from 'zod';
import { createUnknownNameError } from '../common/names.ts';
import { toSingleLine } from '../common/text.ts';
import type { Operation } from '../runtime/operation.ts';
import { agents } from './agents/operations.ts';
import { approvals } from './approvals/operations.ts';
import { getApproval, requestApproval } from './approvals/relay-operations.ts';
import { bridges } from './bridges/operations.ts';
import { chief } from './chief/operations.ts';
import { documents } from './documents/operations.ts';
import { elections } from './elections/operations.ts';
import { why } from './elections/why-operation.ts';
import { claims } from './items/claim-operations.ts';
import { importItems } from './items/import-operation.ts';
import { items } from './items/operations.ts';
import { itemReads } from './items/read-operations.ts';
import { land, landed } from './landings/operations.ts';
import { launches } from './launches/operations.ts';
import { evidence, machines } from './machines/operations.ts';
import { get, send } from './messages/operations.ts';
import { reply } from './messages/reply-operation.ts';
import { channels } from './notices/channel-operations.ts';
import { notices } from './notices/operations.ts';
import { obligations } from './obligations/operations.ts';
import { policy, projects } from './projects/operations.ts';
import { answer } from './questions/operations.ts';
import { history } from './reports/history-operations.ts';
import { report } from './reports/operations.ts';
import { recap } from './reports/recap-operations.ts';
import { status } from './reports/status-operations.ts';
import { mail } from './requests/operations.ts';
import { rooms } from './rooms/operations.ts';
import { list, post, preview } from './rooms/post-operations.ts';
import { seats } from './seats/operations.ts';
import { hooks } from './sessions/hook-operations.ts';
import { sessions } from './sessions/operations.ts';
import { toolCalls } from './sessions/tool-call-operations.ts';
import { tokens } from './tokens/operations.ts';
import { topics } from './topics/operations.ts';
import { turns, wakes } from './turns/operations.ts';
import { relay } from './turns/relay-operations.ts';
import { waits } from './waits/operations.ts';

const groups = {
  messages: { post, preview, list, send, reply, get, why },
  wakes,
  turns,
  elections,
  agents,
  rooms,
  items: { ...items, import: importItems, ...itemReads, ...claims, land },
  documents,
  sessions,
  toolCalls,
  seats,
  obligations,
  chief,
  topics,
  machines,
  launches,
  evidence,
  relay: { ...relay, landed, requestApproval, getApproval },
  hooks,
  mail,
  report,
  notices: { ...notices, answer },
  approvals,
  channels,
  bridges,
  recap,
  history,
  projects,
  policy,
  tokens,
  status,
  waits,
};

type Groups = typeof groups;

type Method<Declared> =
  Declared extends Operation<infer Input, infer Output>
    ? Record<never, never> extends z.input<Input>
      ? (input?: z.input<Input>) => Promise<z.output<Output>>
      : (input: z.input<Input>) => Promise<z.output<Output>>
    : never;

/** Every operation as a typed method: `api.messages.post({ room, text })`. */
export type Api = {
  readonly [Group in keyof Groups]: { readonly [Name in keyof Groups[Group]]: Method<Groups[Group][Name]> };
};

/** Every operation by its full name, such as `messages.post`. */
export const operations: ReadonlyMap<string, Operation> = new Map(
  Object.entries(groups).flatMap(([group, members]) =>
    Object.entries(members).map(([name, declared]): [string, Operation] => [`${group}.${name}`, declared]),
  ),
);

export function getOperation(name: string): Operation {
  const declared = operations.get(name);
  if (!declared)
    throw createUnknownNameError('operation', toSingleLine(name, 80), [...operations.keys()], '/openapi.json');
  return declared;
}
