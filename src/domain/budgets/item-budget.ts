import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { runAsPrincipal, systemPrincipal } from '../../runtime/principal.ts';
import { sendItemEvent } from '../items/actor.ts';
import { itemTable, lockItem, lockItems } from '../items/queries.ts';
import type { Item } from '../items/state.ts';
import type { Project } from '../projects/queries.ts';
import { withdrawItemMail } from '../requests/actor.ts';
import { budgetBlockPrefix, listItemLimits } from './item-usage.ts';
import { isReached } from './limits.ts';

/** Blocks an item that has reached its cap, which asks the owner. Its holder keeps the claim. */
export async function blockItemOverBudget(tx: Transaction, project: Project, itemId: number | null): Promise<void> {
  const limit = (await listItemLimits(tx, project.policy, itemId)).find(isReached);
  if (!limit || itemId === null) return;
  const item = await lockItem(tx, itemId, project.id);
  if (item.blockedBy !== null || (item.status !== 'open' && item.status !== 'in-progress')) return;
  const question = `${budgetBlockPrefix} ${limit.cap} ${limit.metric}. Any answer allows it as much again. Or cancel it, or raise the cap: watchbill policy set ${limit.key} N`;
  await runAsPrincipal(tx, systemPrincipal, async () => {
    if (item.invitationId !== null) await sendItemEvent(tx, item, { type: 'withdraw-invitation' });
    await withdrawItemMail(tx, itemId);
    await sendItemEvent(tx, item, { type: 'block', question, source: 'watchbill' });
  });
}

/** After a change of policy. */
export async function unblockItemsWithinBudget(tx: Transaction, project: Project): Promise<void> {
  const items = await lockItems(
    tx,
    project.id,
    sql<Item>`
    select ${itemTable.columns} from watchbill.items
    where id = any(array(select item_id from watchbill.questions where project_id = ${project.id} and status = 'open' and kind = 'block'))
      and starts_with(blocked_by, ${budgetBlockPrefix}) order by id`,
  );
  for (const item of items) {
    if ((await listItemLimits(tx, project.policy, item.id)).some(isReached)) continue;
    // As `watchbill`, since an unblock by the owner would also renew the item's budget.
    await runAsPrincipal(tx, systemPrincipal, () =>
      sendItemEvent(tx, item, { type: 'unblock', cause: 'a higher cap', wakesHolder: true }),
    );
  }
}
