import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';

export interface Figures {
  messages: number;
  /** Wakes per human message. One wake that carries several lines counts for each of them. */
  turns: { mean: number | null; median: number | null; histogram: Record<'0' | '1' | '2' | '3-5' | '6+', number> };
  wakes: number;
  /** The fraction of those wakes that produced no reply. */
  silentWakeShare: number | null;
  secondsToAnswer: { median: number | null; p95: number | null };
}

/** Computed from messages and requests, which outlive elections, so nothing is counted on a message's own path. */
export async function computeElectionFigures(
  tx: Transaction,
  projectId: number,
  addressed: boolean,
  sinceMs: number,
): Promise<Figures> {
  const { figures } = await tx.one(sql<{ figures: Figures }>`
    with asked as (
      select extract(epoch from answered_at - created_at) as seconds, answer_id,
        array(select distinct wake_id from watchbill.requests where message_id = m.id and wake_id is not null) as wake_ids
      from watchbill.messages m
      where project_id = ${projectId} and author_kind = 'person' and created_at >= ${toIsoTimestamp(sinceMs)}
        and election_id is not null and addressed = ${addressed}
    ), woken as (
      select not exists (
        select from watchbill.messages where reply_to = any(w.message_ids) and author_agent_id = w.agent_id
      ) as silent
      from (select distinct unnest(wake_ids) as id from asked) ids join watchbill.turns w using (id)
    )
    select json_build_object(
      'messages', count(*),
      'turns', json_build_object(
        'mean', avg(turns),
        'median', percentile_cont(0.5) within group (order by turns),
        'histogram', json_build_object(
          '0', count(*) filter (where turns = 0),
          '1', count(*) filter (where turns = 1),
          '2', count(*) filter (where turns = 2),
          '3-5', count(*) filter (where turns between 3 and 5),
          '6+', count(*) filter (where turns >= 6))),
      'wakes', (select count(*) from woken),
      'silentWakeShare', (select avg(silent::int) from woken),
      'secondsToAnswer', json_build_object(
        'median', percentile_cont(0.5) within group (order by seconds) filter (where answer_id is not null),
        'p95', percentile_cont(0.95) within group (order by seconds) filter (where answer_id is not null))
    ) as figures
    from asked, cardinality(wake_ids) as turns`);
  return figures;
}
