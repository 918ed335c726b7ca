import type { ApprovalOutcome } from '../../protocol/approval.ts';
import type { UsageTotals } from '../../protocol/usage-increase.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';
import type { ApprovalTiming } from './approval-waits.ts';
import { createDeferral, isAwaiting, isPending, setApprovalWaits, settleApprovalWaits } from './approval-waits.ts';
import { type Attempt, addAttempt, countAttempts } from './wake-attempts.ts';

export interface TurnTiming {
  /** The end of its time to answer. Null before it is acknowledged, and after it has answered. */
  readonly answerByMs: number | null;
  /** While a relay has a process for it: when that process counts as lost. */
  readonly processDeadlineAtMs: number | null;
}

export interface TurnUsage {
  /** The session's totals before the turn, and as of its latest report. */
  readonly baseline: UsageTotals | null;
  readonly totals: UsageTotals;
  readonly booked: UsageTotals;
  readonly model: string;
  /** Whether the project's usage counts the turn as a call yet. */
  readonly isCounted: boolean;
}

interface TurnFields extends TurnTiming, ApprovalTiming {
  /** Also the id of the wake that dispatched it, whose contents follow. */
  readonly id: string;
  readonly projectId: number;
  readonly agentId: number;
  readonly sessionId: string;
  readonly messageIds: readonly string[];
  readonly backlogIds: readonly string[];
  readonly moreBacklog: boolean;
  /** By room id, where the read cursor moves when the wake is acknowledged. */
  readonly cursors: Readonly<Record<number, number>>;
  readonly sentAtMs: number;
  readonly attempts: readonly Attempt[];
  readonly retryAtMs: number | null;
  readonly acknowledgedAtMs: number | null;
  /** The messages of its own wake and of those that joined it, until it has answered. */
  readonly shownIds: readonly string[];
  /** It has waited once, and goes back to waiting after each later wake. */
  readonly hasYielded: boolean;
  /** Why its process ends with its work kept. It was told of `own-cap` in a reply, and its relay is told of the others. */
  readonly haltCause: 'own-cap' | 'shared-cap' | 'agent-stop' | null;
  /** The item that its usage counts against. */
  readonly itemId: number | null;
  readonly usage: TurnUsage | null;
}

/**
 * `starting`: a relay has taken it, and the harness does not have the prompt yet. `waiting`: it still owes a response
 * and can be woken meanwhile. `stopping`: its process is to be ended. `merged`: its wake joined a running turn.
 */
type OpenStatus = 'dispatched' | 'starting' | 'running' | 'waiting' | 'awaiting-approval' | 'stopping';
type ClosedStatus = 'completed' | 'failed' | 'stopped' | 'timed-out' | 'merged' | 'cancelled';

/** One run of a session, from the reservation of its budget to its end. */
export type Turn = TurnFields &
  (
    | { readonly status: OpenStatus; readonly deadlineAtMs: number; readonly endedAtMs: null }
    | { readonly status: ClosedStatus; readonly deadlineAtMs: null; readonly endedAtMs: number }
  );

const statusByCause = {
  replied: 'completed',
  ended: 'completed',
  error: 'failed',
  crashed: 'failed',
  suspended: 'failed',
  interrupted: 'failed',
  stopped: 'stopped',
  'agent-stopped': 'stopped',
  'over-budget': 'stopped',
  timeout: 'timed-out',
  lost: 'timed-out',
  withdrawn: 'cancelled',
} as const satisfies Record<string, ClosedStatus>;

export interface TurnEnding {
  readonly cause: keyof typeof statusByCause;
  readonly finalText?: string;
  /** A notice about its process has been created already. */
  readonly isOwnerNotified?: boolean;
}

/** Its session resumes later, and gets its mail again. */
export function isSuspension(cause: TurnEnding['cause']): boolean {
  return cause === 'suspended' || cause === 'interrupted' || cause === 'agent-stopped' || cause === 'over-budget';
}

export function isCrash(cause: TurnEnding['cause']): boolean {
  return cause === 'crashed' || cause === 'lost';
}

