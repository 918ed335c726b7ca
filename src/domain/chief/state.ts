import { toSingleLine } from '../../common/text.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Progress } from '../requests/state.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';
import type { Decision, Offer } from './decisions.ts';
import { hasEffect } from './decisions.ts';

export const runStates = ['prepared', 'running', 'uncertain', 'succeeded', 'failed', 'superseded'] as const;
export const runBrains = ['rules', 'model', 'agent', 'owner'] as const;
/** `repeated`: the owner was already notified of this evidence, so nothing was sent. */
export const results = ['applied', 'stale', 'repeated', 'void'] as const;

export interface DecisionResult extends Decision {
  readonly result: (typeof results)[number];
}

export interface RunSubject {
  readonly projectId: number;
  readonly generation: number;
  readonly brain: (typeof runBrains)[number];
  readonly offers: readonly Offer[];
  /** The agent names and session ids shown to the brain as assignment targets. */
  readonly targets: readonly string[];
}

/** One review. A manual decision by the owner is also a run, but does not count against the budget. */
export type Run = RunSubject & {
  readonly id: number;
  readonly startedAtMs: number;
  readonly verdicts: readonly DecisionResult[];
  readonly effect: boolean;
  readonly wasUncertain: boolean;
  readonly error: string | null;
  /** The id of the message that woke an agent brain. */
  readonly messageId: string | null;
} & (
    | { readonly status: 'prepared' | 'running' | 'uncertain'; readonly deadlineAtMs: number; readonly endedAtMs: null }
    | {
        readonly status: 'succeeded' | 'failed' | 'superseded';
        readonly deadlineAtMs: null;
        readonly endedAtMs: number;
      }
  );

export type RunEvent =
  | { readonly type: 'wake-brain'; readonly messageId: string; readonly isHeld: boolean }
  /** The brain was called, and the outcome is unknown. */
  | { readonly type: 'mark-uncertain'; readonly error: string }
  /** If `breach` is set, the decisions failed validation and are all void. */
  | { readonly type: 'decide'; readonly verdicts: readonly DecisionResult[]; readonly breach: string | undefined }
  | { readonly type: 'abort'; readonly status: 'failed' | 'superseded'; readonly error: string }
  /** `progress` is set only for an agent brain. */
  | { readonly type: 'timeout'; readonly progress: Progress | undefined; readonly graceEndsAtMs: number };

export type RunEffect = { readonly type: 'run-ended'; readonly run: Run };

type Result = Transition<Run, RunEffect>;

export function createRun(subject: RunSubject, nowMs: number, timeoutMs: number): Run {
  return {
    ...{
      ...subject,
      id: 0,
      status: subject.brain === 'agent' ? 'prepared' : 'running',
      startedAtMs: nowMs,
      deadlineAtMs: nowMs + timeoutMs,
    },
    ...{ endedAtMs: null, verdicts: [], effect: false, wasUncertain: false, error: null, messageId: null },
  };
}

export function transitionRun(run: Run, event: RunEvent, context: TransitionContext): Result {
  const { nowMs, policy } = context;
  if (run.endedAtMs !== null) return rejectEvent(`Run ${run.id}`, run, event);

  switch (event.type) {
    case 'wake-brain':
      return transitionTo({ ...run, messageId: event.messageId, status: event.isHeld ? 'prepared' : 'running' });
    case 'mark-uncertain':
      return markUncertain(run, event.error, context);
    case 'decide': {
      const { verdicts, breach } = event;
      const effect = verdicts.some(({ action, result }) => result === 'applied' && hasEffect(action));
      return endRun({ ...run, verdicts, effect }, breach ? 'failed' : 'succeeded', breach, nowMs);
    }
    case 'abort':
      return endRun(run, event.status, event.error, nowMs);
    case 'timeout': {
      const { progress, graceEndsAtMs } = event;
      if (nowMs < graceEndsAtMs) return transitionTo({ ...run, deadlineAtMs: graceEndsAtMs });
      if (run.status === 'uncertain') return endRun(run, 'failed', `${run.error} No result came later.`, nowMs);
      if (!progress) return markUncertain(run, 'The worker that asked the model was lost.', context);
      if (progress.kind === 'unsent')
        return endRun(run, 'failed', 'Its agent could not be woken. Check that it is connected.', nowMs);
      const untilMs =
        progress.kind === 'answering'
          ? progress.untilMs
          : progress.kind === 'sent'
            ? progress.atMs + getDurationMs(policy, 'chief.wakeMinutes')
            : 0;
      if (nowMs < untilMs) return transitionTo({ ...run, status: 'running', deadlineAtMs: untilMs });
      return markUncertain(run, 'Its agent was woken, and did not call chief.decide.', context);
    }
  }
}

function markUncertain(run: Run, error: string, { nowMs, policy }: TransitionContext): Result {
  const deadlineAtMs = nowMs + getDurationMs(policy, 'chief.uncertainMinutes');
  return transitionTo({ ...run, status: 'uncertain', wasUncertain: true, error, deadlineAtMs, endedAtMs: null });
}

function endRun(
  run: Run,
  status: 'succeeded' | 'failed' | 'superseded',
  error: string | undefined,
  nowMs: number,
): Result {
  const ended: Run = {
    ...run,
    status,
    error: error === undefined ? null : toSingleLine(error, 400),
    deadlineAtMs: null,
    endedAtMs: nowMs,
  };
  return transitionTo(ended, { type: 'run-ended', run: ended });
}
