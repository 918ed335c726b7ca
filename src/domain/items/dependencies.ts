import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { sendItemEvent } from './actor.ts';
import { getItemsById, itemTable, lockItems } from './queries.ts';
import type { Item } from './state.ts';

/** Replaces an item's dependencies. */
export async function setDependencies(tx: Transaction, item: Item, onIds: readonly number[]): Promise<void> {
  const [others, loop, dropped] = await Promise.all([
    getItemsById(tx, onIds),
    // Traverses dependents, of which a new item has none, so appending to a long chain takes constant time.
    tx.first(sql<{ id: number }>`
      with recursive after (id) as (
        select ${item.id}::int union select item_id from watchbill.dependencies join after on on_id = after.id
      ) select id from after where id = any(${onIds}) limit 1`),
    tx.all(sql<{ onId: number }>`delete from watchbill.dependencies where item_id = ${item.id} returning on_id`),
  ]);
  for (const id of onIds) {
    const other = others.find((candidate) => candidate.id === id && candidate.projectId === item.projectId);
    if (!other)
      throw new WatchbillError(
        'not_found',
        `There is no item ${formatItemRef(id)} in this project to depend on. See \`watchbill item list\`.`,
      );
    if (other.status === 'cancelled')
      throw new WatchbillError(
        'conflict',
        `${formatItemRef(id)} is cancelled, so nothing can wait for it. Reopen it first.`,
      );
  }
  if (loop) {
    const cause = loop.id === item.id ? 'itself' : `${formatItemRef(loop.id)}, which waits for it`;
    throw new WatchbillError(
      'conflict',
      `${formatItemRef(item.id)} cannot depend on ${cause}: that is a cycle. Remove one of the dependencies.`,
    );
  }
  tx.write(sql`insert into watchbill.dependencies select distinct ${item.id}::int, unnest(${onIds}::int[])`);
  await sendItemEvent(tx, item, {
    type: 'count-dependencies',
    waitingOn: others.filter(({ status }) => status !== 'done').length,
  });
  countUnblocks(
    tx,
    dropped.map(({ onId }) => onId),
    -1,
  );
  countUnblocks(tx, onIds, 1);
}

/** `unblocks` only ranks items, so it is no part of their state. */
function countUnblocks(tx: Transaction, ids: readonly number[], change: number): void {
  tx.write(sql`update watchbill.items set unblocks = unblocks + ${change} where id = any(${ids})`);
}

/** The item has become done (-1), or is done no longer (+1). Returns the items that depend on it. */
export async function changeDependentCounts(tx: Transaction, item: Item, change: 1 | -1): Promise<Item[]> {
  const dependents = await lockItems(
    tx,
    item.projectId,
    sql<Item>`
    select ${itemTable.columns} from watchbill.items
    where id = any(array(select item_id from watchbill.dependencies where on_id = ${item.id})) order by id`,
  );
  for (const dependent of dependents)
    await sendItemEvent(tx, dependent, { type: 'count-dependencies', waitingOn: dependent.waitingOn + change });
  return dependents;
}

export function removeDependents(tx: Transaction, itemId: number): void {
  tx.write(sql`delete from watchbill.dependencies where on_id = ${itemId}`);
  tx.write(sql`update watchbill.items set unblocks = 0 where id = ${itemId}`);
}
