import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { getDurationMs, type Policy } from './policy.ts';

/** A heartbeat gap this long is an outage: a suspended host, a stopped server or an unreachable database. */
const outageMs = 45_000;

/** Records that agents can reach Watchbill now. */
export function recordHeartbeat(tx: Transaction): void {
  tx.write(sql`
    insert into watchbill.uptime as last (seen_at) values (${toIsoTimestamp(tx.nowMs)})
    on conflict (only_row) do update set
      seen_at = greatest(last.seen_at, excluded.seen_at),
      resumed_at = case when last.seen_at < ${toIsoTimestamp(tx.nowMs - outageMs)} then excluded.seen_at else last.resumed_at end`);
}

/** Returns the last outage's end plus `downtime.graceMinutes`. No claim, request or election expires before it. */
export async function getDowntimeGraceEndMs(tx: Transaction, policy: Policy): Promise<number> {
  const last = await tx.first(
    sql<{ seenAtMs: number; resumedAtMs: number | null }>`select seen_at, resumed_at from watchbill.uptime`,
  );
  // After the host resumes from suspend, a timer can fire before the first heartbeat.
  const resumedAtMs = last && last.seenAtMs < tx.nowMs - outageMs ? tx.nowMs : last?.resumedAtMs;
  return resumedAtMs ? resumedAtMs + getDurationMs(policy, 'downtime.graceMinutes') : 0;
}
