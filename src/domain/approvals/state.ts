import type { ApprovalKind, ApprovalOutcome } from '../../protocol/approval.ts';
import { ownerReasonPrefix } from '../../protocol/approval.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';

export const decisions = ['once', 'always', 'deny'] as const;
export type Decision = (typeof decisions)[number];

export interface ApprovalSubject {
  readonly projectId: number;
  readonly agentId: number;
  /** The session that asked last, which is told of a late decision. */
  readonly sessionId: string;
  readonly kind: ApprovalKind;
  readonly subject: string;
  readonly detail: string | null;
}

/**
 * A request for something outside an agent's grants. `open` has the deadline of its question. `unused`: allowed once
 * while no turn waited, so the next identical request uses it. `granted`: allowed until it is revoked.
 */
export type Approval = ApprovalSubject & {
  readonly id: number;
  readonly createdAtMs: number;
  readonly decidedAtMs: number | null;
} & (
    | { readonly status: 'open' | 'granted'; readonly deadlineAtMs: null; readonly closedAtMs: null }
    | { readonly status: 'unused'; readonly deadlineAtMs: number; readonly closedAtMs: null }
    | { readonly status: ClosedStatus; readonly deadlineAtMs: null; readonly closedAtMs: number }
  );

type ClosedStatus = 'used' | 'answered' | 'denied' | 'expired' | 'revoked' | 'withdrawn';

export type SettledOutcome = Exclude<ApprovalOutcome, { status: 'pending' }>;

export type ApprovalEvent =
  | { readonly type: 'repeat'; readonly sessionId: string }
  /** `isAwaited`: a turn waits for it, and gets the outcome at once. */
  | { readonly type: 'decide'; readonly decision: Decision; readonly reason?: string; readonly isAwaited: boolean }
  | { readonly type: 'answer'; readonly text: string }
  | { readonly type: 'use' }
  | { readonly type: 'revoke' }
  | { readonly type: 'withdraw' }
  | { readonly type: 'timeout' };

export type ApprovalEffect =
  /** `text` is recorded as the answer to its notice. */
  | {
      readonly type: 'approval-decided';
      readonly approval: Approval;
      readonly outcome: SettledOutcome;
      readonly text: string;
    }
  | { readonly type: 'approval-withdrawn'; readonly approval: Approval };

type Result = Transition<Approval, ApprovalEffect>;

export function createApproval(subject: ApprovalSubject, nowMs: number): Approval {
  return {
    ...subject,
    id: 0,
    status: 'open',
    createdAtMs: nowMs,
    decidedAtMs: null,
    deadlineAtMs: null,
    closedAtMs: null,
  };
}

export function transitionApproval(approval: Approval, event: ApprovalEvent, context: TransitionContext): Result {
  const { nowMs } = context;
  const reject = (remedy = 'See `watchbill approve`.'): never =>
    rejectEvent(`Approval ${approval.id}`, approval, event, remedy);
  const isOpen = approval.status === 'open';

  switch (event.type) {
    case 'repeat':
      return isOpen ? transitionTo({ ...approval, sessionId: event.sessionId }) : reject();
    case 'decide':
      if (!isOpen) return reject();
      if (approval.kind === 'question' && event.decision !== 'deny')
        return reject('It is a question: reply with `watchbill answer`, or deny it.');
      return decideApproval({ ...approval, decidedAtMs: nowMs }, event, context);
    case 'answer': {
      if (!isOpen || approval.kind !== 'question') return reject();
      const answered = closeApproval({ ...approval, decidedAtMs: nowMs }, 'answered', nowMs);
      const outcome = { status: 'approved', isAlways: false, answer: event.text } as const;
      return transitionTo(answered, { type: 'approval-decided', approval: answered, outcome, text: event.text });
    }
    case 'use':
      return approval.status === 'unused' ? transitionTo(closeApproval(approval, 'used', nowMs)) : reject();
    case 'timeout':
      return approval.status === 'unused' ? transitionTo(closeApproval(approval, 'expired', nowMs)) : reject();
    case 'revoke':
      return approval.status === 'granted' || approval.status === 'unused'
        ? transitionTo(closeApproval(approval, 'revoked', nowMs))
        : reject('See `watchbill approve --grants`.');
    case 'withdraw': {
      if (approval.closedAtMs !== null) return reject();
      const withdrawn = closeApproval(approval, 'withdrawn', nowMs);
      return isOpen
        ? transitionTo(withdrawn, { type: 'approval-withdrawn', approval: withdrawn })
        : transitionTo(withdrawn);
    }
  }
}

function closeApproval(approval: Approval, status: ClosedStatus, nowMs: number): Approval {
  return { ...approval, status, deadlineAtMs: null, closedAtMs: nowMs };
}

function decideApproval(
  approval: Approval,
  { decision, reason, isAwaited }: Extract<ApprovalEvent, { type: 'decide' }>,
  { nowMs, policy }: TransitionContext,
): Result {
  const settle = (state: Approval, outcome: SettledOutcome): Result =>
    transitionTo(state, {
      type: 'approval-decided',
      approval: state,
      outcome,
      text: decision === 'deny' && reason ? `deny: ${reason}` : decision,
    });
  if (decision === 'deny')
    return settle(closeApproval(approval, 'denied', nowMs), {
      status: 'denied',
      reason: reason ? `${ownerReasonPrefix}${reason}` : 'The owner denied this.',
    });

  const outcome = { status: 'approved', isAlways: decision === 'always', answer: null } as const;
  if (decision === 'always')
    return settle({ ...approval, status: 'granted', deadlineAtMs: null, closedAtMs: null }, outcome);
  if (isAwaited) return settle(closeApproval(approval, 'used', nowMs), outcome);
  // As long as the mail that announces it is kept.
  const deadlineAtMs = nowMs + getDurationMs(policy, 'mail.expiryHours');
  return settle({ ...approval, status: 'unused', deadlineAtMs, closedAtMs: null }, outcome);
}
