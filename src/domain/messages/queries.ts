import { WatchbillError } from '../../common/errors.ts';
import { createId, formatItemRef } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { acquireLocks } from '../../runtime/locks.ts';
import { Table } from '../../runtime/table.ts';
import { findTrackedRow, insertRow, trackRows } from '../../runtime/unit-of-work.ts';
import { defineReportTimer } from '../reports/schedule.ts';
import { roomTable } from '../rooms/table.ts';
import type { Route } from './routes.ts';

export interface Author {
  readonly authorKind: 'person' | 'agent' | 'system';
  readonly author: string;
  readonly authorAgentId: number | null;
  readonly authorSessionId: string | null;
}

export interface Message extends Author {
  readonly id: string;
  readonly projectId: number;
  /** Null for direct mail. */
  readonly roomId: number | null;
  readonly text: string;
  readonly replyTo: string | null;
  readonly expectsReply: boolean;
  /** Whom it named or replied to, people and agents alike. */
  readonly addressees: readonly string[];
  /** The human message that started this message's chain of wakes. */
  readonly chainId: string;
  readonly route: Route | null;
  readonly routeReason: string | null;
  readonly addressed: boolean;
  readonly electionId: string | null;
  /** The item that it is about. */
  readonly itemId: number | null;
  readonly createdAtMs: number;
  /** Its position in its room. */
  readonly seq: number | null;
  /** For a person's message in a room. A dismissed one has a time and no answer. */
  readonly answerId: string | null;
  readonly answeredAtMs: number | null;
}

export const messageTable: Table<Message> = new Table<Message>({
  name: 'messages',
  immutable: [
    'projectId',
    'roomId',
    'seq',
    'authorKind',
    'author',
    'authorAgentId',
    'authorSessionId',
    'text',
    'replyTo',
    'expectsReply',
    'addressees',
    'chainId',
    'route',
    'routeReason',
    'addressed',
    'itemId',
    'createdAtMs',
  ],
  mutable: ['electionId', 'answerId', 'answeredAtMs'],
  // Mail for the steering role may have no seat, and so no request.
  timers: [
    defineReportTimer<Message>((_, { projectId, addressees }) => (addressees[0] === 'steering' ? [projectId] : [])),
  ],
});

/** A message as its readers see it. */
export interface Mail {
  id: string;
  room: string | null;
  author: string;
  from: Author['authorKind'];
  text: string;
  replyTo: string | null;
  expectsReply: boolean;
  /** The item that it is about, such as `WB-12`. */
  item: string | null;
  at: string;
}

export type MailRow = Omit<Mail, 'at' | 'item'> & Pick<Message, 'createdAtMs' | 'itemId' | 'chainId'>;

/** Selects a `MailRow` from a message `m`. */
export const mailColumns: Fragment = new Fragment(`
  m.id, (select name from watchbill.rooms where id = m.room_id) as room, m.author, m.author_kind as "from", m.text,
  m.reply_to, m.expects_reply, m.item_id, m.chain_id, m.created_at`);

export function toMail({ id, room, author, from, text, replyTo, expectsReply, itemId, createdAtMs }: MailRow): Mail {
  return {
    id,
    room,
    author,
    from,
    text,
    replyTo,
    expectsReply,
    item: formatItemRef(itemId),
    at: toIsoTimestamp(createdAtMs),
  };
}

export function toPersonAuthor(author: string): Author {
  return { authorKind: 'person', author, authorAgentId: null, authorSessionId: null };
}

export const system: Author = { ...toPersonAuthor('watchbill'), authorKind: 'system' };

export type Draft = Author & Pick<Message, 'projectId' | 'text'> & Partial<Message>;

export function composeMessage(tx: Transaction, draft: Draft): Message {
  const id = draft.id ?? createId('msg', tx.nowMs);
  const routing = { route: null, routeReason: null, addressed: false, addressees: [], electionId: null, itemId: null };
  return {
    id,
    roomId: null,
    replyTo: null,
    expectsReply: false,
    chainId: id,
    createdAtMs: tx.nowMs,
    seq: null,
    answerId: null,
    answeredAtMs: null,
    ...routing,
    ...draft,
  };
}

