import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { getProjectDay } from './queries.ts';

export interface ModelUsage {
  readonly model: string;
  readonly inputTokens: number;
  readonly outputTokens: number;
  readonly dollars?: number;
}

export interface UsageTotal extends ModelUsage {
  readonly purpose: string;
  readonly calls: number;
  readonly dollars: number;
}

/** `callCount` is 0 for a further part of a call that is counted already. */
export function recordModelUsage(
  tx: Transaction,
  projectId: number,
  purpose: string,
  usage: ModelUsage,
  callCount = 1,
): void {
  tx.beforeCommit(() =>
    tx.write(sql`
      insert into watchbill.model_usage as booked (project_id, day, purpose, model, calls, input_tokens, output_tokens, dollars)
      values (${projectId}, ${getProjectDay(tx.nowMs)}, ${purpose}, ${usage.model}, ${callCount}, ${usage.inputTokens}, ${usage.outputTokens}, ${usage.dollars ?? 0})
      on conflict (project_id, day, purpose, model) do update set
        calls = booked.calls + excluded.calls,
        input_tokens = booked.input_tokens + excluded.input_tokens,
        output_tokens = booked.output_tokens + excluded.output_tokens,
        dollars = booked.dollars + excluded.dollars`),
  );
}

/** Usage is stored per day, so the sum starts at the beginning of the UTC day that contains `sinceMs`. */
export function sumModelUsage(tx: Transaction, projectId: number, sinceMs: number): Promise<UsageTotal[]> {
  return tx.all(sql<UsageTotal>`
    select purpose, model, sum(calls) as calls, sum(input_tokens) as input_tokens, sum(output_tokens) as output_tokens,
      sum(dollars) as dollars
    from watchbill.model_usage where project_id = ${projectId} and day >= ${getProjectDay(sinceMs)}
    group by purpose, model order by purpose, model`);
}
