import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Attempt } from '../turns/wake-attempts.ts';
import type { MailRequest, Progress } from './state.ts';
import { isUndelivered } from './state.ts';

export interface Receipt extends Pick<MailRequest, 'agentId' | 'status' | 'acceptedAtMs'> {
  readonly attempts: Attempt[] | null;
}

/** Oldest first. An agent that was asked twice has two. */
export function listReceipts(tx: Transaction, messageId: string): Promise<Receipt[]> {
  return tx.all(sql<Receipt>`
    select agent_id, status, accepted_at, (select attempts from watchbill.turns where id = r.wake_id)
    from watchbill.requests r where message_id = ${messageId} order by sequence`);
}

/** The progress of each agent's latest request for the message. */
export async function getProgress(
  tx: Transaction,
  messageId: string,
  agentIds: readonly number[],
): Promise<Map<number, Progress>> {
  if (agentIds.length === 0) return new Map();
  const rows = await tx.all(sql<
    Pick<MailRequest, 'agentId' | 'status'> & { sentAtMs: number | null; answerByMs: number | null }
  >`
    select agent_id, status, (select sent_at from watchbill.turns where id = r.wake_id),
      (select answer_by from watchbill.turns where id = r.turn_id and (r.status = 'accepted' or status = 'timed-out'))
    from watchbill.requests r where message_id = ${messageId} order by sequence`);
  const progress = new Map<number, Progress>(agentIds.map((id) => [id, { kind: 'stopped' }]));
  for (const { agentId, status, sentAtMs, answerByMs } of rows) {
    if (!progress.has(agentId)) continue;
    if (isUndelivered({ status }))
      progress.set(agentId, sentAtMs === null ? { kind: 'unsent' } : { kind: 'sent', atMs: sentAtMs });
    else progress.set(agentId, answerByMs === null ? { kind: 'stopped' } : { kind: 'answering', untilMs: answerByMs });
  }
  return progress;
}

/** By agent id, how many messages wait for a wake in the project. */
export async function countQueuedRequests(
  tx: Transaction,
  projectId: number,
  agentIds: readonly number[],
): Promise<Map<number, number>> {
  const rows = await tx.all(sql<{ agentId: number; count: number }>`
    select agent_id, count(*) from watchbill.requests
    where agent_id = any(${agentIds}) and deadline_at is not null and status = 'queued' and not is_quiet and project_id = ${projectId}
    group by agent_id`);
  return new Map(rows.map(({ agentId, count }) => [agentId, count]));
}

export async function listAgentIdsWithRequests(tx: Transaction, projectId: number): Promise<number[]> {
  const rows = await tx.all(sql<{ agentId: number }>`
    select distinct agent_id from watchbill.requests where deadline_at is not null and project_id = ${projectId}`);
  return rows.map(({ agentId }) => agentId);
}