export function insertMessage(tx: Transaction, message: Message): Message {
  return insertRow(tx, messageTable, message);
}

export async function findMessage(tx: Transaction, id: string): Promise<Message | undefined> {
  return findTrackedRow(tx, messageTable, id) ?? (await tx.first(messageTable.getSelect(id)));
}

/** In the order of `ids`. Those that this transaction already has are not read again. */
async function listByIds<Row extends { id: string }>(
  ids: readonly string[],
  findKnown: (id: string) => Row | undefined,
  read: (ids: string[]) => Promise<Row[]>,
): Promise<Row[]> {
  const unknownIds = ids.filter((id) => !findKnown(id));
  const rowsById = new Map((unknownIds.length === 0 ? [] : await read(unknownIds)).map((row) => [row.id, row]));
  return ids.flatMap((id) => findKnown(id) ?? rowsById.get(id) ?? []);
}

export function listMessages(tx: Transaction, ids: readonly string[]): Promise<Message[]> {
  return listByIds(
    ids,
    (id) => findTrackedRow(tx, messageTable, id),
    (unknownIds) =>
      tx.all(sql<Message>`select ${messageTable.columns} from watchbill.messages where id = any(${unknownIds})`),
  );
}

/** Locks the room, and returns those of the messages that are in it. */
export async function lockRoomMessages(tx: Transaction, roomId: number, ids: readonly string[]): Promise<Message[]> {
  acquireLocks(tx, 'room', [roomId]);
  return trackRows(
    tx,
    messageTable,
    (await listMessages(tx, ids)).filter((message) => message.roomId === roomId),
  );
}

export function toMailRow(message: Message, room: string | null): MailRow {
  return { ...message, room, from: message.authorKind };
}

export function readMailRows(tx: Transaction, ids: readonly string[]): Promise<MailRow[]> {
  const findKnown = (id: string): MailRow | undefined => {
    const message = findTrackedRow(tx, messageTable, id);
    const room = message?.roomId === null ? null : findTrackedRow(tx, roomTable, message?.roomId ?? 0)?.name;
    return message && room !== undefined ? toMailRow(message, room) : undefined;
  };
  return listByIds(ids, findKnown, (unknownIds) =>
    tx.all(sql<MailRow>`select ${mailColumns} from watchbill.messages m where id = any(${unknownIds})`),
  );
}

export async function readMail(tx: Transaction, ids: readonly string[]): Promise<Mail[]> {
  return (await readMailRows(tx, ids)).map(toMail);
}

export function createUnknownMessageError(id: string, where = ''): WatchbillError {
  return new WatchbillError('not_found', `There is no message "${id}"${where}. Use the id that came with the message.`);
}

export type Origin = Pick<Message, 'roomId' | 'itemId'>;

export async function getMessageOrigins(tx: Transaction, ids: readonly string[]): Promise<Origin[]> {
  if (ids.length === 0) return [];
  return tx.all(sql<Origin>`select distinct room_id, item_id from watchbill.messages where id = any(${ids})`);
}

export async function getLastHumanMessageId(tx: Transaction, projectId: number): Promise<string | undefined> {
  const row = await tx.first(sql<{ id: string }>`
    select id from watchbill.messages where project_id = ${projectId} and author_kind = 'person'
    order by created_at desc limit 1`);
  return row?.id;
}

export async function hasReplied(tx: Transaction, agentId: number, messageIds: readonly string[]): Promise<boolean> {
  return (
    (await tx.first(
      sql`select from watchbill.messages where reply_to = any(${messageIds}) and author_agent_id = ${agentId} limit 1`,
    )) !== undefined
  );
}

/** Where a reply to it would go. */
export function getMessageLocation({ room, author }: Pick<Mail, 'room' | 'author'>): string {
  return room ?? `@${author}`;
}
