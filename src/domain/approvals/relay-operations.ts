import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toSingleLine } from '../../common/text.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { ApprovalOutcome } from '../../protocol/approval.ts';
import { approvalKinds, subjectLengthMax } from '../../protocol/approval.ts';
import { isDue } from '../../runtime/actor.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { insertRowWithGeneratedId } from '../../runtime/unit-of-work.ts';
import type { Agent } from '../agents/lock.ts';
import { longText, rowId, text } from '../fields.ts';
import type { Channel } from '../notices/channels.ts';
import type { NewNotice } from '../notices/queries.ts';
import { getQuietHoursEndMs } from '../notices/timing.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { askOwner } from '../questions/actor.ts';
import { summaryLengthMax } from '../questions/state.ts';
import { lockCallingTurn, sendTurnEvent } from '../turns/actor.ts';
import { findOutcome } from '../turns/approval-waits.ts';
import { approvalTable, loadApprovals, sendApprovalEvent } from './actor.ts';
import type { Approval, ApprovalSubject } from './state.ts';
import { createApproval } from './state.ts';
import { summarizeApproval } from './summary.ts';

const detailLengthMax = 300;

const outcome = z.discriminatedUnion('status', [
  z.object({ status: z.literal('pending') }),
  z.object({ status: z.literal('approved'), isAlways: z.boolean(), answer: z.string().nullable() }),
  z.object({ status: z.literal('denied'), reason: z.string() }),
]);

function denyWithoutQuestion(reason: string): { id: null; outcome: ApprovalOutcome } {
  return { id: null, outcome: { status: 'denied', reason } };
}

/** False without a channel, since the owner then reads the inbox at any hour. */
async function areAllChannelsQuiet(tx: Transaction, projectId: number): Promise<boolean> {
  const channels = await tx.all(sql<Pick<Channel, 'quietHours' | 'timeZone'>>`
    select quiet_hours, time_zone from watchbill.channels
    where coalesce(project_id, ${projectId}) = ${projectId} and 'attention' = any(kinds)`);
  return (
    channels.length > 0 &&
    channels.every(({ quietHours, timeZone }) => getQuietHoursEndMs(quietHours, timeZone, tx.nowMs) !== undefined)
  );
}

async function openApproval(tx: Transaction, agent: Agent, subject: ApprovalSubject): Promise<Approval> {
  const approval = await insertRowWithGeneratedId(tx, approvalTable, createApproval(subject, tx.nowMs));
  const hint = subject.kind === 'question' ? '' : ' Answer once, always or deny.';
  const notice: NewNotice = {
    projectId: subject.projectId,
    kind: 'attention',
    cause: 'approval',
    text: `Approval ${approval.id}: ${summarizeApproval(agent.name, subject)}.${hint}`,
    approvalId: approval.id,
  };
  // Nobody should decide from a part of the subject.
  const isShort = notice.text.length <= summaryLengthMax;
  await askOwner(
    tx,
    'approval',
    notice,
    isShort ? notice.text : `Approval ${approval.id} of ${agent.name}: see \`watchbill approve\``,
  );
  return approval;
}

export const requestApproval = defineOperation({
  summary:
    'With a turn’s own token: ask the owner for something outside the agent’s grants. A repeat joins the open one.',
  callers: ['agent'],
  effect: 'write',
  input: {
    kind: z.enum(approvalKinds),
    subject: text,
    detail: longText.optional(),
    isBlocking: z
      .boolean()
      .default(true)
      .describe('If false, the turn does not wait, and the outcome arrives as mail.'),
  },
  output: z.object({ id: rowId.nullable().describe('Null if it was denied without a question.'), outcome }),
  async run({ tx, caller }, { kind, subject, detail, isBlocking }) {
    lockBoards(tx, caller.projectIds);
    const { agent, turn } = await lockCallingTurn(tx, caller);
    if (!turn || turn.status === 'stopping' || !agent.projectIds.includes(turn.projectId))
      return denyWithoutQuestion('This turn is ending.');
    if (subject.length > subjectLengthMax)
      return denyWithoutQuestion(
        `The request has ${subject.length} characters, and the owner can be shown ${subjectLengthMax}. Shorten it.`,
      );

    const [approvals, policy] = await Promise.all([loadApprovals(tx, agent), getProjectPolicy(tx, turn)]);
    let approval = approvals.find((other) => other.kind === kind && other.subject === subject);
    if (approval && isDue(approval, tx.nowMs)) {
      await sendApprovalEvent(tx, approval, { type: 'timeout' });
      approval = undefined;
    }
    if (approval && approval.status !== 'open') {
      const isAlways = approval.status === 'granted';
      if (!isAlways) await sendApprovalEvent(tx, approval, { type: 'use' });
      return { id: approval.id, outcome: { status: 'approved', isAlways, answer: null } } as const;
    }

    const { projectId, sessionId } = turn;
    const openCount = approvals.filter(({ status }) => status === 'open').length;
    if (approval) await sendApprovalEvent(tx, approval, { type: 'repeat', sessionId });
    else if (openCount >= policy['approvals.openPerAgent'])
      return denyWithoutQuestion(
        `${openCount} of your requests already await the owner, so this one was not asked. Continue without it.`,
      );
    const shownDetail = toSingleLine(detail ?? '', detailLengthMax) || null;
    approval ??= await openApproval(tx, agent, {
      projectId,
      agentId: agent.id,
      sessionId,
      kind,
      subject,
      detail: shownDetail,
    });

    if (!isBlocking) return { id: approval.id, outcome: { status: 'pending' } } as const;
    const isQuietHours = await areAllChannelsQuiet(tx, approval.projectId);
    await sendTurnEvent(tx, turn, { type: 'await-approval', approvalId: approval.id, isQuietHours });
    return { id: approval.id, outcome: findOutcome(turn, approval.id) ?? { status: 'pending' as const } };
  },
});

export const getApproval = defineOperation({
  summary: 'With a turn’s own token: read the outcome of an approval that the turn has waited for.',
  callers: ['agent'],
  effect: 'write',
  input: { id: rowId },
  output: z.object({ outcome }),
  async run({ tx, caller }, { id }) {
    const { turn } = await lockCallingTurn(tx, caller);
    const found = turn && findOutcome(turn, id);
    if (!found)
      throw new WatchbillError('not_found', `This turn has not waited for approval ${id}. Call relay.requestApproval.`);
    return { outcome: found };
  },
});
