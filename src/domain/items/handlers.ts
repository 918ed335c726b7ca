import { formatItemRef } from '../../common/ids.ts';
import { formatCount, quoteText } from '../../common/text.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { findActiveTurn, lockAgent, lockAgents } from '../agents/lock.ts';
import { getAgentNames } from '../agents/queries.ts';
import { lowerAgentDeadline } from '../agents/table.ts';
import { renewItemBudget } from '../budgets/item-usage.ts';
import { withdrawLanding } from '../landings/actor.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { openObligation, resolveItemObligations } from '../obligations/actor.ts';
import { getProjectById } from '../projects/queries.ts';
import { askOwner, lockBlockQuestions, openQuestion, withdrawQuestions } from '../questions/actor.ts';
import { queueDirectMail, withdrawItemMail } from '../requests/actor.ts';
import { sendEventIfOpen } from '../sessions/actor.ts';
import { listAgentIdsWithItemSession, listSessionsParkedOn } from '../sessions/queries.ts';
import { sendTurnEvent } from '../turns/actor.ts';
import { hasProcess } from '../turns/state.ts';
import { createItemMail, getHolder, sendItemEvent } from './actor.ts';
import { recordFailedInvitation } from './benching.ts';
import { changeDependentCounts, removeDependents } from './dependencies.ts';
import { assignRunnableItems } from './invitations.ts';
import { addNote, noteEvent } from './notes.ts';
import { recordOutcome } from './outcomes.ts';
import { listHeldItems, lockItem } from './queries.ts';
import { indexItemTitle, removeItemTitle } from './similar-items.ts';
import type { Item, ItemEffect } from './state.ts';
import { formatItemLabel } from './state.ts';

