import { getIdTimeMs } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { toStatement } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { openQuestionNoticeIds } from '../notices/queries.ts';
import { dayMs } from '../projects/queries.ts';

/** How long a row stays once nothing waits on it: the `keep.*` policy of the same name. */
export type RetentionClass = 'activity' | 'records' | 'content';

interface Rule {
  /** If it differs from the rule's name. */
  readonly table?: string;
  readonly shelf: RetentionClass;
  /**
   * Which rows `t` may go. It may use the cutoff as `cut.at`, as `cut.day`, or as `cut.id`, the time part of an id.
   * `cut.proof` is at least a day back, for a row that keeps something from happening twice within one.
   */
  readonly where: string;
  /** Tables whose rows are deleted with them, each with its column that references `t.id`. */
  readonly parts?: readonly (readonly [table: string, column: string])[];
}

const inAnyProject = 't.project_id = any(array(select id from watchbill.projects))';
const openRequests = 'select from watchbill.requests where deadline_at is not null';
const mailInTurns = 'array(select unnest(shown_ids) from watchbill.turns where ended_at is null)';
const openQuestions = `select from watchbill.questions where status = 'open'`;
const pendingObligations = `from watchbill.obligations where status = 'pending'`;

const settledNotices = `created_at < cut.at and (once_key is null or created_at < cut.proof)
  and coalesce(read_at, delivered_at) is not null and not exists (${openQuestions} and notice_id = t.id)
  and t.id <> all(array(select unnest(notice_ids) from watchbill.deliveries))`;

/** In order of deletion: a referencing row precedes the rows that it references. */
export const retention: Readonly<Record<string, Rule>> = {
  tool_calls: { shelf: 'activity', where: 'started_at < cut.at' },
  evidence: { shelf: 'activity', where: 'ended_at < cut.at' },

  steering_mail: {
    shelf: 'records',
    where: `created_at < cut.at
      and exists (select from watchbill.requests where message_id = t.carrier_id and accepted_at is not null)`,
  },
  requests: {
    shelf: 'records',
    where: `message_id < 'msg_' || cut.id and deadline_at is null and created_at < cut.at and message_id <> all(${mailInTurns})
      and message_id <> all(array(select carrier_id from watchbill.steering_mail where carrier_id is not null))`,
  },
  turns: { shelf: 'records', where: `t.id < 'wak_' || cut.id and ended_at < cut.at` },
  questions: { shelf: 'records', where: 'notice_id is null and closed_at < cut.at' },
  approvals: { shelf: 'records', where: 'closed_at < cut.at' },
  chain_usage: { shelf: 'records', where: 't.day < cut.day' },
  chains: { shelf: 'records', where: 'created_at < cut.at' },
  notices: { shelf: 'records', where: `${settledNotices} and cause <> 'mail'` },
  obligations: { shelf: 'records', where: `${inAnyProject} and status = 'resolved' and resolved_at < cut.at` },
  chief_runs: { shelf: 'records', where: `${inAnyProject} and started_at < cut.at and ended_at < cut.at` },
  launches: { shelf: 'records', where: 'closed_at < cut.at' },
  sessions: {
    shelf: 'records',
    where: `ended_at < cut.at and not exists (select from watchbill.launches where session_id = t.id)
      and t.id <> all(array(
        select session_id from watchbill.lanes
        union all select session_id from watchbill.seats
        union all select session_id ${pendingObligations} and session_id is not null
        union all select session_id from watchbill.landings where status = 'open' or needs_tidying))`,
  },
  // A revoked token is kept, or the file that contains it would register it again at the next start.
  tokens: { shelf: 'records', where: 'expires_at < cut.at' },
  topic_runs: { shelf: 'records', where: 'created_at < cut.at' },
  chat_lines: {
    shelf: 'records',
    where: `created_at < cut.proof and not notice_ids && ${openQuestionNoticeIds.text}`,
  },
  project_turns: { shelf: 'records', where: `${inAnyProject} and t.day < cut.day` },
  model_usage: { shelf: 'records', where: `${inAnyProject} and t.day < cut.day` },

  // What people and agents wrote to the owner is content.
  writtenNotices: { table: 'notices', shelf: 'content', where: `${settledNotices} and cause = 'mail'` },
  messages: {
    shelf: 'content',
    where: `t.id < 'msg_' || cut.id and not exists (${openRequests} and message_id = t.id)
      and not exists (select from watchbill.elections where id in (t.id, t.election_id))
      and not exists (select from watchbill.steering_mail where message_id = t.id)
      and t.id <> all(${mailInTurns})`,
  },
  items: {
    shelf: 'content',
    where: `${inAnyProject} and status in ('done', 'cancelled') and changed_at < cut.at
      and not exists (select from watchbill.dependencies where on_id = t.id)
      and not exists (select from watchbill.topics where item_id = t.id)
      and not exists (select ${pendingObligations} and item_ids @> array[t.id])
      and not exists (${openQuestions} and item_id = t.id)
      and not exists (select from watchbill.landings where item_id = t.id and (status = 'open' or needs_tidying))`,
    parts: [
      ['notes', 'item_id'],
      ['item_usage', 'item_id'],
      ['dependencies', 'item_id'],
      ['landings', 'item_id'],
    ],
  },
};

/** Deletes up to `limit` of a table's rows that closed before `beforeMs`, and returns the count. */
export async function deleteExpiredRows(
  tx: Transaction,
  table: string,
  rule: Rule,
  beforeMs: number,
  limit: number,
): Promise<number> {
  const parts = (rule.parts ?? []).map(
    ([part, column]) => `, ${part} as (delete from watchbill.${part} where ${column} in (select id from gone))`,
  );
  const text = `
    with gone as (
      delete from watchbill.${table} where ctid = any(array(
        select t.ctid from (select $1::timestamptz as at, $2::int as day, $3::text as id, $4::timestamptz as proof) cut, watchbill.${table} t
        where ${rule.where} limit $5
      )) returning ${rule.parts ? 'id' : '1'}
    )${parts.join('')} select count(*) from gone`;
  const cutoff = [
    toIsoTimestamp(beforeMs),
    Math.floor(beforeMs / dayMs),
    getIdTimeMs(beforeMs),
    toIsoTimestamp(Math.min(beforeMs, tx.nowMs - dayMs)),
  ];
  return (await tx.one(toStatement<{ count: number }>(text, [...cutoff, limit]))).count;
}
