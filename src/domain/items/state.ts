import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { quoteText, toSingleLine } from '../../common/text.ts';
import type { Policy } from '../projects/policy.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Progress, WithdrawRequests } from '../requests/state.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';

export const priorities = ['low', 'normal', 'high', 'urgent'] as const;
export const statuses = ['open', 'in-progress', 'in-review', 'done', 'cancelled'] as const;

export interface ItemContent {
  readonly title: string;
  readonly body: string;
  /** An index into `priorities`. */
  readonly priority: number;
  /** Null leaves it to the project's policy. */
  readonly accept: Policy['work.accept'] | null;
  readonly documentIds: readonly number[];
  readonly frozen: boolean;
}

interface ItemFields extends ItemContent {
  readonly id: number;
  readonly projectId: number;
  /** A blocked item always has an open question. */
  readonly blockedBy: string | null;
  /** How many of its dependencies are not done. */
  readonly waitingOn: number;
  /** The fencing token of its latest claim. */
  readonly fence: number;
  /** After a restore, its next claim skips this many tokens, which claims made since the backup may hold. */
  readonly fenceGap: number;
  /** Who is to be invited, has been, or holds it by invitation. */
  readonly assigneeId: number | null;
  readonly assignedByHand: boolean;
  /** An agent id for each invitation that failed. */
  readonly triedBy: readonly number[];
  /** Every agent that has claimed it. None of them may accept, cancel or reopen it. */
  readonly workerIds: readonly number[];
  /** Named when an agent with a repository is first invited, and kept for whoever has it next. */
  readonly branch: string | null;
  readonly createdBy: string;
  readonly createdAtMs: number;
  readonly changedAtMs: number;
}

const noInvitation = { invitationId: null, deadlineAtMs: null } as const;
const noHolder = { holderAgentId: null, holderSessionId: null } as const;

/**
 * Only an invitation has its deadline here. A claim's is its session's, that of a review or a block is its question's,
 * and the project's report watches the backlog.
 */
export type Item = ItemFields &
  (
    | ({ readonly status: 'open' } & typeof noHolder &
        (typeof noInvitation | { readonly invitationId: string; readonly deadlineAtMs: number }))
    | ({
        readonly status: 'in-progress';
        readonly holderAgentId: number;
        readonly holderSessionId: string;
      } & typeof noInvitation)
    | ({ readonly status: 'in-review' | 'done' | 'cancelled' } & typeof noHolder & typeof noInvitation)
  );

export type ItemEvent =
  | { readonly type: 'edit'; readonly changes: Partial<ItemContent> }
  | { readonly type: 'count-dependencies'; readonly waitingOn: number }
  /** Names the agent to invite once the item is runnable, or with null nobody. */
  | { readonly type: 'assign'; readonly agentId: number | null }
  | {
      readonly type: 'invite';
      readonly agent: { readonly id: number; readonly name: string; readonly perItem: boolean };
      readonly invitationId: string;
    }
  /** The agent had no fair chance at it, so it does not count as a failure. */
  | { readonly type: 'withdraw-invitation' }
  | { readonly type: 'fail-invitation'; readonly agentName: string }
  | {
      readonly type: 'claim';
      readonly agent: { readonly id: number; readonly name: string };
      readonly sessionId: string;
    }
  /** `isFailure` counts it against the invitation that led to the claim. */
  | { readonly type: 'release'; readonly reason: string; readonly isFailure: boolean; readonly haltsHolder?: boolean }
  | { readonly type: 'block'; readonly question: string; readonly source: 'holder' | 'owner' | 'watchbill' }
  /** In these three, `cause` replaces the principal's name in the item's history. */
  | { readonly type: 'unblock'; readonly cause?: string; readonly wakesHolder: boolean }
  | {
      readonly type: 'finish';
      readonly status: 'done' | 'cancelled';
      readonly cause?: string;
      readonly isAutomatic?: true;
    }
  | { readonly type: 'reopen'; readonly cause?: string; readonly isAutomatic?: true }
  | { readonly type: 'report-outcome'; readonly text: string }
  /** Its work has landed while nobody holds it, so nobody is to start it again. */
  | { readonly type: 'await-review' }
  | {
      readonly type: 'timeout';
      readonly agentName: string;
      readonly progress: Progress;
      readonly isPaused: boolean;
      readonly graceEndsAtMs: number;
    };

