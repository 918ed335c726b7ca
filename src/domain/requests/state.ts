import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';
import type { TurnEnding } from '../turns/state.ts';
import { isCrash, isSuspension } from '../turns/state.ts';

/**
 * What a request is part of, and so who acts if it fails. `message`: its sender is told. `notice`: nobody waits on it.
 * `failure-report`: it tells an agent that its question failed, and the owner is told if it cannot be delivered.
 */
export type RequestKind = 'election' | 'invitation' | 'chief' | 'steering' | 'message' | 'notice' | 'failure-report';

interface RequestFields {
  readonly id: string;
  readonly messageId: string;
  readonly projectId: number;
  readonly agentId: number;
  /** Null if it goes to whichever session is active when it can be sent. */
  readonly sessionId: string | null;
  readonly kind: RequestKind;
  /** Whether it stays open until it has a response. Otherwise it is done when a turn has taken it. */
  readonly needsResponse: boolean;
  /** A quiet request wakes nobody, and is backlog in the next wake. */
  readonly isQuiet: boolean;
  readonly author: string;
  readonly roomId: number | null;
  readonly itemId: number | null;
  readonly byteCount: number;
  readonly createdAtMs: number;
  readonly acceptedAtMs: number | null;
  /** It was cancelled because the session that it named ended. */
  readonly isStranded: boolean;
}

type ClosedStatus = 'answered' | 'completed' | 'unanswered' | 'expired' | 'cancelled';

/** One message to one agent, from its delivery to its response. `wakeId` delivered it, and `turnId` holds it. */
export type MailRequest = RequestFields &
  (
    | { readonly status: 'queued'; readonly deadlineAtMs: number; readonly wakeId: null; readonly turnId: null }
    /** `injected`: a webhook or a hook's reply is known to have arrived. */
    | {
        readonly status: 'assigned' | 'injected';
        readonly deadlineAtMs: number;
        readonly wakeId: string;
        readonly turnId: null;
      }
    | { readonly status: 'accepted'; readonly deadlineAtMs: number; readonly wakeId: string; readonly turnId: string }
    | {
        readonly status: ClosedStatus;
        readonly deadlineAtMs: null;
        readonly wakeId: string | null;
        readonly turnId: string | null;
      }
  );

export type RequestEvent =
  | { readonly type: 'assign'; readonly wakeId: string }
  | { readonly type: 'inject' }
  | { readonly type: 'accept'; readonly turnId: string }
  /** Its wake ended without being acknowledged. */
  | { readonly type: 'requeue' }
  | { readonly type: 'answer' }
  /** Whatever it is part of no longer needs it. */
  | { readonly type: 'withdraw' }
  | { readonly type: 'fail-delivery'; readonly reason: string; readonly isStranded?: boolean }
  | { readonly type: 'end-turn'; readonly ending: TurnEnding; readonly sessionId: string }
  | { readonly type: 'resume-project' }
  /** Until `blockedUntilMs` its recipient could not have taken it. */
  | { readonly type: 'timeout'; readonly blockedUntilMs: number };

export type RequestFailure =
  { readonly kind: 'undelivered'; readonly reason: string } | ({ readonly kind: 'unanswered' } & TurnEnding);

export type RequestEffect =
  | { readonly type: 'request-failed'; readonly request: MailRequest; readonly failure: RequestFailure }
  | {
      readonly type: 'withdraw-requests';
      readonly messageIds: readonly string[];
      readonly agentIds: readonly number[];
      readonly answererId?: number | null;
    };

export type WithdrawRequests = Extract<RequestEffect, { type: 'withdraw-requests' }>;

type Result = Transition<MailRequest, RequestEffect>;

