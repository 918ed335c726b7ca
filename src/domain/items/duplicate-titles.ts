import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';

/**
 * The id of the item that already has each title, by the title's index. Cancelled items do not count. A title given
 * twice takes two items: the newest two, in their order.
 */
export async function findDuplicateTitles(
  tx: Transaction,
  projectId: number,
  titles: readonly string[],
): Promise<Map<number, number>> {
  const rows = await tx.all(sql<{ indexes: number[]; ids: number[] }>`
    with wanted as (
      select lower(title) as title, array_agg(place::int - 1 order by place) as indexes
      from unnest(${titles}::text[]) with ordinality as given (title, place) group by 1
    )
    select indexes, array_agg(i.id order by i.id) as ids
    from wanted, lateral (select * from watchbill.items where lower(title) = wanted.title offset 0) i
    where i.project_id = ${projectId} and i.status <> 'cancelled' group by indexes`);
  return new Map(
    rows.flatMap(({ indexes, ids }) => ids.slice(-indexes.length).map((id, nth) => [indexes[nth] as number, id])),
  );
}