/** `before` is the item as it was, with its holder. */
export type ItemEffect =
  | { readonly type: 'log-item-event'; readonly itemId: number; readonly text: string }
  | { readonly type: 'item-retitled'; readonly before: Item; readonly item: Item }
  | { readonly type: 'item-claimed'; readonly item: Item; readonly agentName: string }
  | { readonly type: 'claim-ended'; readonly before: Item; readonly haltsHolder: boolean }
  | { readonly type: 'item-released'; readonly before: Item; readonly reason: string }
  | { readonly type: 'attempt-failed'; readonly before: Item; readonly agentId: number; readonly wasUnclaimed: boolean }
  | {
      readonly type: 'item-blocked';
      readonly item: Item;
      readonly question: string;
      readonly source: 'holder' | 'owner' | 'watchbill';
    }
  | {
      readonly type: 'block-ended';
      readonly liftedBlock?: string | null;
      readonly item: Item;
      readonly resolution: string;
    }
  | { readonly type: 'holder-unblocked'; readonly item: Item; readonly mailText: string | undefined }
  | {
      readonly type: 'outcome-reported';
      readonly before: Extract<Item, { status: 'in-progress' }>;
      readonly text: string;
    }
  | { readonly type: 'item-finished'; readonly before: Item; readonly item: Item; readonly resolution: string }
  | { readonly type: 'item-reopened'; readonly before: Item; readonly item: Item; readonly by: string }
  | { readonly type: 'backlog-changed'; readonly projectId: number };

type Effects = (ItemEffect | WithdrawRequests)[];
type Result = Transition<Item, Effects[number]>;

export function createOpenItem(projectId: number, content: ItemContent, createdBy: string, nowMs: number): Item {
  return {
    ...{
      ...content,
      id: 0,
      projectId,
      status: 'open',
      blockedBy: null,
      waitingOn: 0,
      fence: 0,
      fenceGap: 0,
      workerIds: [],
      branch: null,
      ...noHolder,
      ...noInvitation,
    },
    ...{ assigneeId: null, assignedByHand: false, triedBy: [], createdBy, createdAtMs: nowMs, changedAtMs: nowMs },
  };
}

export function isRunnable(item: Item): boolean {
  return item.status === 'open' && !item.frozen && item.blockedBy === null && item.waitingOn === 0;
}

export function isFinished({ status }: Pick<Item, 'status'>): boolean {
  return status === 'done' || status === 'cancelled';
}

/** Such as `WB-12 "Add an index"`. The title is quoted because it is untrusted text. */
export function formatItemLabel({ id, title }: Pick<Item, 'id' | 'title'>): string {
  return `${formatItemRef(id)} ${quoteText(title, 120)}`;
}

/** Only letters, digits and hyphens of the title are kept, since the name reaches git. */
export function getBranchName({ id, title }: Pick<Item, 'id' | 'title'>): string {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return `watchbill/${[`wb-${id}`, ...words].join('-').slice(0, 48).replace(/-$/, '')}`;
}

export function transitionItem(before: Item, event: ItemEvent, context: TransitionContext): Result {
  const { state, effects } = applyEvent(before, event, context);
  if (state === before) return { state, effects };
  const isStillInvited = state.invitationId !== null && isRunnable(state);
  const item = state.invitationId === null || isStillInvited ? state : clearInvitation(state);

  const derived: Effects = [];
  if (before.invitationId !== null && before.assigneeId !== null && item.invitationId !== before.invitationId)
    derived.push({
      type: 'withdraw-requests',
      messageIds: [before.invitationId],
      agentIds: [before.assigneeId],
      answererId: item.holderAgentId,
    });
  if (before.holderAgentId !== null && item.holderAgentId === null)
    derived.push({
      type: 'claim-ended',
      before,
      haltsHolder: event.type === 'finish' || (event.type === 'release' && event.haltsHolder === true),
    });
  const isUnchanged =
    (event.type === 'timeout' && isStillInvited) || (event.type === 'count-dependencies' && item.status !== 'open');
  return { state: isUnchanged ? item : { ...item, changedAtMs: context.nowMs }, effects: [...derived, ...effects] };
}