export function transitionRequest(
  request: MailRequest,
  event: RequestEvent,
  { nowMs, policy }: TransitionContext,
): Result {
  const reject = (): never => rejectEvent(`The request for message "${request.messageId}"`, request, event);
  if (request.deadlineAtMs === null) return reject();
  const expiryMs = getDurationMs(policy, 'mail.expiryHours');

  switch (event.type) {
    case 'assign':
      return request.status === 'queued'
        ? transitionTo({ ...request, status: 'assigned', wakeId: event.wakeId })
        : reject();
    case 'inject':
      return request.status === 'assigned' ? transitionTo({ ...request, status: 'injected' }) : reject();
    case 'accept':
      if (request.status === 'queued') return reject();
      return transitionTo({ ...request, status: 'accepted', turnId: event.turnId, acceptedAtMs: nowMs });
    case 'requeue':
      return request.turnId === null ? transitionTo({ ...request, status: 'queued', wakeId: null }) : reject();
    case 'answer':
      return transitionTo(closeRequest(request, 'answered'));
    case 'withdraw':
      return transitionTo(closeRequest(request, 'cancelled'));
    case 'fail-delivery':
      return failRequest({ ...request, isStranded: event.isStranded === true }, 'cancelled', {
        kind: 'undelivered',
        reason: event.reason,
      });
    case 'end-turn':
      return request.status === 'accepted' ? endTurn(request, event, nowMs + expiryMs) : reject();
    case 'resume-project':
      return transitionTo(request.status === 'accepted' ? request : { ...request, deadlineAtMs: nowMs + expiryMs });
    case 'timeout':
      // An accepted request ends with its turn, which has a deadline of its own.
      if (request.status === 'accepted') return transitionTo({ ...request, deadlineAtMs: nowMs + expiryMs });
      if (nowMs < event.blockedUntilMs) return transitionTo({ ...request, deadlineAtMs: event.blockedUntilMs });
      return failRequest(request, 'expired', {
        kind: 'undelivered',
        reason: request.status === 'injected' ? 'it expired without being acknowledged' : 'it expired',
      });
  }
}

function closeRequest(request: MailRequest, status: ClosedStatus): MailRequest {
  return { ...request, status, deadlineAtMs: null };
}

function failRequest(request: MailRequest, status: ClosedStatus, failure: RequestFailure): Result {
  const closed = closeRequest(request, status);
  return transitionTo(closed, { type: 'request-failed', request: closed, failure });
}

function endTurn(
  request: MailRequest,
  { ending, sessionId }: Extract<RequestEvent, { type: 'end-turn' }>,
  expiresAtMs: number,
): Result {
  const failure = { kind: 'unanswered', ...ending } as const;
  if (isSuspension(ending.cause) && request.kind !== 'invitation') {
    // A resumed session is told of the items that it holds, which replaces Watchbill's earlier mail about them.
    if (request.kind === 'notice' && request.itemId !== null) return transitionTo(closeRequest(request, 'completed'));
    const requeued: MailRequest = {
      ...request,
      status: 'queued',
      sessionId,
      wakeId: null,
      turnId: null,
      acceptedAtMs: null,
      deadlineAtMs: expiresAtMs,
    };
    // An election does not wait for the session, if it has someone else to ask.
    return request.kind === 'election'
      ? transitionTo(requeued, { type: 'request-failed', request: requeued, failure })
      : transitionTo(requeued);
  }
  // A process that died may not have acted even on mail that asked nothing.
  const mayBeUnread = isCrash(ending.cause) && request.kind === 'message' && request.itemId === null;
  return request.needsResponse || mayBeUnread
    ? failRequest(request, 'unanswered', failure)
    : transitionTo(closeRequest(request, 'completed'));
}

export function isUndelivered({ status }: Pick<MailRequest, 'status'>): boolean {
  return status === 'queued' || status === 'assigned' || status === 'injected';
}

export const receiptStates = ['pending', 'injected', 'acknowledged', 'expired', 'cancelled'] as const;

/** How far the delivery got, which the API calls a receipt. */
export function getReceiptState({
  status,
  acceptedAtMs,
}: Pick<MailRequest, 'status' | 'acceptedAtMs'>): (typeof receiptStates)[number] {
  if (acceptedAtMs !== null) return 'acknowledged';
  if (status === 'queued' || status === 'assigned') return 'pending';
  return status === 'injected' || status === 'expired' ? status : 'cancelled';
}

/** What an agent has done about one message. Nothing else that it does is evidence. */
export type Progress =
  | { readonly kind: 'unsent' }
  | { readonly kind: 'sent'; readonly atMs: number }
  | { readonly kind: 'answering'; readonly untilMs: number }
  | { readonly kind: 'stopped' };
