import { formatItemRef } from '../../common/ids.ts';
import { quoteText } from '../../common/text.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';
import type { PullRequestReading } from './pull-request.ts';
import { toReadback } from './readback.ts';

/** What a pull request's last read showed. The queue entry says whether it is in flight, never the arming alone. */
export interface Readback {
  readonly queueEntry: string;
  /** GitHub consumes the arming when it creates the queue entry. */
  readonly arming: 'armed' | 'consumed' | 'cleared' | 'unknown';
  readonly detail: string | null;
  /** The time since which reads have returned this result. */
  readonly sinceMs: number;
  readonly wasInFlight: boolean;
}

export interface LandingSubject {
  readonly itemId: number;
  readonly projectId: number;
  readonly agentId: number;
  readonly sessionId: string;
  /** Null if the agent's relay checks and merges it. */
  readonly pullRequest: string | null;
}

/** An item's branch on its way to being merged. */
export type Landing = LandingSubject & {
  readonly id: number;
  readonly createdAtMs: number;
  readonly readback: Readback | null;
  readonly mergeCommit: string | null;
  /** Why its merged pull request is not evidently the item's work. If set, the merge closes nothing. */
  readonly reviewReason: string | null;
  /** Its worktree is still to be removed. */
  readonly needsTidying: boolean;
} & (
    | { readonly status: 'open'; readonly deadlineAtMs: number; readonly endedAtMs: null }
    | { readonly status: 'landed' | 'failed' | 'withdrawn'; readonly deadlineAtMs: null; readonly endedAtMs: number }
  );

export type LandingEvent =
  | { readonly type: 'merge'; readonly commit: string | null }
  | { readonly type: 'fail'; readonly reason: string; readonly output: string }
  | { readonly type: 'withdraw' }
  /** A local landing waits for its item's turn to end, and a turn after the merge creates the worktree again. */
  | { readonly type: 'end-item-turn' }
  | { readonly type: 'remove-worktree' }
  /** For a pull request, with what a read of it showed. `branch` is the item's. */
  | {
      readonly type: 'timeout';
      readonly reading: PullRequestReading | undefined;
      readonly branch: string | null;
      readonly reviewReason: string | null;
      readonly graceEndsAtMs: number;
    };

export type LandingEffect =
  | {
      readonly type: 'landing-merged' | 'landing-late' | 'landing-dequeued' | 'relay-jobs-changed';
      readonly landing: Landing;
    }
  | { readonly type: 'landing-failed'; readonly landing: Landing; readonly reason: string; readonly output: string };

type Result = Transition<Landing, LandingEffect>;

export function createLanding(
  subject: LandingSubject,
  { nowMs, policy }: Pick<TransitionContext, 'nowMs' | 'policy'>,
): Landing {
  const deadlineAtMs = subject.pullRequest === null ? nowMs + getDurationMs(policy, 'landings.lateHours') : nowMs;
  return {
    ...subject,
    id: 0,
    status: 'open',
    createdAtMs: nowMs,
    deadlineAtMs,
    endedAtMs: null,
    readback: null,
    mergeCommit: null,
    reviewReason: null,
    needsTidying: false,
  };
}

export function transitionLanding(landing: Landing, event: LandingEvent, context: TransitionContext): Result {
  const { nowMs } = context;
  const reject = (): never => rejectEvent(`The landing of ${formatItemRef(landing.itemId)}`, landing, event);
  const isLive = landing.status === 'open' || landing.status === 'landed';

  switch (event.type) {
    case 'merge':
      return landing.status === 'open'
        ? mergeLanding(landing, { mergeCommit: event.commit, endedAtMs: nowMs, needsTidying: false })
        : reject();
    case 'fail':
      return landing.status === 'open' ? failLanding(landing, event.reason, event.output, nowMs) : reject();
    case 'withdraw':
      return isLive
        ? withJobsChanged({
            ...landing,
            status: 'withdrawn',
            deadlineAtMs: null,
            endedAtMs: landing.endedAtMs ?? nowMs,
            needsTidying: false,
          })
        : reject();
    case 'end-item-turn':
      return isLive ? withJobsChanged({ ...landing, needsTidying: landing.status === 'landed' }) : reject();
    case 'remove-worktree':
      return transitionTo({ ...landing, needsTidying: false });
    case 'timeout':
      return landing.status === 'open' ? handleTimeout(landing, event, context) : reject();
  }
}

function withJobsChanged(landing: Landing, ...effects: LandingEffect[]): Result {
  return { state: landing, effects: [{ type: 'relay-jobs-changed', landing }, ...effects] };
}

function mergeLanding(
  landing: Landing,
  merge: { mergeCommit: string | null; endedAtMs: number; needsTidying: boolean },
): Result {
  const merged: Landing = { ...landing, ...merge, status: 'landed', deadlineAtMs: null };
  return withJobsChanged(merged, { type: 'landing-merged', landing: merged });
}

function failLanding(landing: Landing, reason: string, output: string, nowMs: number): Result {
  const failed: Landing = { ...landing, status: 'failed', deadlineAtMs: null, endedAtMs: nowMs };
  return withJobsChanged(failed, { type: 'landing-failed', landing: failed, reason, output });
}

function handleTimeout(
  landing: Extract<Landing, { status: 'open' }>,
  { reading, branch, reviewReason, graceEndsAtMs }: Extract<LandingEvent, { type: 'timeout' }>,
  { nowMs, policy }: TransitionContext,
): Result {
  if (reading?.kind === 'read') {
    const { state, mergeCommit, mergedAtMs, branch: sourceBranch } = reading.pullRequest;
    const fail = (fault: string): Result => failLanding(landing, `${landing.pullRequest} ${fault}.`, '', nowMs);
    // Otherwise any merged pull request would close any item.
    if (branch !== null && sourceBranch !== branch)
      return fail(`is from the branch ${quoteText(sourceBranch, 100)}, not ${branch}`);
    if (state === 'closed') return fail('was closed without a merge');
    if (state === 'merged')
      return mergeLanding(
        { ...landing, reviewReason },
        {
          mergeCommit,
          endedAtMs: Math.min(mergedAtMs ?? nowMs, nowMs),
          needsTidying: branch !== null && reviewReason === null,
        },
      );
  }

  const lateAtMs = Math.max(landing.createdAtMs + getDurationMs(policy, 'landings.lateHours'), graceEndsAtMs);
  const readDelayMs = Math.max(
    getDurationMs(policy, 'landings.readSeconds'),
    (reading?.kind === 'unreadable' && reading.retryAfterMs) || 0,
  );
  // A local landing that is late stays open, since its relay may return, and the owner is reminded of it.
  const localDeadlineMs = nowMs < lateAtMs ? lateAtMs : nowMs + getDurationMs(policy, 'questions.reminderHours');
  const readback = reading ? toReadback(reading, landing.readback, nowMs) : null;
  const state: Landing = { ...landing, readback, deadlineAtMs: reading ? nowMs + readDelayMs : localDeadlineMs };

  const effects: LandingEffect[] = [];
  if (landing.readback?.wasInFlight && readback?.arming === 'cleared')
    effects.push({ type: 'landing-dequeued', landing: state });
  if (nowMs >= lateAtMs) effects.push({ type: 'landing-late', landing: state });
  return { state, effects };
}
