import { Topic } from '../../db/announcements.ts';
import { findDeadListeners } from '../../db/listener.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Agent } from './lock.ts';
import { lockAgents } from './lock.ts';
import { updateAgent } from './table.ts';

/** Keyed by agent id. */
export const streamsRevoked: Topic = new Topic('streams-revoked');

/** Closes all of the agent's streams. Clients with a valid token reconnect. */
export function revokeStreams(tx: Transaction, agent: Agent): void {
  for (const processId of agent.streamHosts) tx.announce(streamsRevoked, String(agent.id), { processId });
}

export async function listHostedAgents(tx: Transaction, processId: number): Promise<number[]> {
  const rows = await tx.all(
    sql<{ id: number }>`select id from watchbill.agents where ${processId} = any(stream_hosts)`,
  );
  return rows.map(({ id }) => id);
}

export function addStreamHost(tx: Transaction, agent: Agent, processId: number): void {
  updateAgent(tx, agent, { streamHosts: [...new Set([...agent.streamHosts, processId])] });
}

export function dropStreamHosts(tx: Transaction, agent: Agent, processIds: readonly number[]): void {
  updateAgent(tx, agent, {
    streamHosts: agent.streamHosts.filter((id) => !processIds.includes(id)),
    streamDroppedAtMs: tx.nowMs,
  });
}

/**
 * Drops the streams of processes that are gone. They count as dropped now, however long ago that was, so after
 * a restart their agents get the usual time to return.
 */
export async function dropDeadStreams(tx: Transaction): Promise<void> {
  const hosts = await tx.all(sql<{ processId: number; agentIds: number[] }>`
    select process_id, array_agg(id) as agent_ids from watchbill.agents, unnest(stream_hosts) as process_id
    where removed_at is null group by process_id`);
  const dead = await findDeadListeners(
    tx,
    hosts.map(({ processId }) => processId),
  );
  const agentIds = hosts.filter(({ processId }) => dead.includes(processId)).flatMap((host) => host.agentIds);
  for (const agent of await lockAgents(tx, agentIds)) dropStreamHosts(tx, agent, dead);
}

/** Keyed by agent id. */
export const newsForRelay: Topic = new Topic('news-for-relay');

/** Makes the agent's relay call `relay.sync`, to learn which processes to stop and which branches to land. */
export function notifyRelay(tx: Transaction, agent: Agent): void {
  if (agent.machineId === null) return;
  for (const processId of agent.streamHosts) tx.announce(newsForRelay, String(agent.id), { processId });
}
