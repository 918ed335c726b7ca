import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { acquireLocks } from '../../runtime/locks.ts';
import type { WorkflowRef } from '../../runtime/outbox.ts';
import { Table } from '../../runtime/table.ts';
import { defineOwnTimer } from '../../runtime/timers.ts';
import { findTrackedRow, trackRow, trackRows } from '../../runtime/unit-of-work.ts';
import { getAgentNames } from '../agents/queries.ts';
import { messageTable } from '../messages/queries.ts';
import { getProjectById } from '../projects/queries.ts';
import type { Room } from '../rooms/table.ts';
import { lockRoom } from '../rooms/table.ts';
import type { Election } from './state.ts';
import { getHolder, getPublicElectionState } from './state.ts';

export const electionTable: Table<Election> = new Table<Election>({
  name: 'elections',
  immutable: ['projectId', 'roomId', 'author', 'route', 'oneAnswer', 'follows', 'lineup'],
  mutable: ['status', 'deadlineAtMs', 'closedAtMs', 'lineIds', 'tried', 'waitingOn', 'events', 'askedAtMs'],
  timers: [defineOwnTimer<Election>(({ deadlineAtMs }) => deadlineAtMs, getLabelledWorkflow)],
});

export function getElectionWorkflow({ id }: Pick<Election, 'id'>): WorkflowRef {
  return { kind: 'election', subject: id };
}

async function getLabelledWorkflow(tx: Transaction, election: Election): Promise<WorkflowRef> {
  const { projectId, roomId, lineup, deadlineAtMs } = election;
  if (deadlineAtMs === null) return getElectionWorkflow(election);
  const holderId = getHolder(election);
  const [project, room, getName] = await Promise.all([
    getProjectById(tx, projectId),
    lockRoom(tx, roomId),
    getAgentNames(tx, lineup),
  ]);
  const labels = {
    project: project.name,
    room: room.name,
    state: getPublicElectionState(election),
    deadline: toIsoTimestamp(deadlineAtMs),
    ...(holderId !== undefined && { holder: getName(holderId) }),
    ...(lineup.length > 0 && { lineup: formatAgentNames(lineup.map(getName)) }),
  };
  return { ...getElectionWorkflow(election), labels };
}

const namesShownMax = 30;

export function formatAgentNames(names: readonly string[]): string {
  return `${names.slice(0, namesShownMax).join(', ')}${names.length > namesShownMax ? ', …' : ''}`;
}

export function findElection(tx: Transaction, id: string): Promise<Election | undefined> {
  return tx.first(electionTable.getSelect(id));
}

/** The election that a message opened or joined. */
export function findMessageElection(tx: Transaction, messageId: string): Promise<Election | undefined> {
  return tx.first(sql<Election>`
    select ${electionTable.columns} from watchbill.elections where id = (select election_id from watchbill.messages where id = ${messageId})`);
}

/** Locks the room, and returns the election that one of its messages opened or joined. */
export async function lockElectionOf(
  tx: Transaction,
  roomId: number,
  messageId: string,
): Promise<Election | undefined> {
  const electionId = findTrackedRow(tx, messageTable, messageId)?.electionId;
  const tracked = electionId ? findTrackedRow(tx, electionTable, electionId) : undefined;
  if (tracked) return tracked;
  acquireLocks(tx, 'room', [roomId]);
  const election = await findMessageElection(tx, messageId);
  return election?.roomId !== roomId ? undefined : trackRow(tx, electionTable, election);
}

/** The author's latest election in the room that a further line could join or follow. */
export function findLatestOpenElection(tx: Transaction, roomId: number, author: string): Promise<Election | undefined> {
  return tx.first(sql<Election>`
    select ${electionTable.columns} from watchbill.elections
    where room_id = ${roomId} and author = ${author} and closed_at is null and status = 'pending' and route <> 'each'
    order by id desc limit 1`);
}

export async function listOpenElections(tx: Transaction, lockedRoom: Room): Promise<Election[]> {
  const elections = await tx.all(sql<Election>`
    select ${electionTable.columns} from watchbill.elections where room_id = ${lockedRoom.id} and closed_at is null order by id`);
  return trackRows(tx, electionTable, elections);
}

/** Read without a lock, in the order in which their rooms are locked. */
export function listProjectElections(tx: Transaction, projectId: number): Promise<Election[]> {
  return tx.all(sql<Election>`
    select ${electionTable.columns} from watchbill.elections where project_id = ${projectId} and closed_at is null order by room_id`);
}

/** Deletes up to `limit` of a project's elections that closed before `beforeMs`, and returns how many. */
export async function deleteExpiredElections(
  tx: Transaction,
  projectId: number,
  beforeMs: number,
  limit: number,
): Promise<number> {
  const deleted = await tx.all(sql`
    delete from watchbill.elections where id = any(array(
      select id from watchbill.elections where closed_at < ${toIsoTimestamp(beforeMs)} and project_id = ${projectId} limit ${limit}
    )) returning 1`);
  return deleted.length;
}
