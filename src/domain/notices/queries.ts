import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { listChannelIdsForNotice } from './channels.ts';
import { queueDelivery } from './deliveries.ts';
import type { NoticeKind } from './parcel.ts';

/** What a notice is about, and so where the owner's answer goes. */
interface Links {
  readonly itemId: number | null;
  readonly askerAgentId: number | null;
  readonly askerSessionId: string | null;
  readonly messageId: string | null;
  readonly obligationId: number | null;
  readonly approvalId: number | null;
}

export interface NewNotice extends Partial<Links> {
  readonly projectId: number;
  readonly kind: NoticeKind;
  readonly cause: string;
  readonly text: string;
  /** A project gets one notice per key, ever. */
  readonly onceKey?: string;
}

export interface Notice extends Links, Pick<NewNotice, 'projectId' | 'kind' | 'cause' | 'text'> {
  readonly id: number;
  readonly project: string;
  /** It asked a question that is still open, and so stays in the inbox. */
  readonly awaitsAnswer: boolean;
  readonly answer: string | null;
  readonly createdAtMs: number;
  readonly deliveredAtMs: number | null;
  readonly readAtMs: number | null;
}

const selectNotices = new Fragment(`
  select n.id, project_id, (select name from watchbill.projects where id = project_id) as project, kind, cause, text,
    item_id, asker_agent_id, asker_session_id, message_id, obligation_id, approval_id, answer,
    created_at, delivered_at, read_at,
    exists (select from watchbill.questions where notice_id = n.id and status = 'open') as awaits_answer
  from watchbill.notices n`);

export const openQuestionNoticeIds: Fragment = new Fragment(
  `array(select notice_id from watchbill.questions where status = 'open' and notice_id is not null)`,
);

/**
 * Call it in the transaction that gives cause for the notice, so that neither can exist without the other.
 * Returns its id, unless its `onceKey` has been used.
 */
export async function createOwnerNotice(tx: Transaction, n: NewNotice): Promise<number | undefined> {
  const [channelIds, created] = await Promise.all([
    listChannelIdsForNotice(tx, n.projectId, n.kind),
    // The existence test keeps a duplicate from consuming an id. People type these ids, so they should stay short.
    tx.first(sql<{ id: number }>`
      insert into watchbill.notices (
        project_id, kind, cause, text, once_key, item_id, asker_agent_id, asker_session_id, message_id, obligation_id,
        approval_id, created_at
      ) select ${n.projectId}, ${n.kind}, ${n.cause}, ${toSingleLine(n.text, Number.POSITIVE_INFINITY)}, ${n.onceKey}, ${n.itemId}, ${n.askerAgentId},
        ${n.askerSessionId}, ${n.messageId}, ${n.obligationId}, ${n.approvalId}, ${toIsoTimestamp(tx.nowMs)}
      where not exists (select from watchbill.notices where project_id = ${n.projectId} and once_key = ${n.onceKey})
      on conflict (project_id, once_key) do nothing returning id`),
  ]);
  if (created) for (const channelId of channelIds) queueDelivery(tx, channelId, [created.id]);
  return created?.id;
}

export function getNoticesById(tx: Transaction, ids: readonly number[]): Promise<Notice[]> {
  return tx.all(sql<Notice>`${selectNotices} where id = any(${ids}) order by id`);
}

/** A null project means all projects. The inbox holds the notices that are unread or await an answer. */
export function listNotices(
  tx: Transaction,
  projectId: number | null,
  inboxOnly: boolean,
  afterId: number,
  limit: number,
): Promise<Notice[]> {
  return tx.all(
    inboxOnly
      ? sql<Notice>`
          ${selectNotices} where id = any(${openQuestionNoticeIds} || array(
            select id from watchbill.notices where read_at is null and id > ${afterId} and project_id = coalesce(${projectId}, project_id)
            order by id limit ${limit}
          )) and id > ${afterId}
            and project_id = coalesce(${projectId}, project_id) order by id limit ${limit}`
      : sql<Notice>`
          ${selectNotices} where id > ${afterId} and project_id = coalesce(${projectId}, project_id) order by id limit ${limit}`,
  );
}

/** A null project means all projects. */
export function listLatestNotices(tx: Transaction, projectId: number | null, limit: number): Promise<Notice[]> {
  return tx.all(sql<Notice>`
    ${selectNotices} where read_at is null and id <> all(${openQuestionNoticeIds}) and project_id = coalesce(${projectId}, project_id)
    order by id desc limit ${limit}`);
}

/** A null project means all projects. */
export function openQuestions(
  tx: Transaction,
  projectId: number | null,
  limit: number,
  afterId = 0,
): Promise<Notice[]> {
  return tx.all(sql<Notice>`
    ${selectNotices} where id = any(${openQuestionNoticeIds}) and id > ${afterId} and project_id = coalesce(${projectId}, project_id)
    order by id limit ${limit}`);
}

/** The question that is open about an item, else its latest notice. */
export function findNoticeBySubject(tx: Transaction, itemId: number): Promise<Notice | undefined> {
  return tx.first(sql<Notice>`${selectNotices} where item_id = ${itemId} order by awaits_answer desc, id desc limit 1`);
}

/** The ids of the notices that have reached nobody yet, or await an answer. */
export async function openNotices(
  tx: Transaction,
  projectId: number | null,
  kinds: readonly NoticeKind[],
): Promise<number[]> {
  const rows = await tx.all(sql<{ id: number }>`
    select id from watchbill.notices where id = any(${openQuestionNoticeIds} || array(select id from watchbill.notices where read_at is null and delivered_at is null))
      and project_id = coalesce(${projectId}, project_id) and kind = any(${kinds}) order by id`);
  return rows.map(({ id }) => id);
}

export function markRead(tx: Transaction, ids: readonly number[]): void {
  tx.write(
    sql`update watchbill.notices set read_at = coalesce(read_at, ${toIsoTimestamp(tx.nowMs)}) where id = any(${ids})`,
  );
}

export function markDelivered(tx: Transaction, ids: readonly number[]): void {
  tx.write(
    sql`update watchbill.notices set delivered_at = coalesce(delivered_at, ${toIsoTimestamp(tx.nowMs)}) where id = any(${ids})`,
  );
}

export function recordAnswer(tx: Transaction, id: number, answer: string): void {
  markRead(tx, [id]);
  tx.write(sql`update watchbill.notices set answer = ${answer} where id = ${id}`);
}

/** Those among `ids` that asked a question which has since been answered or withdrawn. */
export async function listClosedQuestionNoticeIds(tx: Transaction, ids: readonly number[]): Promise<number[]> {
  const rows = await tx.all(
    sql<{
      noticeId: number;
    }>`select notice_id from watchbill.questions where notice_id = any(${ids}) and status <> 'open'`,
  );
  return rows.map(({ noticeId }) => noticeId);
}

export interface ApprovalNotice {
  readonly id: number;
  readonly approvalId: number;
  /** False for a harness's question, which takes an answer. */
  readonly isDecidable: boolean;
}

/** The notices among `ids` that ask for an approval. */
export function listApprovalNotices(tx: Transaction, ids: readonly number[]): Promise<ApprovalNotice[]> {
  return tx.all(sql<ApprovalNotice>`
    select n.id, a.id as approval_id, a.kind <> 'question' as is_decidable
    from watchbill.notices n join watchbill.approvals a on a.id = n.approval_id where n.id = any(${ids}) order by n.id`);
}