export type TurnEvent =
  | {
      readonly type: 'resend';
      readonly route: Attempt['route'];
      readonly reason: Attempt['reason'];
      readonly isPaused: boolean;
    }
  | { readonly type: 'postpone-resend'; readonly untilMs: number }
  /** From a webhook. Unlike a write to a stream, its response is evidence. */
  | { readonly type: 'record-result'; readonly failure: string | undefined }
  | { readonly type: 'start-process' }
  /** `isEmpty`: all its requests were withdrawn. `activeTurnId`: the session is in that turn already. */
  | { readonly type: 'acknowledge'; readonly isEmpty: boolean; readonly activeTurnId: string | undefined }
  | { readonly type: 'join'; readonly messageIds: readonly string[] }
  | { readonly type: 'progress' }
  /** The agent has replied, passed, reported or parked. `hasSettled`: that closed something which it was woken for. */
  | { readonly type: 'conclude'; readonly owesResponse: boolean; readonly hasSettled: boolean }
  | { readonly type: 'stop'; readonly isAgentStop?: boolean }
  /** Unlike `stop`, it leaves the turn its requests, so that a process which ends cleanly keeps its answer. */
  | { readonly type: 'halt'; readonly cause: 'own-cap' | 'shared-cap' }
  | { readonly type: 'record-usage'; readonly itemId: number | null; readonly usage: TurnUsage | null }
  | { readonly type: 'await-approval'; readonly approvalId: number; readonly isQuietHours: boolean }
  | { readonly type: 'settle-approval'; readonly approvalId: number; readonly outcome: ApprovalOutcome }
  | ({ readonly type: 'end' } & TurnEnding)
  | {
      readonly type: 'timeout';
      readonly route: Attempt['route'];
      readonly isPaused: boolean;
      readonly graceEndsAtMs: number;
    };

export type TurnEffect =
  | { readonly type: 'transmit-wake'; readonly turn: Turn }
  | { readonly type: 'wake-injected'; readonly turn: Turn }
  | { readonly type: 'wake-acknowledged'; readonly turn: Turn; readonly activeTurnId: string }
  /** The turn will not respond to the requests that it still holds. */
  | { readonly type: 'release-requests'; readonly turn: Turn; readonly ending: TurnEnding }
  | { readonly type: 'answer-time-ended'; readonly turn: Turn }
  | { readonly type: 'approval-wait-ended'; readonly turn: Turn }
  | { readonly type: 'stop-process'; readonly turn: Turn }
  | { readonly type: 'process-lost'; readonly turn: Turn };

type Result = Transition<Turn, TurnEffect>;

export function hasProcess({ processDeadlineAtMs }: TurnTiming): boolean {
  return processDeadlineAtMs !== null;
}

/** False from `answerByMs` on, whether or not a timer has recorded that yet. */
export function isAnswering({ answerByMs }: TurnTiming, nowMs: number): boolean {
  return answerByMs !== null && nowMs < answerByMs;
}

export function isInTurn(timing: TurnTiming, nowMs: number): boolean {
  return hasProcess(timing) || isAnswering(timing, nowMs);
}

export function isAwaitingAcknowledgement({ status, acknowledgedAtMs }: Turn): boolean {
  return acknowledgedAtMs === null && ['dispatched', 'starting', 'awaiting-approval', 'stopping'].includes(status);
}

export function isHookWake({ attempts }: Turn): boolean {
  return attempts[0]?.route === 'hook';
}

type WakeContents = Pick<
  Turn,
  'id' | 'projectId' | 'agentId' | 'sessionId' | 'messageIds' | 'backlogIds' | 'moreBacklog' | 'cursors'
>;

export function createDispatchedTurn(contents: WakeContents, route: Attempt['route'], context: Timing): Turn {
  const fields = {
    ...contents,
    sentAtMs: context.nowMs,
    attempts: [],
    retryAtMs: null,
    acknowledgedAtMs: null,
    answerByMs: null,
    processDeadlineAtMs: null,
    shownIds: [],
    hasYielded: false,
    ...{ approvalWaits: [], suspendedUntilMs: null, suspendedDuration: 0, hasApprovalTimeout: false },
    ...{ haltCause: null, itemId: null, usage: null },
  };
  return toOpenTurn(addAttempt(fields, route, 'new mail', context), 'dispatched', context);
}