function applyEvent(item: Item, event: ItemEvent, context: TransitionContext): Result {
  const reject = (remedy?: string): never =>
    rejectEvent(formatItemRef(item.id), { status: item.status.replace('-', ' ') }, event, remedy);
  const by = ('cause' in event && event.cause) || context.principal.name;

  switch (event.type) {
    case 'edit': {
      if (event.changes.frozen && isFinished(item)) return reject('Reopen it first.');
      const edited = { ...item, ...event.changes };
      return edited.title === item.title
        ? transitionTo(edited)
        : transitionTo(edited, { type: 'item-retitled', before: item, item: edited });
    }
    case 'count-dependencies':
      return transitionTo({ ...item, waitingOn: event.waitingOn });
    case 'assign':
      if (item.status !== 'open')
        return reject(`It cannot be assigned. ${item.status === 'in-progress' ? 'Release' : 'Reopen'} it first.`);
      return transitionTo({
        ...(item.assigneeId === event.agentId ? item : { ...item, ...noInvitation }),
        assigneeId: event.agentId,
        assignedByHand: event.agentId !== null,
      });
    case 'invite': {
      if (item.status !== 'open' || item.invitationId !== null) return reject();
      const { agent, invitationId } = event;
      const branch = item.branch ?? (agent.perItem ? getBranchName(item) : null);
      const deadlineAtMs = context.nowMs + getDurationMs(context.policy, 'work.invitationMinutes');
      return transitionTo(
        { ...item, assigneeId: agent.id, invitationId, deadlineAtMs, branch },
        logEvent(item, `${agent.name} was invited`),
      );
    }
    case 'withdraw-invitation':
      return item.invitationId === null ? reject() : transitionTo(clearInvitation(item));
    case 'fail-invitation':
      return item.status === 'open' ? failInvitation(item, event.agentName) : reject();
    case 'claim':
      return isRunnable(item) ? claimItem(item, event) : reject();
    case 'release':
      return item.status === 'in-progress' ? releaseItem(item, event) : reject();
    case 'block': {
      if (isFinished(item)) return reject('Reopen it first.');
      const blocked = { ...item, blockedBy: toSingleLine(event.question, 500) };
      return transitionTo(blocked, {
        type: 'item-blocked',
        item: blocked,
        question: event.question,
        source: event.source,
      });
    }
    case 'unblock':
      return item.blockedBy === null ? transitionTo(item) : unblockItem(item, by, event.wakesHolder);
    case 'report-outcome':
      if (item.status !== 'in-progress') return reject();
      return closeClaim(item, 'in-review', `${by} reported an outcome`, {
        type: 'outcome-reported',
        before: item,
        text: event.text,
      });
    case 'await-review':
      return item.status === 'open' || item.status === 'in-review'
        ? transitionTo({ ...unassignItem(item), status: 'in-review' })
        : reject();
    case 'finish': {
      if (item.status === event.status) return transitionTo(item);
      if (isFinished(item)) return reject('Reopen it first.');
      requireIndependentReviewer(item, event, context);
      const resolution = `${event.status === 'done' ? 'accepted' : 'cancelled'} by ${by}`;
      const { state, effects } = closeClaim(item, event.status, resolution, logEvent(item, resolution));
      return { state, effects: [...effects, { type: 'item-finished', before: item, item: state, resolution }] };
    }
    case 'reopen': {
      if (item.status === 'open' || item.status === 'in-progress') return transitionTo(item);
      requireIndependentReviewer(item, event, context);
      const reopened: Item = { ...item, status: 'open', triedBy: [] };
      return transitionTo<Item, ItemEffect>(reopened, logEvent(item, `reopened by ${by}`), {
        type: 'item-reopened',
        before: item,
        item: reopened,
        by,
      });
    }
    case 'timeout':
      return item.invitationId === null ? reject() : handleTimeout(item, event, context);
  }
}

/**
 * Refuses a review by an agent in `workerIds`. An event with `isAutomatic` is decided by `work.accept` or by a landing,
 * so its principal only triggered it.
 */
function requireIndependentReviewer(
  { id, workerIds }: Item,
  { isAutomatic }: Extract<ItemEvent, { type: 'finish' | 'reopen' }>,
  { principal }: TransitionContext,
): void {
  if (isAutomatic || principal.agentId === null || !workerIds.includes(principal.agentId)) return;
  throw new WatchbillError(
    'forbidden',
    `${principal.name} worked on ${formatItemRef(id)}, and no agent reviews its own work. Leave it to the owner.`,
  );
}

