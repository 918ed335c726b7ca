// Queries for a report snapshot. Each reads only live rows, through an index.

import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Surface } from '../../protocol/surfaces.ts';
import { byRank, runnable } from '../items/queries.ts';
import type { Item } from '../items/state.ts';
import type { Landing } from '../landings/state.ts';
import type { Launch } from '../launches/state.ts';
import { getProjectDay } from '../projects/queries.ts';
import type { Session } from '../sessions/state.ts';
import type { TurnTiming } from '../turns/state.ts';
import { joinActiveTurn } from '../turns/table.ts';
import type { Attempt } from '../turns/wake-attempts.ts';

export type ItemRow = Pick<Item, 'id' | 'title' | 'documentIds'>;

export interface AvailableRow extends ItemRow, Pick<Item, 'fence' | 'changedAtMs' | 'triedBy'> {
  readonly assignee: string | null;
}

export function listAvailableRows(
  tx: Transaction,
  projectId: number,
  documentId: number | null,
  overdueByMs: number,
  limit: number,
): Promise<[AvailableRow[], AvailableRow[], { count: number; overdue: number }]> {
  const best = (changedByMs: number | null): Promise<AvailableRow[]> =>
    tx.all(sql<AvailableRow>`
      select id, title, document_ids, fence, changed_at, tried_by, (select name from watchbill.agents where id = assignee_id) as assignee
      from watchbill.items where project_id = ${projectId} and ${runnable} and (${documentId === null} or ${documentId} = any(document_ids))
        and (${changedByMs === null} or (changed_at <= ${toIsoTimestamp(changedByMs)} and assignee_id is null))
      order by ${byRank} limit ${limit}`);
  return Promise.all([
    best(null),
    best(overdueByMs),
    tx.one(sql<{ count: number; overdue: number }>`
      select count(*), count(*) filter (where changed_at <= ${toIsoTimestamp(overdueByMs)} and assignee_id is null) as overdue
      from watchbill.items where project_id = ${projectId} and ${runnable} and (${documentId === null} or ${documentId} = any(document_ids))`),
  ]);
}

export interface HeldRow extends ItemRow {
  readonly sessionId: string;
  readonly isBlocked: boolean;
}

export function listHeldRows(tx: Transaction, projectId: number): Promise<HeldRow[]> {
  return tx.all(sql<HeldRow>`
    with held as materialized (select * from watchbill.items where holder_agent_id is not null)
    select id, title, document_ids, holder_session_id as session_id, blocked_by is not null as is_blocked
    from held where project_id = ${projectId} order by id`);
}

export interface SessionRow
  extends Pick<
      Session,
      | 'id'
      | 'agentId'
      | 'surface'
      | 'purpose'
      | 'activeAtMs'
      | 'progressAtMs'
      | 'parkedFor'
      | 'parkedOnItemId'
      | 'served'
      | 'requested'
      | 'goneAtMs'
      | 'stop'
      | 'stopCount'
      | 'permissionBlock'
    >,
    TurnTiming {
  readonly turnStartedAtMs: number | null;
  readonly isAwaitingApproval: boolean;
  /** The session's latest unfinished tool call. */
  readonly call: { name: string; summary: string; startedAt: string; expectedUntil: string | null } | null;
}

export function listSessionRows(tx: Transaction, projectId: number): Promise<SessionRow[]> {
  return tx.all(sql<SessionRow>`
    select s.id, s.agent_id, s.surface, purpose, active_at, progress_at, turn.acknowledged_at as turn_started_at, answer_by, parked_for, parked_on_item_id,
      turn.suspended_until is not null as is_awaiting_approval, served, requested, process_deadline_at, gone_at, stop, stop_count, permission_block, (
        select json_build_object('name', name, 'summary', summary, 'startedAt', started_at, 'expectedUntil', expected_until)
        from watchbill.tool_calls where session_id = s.id and ended_at is null order by started_at + interval '0' desc limit 1
      ) as call
    from watchbill.sessions s join watchbill.agents a on a.id = s.agent_id ${joinActiveTurn}
    where s.ended_at is null and ${projectId} = any(a.project_ids) order by s.agent_id, s.id`);
}

