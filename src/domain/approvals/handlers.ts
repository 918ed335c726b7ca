import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { system, toPersonAuthor } from '../messages/queries.ts';
import { recordAnswer } from '../notices/queries.ts';
import { lockNoticeQuestion, sendQuestionEvent } from '../questions/actor.ts';
import type { QuestionEvent } from '../questions/state.ts';
import { queueDirectMail } from '../requests/actor.ts';
import { sendTurnEvent } from '../turns/actor.ts';
import { isAwaiting } from '../turns/approval-waits.ts';
import type { Approval, ApprovalEffect, SettledOutcome } from './state.ts';
import { describeAction } from './summary.ts';

export const approvalHandlers: EffectHandlers<ApprovalEffect> = {
  async 'approval-decided'(tx, { approval, outcome, text }) {
    await closeQuestion(tx, approval, { type: 'answer', text });
    const agent = await lockAgentOf(tx, approval);
    const toldSessionIds = await settleWaits(tx, agent, approval, outcome);
    const isConsumed = approval.status === 'used';
    if (isConsumed || toldSessionIds.includes(approval.sessionId)) return;

    // Wakes of the chief's session are outside the turn budget, so only its runs may cause them.
    const session = agent.sessions.find(({ id, purpose }) => id === approval.sessionId && purpose !== 'chief');
    // The turn has already continued after a denial, so a second one is not worth a wake.
    const isQuiet = outcome.status === 'denied' && approval.kind !== 'question';
    // As the owner's own mail, so that the final text of the turn that it starts reaches them.
    const author = isQuiet ? system : { ...toPersonAuthor(getPrincipal(tx).name), itemId: session?.itemId ?? null };
    await queueDirectMail(
      tx,
      { ...author, projectId: approval.projectId, text: describeLateOutcome(approval, outcome) },
      {
        agentId: agent.id,
        sessionId: session?.id ?? null,
        isQuiet,
      },
    );
  },

  async 'approval-withdrawn'(tx, { approval }) {
    await closeQuestion(tx, approval, { type: 'withdraw' });
    await settleWaits(tx, await lockAgentOf(tx, approval), approval, {
      status: 'denied',
      reason: 'The request was withdrawn.',
    });
  },
};

async function closeQuestion(tx: Transaction, { id, projectId }: Approval, event: QuestionEvent): Promise<void> {
  const notice = await tx.one(sql<{ id: number }>`select id from watchbill.notices where approval_id = ${id}`);
  if (event.type === 'answer') recordAnswer(tx, notice.id, event.text);
  const question = await lockNoticeQuestion(tx, { id: notice.id, projectId });
  if (question) await sendQuestionEvent(tx, question, event);
}

/** Gives `outcome` to the turns that wait for the approval, and returns their session ids. */
async function settleWaits(
  tx: Transaction,
  agent: Agent,
  approval: Approval,
  outcome: SettledOutcome,
): Promise<string[]> {
  const turns = agent.openTurns.filter((turn) => isAwaiting(turn, approval.id));
  const usedByOther = {
    status: 'denied',
    reason: 'The owner allowed this once, and another turn used that. Ask again.',
  } as const;
  for (const [index, turn] of turns.entries())
    await sendTurnEvent(tx, turn, {
      type: 'settle-approval',
      approvalId: approval.id,
      outcome: approval.status === 'used' && index > 0 ? usedByOther : outcome,
    });
  return turns.map(({ sessionId }) => sessionId);
}

function describeLateOutcome(approval: Approval, outcome: SettledOutcome): string {
  const request = `You asked to ${describeAction(approval)}.`;
  if (outcome.status === 'denied') return `${request} ${outcome.reason}`;
  if (outcome.answer !== null) return `${request} The owner answered: ${outcome.answer}`;
  return `${request} The owner has now allowed exactly that, ${outcome.isAlways ? 'always' : 'once'}. If you still need it, try it again and continue.`;
}
