import type { ApprovalOutcome } from '../../protocol/approval.ts';

export interface ApprovalWait {
  readonly approvalId: number;
  /** When a pending wait is denied. */
  readonly untilMs: number;
  readonly outcome: ApprovalOutcome;
}

export interface ApprovalTiming {
  /** Settled waits stay, so that the process can read their outcomes. */
  readonly approvalWaits: readonly ApprovalWait[];
  /** While a wait is pending: the time up to which the turn's other deadlines have been shifted. */
  readonly suspendedUntilMs: number | null;
  /** The sum of those shifts. */
  readonly suspendedDuration: number;
  /** After one timeout, later requests of the turn are denied at once. */
  readonly hasApprovalTimeout: boolean;
}

interface ShiftedTiming extends ApprovalTiming {
  readonly answerByMs: number | null;
  readonly processDeadlineAtMs: number | null;
}

const settledWaitsMax = 100;

export function isPending({ outcome }: ApprovalWait): boolean {
  return outcome.status === 'pending';
}

export function findOutcome({ approvalWaits }: ApprovalTiming, approvalId: number): ApprovalOutcome | undefined {
  return approvalWaits.find((wait) => wait.approvalId === approvalId)?.outcome;
}

export function isAwaiting(turn: ApprovalTiming, approvalId: number): boolean {
  return findOutcome(turn, approvalId)?.status === 'pending';
}

/** The denial of a request that stays open. */
export function createDeferral(cause: string): ApprovalOutcome {
  const reason = `${cause} The request stays open, and you get mail if it is approved. Continue without it, or stop.`;
  return { status: 'denied', reason };
}

/**
 * Replaces the waits. The turn's deadlines move past the longest possible wait when one begins, and back by the unused
 * part when it ends, so that elections, invitations and runs read `answerByMs` without knowing of approvals.
 */
export function setApprovalWaits<Timing extends ShiftedTiming>(
  turn: Timing,
  waits: readonly ApprovalWait[],
  nowMs: number,
): Timing {
  const pending = waits.filter(isPending);
  const fromMs = turn.suspendedUntilMs ?? nowMs;
  const untilMs = Math.max(nowMs, ...pending.map((wait) => wait.untilMs));
  const shiftTime = (atMs: number | null): number | null =>
    atMs !== null && atMs > fromMs ? atMs + untilMs - fromMs : atMs;
  return {
    ...turn,
    approvalWaits: [...waits.filter((wait) => !isPending(wait)).slice(-settledWaitsMax), ...pending],
    suspendedUntilMs: pending.length > 0 ? untilMs : null,
    suspendedDuration: turn.suspendedDuration + untilMs - fromMs,
    answerByMs: shiftTime(turn.answerByMs),
    processDeadlineAtMs: shiftTime(turn.processDeadlineAtMs),
  };
}

/** Gives `outcome` to the pending waits that `isAffected` selects. */
export function settleApprovalWaits<Timing extends ShiftedTiming>(
  turn: Timing,
  isAffected: (wait: ApprovalWait) => boolean,
  outcome: ApprovalOutcome,
  nowMs: number,
): Timing {
  const waits = turn.approvalWaits.map((wait) => (isPending(wait) && isAffected(wait) ? { ...wait, outcome } : wait));
  return setApprovalWaits(turn, waits, nowMs);
}
