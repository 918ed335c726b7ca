import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockAgent } from '../agents/lock.ts';
import { openLanding } from '../landings/actor.ts';
import { describeReviewReason } from '../landings/attribution.ts';
import { lockLatestLanding } from '../landings/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { openObligation, resolveItemObligations, sendObligationEvent } from '../obligations/actor.ts';
import { createOutcomeCause } from '../obligations/state.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { withdrawItemMail } from '../requests/actor.ts';
import { getAcceptRule, sendItemEvent } from './actor.ts';
import { addNote } from './notes.ts';
import { lockItem } from './queries.ts';
import type { Item } from './state.ts';
import { formatItemLabel } from './state.ts';

/** The holder has reported that the work is finished. The accept policy says what closes the item. */
export async function recordOutcome(
  tx: Transaction,
  before: Extract<Item, { status: 'in-progress' }>,
  text: string,
): Promise<void> {
  const { id: itemId, projectId, holderAgentId: agentId, holderSessionId: sessionId } = before;
  const [item, rule, landing, agent, policy] = await Promise.all([
    lockItem(tx, itemId, projectId),
    getAcceptRule(tx, before),
    lockLatestLanding(tx, before),
    lockAgent(tx, agentId),
    getProjectPolicy(tx, before),
  ]);
  const reviewReason = landing?.status === 'landed' ? landing.reviewReason : null;
  const hasLanded = landing?.status === 'landed' && reviewReason === null;
  const needsCheck = !hasLanded && landing?.status !== 'open' && agent.lands && item.branch !== null;
  if (needsCheck) await openLanding(tx, item, { agentId, sessionId, pullRequest: null });
  const isLanding = needsCheck || landing?.status === 'open';
  // Even `auto` waits for a landing, or the item's dependants would start without its work.
  const isAutomatic = !isLanding && (rule === 'auto' || (rule === 'landed' && hasLanded));

  await withdrawItemMail(tx, itemId);
  await resolveItemObligations(tx, item, 'all', `${agent.name} reported an outcome`);
  addNote(tx, itemId, { kind: 'outcome', author: agent.name, text });
  const cause = createOutcomeCause(itemId, { projectId, agentId, sessionId });
  const obligation = await openObligation(tx, cause, { author: agent.name, text, heard: 'told' });

  if (isLanding) {
    // The owner is told when the landing ends: until then the work is not known to be finished.
    const untilMs = tx.nowMs + getDurationMs(policy, 'landings.lateHours');
    return sendObligationEvent(tx, obligation, {
      type: 'postpone',
      revision: obligation.revision,
      untilMs,
      reason: 'landing',
    });
  }
  const noticeText = `${agent.name} finished ${formatItemLabel(item)}${isAutomatic ? '' : ', ready for review'}: ${text}`;
  await createOwnerNotice(tx, {
    projectId,
    kind: 'outcome',
    cause: 'outcome',
    text: noticeText,
    itemId,
    obligationId: obligation.id,
    askerAgentId: agentId,
    askerSessionId: sessionId,
  });
  if (isAutomatic)
    await sendItemEvent(tx, item, { type: 'finish', status: 'done', cause: 'the accept policy', isAutomatic });
  else if (hasLanded || reviewReason !== null)
    await sendObligationEvent(tx, obligation, {
      type: 'add-evidence',
      author: 'watchbill',
      text: hasLanded
        ? `${formatItemLabel(item)} has landed, and waits to be accepted.`
        : `${formatItemLabel(item)} waits to be accepted.${describeReviewReason(reviewReason)}`,
    });
}

/** Any item can be accepted, unless others would then start without work that is still being checked. */
export async function acceptItem(tx: Transaction, item: Item): Promise<void> {
  const [landing, dependent] = await Promise.all([
    lockLatestLanding(tx, item),
    tx.first(sql<{ id: number }>`
      select id from watchbill.dependencies join watchbill.items on id = item_id where on_id = ${item.id} and status = 'open' order by id limit 1`),
  ]);
  if (dependent && item.status === 'in-review' && landing?.status === 'open' && landing.pullRequest === null) {
    throw new WatchbillError(
      'conflict',
      `${formatItemRef(item.id)} is yet to land, and ${formatItemRef(dependent.id)} would start without its work. Wait for its check, or reopen it first to do without.`,
    );
  }
  await sendItemEvent(tx, item, { type: 'finish', status: 'done' });
}
