import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import type { Surface } from '../../protocol/surfaces.ts';
import { isOperated } from '../../protocol/surfaces.ts';
import type { Selection, VendorStop } from '../../protocol/turn.ts';
import type { UsageTotals } from '../../protocol/usage-increase.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';

/** Why a session's last turn was cut off. */
export interface Stop {
  readonly kind: VendorStop['kind'] | 'not-started' | 'interrupted';
  readonly message: string;
  readonly atMs: number;
  /** Null if it waits for the owner. */
  readonly resumeAtMs: number | null;
}

/** A permission that a session is waiting for, or was refused. */
export interface PermissionBlock {
  readonly kind: 'prompt' | 'denied';
  readonly tool: string;
  readonly grant: string | null;
  readonly atMs: number;
}

/** A seat's report as a hook attaches it, and what became of the last one. */
export interface StoredDigest {
  readonly text: string;
  readonly fingerprint: string;
  readonly actionable: boolean;
  readonly intervalMs: number;
  readonly lease: { readonly id: string; readonly fingerprint: string; readonly atMs: number } | null;
  readonly delivered: StoredDigest['lease'];
}

/** What is recorded about a session without affecting its status. */
export interface SessionFacts {
  /** When it was last sent a wake, if it has shown no activity since. */
  readonly wokenAtMs: number | null;
  /** The harness's own id for the conversation, once there is one to resume. */
  readonly nativeId: string | null;
  readonly served: Selection | null;
  /** The `--model` and `--effort` of its last turn. */
  readonly requested: Selection | null;
  /** The harness's usage counters after its last turn. */
  readonly usage: UsageTotals | null;
  /** When its process died in the middle of a turn. */
  readonly goneAtMs: number | null;
  /** Of consecutive turns that were stopped. */
  readonly stopCount: number;
  readonly permissionBlock: PermissionBlock | null;
  readonly report: StoredDigest | null;
  readonly reportAtMs: number | null;
}

interface SessionFields extends SessionFacts {
  readonly id: string;
  readonly agentId: number;
  readonly surface: Surface;
  /** The `api` session that is used when a call names none. */
  readonly isDefault: boolean;
  /** A session with a purpose gets only the mail that names it. */
  readonly purpose: 'chief' | 'item' | null;
  readonly itemId: number | null;
  readonly startedAtMs: number;
  readonly activeAtMs: number;
  /** Its last tool call, note or claim. Being connected, or taking a wake, is activity and no progress. */
  readonly progressAtMs: number;
  /** The wait that it has declared, which outlasts a suspension. */
  readonly parkedAtMs: number | null;
  readonly parkedFor: string | null;
  readonly parkedOnItemId: number | null;
  /** Its last wait ran out, and it has made no progress since. */
  readonly waitLapsed: boolean;
}

export type Session = SessionFields &
  (
    | { readonly status: 'live'; readonly stop: null; readonly deadlineAtMs: number | null; readonly endedAtMs: null }
    | { readonly status: 'parked'; readonly stop: null; readonly deadlineAtMs: number; readonly endedAtMs: null }
    | { readonly status: 'suspended'; readonly stop: Stop; readonly deadlineAtMs: number; readonly endedAtMs: null }
    | {
        readonly status: 'ended' | 'terminated';
        readonly stop: null;
        readonly deadlineAtMs: null;
        readonly endedAtMs: number;
      }
  );

/** The unblocked items and the seats that a session holds in one project. */
export interface Holding {
  readonly projectId: number;
  readonly expiresAtMs: number;
  /** A pause or a spent budget holds back a wake for it. */
  readonly isWakeWithheld: boolean;
}

export type StopCause = Pick<Stop, 'kind' | 'message'> & Pick<VendorStop, 'resetsAtMs'>;

