import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgents } from '../agents/lock.ts';
import { lowerAgentDeadline } from '../agents/table.ts';
import type { Session } from '../sessions/state.ts';
import { findLaunchBlocker, type Obstacle } from './eligibility.ts';
import { getMachineById, getMachinePlan, lockMachine } from './queries.ts';

/**
 * Returns the sessions whose lane can be evicted, least recently active first: those with no open turn and no unblocked
 * claim. Claims of stopped or parked sessions are ignored, since they may be waiting on work that needs the lane. An
 * evicted session keeps its conversation, so a machine can serve more agents than it has lanes.
 */
export function listIdleSessions(tx: Transaction): Promise<{ sessionId: string; machineId: number }[]> {
  return tx.all(sql<{ sessionId: string; machineId: number }>`
    select session_id, l.machine_id from watchbill.lanes l join watchbill.sessions s on s.id = l.session_id
    where not exists (select from watchbill.turns where agent_id = s.agent_id and ended_at is null and session_id = s.id)
      and (s.status <> 'live' or not exists (
      select from watchbill.items where holder_agent_id = s.agent_id and holder_session_id = s.id and blocked_by is null))
    order by active_at, session_id`);
}

/** Acquires a lane for `session`, evicting idle sessions if needed, or returns the obstacle. */
export async function acquireLane(
  tx: Transaction,
  agent: Agent,
  machineId: number,
  session: Session,
): Promise<Obstacle | undefined> {
  lockMachine(tx, machineId);
  const [machine, plan, existingLane, idleSessions] = await Promise.all([
    getMachineById(tx, machineId),
    getMachinePlan(tx, machineId, agent.surface),
    tx.first(sql`select from watchbill.lanes where session_id = ${session.id}`),
    listIdleSessions(tx),
  ]);
  const evictableLanes = idleSessions.filter((lane) => lane.machineId === machineId);
  const connected = agent.streamHosts.length > 0;
  const evictableSessionIds = evictableLanes.map(({ sessionId }) => sessionId).filter((id) => id !== session.id);
  // A non-idle session keeps its lane, even if the machine's lane count has since been lowered.
  const spareLanes =
    existingLane && evictableSessionIds.length === evictableLanes.length ? machine.lanesUsed : evictableLanes.length;
  const obstacle = findLaunchBlocker({ machine, plan, connected, spareLanes }, tx.nowMs);
  if (obstacle) return obstacle;
  const excessCount = machine.lanesUsed + (existingLane ? 0 : 1) - (machine.readings?.lanes ?? 0);
  if (excessCount > 0)
    tx.write(sql`delete from watchbill.lanes where session_id = any(${evictableSessionIds.slice(0, excessCount)})`);
  if (!existingLane) tx.write(sql`insert into watchbill.lanes values (${session.id}, ${machineId})`);
  return undefined;
}

export async function releaseLane(tx: Transaction, machineId: number, sessionId: string): Promise<void> {
  lockMachine(tx, machineId);
  tx.write(sql`delete from watchbill.lanes where session_id = ${sessionId}`);
  await reviewMachineAgents(tx, machineId, 'waiting');
}

/** Makes the workflows of a machine's agents retry dispatch, because a delivery blocker may have cleared. */
export async function reviewMachineAgents(
  tx: Transaction,
  machineId: number,
  agentFilter: 'waiting' | 'all',
): Promise<void> {
  lockMachine(tx, machineId);
  const rows = await tx.all(sql<{ id: number }>`
    select id from watchbill.agents a where machine_id = ${machineId} and removed_at is null and (${agentFilter === 'all'} or exists (
      select from watchbill.requests where agent_id = a.id and deadline_at is not null and status = 'queued' and not is_quiet
    ))`);
  for (const agent of await lockAgents(
    tx,
    rows.map(({ id }) => id),
  ))
    lowerAgentDeadline(tx, agent, tx.nowMs);
}
