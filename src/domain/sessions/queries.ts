import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { findTrackedRow, trackRow } from '../../runtime/unit-of-work.ts';
import { lockAgent } from '../agents/lock.ts';
import type { TurnTiming } from '../turns/state.ts';
import { joinActiveTurn } from '../turns/table.ts';
import type { SessionAddress } from './actor.ts';
import type { Session } from './state.ts';
import { sessionTable } from './table.ts';

export interface SessionSummary
  extends Pick<
      Session,
      | 'id'
      | 'agentId'
      | 'status'
      | 'surface'
      | 'purpose'
      | 'progressAtMs'
      | 'parkedFor'
      | 'goneAtMs'
      | 'stop'
      | 'permissionBlock'
      | 'served'
      | 'reportAtMs'
      | 'endedAtMs'
    >,
    TurnTiming {
  readonly agent: string;
  readonly projectIds: readonly number[];
}

const selectSummaries = new Fragment(`
  select s.id, s.agent_id, a.name as agent, a.project_ids, s.status, s.surface, purpose, gone_at, stop, permission_block, served,
    report_at, progress_at, parked_for, s.ended_at, turn.answer_by, turn.process_deadline_at
  from watchbill.sessions s join watchbill.agents a on a.id = s.agent_id ${joinActiveTurn.text}`);

export function findSession(tx: Transaction, id: string): Promise<SessionSummary | undefined> {
  return tx.first(sql<SessionSummary>`${selectSummaries} where s.id = ${id}`);
}

export function listSessions(
  tx: Transaction,
  projectId: number,
  after: string,
  limit: number,
): Promise<SessionSummary[]> {
  return tx.all(sql<SessionSummary>`
    ${selectSummaries} where s.ended_at is null and ${projectId} = any(a.project_ids) and s.id > ${after} order by s.id limit ${limit}`);
}

/** Locks the session's agent, and returns the session whether or not it has ended. */
export async function lockSession(tx: Transaction, agentId: number, id: string): Promise<Session | undefined> {
  await lockAgent(tx, agentId);
  const session = findTrackedRow(tx, sessionTable, id) ?? (await tx.first(sessionTable.getSelect(id)));
  return session && trackRow(tx, sessionTable, session);
}

export function listSessionsParkedOn(tx: Transaction, itemId: number): Promise<SessionAddress[]> {
  return tx.all(sql<SessionAddress>`
    select id as session_id, agent_id from watchbill.sessions where parked_on_item_id = ${itemId} and ended_at is null`);
}

/** Of the sessions that a person started, the one that is making this call or has this id, else the last that was active. */
export async function findOperatedSession(
  tx: Transaction,
  agentId: number,
  hints: Record<'callId' | 'nativeId', string | undefined>,
): Promise<string | undefined> {
  const session = await tx.first(sql<{ id: string }>`
    select id from watchbill.sessions s where agent_id = ${agentId} and ended_at is null and surface like '%-operator'
    order by native_id = ${hints.nativeId} or exists (
      select from watchbill.tool_calls where session_id = s.id and call_id = ${hints.callId}
    ) desc, active_at desc limit 1`);
  return session?.id;
}

export async function listAgentIdsWithItemSession(tx: Transaction, itemId: number): Promise<number[]> {
  const rows = await tx.all(
    sql<{ agentId: number }>`select agent_id from watchbill.sessions where item_id = ${itemId} and ended_at is null`,
  );
  return rows.map(({ agentId }) => agentId);
}