/** One recipient's unread mail, grouped by wake. Mail not yet assigned to a wake forms its own group. */
export interface UnreadMailRow {
  readonly agentId: number;
  readonly agent: string;
  readonly surface: Surface;
  readonly sessionId: string | null;
  /** Set if the recipient session has ended. */
  readonly sessionState: 'ended' | 'terminated' | null;
  readonly attempts: Attempt[] | null;
  readonly retryAtMs: number | null;
  readonly count: number;
  readonly messageIds: string[];
  /** The oldest direct message. Room messages are excluded, because elections handle their timeouts. */
  readonly firstDirectId: string | null;
  readonly sentAtMs: number;
  /** The least that any of these messages has used today. */
  readonly tokens: number;
  readonly dollars: number;
}

export function listMailRows(tx: Transaction, projectId: number, strandedSinceMs: number): Promise<UnreadMailRow[]> {
  return tx.all(sql<UnreadMailRow>`
    with unread as materialized (
      select * from watchbill.requests where deadline_at > ${toIsoTimestamp(tx.nowMs)} and status in ('queued', 'assigned')
      union all select * from watchbill.requests where is_stranded and project_id = ${projectId} and created_at > ${toIsoTimestamp(strandedSinceMs)}
    ), grouped as (
      select agent_id, session_id, wake_id, is_stranded, count(*), min(created_at) as sent_at,
        (array_agg(message_id order by sequence))[1:3] as message_ids,
        min(message_id) filter (where room_id is null) as first_direct_id,
        min(coalesce(tokens, 0)) as tokens, min(coalesce(dollars, 0)) as dollars
      from unread left join lateral (
        select tokens, dollars from watchbill.chain_usage
        where day = ${getProjectDay(tx.nowMs)} and chain_id = (select chain_id from watchbill.messages where id = message_id) limit 1
      ) used on true
      where project_id = ${projectId} and not is_quiet group by 1, 2, 3, 4
    )
    select g.agent_id, a.name as agent, a.surface, coalesce(g.session_id, w.session_id) as session_id, w.attempts, w.retry_at,
      case when is_stranded then (select status from watchbill.sessions where id = g.session_id) end as session_state,
      count, g.message_ids, first_direct_id, g.sent_at, g.tokens, g.dollars
    from grouped g join watchbill.agents a on a.id = g.agent_id
      left join lateral (select * from watchbill.turns where id = g.wake_id limit 1) w on true
    order by g.sent_at, g.agent_id`);
}

/** The latest launch of each open session. */
export interface LaunchRow
  extends Pick<Launch, 'id' | 'sessionId' | 'status' | 'reason' | 'createdAtMs' | 'deadlineAtMs' | 'closedAtMs'> {
  readonly hasWorked: boolean;
  readonly exitCode: number | null;
  readonly lastLine: string | null;
}

export function launchRows(tx: Transaction, projectId: number): Promise<LaunchRow[]> {
  return tx.all(sql<LaunchRow>`
    select l.id, l.session_id, l.status, reason, created_at, l.deadline_at, closed_at, exit_code, last_line,
      exists (select from watchbill.tool_calls where session_id = s.id and outcome is not null)
        or exists (select from watchbill.messages where author_session_id = s.id)
        or (s.progress_at > s.started_at and not exists (select from watchbill.tool_calls where session_id = s.id)) as has_worked
    from watchbill.sessions s
      cross join lateral (select * from watchbill.launches where session_id = s.id order by created_at desc, id || '' desc limit 1) l
      left join lateral (
        select exit_code, lines[cardinality(lines)] as last_line from watchbill.evidence
        where session_id = s.id order by ended_at + interval '0' desc limit 1
      ) e on true
    where s.ended_at is null and s.surface <> 'api' and (s.native_id is null or s.gone_at is not null) and l.project_id = ${projectId}`);
}

export interface LandingRow
  extends Pick<Landing, 'id' | 'itemId' | 'pullRequest' | 'readback' | 'reviewReason' | 'createdAtMs' | 'endedAtMs'>,
    Omit<ItemRow, 'id'> {
  readonly holderSessionId: string | null;
}