export function transitionTurn(turn: Turn, event: TurnEvent, context: TransitionContext): Result {
  const { nowMs, policy } = context;
  const reject = (): never => rejectEvent(`Turn "${turn.id}"`, turn, event);
  // A process may report its usage after the turn has timed out.
  if (event.type === 'record-usage') return transitionTo({ ...turn, itemId: event.itemId, usage: event.usage });
  if (turn.endedAtMs !== null) return reject();
  const isUnacknowledged = isAwaitingAcknowledgement(turn);

  switch (event.type) {
    case 'resend':
      return isUnacknowledged ? resendWake(turn, turn.status, event, context) : reject();
    case 'postpone-resend':
      return isUnacknowledged
        ? transitionTo(toOpenTurn({ ...turn, retryAtMs: event.untilMs }, turn.status, context))
        : reject();
    case 'record-result':
      return isUnacknowledged ? recordResult(turn, turn.status, event.failure, context) : reject();
    case 'start-process': {
      if (!isUnacknowledged || turn.status === 'stopping') return reject();
      // The relay enforces `sessions.turnHours`. This is for a relay that never reports again.
      const limitMs = getDurationMs(policy, 'sessions.turnHours') + getDurationMs(policy, 'mail.ackGraceSeconds');
      return transitionTo(
        toOpenTurn({ ...turn, processDeadlineAtMs: turn.processDeadlineAtMs ?? nowMs + limitMs }, 'starting', context),
      );
    }
    case 'acknowledge':
      return isUnacknowledged ? acknowledgeWake(turn, event, context) : reject();
    case 'join': {
      if (turn.status === 'dispatched') return reject();
      const joined = {
        ...turn,
        shownIds: [...turn.shownIds, ...event.messageIds],
        answerByMs: getAnswerTimeMs(turn, context),
      };
      return transitionTo(toOpenTurn(joined, turn.status === 'waiting' ? 'running' : turn.status, context));
    }
    case 'progress':
      if (!isAnswering(turn, nowMs)) return transitionTo(turn);
      return transitionTo(toOpenTurn({ ...turn, answerByMs: getAnswerTimeMs(turn, context) }, turn.status, context));
    case 'conclude':
      return turn.status === 'dispatched' ? reject() : concludeTurn(turn, turn.status, event, context);
    case 'stop':
      return stopTurn(
        event.isAgentStop && turn.status !== 'stopping' ? { ...turn, haltCause: 'agent-stop' } : turn,
        context,
      );
    case 'halt': {
      if (!hasProcess(turn)) return reject();
      if (turn.haltCause !== null) return transitionTo(turn);
      const halted = { ...turn, haltCause: event.cause };
      return event.cause === 'own-cap'
        ? transitionTo(halted)
        : transitionTo(halted, { type: 'stop-process', turn: halted });
    }
    case 'await-approval':
      return hasProcess(turn) && turn.status !== 'stopping'
        ? awaitApproval(turn, turn.status, event, context)
        : reject();
    case 'settle-approval': {
      if (!isAwaiting(turn, event.approvalId)) return reject();
      const settled = settleApprovalWaits(
        turn,
        ({ approvalId }) => approvalId === event.approvalId,
        event.outcome,
        nowMs,
      );
      const state = toOpenTurn(settled, turn.status, context);
      return transitionTo(state, { type: 'approval-wait-ended', turn: state });
    }
    case 'end':
      return closeTurn(turn, event, nowMs);
    case 'timeout':
      return handleTimeout(turn, turn.status, event, context);
  }
}

type Timing = Pick<TransitionContext, 'nowMs' | 'policy'>;

/** The deadline is the first of its times that lies ahead. A wake with none left is kept for as long as its mail is. */
function toOpenTurn(fields: TurnFields, status: OpenStatus, timing: Timing): Turn {
  const { nowMs, policy } = timing;
  const pendingWaits = fields.approvalWaits.filter(isPending);
  if (pendingWaits.length > 0) {
    const deadlineAtMs = Math.min(...pendingWaits.map(({ untilMs }) => untilMs));
    return { ...fields, status: 'awaiting-approval', deadlineAtMs, endedAtMs: null };
  }
  if (status === 'awaiting-approval') {
    // A deadline that had passed when the wait began, as after an outage, was not shifted.
    const isOverdue = fields.processDeadlineAtMs !== null && fields.processDeadlineAtMs <= nowMs;
    const resumed = isOverdue
      ? { ...fields, processDeadlineAtMs: nowMs + getDurationMs(policy, 'mail.ackGraceSeconds') }
      : fields;
    return toOpenTurn(resumed, fields.acknowledgedAtMs === null ? 'starting' : 'running', timing);
  }
  const timesMs = [fields.retryAtMs, fields.answerByMs].flatMap((atMs) =>
    atMs !== null && atMs > nowMs ? [atMs] : [],
  );
  const isWaitingForMail = status === 'dispatched' && timesMs.length === 0;
  const lastMs =
    fields.processDeadlineAtMs ??
    (isWaitingForMail ? nowMs + getDurationMs(policy, 'mail.expiryHours') : (timesMs[0] ?? nowMs));
  return { ...fields, status, deadlineAtMs: Math.min(...timesMs, lastMs), endedAtMs: null };
}

