import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { WorkflowRef } from '../../runtime/outbox.ts';

export interface DueWorkflow extends Omit<WorkflowRef, 'labels'> {
  readonly dueAtMs: number;
}

/** The workflows that have a deadline before `beforeMs`, most overdue first. */
export function listDueWorkflows(tx: Transaction, beforeMs: number): Promise<DueWorkflow[]> {
  return tx.all(sql<DueWorkflow>`
    select workflow_kind as kind, workflow_subject as subject, min(deadline_at) as due_at from watchbill.waits
    where workflow_kind is not null and deadline_at < ${toIsoTimestamp(beforeMs)}
    group by 1, 2 order by 3, array_position('{election,agent,notifier,chief,launch,landing,report}', workflow_kind), 2`);
}

export async function getNextAgentDeadlineMs(tx: Transaction, agentId: number): Promise<number | null> {
  const { deadlineAtMs } = await tx.one(sql<{ deadlineAtMs: number | null }>`
    select min(deadline_at) as deadline_at from watchbill.waits where workflow_kind = 'agent' and agent_id = ${agentId}`);
  return deadlineAtMs;
}
