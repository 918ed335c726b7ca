import { formatCount } from '../../common/text.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { describePrincipal, getPrincipal } from '../../runtime/principal.ts';
import { getChief, usesModel } from '../chief/chief.ts';
import { sendItemEvent } from '../items/actor.ts';
import { lockItem } from '../items/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { sendObligationEvent } from '../obligations/actor.ts';
import { findPendingById } from '../obligations/queries.ts';
import type { Question, QuestionEffect } from './state.ts';

const questionsShownMax = 3;

export const questionHandlers: EffectHandlers<QuestionEffect> = {
  async 'question-answered'(tx, { question: { kind, itemId, obligationId, projectId } }) {
    if (kind === 'block' && itemId !== null) {
      const cause = `${describePrincipal(getPrincipal(tx))}’s answer`;
      await sendItemEvent(tx, await lockItem(tx, itemId, projectId), { type: 'unblock', cause, wakesHolder: false });
    }
    const obligation =
      kind === 'escalation' && obligationId !== null ? await findPendingById(tx, obligationId) : undefined;
    // The rules cannot read an answer. If its cause outlasts the answer, they decide again.
    if (obligation && !usesModel(await getChief(tx, projectId)))
      await sendObligationEvent(tx, obligation, { type: 'await-effect-of-answer' });
  },

  'send-reminder'(tx, { question }) {
    const key = `reminder ${question.projectId}`;
    const questions = tx.memo(key, (): Question[] => []);
    questions.push(question);
    tx.defer('notification', key, async () => {
      const describe = ({ summary, noticeId }: Question): string =>
        `${summary.replace(/\.$/, '')}${noticeId === null ? '' : ` (notice ${noticeId})`}`;
      const shown = questions.slice(0, questionsShownMax).map(describe).join('; ');
      const text = `Still waiting for you, ${formatCount(questions.length, 'decision')}: ${shown}. See: watchbill waits`;
      await createOwnerNotice(tx, { projectId: question.projectId, kind: 'attention', cause: 'reminder', text });
    });
  },
};
