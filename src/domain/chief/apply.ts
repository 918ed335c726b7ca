import { toNameKey } from '../../common/names.ts';
import { quoteText } from '../../common/text.ts';
import type { Transaction } from '../../db/transaction.ts';
import { describePrincipal, getPrincipal, type Principal, runAsPrincipal } from '../../runtime/principal.ts';
import { lockAgent, lockAgentOf } from '../agents/lock.ts';
import { getAgentNames } from '../agents/queries.ts';
import { claimItemFor, createItemMail, sendItemEvent } from '../items/actor.ts';
import { addNote } from '../items/notes.ts';
import type { Item } from '../items/state.ts';
import { formatItemLabel, isRunnable } from '../items/state.ts';
import { system } from '../messages/queries.ts';
import type { NewNotice } from '../notices/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { sendObligationEvent } from '../obligations/actor.ts';
import type { Reason } from '../obligations/state.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { askOwner, lockObligationQuestions, withdrawQuestions } from '../questions/actor.ts';
import { queueDirectMail } from '../requests/actor.ts';
import { lockOpenSession, retireSession } from '../sessions/actor.ts';
import { resendWakes } from '../turns/wakes.ts';
import type { AssignmentCandidates, Case } from './cases.ts';
import type { Action, Decision } from './decisions.ts';
import { createEscalation } from './rules.ts';
import type { Run } from './state.ts';

interface DecisionContext extends Case {
  readonly tx: Transaction;
  readonly project: Project;
  readonly candidates: AssignmentCandidates;
  readonly decision: Decision;
  readonly brain: Run['brain'];
  /** The agent that decided, if the brain is one. */
  readonly agentId: number | null;
}

function getDecider({ tx }: DecisionContext): string {
  return describePrincipal(getPrincipal(tx));
}

async function getDecisionPrincipal({ tx, brain, agentId }: DecisionContext): Promise<Principal> {
  if (brain === 'owner') return getPrincipal(tx);
  if (agentId === null) return { name: 'the chief', agentId };
  return { name: `the chief (${(await getAgentNames(tx, [agentId]))(agentId)})`, agentId };
}

function filterByStatus(items: readonly Item[], status: Item['status']): Item[] {
  return items.filter((item) => item.status === status);
}

function addDecisionNote({ tx, decision }: DecisionContext, item: Item): void {
  if (decision.note) addNote(tx, item.id, { kind: 'note', author: getPrincipal(tx).name, text: decision.note });
}

/** Applies a decision that has already passed the validity and staleness checks. */
export async function applyDecision(context: DecisionContext): Promise<'applied' | 'repeated'> {
  const { tx, project, decision, obligation, brain } = context;
  const { action, note, minutes } = decision;
  const postpone = (delayMs: number, reason: Reason): Promise<void> =>
    sendObligationEvent(tx, obligation, {
      type: 'postpone',
      revision: obligation.revision,
      untilMs: tx.nowMs + delayMs,
      reason,
    });
  await sendObligationEvent(tx, obligation, { type: 'record-decision', by: brain, action, note });

  if (action === 'escalate' || action === 'park') {
    await postpone(getDurationMs(project.policy, 'chief.waitHours'), action === 'park' ? 'parked' : 'escalated');
    return notifyOwner(context);
  }
  if (action === 'defer') {
    await postpone(Math.ceil((minutes ?? 1) * 60_000), 'deferred');
    return 'applied';
  }
  // Most actions remove the cause, which resolves the obligation. Otherwise it is reviewed again after this delay.
  await postpone(getDurationMs(project.policy, 'chief.retrySeconds'), 'awaiting effect');
  await runAsPrincipal(tx, await getDecisionPrincipal(context), () => actionHandlers[action](context));
  return 'applied';
}

/** Notifies the owner before the brain is called, so that no decision or omission can withhold the obligation. */
export async function referToOwner(tx: Transaction, reviewCase: Case): Promise<void> {
  const { obligation, items } = reviewCase;
  if (obligation.heard !== 'nothing') return;
  await sendObligationEvent(tx, obligation, { type: 'inform-owner', heard: 'told' });
  await createOwnerNotice(tx, {
    projectId: obligation.projectId,
    kind: 'attention',
    cause: 'chief',
    text: `The chief may not decide obligation ${obligation.id}, so it waits for you: ${createEscalation(reviewCase).note}`,
    itemId: items[0]?.id ?? null,
    obligationId: obligation.id,
  });
}

