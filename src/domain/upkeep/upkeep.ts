import { getErrorMessage } from '../../common/errors.ts';
import type { Database } from '../../db/database.ts';
import { deleteExpiredKeys } from '../../db/idempotency.ts';
import type { Transaction } from '../../db/transaction.ts';
import { reviveWorkflows } from '../../runtime/revival.ts';
import { deleteExpiredElections } from '../elections/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectByName, listProjects } from '../projects/queries.ts';
import { deleteExpiredRows, retention } from './retention.ts';

const batchSize = 5_000;
/** A deadline this far past has lost its workflow, since a running one acts within a second. */
const abandonedMs = 15_000;

/** Restarts lost workflows, and deletes one batch of old rows. Returns whether there is more to delete. */
export async function runUpkeep(database: Database): Promise<boolean> {
  const projects = await database.transaction(async (tx) => {
    await reviveWorkflows(tx, tx.nowMs - abandonedMs);
    return listProjects(tx);
  });
  const { policy } = await database.transaction((tx) => getProjectByName(tx, 'default'));
  const deletions: ((tx: Transaction) => Promise<number>)[] = [
    async (tx) => {
      const counts = projects.map((project) =>
        deleteExpiredElections(
          tx,
          project.id,
          tx.nowMs - getDurationMs(project.policy, 'routing.keepHours'),
          batchSize,
        ),
      );
      return Math.max(...(await Promise.all(counts)));
    },
    (tx) => deleteExpiredKeys(tx, batchSize),
  ];
  for (const [name, rule] of Object.entries(retention)) {
    const hours = policy[`keep.${rule.shelf}Hours`];
    if (hours !== 'none')
      deletions.push((tx) => deleteExpiredRows(tx, rule.table ?? name, rule, tx.nowMs - hours * 3_600_000, batchSize));
  }

  // One transaction serves while nothing fails, so that an idle fleet stays cheap.
  const counts = await database
    .transaction((tx) => Promise.all(deletions.map((deletion) => deletion(tx))))
    .catch(() => deleteSeparately(database, deletions));
  return counts.includes(batchSize);
}

/** A deletion that fails does not undo the others. */
async function deleteSeparately(
  database: Database,
  deletions: readonly ((tx: Transaction) => Promise<number>)[],
): Promise<number[]> {
  const errors: unknown[] = [];
  const counts: number[] = [];
  for (const deletion of deletions)
    await database.transaction(deletion).then(
      (count) => counts.push(count),
      (error: unknown) => errors.push(error),
    );
  if (errors.length > 0)
    throw new AggregateError(errors, `Retention failed: ${errors.map(getErrorMessage).join('; ')}`);
  return counts;
}