export type SessionEvent =
  | { readonly type: 'record'; readonly facts: Partial<SessionFacts> }
  | { readonly type: 'activity' }
  /** The end of a tool call `keepsPark`, since that call may be the one that parked the session. */
  | { readonly type: 'progress'; readonly keepsPark?: boolean }
  /** What it waited for is over, so its inactivity counts from now. */
  | { readonly type: 'restart-idle-clock'; readonly unparks?: boolean }
  | { readonly type: 'park'; readonly reason: string; readonly onItemId: number | null }
  | { readonly type: 'suspend'; readonly cause: StopCause; readonly projectId: number }
  | { readonly type: 'resume'; readonly resetsStopCount?: boolean }
  /** `ended` is its own doing, and `terminated` someone else's. With `releaseReason` its work is released, not lost. */
  | {
      readonly type: 'close';
      readonly status: 'ended' | 'terminated';
      readonly reason?: string;
      readonly releaseReason?: string;
    }
  | {
      readonly type: 'timeout';
      readonly graceEndsAtMs: number;
      readonly holdings: readonly Holding[];
      readonly holdsItems: boolean;
    };

export type SessionEffect =
  | { readonly type: 'session-inactive'; readonly session: Session; readonly projectId: number }
  | { readonly type: 'park-lapsed'; readonly session: Session }
  | { readonly type: 'lapsed-wait-ended'; readonly sessionId: string; readonly resolution: string }
  | { readonly type: 'session-suspended'; readonly session: Session; readonly stop: Stop; readonly projectId: number }
  | { readonly type: 'session-resumed'; readonly session: Session }
  | {
      readonly type: 'session-closed';
      readonly session: Session;
      readonly reason: string;
      readonly releaseReason: string | undefined;
    };

type Result = Transition<Session, SessionEffect>;
type OpenFields = SessionFields & Pick<Session, 'stop'>;

const notParked = { parkedAtMs: null, parkedFor: null, parkedOnItemId: null } as const;
const backoffKeys = ['vendor.firstRetrySeconds', 'vendor.secondRetrySeconds', 'vendor.thirdRetrySeconds'] as const;

export type SessionKind = Partial<Pick<Session, 'surface' | 'isDefault' | 'purpose' | 'itemId'>>;

export function createSession(id: string, agentId: number, kind: SessionKind, nowMs: number): Session {
  const { surface = 'api', isDefault = false, purpose = null, itemId = null } = kind;
  return {
    ...{ id, agentId, surface, isDefault, purpose, itemId, ...notParked, waitLapsed: false },
    ...{ status: 'live', stop: null, deadlineAtMs: null, endedAtMs: null },
    ...{
      startedAtMs: nowMs,
      activeAtMs: nowMs,
      progressAtMs: nowMs,
      wokenAtMs: null,
      goneAtMs: null,
      reportAtMs: null,
    },
    ...{
      nativeId: null,
      served: null,
      requested: null,
      usage: null,
      stopCount: 0,
      permissionBlock: null,
      report: null,
    },
  };
}

export function transitionSession(session: Session, event: SessionEvent, context: TransitionContext): Result {
  const { nowMs } = context;
  if (event.type === 'record') return transitionTo({ ...session, ...event.facts });
  if (session.endedAtMs !== null) return rejectEvent(`Session "${session.id}"`, session, event);

  const active = { activeAtMs: nowMs, wokenAtMs: null };
  switch (event.type) {
    case 'activity':
      // A closed terminal sends no last hook, so an operator's session needs a deadline even if it holds nothing.
      return transitionTo(
        isOperated(session) ? toOpenSession({ ...session, ...active }, context) : { ...session, ...active },
      );
    case 'progress': {
      const progressed = {
        ...session,
        ...active,
        ...(!event.keepsPark && notParked),
        progressAtMs: nowMs,
        waitLapsed: false,
      };
      return transitionTo(
        toOpenSession(progressed, context),
        ...endLapsedWait(session, 'the session is at work again'),
      );
    }
    case 'restart-idle-clock':
      return transitionTo(toOpenSession({ ...session, ...(event.unparks && notParked), progressAtMs: nowMs }, context));
    case 'park':
      return transitionTo(
        toOpenSession(
          { ...session, parkedAtMs: nowMs, parkedFor: event.reason, parkedOnItemId: event.onItemId },
          context,
        ),
      );
    case 'suspend':
      return suspendSession(session, event.cause, event.projectId, context);
    case 'resume':
      if (session.status !== 'suspended') return rejectEvent(`Session "${session.id}"`, session, event);
      return resumeSession(event.resetsStopCount ? { ...session, stopCount: 0 } : session, context);
    case 'close':
      return closeSession(session, event, nowMs);
    case 'timeout':
      return handleTimeout(session, event, context);
  }
}

