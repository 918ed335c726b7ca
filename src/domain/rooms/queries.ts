import { createNameConflictError, createUnknownNameError, toNameKey } from '../../common/names.ts';
import { type Statement, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { recordLocks } from '../../runtime/locks.ts';
import { trackRow, updateRow } from '../../runtime/unit-of-work.ts';
import { type Presence, selectPresence } from '../agents/availability.ts';
import { cacheAgentNames } from '../agents/queries.ts';
import {
  composeMessage,
  insertMessage,
  type Mail,
  type MailRow,
  type Message,
  mailColumns,
  system,
  toMail,
} from '../messages/queries.ts';
import type { Project } from '../projects/queries.ts';
import { historyLineLength, historyLines, type PastLine } from '../routing/router.ts';
import { mirrorMessage } from './mirror.ts';
import type { Room, RoomSettings } from './table.ts';
import { roomTable } from './table.ts';

export const defaultSettings: RoomSettings = { routing: 'one-of-us', catchUp: 'backlog' };
export const roomAgentsMax = 500;
const recentPeopleMax = 200;
const { columns } = roomTable;

function trackLockedRoom(tx: Transaction, room: Room): Room {
  recordLocks(tx, 'room', [room.id]);
  return trackRow(tx, roomTable, room);
}

export async function lockRoomByName(tx: Transaction, project: Project, name: string): Promise<Room> {
  const row = await tx.first(sql<Room>`
    select ${columns} from watchbill.rooms where project_id = ${project.id} and name_key = ${toNameKey(name)}
    for no key update`);
  return row ? trackLockedRoom(tx, row) : throwUnknownRoom(tx, project, name);
}

function findRoom(tx: Transaction, project: Project, name: string): Promise<Room | undefined> {
  return tx.first(sql<Room>`
    select ${columns} from watchbill.rooms where project_id = ${project.id} and name_key = ${toNameKey(name)}`);
}

export async function getRoomByName(tx: Transaction, project: Project, name: string): Promise<Room> {
  return (await findRoom(tx, project, name)) ?? throwUnknownRoom(tx, project, name);
}

async function throwUnknownRoom(tx: Transaction, project: Project, name: string): Promise<never> {
  const rooms = await tx.all(sql<{ name: string }>`select name from watchbill.rooms where project_id = ${project.id}`);
  const roomNames = rooms.map((room) => room.name);
  throw createUnknownNameError('room', name, roomNames, 'watchbill room list');
}

export async function createRoom(
  tx: Transaction,
  project: Project,
  name: string,
  settings: RoomSettings,
): Promise<Room> {
  const row = await tx.first(insertRoom(project, name, settings));
  if (!row) throw createNameConflictError('room', name);
  return trackLockedRoom(tx, row);
}

export async function lockOrCreateRoom(tx: Transaction, project: Project, name: string): Promise<Room> {
  tx.write(insertRoom(project, name, defaultSettings));
  return lockRoomByName(tx, project, name);
}

function insertRoom(project: Project, name: string, { routing, catchUp }: RoomSettings): Statement<Room> {
  return sql<Room>`
    insert into watchbill.rooms (project_id, name, name_key, routing, catch_up)
    values (${project.id}, ${name}, ${toNameKey(name)}, ${routing}, ${catchUp})
    on conflict do nothing returning ${columns}`;
}

export interface RoomSummary extends RoomSettings {
  name: string;
  agents: string[];
}

/** If `memberId` is set, returns only the rooms of that agent. */
export function listRooms(
  tx: Transaction,
  projectId: number,
  memberId: number | null,
  afterKey: string,
  limit: number,
): Promise<RoomSummary[]> {
  return tx.all(sql<RoomSummary>`
    select name, routing, catch_up, array(
      select a.name from watchbill.members m join watchbill.agents a on a.id = m.agent_id
      where m.room_id = r.id order by a.id
    ) as agents
    from watchbill.rooms r where project_id = ${projectId} and name_key > ${afterKey}
      and (${memberId}::int is null or exists (select from watchbill.members where room_id = r.id and agent_id = ${memberId}))
    order by name_key limit ${limit}`);
}

/** Returns the room's agents ordered by id, with the fields that determine their availability. */
export async function getRoster(tx: Transaction, roomId: number): Promise<Presence[]> {
  const roster = await tx.all(sql<Presence>`
    ${selectPresence} join watchbill.members m on m.agent_id = a.id where m.room_id = ${roomId} order by m.agent_id`);
  cacheAgentNames(tx, roster);
  return roster;
}

/** Appends a message to `room`, which must be locked. */
export function appendMessage(tx: Transaction, room: Room, draft: Message): Message {
  const isNewPerson = draft.authorKind === 'person' && !room.people.includes(draft.author);
  updateRow(tx, roomTable, room, {
    lastSeq: room.lastSeq + 1,
    people: isNewPerson ? [...room.people, draft.author].slice(-recentPeopleMax) : room.people,
  });
  const message = insertMessage(tx, { ...draft, seq: room.lastSeq });
  mirrorMessage(tx, room.mirrors, message);
  return message;
}

export function getHistory(tx: Transaction, roomId: number): Promise<PastLine[]> {
  return tx.all(sql<PastLine>`
    select author, left(text, ${historyLineLength}) as text, round(extract(epoch from created_at) * 1000) as at_ms, addressees
    from watchbill.messages
    where room_id = ${roomId} and seq > (select last_seq - ${historyLines} from watchbill.rooms where id = ${roomId}) and author_kind <> 'system'
    order by seq`);
}

/** Appends a system message. It bypasses routing, and wakes no agent unless the caller opens requests for it. */
export function appendSystemLine(tx: Transaction, room: Room, text: string, replyTo: string | null = null): Message {
  return appendMessage(
    tx,
    room,
    composeMessage(tx, { ...system, projectId: room.projectId, roomId: room.id, text, replyTo }),
  );
}

/** Returns up to `limit` messages with `seq` greater than `after`, or the last `limit` if `after` is undefined. */
export async function readRoom(
  tx: Transaction,
  room: Room,
  after: number | undefined,
  limit: number,
): Promise<{ messages: Mail[]; cursor: number }> {
  const start = after ?? Math.max(0, room.lastSeq - limit);
  const rows = await tx.all(sql<MailRow & { seq: number }>`
    select ${mailColumns}, m.seq from watchbill.messages m where room_id = ${room.id} and seq > ${start}
    order by seq limit ${limit}`);
  return { messages: rows.map(toMail), cursor: rows.at(-1)?.seq ?? start };
}