export const itemHandlers: EffectHandlers<ItemEffect> = {
  'backlog-changed': (tx, { projectId }) => assignRunnableItems(tx, projectId),

  'log-item-event'(tx, { itemId, text }) {
    noteEvent(tx, itemId, text);
  },

  'item-retitled'(tx, { before, item }) {
    removeItemTitle(tx, before);
    indexItemTitle(tx, item);
  },

  'item-claimed': (tx, { item, agentName }) =>
    resolveItemObligations(tx, item, ['lost-session'], `${agentName} took the work over`),

  async 'claim-ended'(tx, { before, haltsHolder }) {
    if (before.holderAgentId === null) return;
    const agent = await lockAgent(tx, before.holderAgentId);
    // The item's own project is assigned now. The agent's other projects, and its item's session, are left to its workflow.
    if (agent.perItem || (agent.takesWork && agent.projectIds.length > 1)) lowerAgentDeadline(tx, agent, tx.nowMs);
    const turn = findActiveTurn(agent, before.holderSessionId);
    if (!haltsHolder || !turn || !hasProcess(turn)) return;
    const hasOtherWork = (await listHeldItems(tx, agent.id)).some(
      ({ holderSessionId }) => holderSessionId === turn.sessionId,
    );
    if (!hasOtherWork) await sendTurnEvent(tx, turn, { type: 'stop' });
  },

  'item-released': (tx, { before, reason }) =>
    resolveItemObligations(
      tx,
      before,
      ['lapsed-wait', 'idle-holder', 'process-gone', 'dead-wait'],
      `released: ${reason}`,
    ),

  /** After too many, the item goes to the owner. */
  async 'attempt-failed'(tx, { before: { id, projectId, assignedByHand }, agentId, wasUnclaimed }) {
    const [item, agent, project] = await Promise.all([
      lockItem(tx, id, projectId),
      lockAgent(tx, agentId),
      getProjectById(tx, projectId),
    ]);
    const text = `${agent.name} did not claim ${formatItemLabel(item)}, so it is back in the backlog.`;
    if (wasUnclaimed && assignedByHand)
      await createOwnerNotice(tx, { projectId, kind: 'attention', cause: 'invitation-lapsed', itemId: id, text });
    if (agent.perItem) lowerAgentDeadline(tx, agent, tx.nowMs);
    await recordFailedInvitation(tx, agent, project);
    if (item.triedBy.length < project.policy['work.attempts'] || item.blockedBy !== null) return;
    const names = [...new Set(item.triedBy)].map(await getAgentNames(tx, item.triedBy)).join(', ');
    const question = `${formatCount(item.triedBy.length, 'attempt')} by ${names} came to nothing. Answer with a hint to try again.`;
    await sendItemEvent(tx, item, { type: 'block', question, source: 'watchbill' });
  },

  /** A new block supersedes the old one's question. A holder keeps its claim, and is free for other work. */
  async 'item-blocked'(tx, { item, question, source }) {
    const { id: itemId, projectId } = item;
    await withdrawQuestions(tx, await lockBlockQuestions(tx, item));
    const text = `${source === 'holder' ? `${getPrincipal(tx).name} is blocked on ${formatItemLabel(item)}` : `${formatItemLabel(item)} is blocked`}: ${question}`;
    if (source === 'owner') {
      await resolveItemObligations(tx, item, ['blocked'], 'the owner replaced the block');
      return openQuestion(tx, { projectId, kind: 'block', noticeId: null, itemId, obligationId: null, summary: text });
    }
    const author = source === 'holder' ? getPrincipal(tx).name : 'watchbill';
    const { agentId = null, sessionId = null } = (source === 'holder' && getHolder(item)) || {};
    addNote(tx, itemId, { kind: 'blocked', author, text: question });
    const cause = {
      projectId,
      kind: 'blocked',
      subject: formatItemRef(itemId),
      itemIds: [itemId],
      agentId,
      sessionId,
    } as const;
    const obligation = await openObligation(tx, cause, { author, text: question, heard: 'asked' });
    await askOwner(tx, 'block', {
      projectId,
      kind: 'attention',
      cause: 'blocked',
      text,
      itemId,
      obligationId: obligation.id,
      askerAgentId: agentId,
      askerSessionId: sessionId,
    });
    if (agentId !== null) await reviewOtherProjects(tx, agentId);
  },

  async 'block-ended'(tx, { item, liftedBlock = null, resolution }) {
    if (getPrincipal(tx).name === 'owner') renewItemBudget(tx, { id: item.id, blockedBy: liftedBlock });
    await resolveItemObligations(tx, item, ['blocked'], resolution);
    await withdrawQuestions(tx, await lockBlockQuestions(tx, item));
  },

  async 'holder-unblocked'(tx, { item, mailText }) {
    const holder = getHolder(item);
    if (!holder) return;
    await sendEventIfOpen(tx, holder, { type: 'restart-idle-clock' });
    if (mailText !== undefined) await queueDirectMail(tx, createItemMail(item, mailText), holder);
  },

  'outcome-reported': (tx, { before, text }) => recordOutcome(tx, before, text),

  async 'item-finished'(tx, { before, item, resolution }) {
    removeItemTitle(tx, item);
    await withdrawItemMail(tx, item.id);
    await resolveItemObligations(tx, item, 'all', resolution);
    const holder = getHolder(before);
    if (holder)
      await queueDirectMail(
        tx,
        createItemMail(item, `Stop working on ${formatItemLabel(item)}: it was ${resolution}.`),
        {
          ...holder,
          isQuiet: true,
        },
      );
    if (item.status === 'cancelled') await withdrawLanding(tx, item);
    for (const agent of await lockAgents(tx, await listAgentIdsWithItemSession(tx, item.id)))
      lowerAgentDeadline(tx, agent, tx.nowMs);
    await notifyWaiters(tx, item);
  },

  async 'item-reopened'(tx, { before, item, by }) {
    if (before.status === 'done') await changeDependentCounts(tx, item, 1);
    await withdrawLanding(tx, item);
    indexItemTitle(tx, item);
    await resolveItemObligations(tx, item, ['outcome'], `sent back by ${by}`);
  },
};

async function reviewOtherProjects(tx: Transaction, agentId: number): Promise<void> {
  const agent = await lockAgent(tx, agentId);
  if (agent.takesWork && agent.projectIds.length > 1) lowerAgentDeadline(tx, agent, tx.nowMs);
}

/** Wakes the sessions that are parked on a finished item, and the holders of the items that depend on it. */
async function notifyWaiters(tx: Transaction, item: Item): Promise<void> {
  const text = `${formatItemLabel(item)}, which you were waiting for, is ${item.status}.`;
  const parked = await listSessionsParkedOn(tx, item.id);
  const dependents = await changeDependentCounts(tx, item, -1);
  if (item.status === 'cancelled') removeDependents(tx, item.id);

  for (const session of parked) {
    await sendEventIfOpen(tx, session, { type: 'restart-idle-clock', unparks: true });
    await queueDirectMail(tx, { ...createItemMail(item, text), itemId: null }, session);
  }
  for (const dependent of dependents) {
    const holder = getHolder(dependent);
    if (item.status === 'cancelled' && (dependent.status === 'open' || dependent.status === 'in-progress')) {
      const earlierBlock = dependent.blockedBy
        ? ` That also ends its earlier block: ${quoteText(dependent.blockedBy, 200)}`
        : '';
      const question = `It depended on ${formatItemLabel(item)}, which was cancelled. Answer to go on without it.${earlierBlock}`;
      await sendItemEvent(tx, dependent, { type: 'block', question, source: 'watchbill' });
    } else if (holder && !parked.some(({ sessionId }) => sessionId === holder.sessionId)) {
      await queueDirectMail(tx, createItemMail(dependent, text), holder);
    }
  }
}
