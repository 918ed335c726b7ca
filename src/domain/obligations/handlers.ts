import { formatItemRef } from '../../common/ids.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { lockObligationQuestions, openQuestion, withdrawQuestions } from '../questions/actor.ts';
import { findPendingById } from './queries.ts';
import type { ObligationEffect } from './state.ts';

export const obligationHandlers: EffectHandlers<ObligationEffect> = {
  /** A chief may leave it to the owner from now on, so it needs an open question, which brings reminders. */
  'owner-informed'(tx, { obligation: { id } }) {
    tx.defer('notification', `obligation ${id}`, async () => {
      const obligation = await findPendingById(tx, id);
      if (!obligation || (await lockObligationQuestions(tx, obligation)).length > 0) return;
      const { projectId, kind, itemIds, evidence } = obligation;
      const summary = `${kind}${itemIds[0] === undefined ? '' : ` of ${formatItemRef(itemIds[0])}`}: ${evidence[0]?.text}`;
      await openQuestion(tx, {
        projectId,
        kind: 'review',
        noticeId: null,
        itemId: itemIds[0] ?? null,
        obligationId: id,
        summary,
      });
    });
  },

  async 'obligation-resolved'(tx, { obligation }) {
    await withdrawQuestions(tx, await lockObligationQuestions(tx, obligation));
  },
};
