import { formatDuration } from '../../common/text.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Agent } from '../agents/lock.ts';
import { updateAgent } from '../agents/table.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';

// One item can waste `work.attempts` invitations. An agent that wastes more in a row is itself at fault, and would block
// the whole backlog in seconds. It is benched, and gets one more invitation each time that ends.

export async function recordFailedInvitation(tx: Transaction, agent: Agent, { id, policy }: Project): Promise<void> {
  const benchMs = getDurationMs(policy, 'work.benchMinutes');
  const isBenched = agent.takesWork && agent.failedInvitationCount >= policy['work.attempts'];
  const isNewlyBenched = isBenched && agent.benchedUntilMs === null;
  updateAgent(tx, agent, {
    failedInvitationCount: agent.failedInvitationCount + 1,
    benchedUntilMs: isBenched ? tx.nowMs + benchMs : null,
  });
  const text = `${agent.failedInvitationCount} invitations in a row to ${agent.name} came to nothing, so it gets one every ${formatDuration(benchMs / 1_000)} until it reports. Once it is fixed: watchbill agent resume ${agent.name}`;
  if (isNewlyBenched) await createOwnerNotice(tx, { projectId: id, kind: 'attention', cause: 'benched', text });
}

/** Returns whether the agent had been benched. */
export function clearFailedInvitations(tx: Transaction, agent: Agent): boolean {
  const wasBenched = agent.benchedUntilMs !== null;
  if (agent.failedInvitationCount > 0) updateAgent(tx, agent, { failedInvitationCount: 0, benchedUntilMs: null });
  return wasBenched;
}
