import { WatchbillError } from '../../common/errors.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { isAwaiting } from '../turns/approval-waits.ts';
import { approvalTable, sendApprovalEvent } from './actor.ts';
import type { Approval, Decision } from './state.ts';

export interface LockedApproval {
  readonly approval: Approval;
  readonly agent: Agent;
}

/** A guest in a bridged chat calls with the owner's access, so the principal is what identifies the owner. */
export async function lockApprovalAsOwner(tx: Transaction, id: number, confinedTo?: number): Promise<LockedApproval> {
  if (getPrincipal(tx).name !== 'owner')
    throw new WatchbillError('forbidden', 'Only the owner may decide an approval.');
  const approval = await tx.first(approvalTable.getSelect(id));
  if (!approval || approval.projectId !== (confinedTo ?? approval.projectId))
    throw new WatchbillError('not_found', `There is no approval ${id}. See \`watchbill approve\`.`);
  lockBoards(tx, [approval.projectId]);
  return { approval, agent: await lockAgentOf(tx, approval) };
}

/** Returns whether a turn was waiting for the decision. */
export async function decideApproval(
  tx: Transaction,
  { approval, agent }: LockedApproval,
  decision: Decision,
  reason = '',
): Promise<boolean> {
  const isAwaited = agent.openTurns.some((turn) => isAwaiting(turn, approval.id));
  await sendApprovalEvent(tx, approval, { type: 'decide', decision, reason, isAwaited });
  return isAwaited;
}

/** Only a reply that is exactly one of the words approves, so that "yes, but not that file" does not. */
export function parseDecision(text: string): { decision: Decision; reason?: string } | undefined {
  const reply = text.trim();
  if (/^(once|yes)$/i.test(reply)) return { decision: 'once' };
  if (/^always$/i.test(reply)) return { decision: 'always' };
  const denial = /^(?:deny|no)(?:[\s,.:;!]+(.*))?$/is.exec(reply);
  return denial ? { decision: 'deny', reason: denial[1] ?? '' } : undefined;
}

/** Applies a reply to an approval's notice. Returns the agent's name. */
export async function answerApproval(tx: Transaction, id: number, text: string): Promise<string> {
  const locked = await lockApprovalAsOwner(tx, id);
  if (locked.approval.kind === 'question') {
    await sendApprovalEvent(tx, locked.approval, { type: 'answer', text });
    return locked.agent.name;
  }
  const parsed = parseDecision(text);
  if (!parsed)
    throw new WatchbillError(
      'invalid_input',
      `Approval ${id} was not decided. Answer exactly "once", "always" or "deny"; a reason may follow "deny".`,
    );
  await decideApproval(tx, locked, parsed.decision, parsed.reason);
  return locked.agent.name;
}