/** Derives the status from the fields, and with it the deadline unless one is given. */
function toOpenSession(fields: OpenFields, { nowMs, policy }: TransitionContext, deadlineAtMs?: number): Session {
  const { stop, parkedAtMs, progressAtMs } = fields;
  const ownDeadlineMs =
    parkedAtMs === null
      ? progressAtMs + getDurationMs(policy, 'sessions.staleHours')
      : parkedAtMs + getDurationMs(policy, 'sessions.parkHours');
  const timing = { deadlineAtMs: deadlineAtMs ?? stop?.resumeAtMs ?? Math.max(ownDeadlineMs, nowMs), endedAtMs: null };
  if (stop) return { ...fields, ...timing, status: 'suspended', stop };
  return parkedAtMs === null
    ? { ...fields, ...timing, status: 'live', stop }
    : { ...fields, ...timing, status: 'parked', stop };
}

function endLapsedWait({ id, waitLapsed }: Session, resolution: string): SessionEffect[] {
  return waitLapsed ? [{ type: 'lapsed-wait-ended', sessionId: id, resolution }] : [];
}

function suspendSession(session: Session, cause: StopCause, projectId: number, context: TransitionContext): Result {
  const { kind, message } = cause;
  const stop = {
    kind,
    message: toSingleLine(message, 500),
    atMs: context.nowMs,
    resumeAtMs: getResumeTimeMs(cause, session.stopCount, context),
  };
  const isAttempt = kind !== 'interrupted' && kind !== 'plan-exhausted';
  const suspended = toOpenSession({ ...session, stop, stopCount: session.stopCount + Number(isAttempt) }, context);
  return transitionTo(suspended, { type: 'session-suspended', session: suspended, stop, projectId });
}

/** Null if only the owner can resume it. */
function getResumeTimeMs(
  { kind, resetsAtMs }: StopCause,
  earlierStopCount: number,
  { nowMs, policy }: TransitionContext,
): number | null {
  switch (kind) {
    case 'interrupted':
      return nowMs;
    case 'plan-exhausted':
      return resetsAtMs !== undefined && resetsAtMs > nowMs
        ? resetsAtMs
        : nowMs + getDurationMs(policy, 'vendor.planRetryMinutes');
    case 'overloaded':
    case 'rate-limited':
    case 'client-refused': {
      const key = backoffKeys[earlierStopCount];
      return key ? nowMs + getDurationMs(policy, key) : null;
    }
    case 'credentials':
    case 'billing':
    case 'rejected':
    case 'not-started':
      return null;
  }
}

function resumeSession(session: Session, context: TransitionContext): Result {
  const { nowMs } = context;
  const fields = { ...session, stop: null, progressAtMs: nowMs, wokenAtMs: null };
  // The time for which it was suspended does not count against its declared wait.
  const resumed = toOpenSession(session.parkedAtMs === null ? fields : { ...fields, parkedAtMs: nowMs }, context);
  return transitionTo(resumed, { type: 'session-resumed', session: resumed });
}

function closeSession(
  session: Session,
  event: Omit<Extract<SessionEvent, { type: 'close' }>, 'type'>,
  nowMs: number,
): Result {
  const {
    status,
    releaseReason,
    reason = status === 'ended' ? 'ended its session' : 'had its session terminated',
  } = event;
  const closed: Session = { ...session, status, stop: null, deadlineAtMs: null, reportAtMs: null, endedAtMs: nowMs };
  return transitionTo<Session, SessionEffect>(
    closed,
    { type: 'session-closed', session: closed, reason, releaseReason },
    ...endLapsedWait(session, `it ${reason}`),
  );
}