function logEvent({ id }: Item, text: string): ItemEffect {
  return { type: 'log-item-event', itemId: id, text };
}

/** An assignment by hand stands, and is sent again once the item is runnable. */
function clearInvitation(item: Item): Item {
  return { ...item, ...noInvitation, assigneeId: item.assignedByHand ? item.assigneeId : null };
}

function unassignItem(item: Item): ItemFields & typeof noHolder & typeof noInvitation {
  return { ...item, ...noHolder, ...noInvitation, assigneeId: null, assignedByHand: false };
}

function closeClaim(
  item: Item,
  status: 'in-review' | 'done' | 'cancelled',
  resolution: string,
  effect: ItemEffect,
): Result {
  const closed: Item = { ...unassignItem(item), status, blockedBy: null };
  return item.blockedBy === null
    ? transitionTo(closed, effect)
    : transitionTo(closed, { type: 'block-ended', item: closed, resolution }, effect);
}

function claimItem(item: Item, { agent, sessionId }: Extract<ItemEvent, { type: 'claim' }>): Result {
  const fields = item.assigneeId === agent.id ? { ...item, ...noInvitation } : unassignItem(item);
  const claimed: Item = {
    ...fields,
    status: 'in-progress',
    fence: item.fence + item.fenceGap + 1,
    fenceGap: 0,
    holderAgentId: agent.id,
    holderSessionId: sessionId,
    workerIds: [...new Set([...item.workerIds, agent.id])],
  };
  return transitionTo<Item, ItemEffect>(
    claimed,
    logEvent(item, `claimed by ${agent.name} under fence ${claimed.fence}`),
    { type: 'item-claimed', item: claimed, agentName: agent.name },
  );
}

/** The item goes back to the backlog. If it was invited, that counts against both it and the agent. */
function failAttempt(item: Item, effects: Effects): Result {
  const reopened: Item = { ...unassignItem(item), status: 'open' };
  if (item.assigneeId === null) return { state: reopened, effects };
  const failed: ItemEffect = {
    type: 'attempt-failed',
    before: item,
    agentId: item.assigneeId,
    wasUnclaimed: item.status === 'open',
  };
  return { state: { ...reopened, triedBy: [...item.triedBy, item.assigneeId] }, effects: [...effects, failed] };
}

function failInvitation(item: Item, agentName: string): Result {
  return failAttempt(item, [logEvent(item, `${agentName} did not claim it`)]);
}

function releaseItem(item: Item, { reason, isFailure }: Extract<ItemEvent, { type: 'release' }>): Result {
  const effects: Effects = [logEvent(item, `released: ${reason}`), { type: 'item-released', before: item, reason }];
  return isFailure ? failAttempt(item, effects) : { state: { ...unassignItem(item), status: 'open' }, effects };
}

function unblockItem(item: Item, by: string, wakesHolder: boolean): Result {
  const unblocked = { ...item, blockedBy: null, triedBy: [] };
  const resolution = `unblocked by ${by}`;
  const mailText = wakesHolder ? `${formatItemLabel(item)} was ${resolution}. Carry on with it.` : undefined;
  return transitionTo<Item, ItemEffect>(
    unblocked,
    logEvent(item, resolution),
    { type: 'block-ended', liftedBlock: item.blockedBy, item: unblocked, resolution },
    { type: 'holder-unblocked', item: unblocked, mailText },
  );
}

function handleTimeout(
  item: Extract<Item, { invitationId: string }>,
  event: Extract<ItemEvent, { type: 'timeout' }>,
  { nowMs, policy }: TransitionContext,
): Result {
  const { progress } = event;
  const windowMs = getDurationMs(policy, 'work.invitationMinutes');
  // One that is unsent waits with the rest of the agent's mail, and fails if that expires.
  const untilMs =
    progress.kind === 'unsent'
      ? nowMs + windowMs
      : progress.kind === 'sent'
        ? progress.atMs + windowMs
        : progress.kind === 'answering'
          ? progress.untilMs
          : 0;
  const deadlineAtMs = Math.max(untilMs, event.graceEndsAtMs);
  if (nowMs < deadlineAtMs) return transitionTo({ ...item, deadlineAtMs });
  return event.isPaused ? transitionTo(clearInvitation(item)) : failInvitation(item, event.agentName);
}
