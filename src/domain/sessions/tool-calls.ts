import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { writeIndependently } from '../../runtime/unit-of-work.ts';

export const callOutcomes = ['succeeded', 'failed', 'denied'] as const;

export interface ToolCall {
  readonly callId: string;
  readonly name: string;
  readonly summary: string;
  /** How long it declares that it may take. */
  readonly expectedMs: number | undefined;
}

/** Sends no signal: the session's timer reads the row when it fires. */
export function openCall(tx: Transaction, sessionId: string, { callId, name, summary, expectedMs }: ToolCall): void {
  writeIndependently(
    tx,
    sql`
    insert into watchbill.tool_calls (session_id, call_id, name, summary, started_at, expected_until)
    values (${sessionId}, ${callId}, ${name}, ${toSingleLine(summary, 200)}, ${toIsoTimestamp(tx.nowMs)},
      ${toIsoTimestamp(expectedMs === undefined ? null : tx.nowMs + expectedMs)})
    on conflict do nothing`,
  );
}

export function closeCall(
  tx: Transaction,
  sessionId: string,
  callId: string,
  outcome: (typeof callOutcomes)[number],
): void {
  tx.write(sql`
    update watchbill.tool_calls set ended_at = coalesce(ended_at, ${toIsoTimestamp(tx.nowMs)}), outcome = coalesce(outcome, ${outcome})
    where session_id = ${sessionId} and call_id = ${callId}`);
}

/** At the end of a turn. A harness sends no closing hook for a call that it refused or abandoned. */
export function closeOpenCalls(tx: Transaction, sessionId: string): void {
  tx.write(
    sql`update watchbill.tool_calls set ended_at = ${toIsoTimestamp(tx.nowMs)} where session_id = ${sessionId} and ended_at is null`,
  );
}

/** The time until which an open tool call suspends the session's inactivity timeout. */
export async function getToolCallDeadline(tx: Transaction, sessionId: string): Promise<number> {
  const { untilMs } = await tx.one(sql<{ untilMs: number | null }>`
    select max(expected_until) as until from watchbill.tool_calls where session_id = ${sessionId} and ended_at is null`);
  return untilMs ?? 0;
}

/** After a wait for an approval. The open calls begin to run now, and keep their declared durations. */
export function restartOpenCalls(tx: Transaction, sessionId: string): void {
  const now = toIsoTimestamp(tx.nowMs);
  tx.write(sql`
    update watchbill.tool_calls set started_at = ${now}, expected_until = ${now}::timestamptz + (expected_until - started_at)
    where session_id = ${sessionId} and ended_at is null`);
}