function awaitApproval(
  turn: Turn,
  status: OpenStatus,
  { approvalId, isQuietHours }: Extract<TurnEvent, { type: 'await-approval' }>,
  context: Timing,
): Result {
  if (isAwaiting(turn, approvalId)) return transitionTo(turn);
  const { nowMs, policy } = context;
  const outcome: ApprovalOutcome =
    isQuietHours || turn.hasApprovalTimeout
      ? createDeferral(isQuietHours ? 'The owner is in quiet hours.' : 'The owner is not answering.')
      : { status: 'pending' };
  const wait = { approvalId, untilMs: nowMs + getDurationMs(policy, 'approvals.timeoutMinutes'), outcome };
  const waits = [...turn.approvalWaits.filter((other) => other.approvalId !== approvalId), wait];
  return transitionTo(toOpenTurn(setApprovalWaits(turn, waits, nowMs), status, context));
}

/** A stop keeps the turn's mail if the owner stopped its agent. */
function getStopEnding({ haltCause }: Turn): TurnEnding {
  return { cause: haltCause === 'agent-stop' ? 'agent-stopped' : 'stopped' };
}

function closeTurn(turn: Turn, ending: TurnEnding, nowMs: number): Result {
  const { finalText = '', isOwnerNotified = false } = ending;
  const { cause } = ending.cause === 'stopped' ? getStopEnding(turn) : ending;
  const closed: Turn = {
    ...turn,
    status: statusByCause[cause],
    deadlineAtMs: null,
    endedAtMs: nowMs,
    retryAtMs: null,
    processDeadlineAtMs: null,
    suspendedUntilMs: null,
  };
  const effects: TurnEffect[] = [
    { type: 'release-requests', turn: closed, ending: { cause, finalText, isOwnerNotified } },
  ];
  // A relay ends any process that the server no longer lists.
  if (hasProcess(turn) && (ending.cause === 'stopped' || cause === 'lost'))
    effects.push({ type: 'stop-process', turn: closed });
  return { state: closed, effects };
}

/** The same wake under the same id, so it costs no second turn. */
function resendWake(
  turn: Turn,
  status: OpenStatus,
  { route, reason, isPaused }: Omit<Extract<TurnEvent, { type: 'resend' }>, 'type'>,
  context: Timing,
): Result {
  // `retryAtMs` is left in the past, which marks the wake to be sent when the project resumes.
  if (isPaused) return transitionTo(toOpenTurn({ ...turn, retryAtMs: context.nowMs }, status, context));
  const resent = toOpenTurn(addAttempt(turn, route, reason, context), status, context);
  return route === 'hook' ? transitionTo(resent) : transitionTo(resent, { type: 'transmit-wake', turn: resent });
}

function recordResult(turn: Turn, status: OpenStatus, failure: string | undefined, context: Timing): Result {
  const attempts = turn.attempts.map((attempt) =>
    attempt === turn.attempts.at(-1) ? { ...attempt, result: failure ?? 'accepted' } : attempt,
  );
  const backoffMs = getDurationMs(context.policy, 'mail.retrySeconds') * 5 ** (countAttempts(attempts) - 1);
  const retryAtMs = failure && turn.retryAtMs !== null ? Math.min(turn.retryAtMs, context.nowMs + backoffMs) : null;
  const recorded = toOpenTurn({ ...turn, attempts, retryAtMs }, status, context);
  return failure ? transitionTo(recorded) : transitionTo(recorded, { type: 'wake-injected', turn: recorded });
}

/** Each sign of work restarts the time to answer, up to `routing.answerMaxMinutes` from its acknowledgement. */
function getAnswerTimeMs(turn: Turn, { nowMs, policy }: Timing): number {
  const resumesAtMs = turn.suspendedUntilMs ?? nowMs;
  const startedAtMs =
    isAnswering(turn, nowMs) && turn.acknowledgedAtMs !== null
      ? turn.acknowledgedAtMs + turn.suspendedDuration
      : resumesAtMs;
  const limitMs = Math.max(startedAtMs + getDurationMs(policy, 'routing.answerMaxMinutes'), turn.answerByMs ?? 0);
  return Math.min(resumesAtMs + getDurationMs(policy, 'routing.answerSeconds'), limitMs);
}

function acknowledgeWake(
  turn: Turn,
  { isEmpty, activeTurnId }: Extract<TurnEvent, { type: 'acknowledge' }>,
  context: Timing,
): Result {
  const { nowMs } = context;
  const acknowledged = { ...turn, retryAtMs: null, acknowledgedAtMs: nowMs };
  const status = turn.status === 'stopping' ? 'stopping' : 'running';
  if (isEmpty)
    return hasProcess(turn)
      ? transitionTo(toOpenTurn(acknowledged, status, context))
      : closeTurn(turn, { cause: 'withdrawn' }, nowMs);

  const state: Turn =
    activeTurnId === undefined
      ? toOpenTurn(
          {
            ...acknowledged,
            shownIds: [...turn.shownIds, ...turn.messageIds],
            answerByMs: getAnswerTimeMs(turn, context),
          },
          status,
          context,
        )
      : { ...acknowledged, status: 'merged', deadlineAtMs: null, endedAtMs: nowMs };
  return transitionTo(state, { type: 'wake-acknowledged', turn: state, activeTurnId: activeTurnId ?? turn.id });
}