/** Returns the open or landed landings of unfinished items. */
export function listLandingRows(tx: Transaction, projectId: number): Promise<LandingRow[]> {
  // `+ 0` prevents the planner from scanning all items in primary key order.
  return tx.all(sql<LandingRow>`
    select l.id, item_id, pull_request, readback, review_reason, l.created_at, ended_at, title, document_ids, holder_session_id from watchbill.items i
      cross join lateral (select * from watchbill.landings where item_id = i.id order by id desc limit 1) l
    where i.project_id = ${projectId} and i.status not in ('done', 'cancelled') and (i.status <> 'open' or i.fence > 0)
      and l.status in ('open', 'landed') order by i.id + 0`);
}

/** An inactive holder's last question, if it has no reply. One row per recipient agent. */
export interface QuestionRow {
  readonly sessionId: string;
  readonly id: string;
  readonly text: string;
  readonly createdAtMs: number;
  readonly answerer: string;
  readonly answererSessionId: string | null;
  readonly hasEnded: boolean;
  readonly hasFinished: boolean;
}

export function listQuestionRows(
  tx: Transaction,
  projectId: number,
  inactiveSinceMs: number,
  lookBackCount: number,
): Promise<QuestionRow[]> {
  return tx.all(sql<QuestionRow>`
    with held as materialized (select project_id, holder_session_id from watchbill.items where holder_agent_id is not null)
    select s.id as session_id, m.id, left(m.text, 200) as text, m.created_at, a.name as answerer, theirs.id as answerer_session_id,
      a.removed_at is not null or theirs.ended_at is not null as has_ended,
      exists (select from watchbill.items where id = theirs.item_id and status in ('done', 'cancelled')) as has_finished
    from watchbill.sessions s
      cross join lateral (
        select * from (select * from watchbill.messages where author_session_id = s.id order by id desc limit ${lookBackCount}) recent
        where expects_reply order by id desc limit 1
      ) m
      cross join lateral (
        select agent_id, coalesce(session_id, (select session_id from watchbill.turns where id = r.wake_id)) as session_id
        from watchbill.requests r where message_id = m.id offset 0
      ) asked
      join watchbill.agents a on a.id = asked.agent_id
      left join lateral (select * from watchbill.sessions where id = asked.session_id limit 1) theirs on true
    where s.id = any(array(select holder_session_id from held where project_id = ${projectId}))
      and (s.parked_at is not null or s.progress_at <= ${toIsoTimestamp(inactiveSinceMs)})
      and m.addressees <> '{steering}'
      and not exists (select from watchbill.messages where reply_to = m.id)
      and not exists (select from watchbill.messages where author_session_id = theirs.id and id > m.id and m.author = any(addressees))
    order by m.id, a.id`);
}

export function listParkedMail(
  tx: Transaction,
  projectId: number,
  documentId: number | null,
): Promise<{ count: number; oldestMs: number | null }> {
  return tx.one(sql<{ count: number; oldestMs: number | null }>`
    select count(*), min(created_at) as oldest from watchbill.steering_mail
    where session_id is null and project_id = ${projectId} and (${documentId === null} or ${documentId} = any(document_ids))`);
}

export interface UnansweredRow {
  readonly id: string;
  readonly room: string;
  readonly author: string;
  readonly text: string;
  readonly createdAtMs: number;
}

/** The limit applies before the join, so the cost is independent of the number of elections. */
export function listUnansweredRows(tx: Transaction, projectId: number): Promise<UnansweredRow[]> {
  return tx.all(sql<UnansweredRow>`
    select m.id, (select name from watchbill.rooms where id = m.room_id) as room, m.author, left(text, 200) as text, m.created_at
    from (
      select id, closed_at from watchbill.elections
      where project_id = ${projectId} and status = 'escalated' order by closed_at desc limit 100
    ) e cross join lateral (select * from watchbill.messages where id = e.id limit 1) m
    where m.answered_at is null order by closed_at desc`);
}