function handleTimeout(
  session: Session,
  event: Extract<SessionEvent, { type: 'timeout' }>,
  context: TransitionContext,
): Result {
  const { nowMs, policy } = context;
  const waitUntil = (atMs: number): Result => transitionTo(toOpenSession(session, context, atMs));
  const resumeAtMs = session.stop?.resumeAtMs ?? null;
  if (resumeAtMs !== null) return nowMs < resumeAtMs ? waitUntil(resumeAtMs) : resumeSession(session, context);
  if (nowMs < event.graceEndsAtMs) return waitUntil(event.graceEndsAtMs);

  if (session.parkedAtMs !== null) {
    const lapsesAtMs = session.parkedAtMs + getDurationMs(policy, 'sessions.parkHours');
    if (nowMs < lapsesAtMs) return waitUntil(lapsesAtMs);
    const lapsed = toOpenSession({ ...session, ...notParked, progressAtMs: nowMs, waitLapsed: true }, context);
    return transitionTo(lapsed, { type: 'park-lapsed', session });
  }

  const expired = event.holdings.filter(({ expiresAtMs }) => expiresAtMs <= nowMs);
  if (expired.some(({ isWakeWithheld }) => isWakeWithheld))
    return transitionTo(toOpenSession({ ...session, progressAtMs: nowMs }, context));
  const effects = expired.map(({ projectId }): SessionEffect => ({ type: 'session-inactive', session, projectId }));

  const staleMs = getDurationMs(policy, 'sessions.staleHours');
  const abandonedAtMs = Math.max(session.activeAtMs, session.progressAtMs) + staleMs;
  if (isOperated(session) && abandonedAtMs <= nowMs && !event.holdsItems)
    return closeSession(session, { status: 'ended' }, nowMs);

  const deadlinesMs = event.holdings.map(({ expiresAtMs }) => expiresAtMs).filter((atMs) => atMs > nowMs);
  // With its items gone, an operator's session is abandoned at its next timeout.
  if (isOperated(session))
    deadlinesMs.push(abandonedAtMs > nowMs ? abandonedAtMs : nowMs + (effects.length > 0 ? 1 : staleMs));
  if (session.stop) deadlinesMs.push(nowMs + staleMs);
  if (deadlinesMs.length > 0) return { state: toOpenSession(session, context, Math.min(...deadlinesMs)), effects };
  return { state: { ...session, status: 'live', stop: null, deadlineAtMs: null, endedAtMs: null }, effects };
}

export const sessionStates = ['live', 'parked', 'ended', 'terminated'] as const;

/** The status as the API gives it, where a suspension is shown as `trouble`. */
export function getPublicSessionState({
  status,
  parkedFor,
}: Pick<Session, 'status' | 'parkedFor'>): (typeof sessionStates)[number] {
  if (status !== 'suspended') return status;
  return parkedFor === null ? 'live' : 'parked';
}

export function describeTrouble({
  goneAtMs,
  stop,
  permissionBlock,
}: Pick<Session, 'goneAtMs' | 'stop' | 'permissionBlock'>): string | null {
  if (goneAtMs !== null) return 'process gone';
  if (stop)
    return `stopped (${stop.kind}), ${stop.resumeAtMs === null ? 'waits for the owner' : `resumes at ${toIsoTimestamp(stop.resumeAtMs)}`}: ${stop.message}`;
  if (!permissionBlock) return null;
  const { kind, tool, grant } = permissionBlock;
  return kind === 'prompt'
    ? `waits at a permission prompt for ${tool}`
    : `was denied ${tool}${grant ? `, which needs --allow ${grant}` : ''}`;
}

/**
 * Merges what a hook or a turn's record says into `served`. Each knows only a part, and the rest holds for as long as
 * the model does. Returns the same object if nothing is new.
 */
export function mergeSelection(served: Selection | null, update: Selection): Selection | null {
  if (update.model === undefined) return served;
  const kept = served?.model === update.model ? served : undefined;
  const { model, effort = kept?.effort, contextTokens = kept?.contextTokens } = update;
  return kept && effort === kept.effort && contextTokens === kept.contextTokens
    ? kept
    : { model, effort, contextTokens };
}
