import { formatCount, formatDuration, quoteText } from '../../common/text.ts';
import { sql } from '../../db/sql.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { notifyRelay } from '../agents/stream-hosts.ts';
import { getAcceptRule, sendItemEvent, wakeHolder } from '../items/actor.ts';
import { clearFailedInvitations } from '../items/benching.ts';
import { addNote, findLastOutcome, noteEvent } from '../items/notes.ts';
import { lockItem } from '../items/queries.ts';
import { formatItemLabel, isFinished } from '../items/state.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { openObligation } from '../obligations/actor.ts';
import { createOutcomeCause } from '../obligations/state.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { describeReviewReason } from './attribution.ts';
import { describeReadback } from './readback.ts';
import type { LandingEffect } from './state.ts';

export const landingHandlers: EffectHandlers<LandingEffect> = {
  async 'relay-jobs-changed'(tx, { landing }) {
    notifyRelay(tx, await lockAgentOf(tx, landing));
  },

  /** Whether or not its agent still exists. The accept policy says what closes the item. */
  async 'landing-merged'(tx, { landing }) {
    const { itemId, projectId, pullRequest, agentId, sessionId, reviewReason } = landing;
    const [item, agent] = await Promise.all([lockItem(tx, itemId, projectId), lockAgentOf(tx, landing)]);
    if (reviewReason === null) clearFailedInvitations(tx, agent);
    const result = pullRequest === null ? 'passed its check and was merged' : `was merged in ${pullRequest}`;
    noteEvent(tx, itemId, `landed: it ${result}`);
    if (reviewReason !== null) noteEvent(tx, itemId, `needs review: ${reviewReason}`);
    const text = `${formatItemLabel(item)} ${result}.${describeReviewReason(reviewReason)}`;
    const outcome = item.holderAgentId === null ? await findLastOutcome(tx, itemId) : undefined;
    const asker = { askerAgentId: agentId, askerSessionId: sessionId };
    const notice =
      pullRequest === null
        ? {
            ...asker,
            cause: 'outcome',
            text: `${agent.name} finished ${formatItemLabel(item)}, which ${result}: ${outcome}`,
          }
        : { cause: 'landed', text: outcome === undefined ? text : `${text} ${agent.name} reported: ${outcome}` };
    await createOwnerNotice(tx, { ...notice, projectId, kind: 'outcome', itemId });
    if (isFinished(item)) return;

    const rule = await getAcceptRule(tx, item);
    // `auto` accepts a reported outcome whether or not anything has landed.
    if (reviewReason === null ? rule !== 'review' : rule === 'auto' && item.status === 'in-review') {
      const held = { ...item };
      await sendItemEvent(tx, item, { type: 'finish', status: 'done', cause: 'its landing', isAutomatic: true });
      await wakeHolder(tx, held, `${text} The item is done, and needs no report.`);
    } else if (
      !(await wakeHolder(tx, item, `${text} Report its outcome with items.report, under fence ${item.fence}.`))
    ) {
      await sendItemEvent(tx, item, { type: 'await-review' });
      const cause = createOutcomeCause(itemId, { projectId, agentId, sessionId });
      await openObligation(tx, cause, { author: 'watchbill', text: `${text} It waits to be accepted.` });
    }
  },

  /** The item goes back to the agent that wrote it, with what went wrong. After too many tries it goes to the owner. */
  async 'landing-failed'(tx, { landing, reason, output }) {
    const { itemId, projectId } = landing;
    const [item, { failureCount }, policy, agent] = await Promise.all([
      lockItem(tx, itemId, projectId),
      tx.one(
        sql<{
          failureCount: number;
        }>`select count(*) as failure_count from watchbill.landings where item_id = ${itemId} and status = 'failed'`,
      ),
      getProjectPolicy(tx, landing),
      lockAgentOf(tx, landing),
    ]);
    addNote(tx, itemId, {
      kind: 'note',
      author: 'watchbill',
      text: [`It did not land: ${reason}`, output].filter(Boolean).join('\n'),
    });
    const text = `${formatItemLabel(item)} did not land: ${reason}`;
    if (isFinished(item))
      return createOwnerNotice(tx, { projectId, kind: 'attention', cause: 'not-landed', itemId, text });

    const isLastTry = failureCount % policy['work.attempts'] === 0;
    if (item.status === 'in-progress' && !isLastTry)
      return wakeHolder(tx, item, `${text} You still hold it, under fence ${item.fence}.`);
    if (item.status !== 'in-progress') {
      await sendItemEvent(tx, item, { type: 'reopen', cause: 'its landing', isAutomatic: true });
      if (agent.removedAtMs === null && agent.projectIds.includes(projectId))
        await sendItemEvent(tx, item, { type: 'assign', agentId: agent.id });
    }
    // A person closed that pull request, so another is not requested automatically.
    if (landing.pullRequest === null && !isLastTry) return undefined;
    const question = `${formatCount(failureCount, 'landing')} failed. The last: ${reason} Answer with a hint to try again.`;
    return sendItemEvent(tx, item, { type: 'block', question, source: 'watchbill' });
  },

  async 'landing-dequeued'(tx, { landing: { itemId, projectId, pullRequest, readback } }) {
    const detail = readback?.detail ? ` GitHub says: ${quoteText(readback.detail, 300)}.` : '';
    const text = `${pullRequest} is no longer on its way to a merge.${detail} Fix it and queue it again, or report what blocks you.`;
    await wakeHolder(tx, await lockItem(tx, itemId, projectId), text);
  },

  /** One notice for each `questions.reminderHours` that it is late. */
  async 'landing-late'(tx, { landing }) {
    const { id, itemId, projectId, pullRequest, readback, createdAtMs } = landing;
    const [item, policy] = await Promise.all([lockItem(tx, itemId, projectId), getProjectPolicy(tx, landing)]);
    const lateMs = tx.nowMs - createdAtMs - getDurationMs(policy, 'landings.lateHours');
    const reminderCount = Math.floor(lateMs / getDurationMs(policy, 'questions.reminderHours'));
    const state =
      pullRequest === null
        ? 'see whether its relay is running, with `watchbill machine list`'
        : `${pullRequest} has ${describeReadback(readback)}`;
    const text = `${formatItemLabel(item)} has waited ${formatDuration((tx.nowMs - createdAtMs) / 1_000)} to land: ${state}.`;
    const onceKey = reminderCount === 0 ? `landing/${id}` : `landing/${id}/${reminderCount}`;
    await createOwnerNotice(tx, { projectId, kind: 'attention', cause: 'landing-late', onceKey, itemId, text });
  },
};