/** Sends the owner at most one notice and one question per piece of evidence, whatever the brain decides. */
async function notifyOwner({
  tx,
  project,
  decision,
  obligation,
  items,
  session,
  brain,
}: DecisionContext): Promise<'applied' | 'repeated'> {
  const isQuestion = decision.action === 'escalate';
  if (obligation.heard === 'asked' || (obligation.heard === 'told' && !isQuestion)) return 'repeated';
  await sendObligationEvent(tx, obligation, { type: 'inform-owner', heard: isQuestion ? 'asked' : 'told' });

  const [item] = items;
  const subject = item ? formatItemLabel(item) : (session?.agent ?? obligation.subject);
  const notice: NewNotice = {
    projectId: project.id,
    kind: 'attention',
    // A model or agent brain receives the answer as evidence. The rules cannot read it, so it goes to the session.
    ...(brain === 'rules'
      ? {
          cause: 'escalation',
          text: decision.note,
          askerAgentId: session?.agentId ?? null,
          askerSessionId: session?.id ?? null,
        }
      : { cause: 'chief', text: `The chief ${isQuestion ? 'asks about' : 'has parked'} ${subject}: ${decision.note}` }),
    itemId: item?.id ?? null,
    obligationId: obligation.id,
  };
  if (isQuestion) {
    await withdrawQuestions(tx, await lockObligationQuestions(tx, obligation));
    // Only a question of kind 'block', which replaces the item's original question, can unblock the item.
    await askOwner(tx, obligation.kind === 'blocked' ? 'block' : 'escalation', notice);
  } else {
    await createOwnerNotice(tx, notice);
  }
  return 'applied';
}

const actionHandlers: Readonly<
  Record<Exclude<Action, 'defer' | 'escalate' | 'park'>, (context: DecisionContext) => Promise<void>>
> = {
  async close(context) {
    for (const item of context.landing === 'landed'
      ? context.items.slice(0, 1)
      : filterByStatus(context.items, 'in-review')) {
      addDecisionNote(context, item);
      await sendItemEvent(context.tx, item, { type: 'finish', status: 'done', cause: getDecider(context) });
    }
  },

  async abandon(context) {
    for (const item of context.items) {
      addDecisionNote(context, item);
      await sendItemEvent(context.tx, item, { type: 'finish', status: 'cancelled', cause: getDecider(context) });
    }
  },

  async release(context) {
    const reason = `${getDecider(context)} took it back`;
    for (const item of filterByStatus(context.items, 'in-progress')) {
      addDecisionNote(context, item);
      await sendItemEvent(context.tx, item, {
        type: 'release',
        reason,
        isFailure: Boolean(context.session?.goneAtMs),
        haltsHolder: true,
      });
    }
  },

  async assign(context) {
    const { tx, candidates, decision, items } = context;
    const agent = candidates.agents.find(({ name }) => toNameKey(name) === toNameKey(decision.agent ?? ''));
    for (const item of items.filter((candidate) => candidate.status === 'in-review' || isRunnable(candidate))) {
      await sendItemEvent(tx, item, { type: 'reopen', cause: getDecider(context) });
      addDecisionNote(context, item);
      await sendItemEvent(tx, item, { type: 'assign', agentId: agent?.id ?? null });
    }
  },

  async adopt(context) {
    const { tx, candidates, decision, items } = context;
    const target = candidates.sessions.find(({ id }) => id === decision.session);
    const session = target && (await lockOpenSession(tx, { agentId: target.agentId, sessionId: target.id }));
    if (!session) return;
    for (const item of items.filter(isRunnable)) {
      addDecisionNote(context, item);
      await claimItemFor(tx, item, await lockAgentOf(tx, session), session);
      const text = `${formatItemLabel(item)} was given to this session by ${getDecider(context)}, under fence ${item.fence}. Read it with items.get, and finish with items.report.`;
      await queueDirectMail(tx, createItemMail(item, text), { agentId: session.agentId, sessionId: session.id });
    }
  },

  async retire(context) {
    const { tx, items, session } = context;
    for (const item of items) addDecisionNote(context, item);
    if (session)
      await retireSession(
        tx,
        { agentId: session.agentId, sessionId: session.id },
        `${getDecider(context)} retired its session`,
      );
  },

  async resend(context) {
    const { tx, project, session, decision, obligation } = context;
    if (obligation.kind === 'undelivered' && obligation.agentId !== null)
      return resendWakes(tx, await lockAgent(tx, obligation.agentId), project.id);
    if (!session) return;
    const [item] = filterByStatus(context.items, 'in-progress');
    const note = decision.note && ` It says: ${quoteText(decision.note, 1_000)}.`;
    const text = `A nudge from ${getDecider(context)}${item ? ` about ${formatItemLabel(item)}` : ''}.${note} Carry on, report, or say what you wait for.`;
    const draft = item ? createItemMail(item, text) : { ...system, projectId: project.id, text };
    await queueDirectMail(tx, draft, { agentId: session.agentId, sessionId: session.id });
  },
};
