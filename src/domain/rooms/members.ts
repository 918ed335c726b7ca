import { WatchbillError } from '../../common/errors.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockAgents } from '../agents/lock.ts';
import type { AgentRow } from '../agents/table.ts';
import { dropFromElection } from '../elections/actor.ts';
import { listOpenElections } from '../elections/queries.ts';
import { isWaitingOn } from '../elections/state.ts';
import { failUndeliveredRequests, openRequests } from '../requests/actor.ts';
import { appendSystemLine, roomAgentsMax } from './queries.ts';
import type { Room } from './table.ts';

/** A new member's backlog starts at the room's `lastSeq`. Adding an existing member is a no-op. */
export async function addMembers(tx: Transaction, room: Room, agentIds: readonly number[]): Promise<void> {
  tx.write(sql`
    insert into watchbill.members (room_id, agent_id, read_seq)
    select ${room.id}, unnest(${agentIds}::int[]), ${room.lastSeq} on conflict do nothing`);
  const { count } = await tx.one(
    sql<{ count: number }>`select count(*) from watchbill.members where room_id = ${room.id}`,
  );
  if (count > roomAgentsMax) {
    throw new WatchbillError(
      'too_large',
      `A room holds at most ${roomAgentsMax} agents, and this would make ${count}. Split it.`,
    );
  }
}

/** Removes `agents` from the room, notifies each, and immediately advances the elections that were waiting on them. */
export async function removeMembers(
  tx: Transaction,
  room: Room,
  agents: readonly Pick<AgentRow, 'id' | 'name'>[],
): Promise<void> {
  const agentIds = agents.map(({ id }) => id);
  const [lockedAgents, removed, elections] = await Promise.all([
    lockAgents(tx, agentIds),
    tx.all(sql<{ agentId: number }>`
      delete from watchbill.members where room_id = ${room.id} and agent_id = any(${agentIds}) returning agent_id`),
    listOpenElections(tx, room),
  ]);
  for (const agent of lockedAgents.filter(({ id }) => removed.some(({ agentId }) => agentId === id))) {
    const { id, name } = agent;
    const line = appendSystemLine(tx, room, `${name} was removed from the room ${room.name}.`);
    for (const election of elections)
      if (isWaitingOn(election, id)) await dropFromElection(tx, election, id, `${name} left the room`);
    await failUndeliveredRequests(tx, agent, ({ roomId }) => roomId === room.id, { reason: 'it left the room' });
    if (agent.removedAtMs === null) await openRequests(tx, line, [{ agentId: id }]);
  }
}

export async function listRoomIds(tx: Transaction, agentId: number): Promise<number[]> {
  const rows = await tx.all(sql<{ roomId: number }>`select room_id from watchbill.members where agent_id = ${agentId}`);
  return rows.map(({ roomId }) => roomId);
}
