import { formatItemRef } from '../../common/ids.ts';
import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';
import type { ObligationKind } from './kinds.ts';

export interface Evidence {
  readonly at: string;
  readonly author: string;
  readonly text: string;
}

/** An earlier decision, stored because a brain keeps no state between runs. */
export interface PastDecision {
  readonly at: string;
  readonly by: string;
  readonly action: string;
  readonly note: string;
}

/** Why an obligation is still pending. */
export const reasons = [
  'new evidence',
  'unmentioned',
  'run failed',
  'run superseded',
  'awaiting effect',
  'landing',
  'deferred',
  'escalated',
  'parked',
] as const;
export type Reason = (typeof reasons)[number];

/** What the owner has had of the latest evidence: nothing, a notice, or a question. */
export type Heard = 'nothing' | 'told' | 'asked';

export interface ObligationCause {
  readonly projectId: number;
  readonly kind: ObligationKind;
  /** An item's reference or a session's id. One obligation is pending per kind and subject. */
  readonly subject: string;
  readonly itemIds: readonly number[];
  readonly agentId: number | null;
  readonly sessionId: string | null;
}

/** Something that needs a decision. */
export type Obligation = ObligationCause & {
  readonly id: number;
  /** Rises with each piece of evidence. */
  readonly revision: number;
  /** The last few of each, oldest first. */
  readonly evidence: readonly Evidence[];
  readonly history: readonly PastDecision[];
  readonly heard: Heard;
  readonly reason: Reason;
  /** For one that a report opened: its finding's evidence. */
  readonly finding: string | null;
  readonly createdAtMs: number;
} & (
    | {
        readonly status: 'pending';
        readonly deadlineAtMs: number;
        readonly resolvedAtMs: null;
        readonly resolution: null;
      }
    | {
        readonly status: 'resolved';
        readonly deadlineAtMs: null;
        readonly resolvedAtMs: number;
        readonly resolution: string;
      }
  );

export interface NewEvidence extends Omit<Evidence, 'at'> {
  readonly heard?: Heard;
}

export type ObligationEvent =
  | ({ readonly type: 'add-evidence' } & NewEvidence)
  | {
      readonly type: 'update-cause';
      readonly changes: Partial<Pick<Obligation, 'itemIds' | 'agentId' | 'sessionId' | 'finding'>>;
    }
  /** `revision` is the one that the decision saw. */
  | { readonly type: 'postpone'; readonly revision: number; readonly untilMs: number; readonly reason: Reason }
  | ({ readonly type: 'record-decision' } & Omit<PastDecision, 'at'>)
  | { readonly type: 'inform-owner'; readonly heard: 'told' | 'asked' }
  | { readonly type: 'await-effect-of-answer' }
  /** The item gives no more cause for it. It resolves when its last item is gone. */
  | { readonly type: 'remove-item'; readonly itemId: number; readonly resolution: string }
  | { readonly type: 'resolve'; readonly resolution: string };

export type ObligationEffect = {
  readonly type: 'owner-informed' | 'obligation-resolved';
  readonly obligation: Obligation;
};

type Result = Transition<Obligation, ObligationEffect>;

const entriesMax = 6;

/** The cause of the obligation to review an item's finished work. */
export function createOutcomeCause(
  itemId: number,
  author: Pick<ObligationCause, 'projectId' | 'agentId' | 'sessionId'>,
): ObligationCause {
  return { ...author, kind: 'outcome', subject: formatItemRef(itemId), itemIds: [itemId] };
}

/** It has no evidence yet. Its deadline is when the chief reviews it, which is a step of the chief and no event here. */
export function createObligation(cause: ObligationCause, nowMs: number): Obligation {
  const { projectId, kind, subject, itemIds, agentId, sessionId } = cause;
  return {
    ...{
      id: 0,
      projectId,
      kind,
      subject,
      itemIds,
      agentId,
      sessionId,
      revision: 0,
      evidence: [],
      history: [],
      finding: null,
    },
    ...{
      status: 'pending',
      heard: 'nothing',
      reason: 'new evidence',
      createdAtMs: nowMs,
      deadlineAtMs: nowMs,
      resolvedAtMs: null,
      resolution: null,
    },
  };
}

export function transitionObligation(
  obligation: Obligation,
  event: ObligationEvent,
  { nowMs, policy }: TransitionContext,
): Result {
  if (obligation.status !== 'pending') return rejectEvent(`Obligation ${obligation.id}`, obligation, event);

  switch (event.type) {
    case 'add-evidence': {
      const entries = [
        ...obligation.evidence,
        { at: toIsoTimestamp(nowMs), author: event.author, text: toSingleLine(event.text, 4_000) },
      ];
      // The first entry says what the obligation is about, so it is kept.
      const evidence = entries.length > entriesMax ? entries.toSpliced(1, 1) : entries;
      const deadlineAtMs = Math.min(obligation.deadlineAtMs, nowMs);
      return setHeard(
        { ...obligation, evidence, revision: obligation.revision + 1, deadlineAtMs, reason: 'new evidence' },
        event.heard ?? 'nothing',
      );
    }
    case 'update-cause':
      return transitionTo({ ...obligation, ...event.changes });
    case 'postpone':
      // With newer evidence it stays due, but behind the others, so that one which keeps changing starves none.
      if (event.revision !== obligation.revision) return transitionTo({ ...obligation, deadlineAtMs: nowMs });
      return transitionTo({ ...obligation, deadlineAtMs: event.untilMs, reason: event.reason });
    case 'record-decision': {
      const decision = {
        at: toIsoTimestamp(nowMs),
        by: event.by,
        action: event.action,
        note: toSingleLine(event.note, 300),
      };
      return transitionTo({ ...obligation, history: [...obligation.history, decision].slice(-entriesMax) });
    }
    case 'inform-owner':
      return setHeard(obligation, event.heard);
    case 'await-effect-of-answer':
      return transitionTo({
        ...obligation,
        heard: 'nothing',
        reason: 'awaiting effect',
        deadlineAtMs: nowMs + getDurationMs(policy, 'chief.retrySeconds'),
      });
    case 'remove-item': {
      const itemIds = obligation.itemIds.filter((id) => id !== event.itemId);
      if (itemIds.length === 0) return resolveObligation(obligation, event.resolution, nowMs);
      return transitionTo({ ...obligation, itemIds, revision: obligation.revision + 1 });
    }
    case 'resolve':
      return resolveObligation(obligation, event.resolution, nowMs);
  }
}

function setHeard(obligation: Obligation, heard: Heard): Result {
  const state = { ...obligation, heard };
  return heard === 'nothing' ? transitionTo(state) : transitionTo(state, { type: 'owner-informed', obligation: state });
}

function resolveObligation(obligation: Obligation, resolution: string, nowMs: number): Result {
  const resolved: Obligation = {
    ...obligation,
    status: 'resolved',
    deadlineAtMs: null,
    resolvedAtMs: nowMs,
    resolution: toSingleLine(resolution, 300),
  };
  return transitionTo(resolved, { type: 'obligation-resolved', obligation: resolved });
}
