import type { Bench } from './bench.ts';
import type { Product } from './product.ts';
import { EventWaiters, waitUntil } from './wait.ts';

const pollMs = 25;

export function waitForEmptyOutbox({ sql }: Product): Promise<void> {
  const isEmpty = async (): Promise<boolean> =>
    !(await sql.query('select from watchbill.workflow_outbox limit 1')).rowCount;
  return waitUntil('the outbox to drain', isEmpty, pollMs);
}

/** Returns a function that waits until an open election's workflow has started. All waiters share one poll. */
export function watchWorkflowStarts({ scope }: Bench, { sql }: Product): (messageId: string) => Promise<void> {
  const starts = new EventWaiters<void>('the start of the workflow for');
  const poll = async (): Promise<void> => {
    // Absence from the outbox means "started" only for elections that committed before this query began.
    const { rows } = await sql.query<{ id: string }>(
      "select unnest($1::text[]) as id except select subject from watchbill.workflow_outbox where kind = 'election'",
      [starts.keys],
    );
    for (const { id } of rows) starts.emit(id);
    if (!scope.signal.aborted) timer.refresh();
  };
  const timer = setTimeout(() => poll().catch((error: unknown) => scope.fail(error)), pollMs);
  scope.defer(() => clearTimeout(timer));
  return (messageId) => starts.expect(messageId);
}
