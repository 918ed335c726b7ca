import { toIsoTimestamp } from '../../common/time.ts';
import type { Statement } from '../../db/sql.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { sendEvent } from '../../runtime/actor.ts';
import { lockBoardOf, lockBoards } from '../../runtime/locks.ts';
import { Table } from '../../runtime/table.ts';
import { defineComputedTimer } from '../../runtime/timers.ts';
import { insertRowWithGeneratedId, trackRows } from '../../runtime/unit-of-work.ts';
import { getChiefWorkflow } from '../chief/workflow.ts';
import type { Item } from '../items/state.ts';
import type { NewNotice, Notice } from '../notices/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import type { Obligation } from '../obligations/state.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import type { Question, QuestionEvent, QuestionKind, QuestionSubject } from './state.ts';
import { createQuestion, transitionQuestion } from './state.ts';

const questionTable = new Table<Question>({
  name: 'questions',
  immutable: ['projectId', 'kind', 'noticeId', 'itemId', 'obligationId', 'summary', 'createdAtMs'],
  mutable: ['status', 'deadlineAtMs', 'closedAtMs', 'answer', 'answeredBy'],
  timers: [defineComputedTimer<Question>((before) => before === undefined, getChiefWorkflow)],
});

const questionActor: Actor<Question, QuestionEvent> = {
  table: questionTable,
  transition: transitionQuestion,
  lock: lockBoardOf,
  getPolicy: getProjectPolicy,
};

export function sendQuestionEvent(tx: Transaction, question: Question, event: QuestionEvent): Promise<void> {
  return sendEvent(tx, questionActor, question, event);
}

/** Opens a question that has no notice of its own, so the owner next hears of it in a reminder. Returns its id. */
export async function openQuestion(tx: Transaction, subject: QuestionSubject): Promise<number> {
  const context = { nowMs: tx.nowMs, policy: await getProjectPolicy(tx, subject) };
  return (await insertRowWithGeneratedId(tx, questionTable, createQuestion(subject, context))).id;
}

/** Creates a notice that awaits an answer. */
export async function askOwner(
  tx: Transaction,
  kind: Exclude<QuestionKind, 'review' | 'stop'>,
  notice: NewNotice,
  /** For its reminders, which truncate it. */
  summary = notice.text,
): Promise<void> {
  const { projectId, itemId = null, obligationId = null } = notice;
  const noticeId = (await createOwnerNotice(tx, notice)) ?? null;
  await openQuestion(tx, { projectId, kind, noticeId, itemId, obligationId, summary });
}

async function lockQuestions(tx: Transaction, projectId: number, statement: Statement<Question>): Promise<Question[]> {
  lockBoards(tx, [projectId]);
  return trackRows(tx, questionTable, await tx.all(statement));
}

export async function lockNoticeQuestion(
  tx: Transaction,
  { id, projectId }: Pick<Notice, 'id' | 'projectId'>,
): Promise<Question | undefined> {
  const statement = sql<Question>`select ${questionTable.columns} from watchbill.questions where notice_id = ${id}`;
  return (await lockQuestions(tx, projectId, statement))[0];
}

export function lockObligationQuestions(
  tx: Transaction,
  { id, projectId }: Pick<Obligation, 'id' | 'projectId'>,
): Promise<Question[]> {
  return lockQuestions(
    tx,
    projectId,
    sql<Question>`
    select ${questionTable.columns} from watchbill.questions where obligation_id = ${id} and status = 'open'`,
  );
}

export function lockBlockQuestions(
  tx: Transaction,
  { id, projectId }: Pick<Item, 'id' | 'projectId'>,
): Promise<Question[]> {
  return lockQuestions(
    tx,
    projectId,
    sql<Question>`
    select ${questionTable.columns} from watchbill.questions where item_id = ${id} and status = 'open' and kind = 'block'`,
  );
}

export async function withdrawQuestions(tx: Transaction, questions: readonly Question[]): Promise<void> {
  for (const question of questions) await sendQuestionEvent(tx, question, { type: 'withdraw' });
}

export async function withdrawQuestionById(tx: Transaction, id: number): Promise<void> {
  await sendQuestionEvent(tx, await tx.one(questionTable.getSelect(id)), { type: 'withdraw' });
}

/** Sends the reminders that are due, and returns when the next one is. */
export async function sendDueReminders(tx: Transaction, projectId: number): Promise<number | null> {
  const due = await lockQuestions(
    tx,
    projectId,
    sql<Question>`
    select ${questionTable.columns} from watchbill.questions
    where project_id = ${projectId} and status = 'open' and deadline_at <= ${toIsoTimestamp(tx.nowMs)} order by deadline_at, id`,
  );
  for (const question of due) await sendQuestionEvent(tx, question, { type: 'timeout' });
  const next = await tx.first(sql<{ deadlineAtMs: number | null }>`
    select deadline_at from watchbill.questions where project_id = ${projectId} and status = 'open' order by deadline_at limit 1`);
  return next?.deadlineAtMs ?? null;
}
