import { z } from 'zod';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { dayMs, getProjectDay } from '../projects/queries.ts';

const day = z.object({
  day: z.iso.date(),
  turns: z.int(),
  tokens: z.int(),
  dollars: z.number(),
  resolved: z.int().describe('Obligations.'),
  closureSecondsMedian: z.number().nullable(),
});

export const history = {
  get: defineOperation({
    summary: 'Read a project’s usage and its obligations’ closure latency, for each UTC day.',
    callers: ['owner'],
    effect: 'read',
    input: { days: z.int().min(1).max(90).default(14) },
    output: z.object({ days: z.array(day) }),
    async run(call, { days }) {
      const { id } = await call.project();
      const today = getProjectDay(call.tx.nowMs);
      const rows = await call.tx.all(sql<Omit<z.output<typeof day>, 'day'> & { day: number }>`
        select day, coalesce(turns, 0) as turns, coalesce(tokens, 0) as tokens, coalesce(dollars, 0) as dollars, closures.*
        from generate_series(${today - days + 1}::int, ${today}::int) as day
          left join (select * from watchbill.project_turns where project_id = ${id}) spent using (day)
          cross join lateral (
            select count(*) as resolved,
              percentile_cont(0.5) within group (order by extract(epoch from resolved_at - created_at)) as closure_seconds_median
            from watchbill.obligations where project_id = ${id} and status = 'resolved' and resolved_at > created_at
              and resolved_at >= to_timestamp(day * 86400.0) and resolved_at < to_timestamp((day + 1) * 86400.0)
          ) closures order by day`);
      return { days: rows.map((row) => ({ ...row, day: toIsoTimestamp(row.day * dayMs).slice(0, 10) })) };
    },
  }),
};
