import { getFirstIdAt } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';

export interface Figures {
  runs: number;
  /** Runs that committed a change to work. */
  runsWithEffect: number;
  failedRuns: number;
  unknownOutcomes: number;
  ownerRepairs: number;
  deliveryRetries: number;
  resolved: number;
  closureSecondsMedian: number | null;
  closureSecondsP95: number | null;
  pending: { reason: string; count: number; oldestSeconds: number }[];
}

export async function computeChiefFigures(tx: Transaction, projectId: number, sinceMs: number): Promise<Figures> {
  const [totals, pending] = await Promise.all([
    tx.one(sql<Omit<Figures, 'pending'>>`
      select * from (
        select count(*) filter (where brain <> 'owner') as runs,
          count(*) filter (where brain <> 'owner' and effect) as runs_with_effect,
          count(*) filter (where status = 'failed') as failed_runs,
          count(*) filter (where was_uncertain) as unknown_outcomes,
          count(*) filter (where brain = 'owner') as owner_repairs
        from watchbill.chief_runs where project_id = ${projectId} and started_at >= ${toIsoTimestamp(sinceMs)}
      ) runs, (
        select coalesce(sum(jsonb_array_length(attempts) - 1), 0) as delivery_retries
        from watchbill.turns where id >= ${getFirstIdAt('wak', sinceMs)} and project_id = ${projectId}
      ) wakes, (
        select count(*) as resolved,
          percentile_cont(0.5) within group (order by extract(epoch from resolved_at - created_at)) as closure_seconds_median,
          percentile_cont(0.95) within group (order by extract(epoch from resolved_at - created_at)) as closure_seconds_p95
        from watchbill.obligations
        where project_id = ${projectId} and status = 'resolved' and resolved_at >= ${toIsoTimestamp(sinceMs)} and resolved_at > created_at
      ) closures`),
    tx.all(sql<Figures['pending'][number]>`
      select reason, count(*), extract(epoch from ${toIsoTimestamp(tx.nowMs)}::timestamptz - min(created_at)) as oldest_seconds
      from watchbill.obligations where project_id = ${projectId} and status = 'pending' group by reason order by min(created_at)`),
  ]);
  return { ...totals, pending };
}