function concludeTurn(
  turn: Turn,
  status: OpenStatus,
  { owesResponse, hasSettled }: Extract<TurnEvent, { type: 'conclude' }>,
  context: Timing,
): Result {
  const { nowMs, policy } = context;
  if (!owesResponse) {
    if (!hasProcess(turn)) return closeTurn(turn, { cause: 'replied' }, nowMs);
    const concluded = toOpenTurn({ ...turn, shownIds: [], answerByMs: null, hasYielded: false }, status, context);
    return transitionTo(concluded, { type: 'release-requests', turn: concluded, ending: { cause: 'replied' } });
  }
  if (hasSettled && !turn.hasYielded) {
    // Its answer to the other request is usually a moment behind, so it gets one more lease.
    const leaseEndsAtMs = (turn.suspendedUntilMs ?? nowMs) + getDurationMs(policy, 'routing.leaseSeconds');
    return transitionTo(
      toOpenTurn({ ...turn, answerByMs: Math.min(turn.answerByMs ?? leaseEndsAtMs, leaseEndsAtMs) }, status, context),
    );
  }
  // It may be waiting for a peer, so it keeps its requests and its time.
  return transitionTo(
    toOpenTurn({ ...turn, hasYielded: true }, status === 'running' && !hasProcess(turn) ? 'waiting' : status, context),
  );
}

function stopTurn(turn: Turn, context: Timing): Result {
  const { nowMs, policy } = context;
  if (turn.processDeadlineAtMs === null) return closeTurn(turn, { cause: 'stopped' }, nowMs);
  const processDeadlineAtMs = Math.min(turn.processDeadlineAtMs, nowMs + getDurationMs(policy, 'mail.ackGraceSeconds'));
  const denied = settleApprovalWaits(turn, () => true, { status: 'denied', reason: 'This turn is ending.' }, nowMs);
  const stopping = toOpenTurn(
    { ...denied, shownIds: [], answerByMs: null, retryAtMs: null, processDeadlineAtMs },
    'stopping',
    context,
  );
  return transitionTo<Turn, TurnEffect>(
    stopping,
    { type: 'release-requests', turn: stopping, ending: getStopEnding(turn) },
    { type: 'stop-process', turn: stopping },
  );
}

function handleTimeout(
  turn: Turn,
  status: OpenStatus,
  event: Extract<TurnEvent, { type: 'timeout' }>,
  context: Timing,
): Result {
  const { nowMs } = context;
  if (status === 'awaiting-approval') {
    // After one timeout the owner counts as away, so every wait of the turn ends.
    const denied = settleApprovalWaits(turn, () => true, createDeferral('The owner did not answer in time.'), nowMs);
    const state = toOpenTurn({ ...denied, hasApprovalTimeout: true }, status, context);
    return transitionTo(state, { type: 'approval-wait-ended', turn: state });
  }
  const isPast = (atMs: number | null): boolean => atMs !== null && atMs <= nowMs;
  const isExpired = isPast(turn.processDeadlineAtMs ?? turn.answerByMs);

  if (isExpired && nowMs < event.graceEndsAtMs)
    return transitionTo({ ...turn, status, deadlineAtMs: event.graceEndsAtMs, endedAtMs: null });
  if (isExpired && !hasProcess(turn)) return closeTurn(turn, { cause: 'timeout' }, nowMs);
  if (isExpired) {
    if (status === 'stopping') return closeTurn(turn, { cause: 'stopped' }, nowMs);
    const { state, effects } = closeTurn(turn, { cause: 'lost' }, nowMs);
    return { state, effects: [{ type: 'process-lost', turn: state }, ...effects] };
  }
  if (isPast(turn.retryAtMs)) return resendWake(turn, status, { ...event, reason: 'not acknowledged' }, context);
  const rescheduled = toOpenTurn(turn, status, context);
  // A process outlasts its time to answer, and its final text still counts.
  return isPast(turn.answerByMs)
    ? transitionTo(rescheduled, { type: 'answer-time-ended', turn: rescheduled })
    : transitionTo(rescheduled);
}
