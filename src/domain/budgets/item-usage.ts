import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Item } from '../items/state.ts';
import type { Policy } from '../projects/policy.ts';
import type { Amounts, Limit } from './limits.ts';
import { hasLimit, listLimits, noUsage } from './limits.ts';

/** The start of the block of an item that has reached its cap. */
export const budgetBlockPrefix = 'It has used its budget of';

export function recordItemUsage(tx: Transaction, itemId: number, { tokens, dollars }: Amounts): void {
  tx.write(sql`
    insert into watchbill.item_usage as booked (item_id, tokens, dollars) values (${itemId}, ${tokens}, ${dollars})
    on conflict (item_id) do update set tokens = booked.tokens + excluded.tokens, dollars = booked.dollars + excluded.dollars`);
}

export async function getItemUsage(tx: Transaction, itemId: number): Promise<Amounts> {
  return (
    (await tx.first(sql<Amounts>`select tokens, dollars from watchbill.item_usage where item_id = ${itemId}`)) ??
    noUsage
  );
}

/** Empty once the item is in review or finished, since nobody could be asked to continue it. */
export async function listItemLimits(
  tx: Transaction,
  policy: Policy,
  itemId: number | null,
): Promise<(Limit & { isBlocked: boolean })[]> {
  if (itemId === null || !hasLimit(policy, 'item')) return [];
  const row = await tx.first(sql<Amounts & { isBlocked: boolean }>`
    select coalesce(tokens - waived_tokens, 0) as tokens, coalesce(dollars - waived_dollars, 0) as dollars,
      blocked_by is not null as is_blocked
    from watchbill.items left join watchbill.item_usage on item_id = id where id = ${itemId} and status in ('open', 'in-progress')`);
  return row ? listLimits(policy, 'item', row).map((limit) => ({ ...limit, isBlocked: row.isBlocked })) : [];
}

/** If the item's block is about its budget, its usage so far stops counting against the cap. */
export function renewItemBudget(tx: Transaction, { id, blockedBy }: Pick<Item, 'id' | 'blockedBy'>): void {
  if (blockedBy?.startsWith(budgetBlockPrefix))
    tx.write(
      sql`update watchbill.item_usage set waived_tokens = tokens, waived_dollars = dollars where item_id = ${id}`,
    );
}
