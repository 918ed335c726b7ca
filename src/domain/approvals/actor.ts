import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { ApprovalRequest } from '../../protocol/approval.ts';
import type { Actor } from '../../runtime/actor.ts';
import { isDue, sendEvent } from '../../runtime/actor.ts';
import { Table } from '../../runtime/table.ts';
import { trackRows } from '../../runtime/unit-of-work.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { defineAgentTimer } from '../agents/table.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import type { Approval, ApprovalEvent } from './state.ts';
import { transitionApproval } from './state.ts';

export const approvalTable: Table<Approval> = new Table<Approval>({
  name: 'approvals',
  immutable: ['projectId', 'agentId', 'kind', 'subject', 'detail', 'createdAtMs'],
  mutable: ['status', 'deadlineAtMs', 'closedAtMs', 'sessionId', 'decidedAtMs'],
  timers: [defineAgentTimer<Approval>(({ agentId }) => agentId)],
});

const approvalActor: Actor<Approval, ApprovalEvent> = {
  table: approvalTable,
  transition: transitionApproval,
  lock: lockAgentOf,
  getPolicy: getProjectPolicy,
};

export function sendApprovalEvent(tx: Transaction, approval: Approval, event: ApprovalEvent): Promise<void> {
  return sendEvent(tx, approvalActor, approval, event);
}

/** The approvals of a locked agent that are `open`, `unused` or `granted`, oldest first. */
export async function loadApprovals(tx: Transaction, agent: Agent): Promise<Approval[]> {
  const rows = await tx.all(sql<Approval>`
    select ${approvalTable.columns} from watchbill.approvals where agent_id = ${agent.id} and closed_at is null order by id`);
  return trackRows(tx, approvalTable, rows);
}

export async function listGrants(tx: Transaction, agent: Agent): Promise<Pick<ApprovalRequest, 'kind' | 'subject'>[]> {
  const approvals = await loadApprovals(tx, agent);
  return approvals.filter(({ status }) => status === 'granted').map(({ kind, subject }) => ({ kind, subject }));
}

export async function timeOutApprovals(tx: Transaction, agent: Agent): Promise<void> {
  for (const approval of await loadApprovals(tx, agent))
    if (isDue(approval, tx.nowMs)) await sendApprovalEvent(tx, approval, { type: 'timeout' });
}

/** Withdraws the open approvals in the projects that the agent leaves. A removed agent loses its grants too. */
export async function withdrawApprovals(
  tx: Transaction,
  agent: Agent,
  leftProjectIds: readonly number[],
): Promise<void> {
  for (const approval of await loadApprovals(tx, agent)) {
    if (agent.removedAtMs !== null || (approval.status === 'open' && leftProjectIds.includes(approval.projectId)))
      await sendApprovalEvent(tx, approval, { type: 'withdraw' });
  }
}
