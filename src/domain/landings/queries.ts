import { formatItemRef } from '../../common/ids.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockBoardOf } from '../../runtime/locks.ts';
import { Table } from '../../runtime/table.ts';
import { defineOwnTimer } from '../../runtime/timers.ts';
import { trackRows } from '../../runtime/unit-of-work.ts';
import type { Item } from '../items/state.ts';
import type { Landing } from './state.ts';

export const landingTable: Table<Landing> = new Table<Landing>({
  name: 'landings',
  immutable: ['itemId', 'projectId', 'agentId', 'sessionId', 'pullRequest', 'createdAtMs'],
  mutable: ['status', 'deadlineAtMs', 'endedAtMs', 'readback', 'mergeCommit', 'reviewReason', 'needsTidying'],
  timers: [
    defineOwnTimer<Landing>(
      ({ deadlineAtMs }) => deadlineAtMs,
      (_, { itemId }) => ({ kind: 'landing', subject: formatItemRef(itemId) }),
    ),
  ],
});

export function getIntegrationBranch(project: string): string {
  return `watchbill/${project.replace(/[^\p{L}\p{N}_-]+/gu, '-')}`;
}

/** The latest landing of each item. A merged one applies until the item is reopened. */
export function listLandings(tx: Transaction, itemIds: readonly number[]): Promise<Landing[]> {
  return tx.all(sql<Landing>`
    select distinct on (item_id) ${landingTable.columns} from watchbill.landings where item_id = any(${itemIds}) order by item_id, id desc`);
}

export async function lockLatestLanding(
  tx: Transaction,
  item: Pick<Item, 'id' | 'projectId'>,
): Promise<Landing | undefined> {
  lockBoardOf(tx, item);
  return trackRows(tx, landingTable, await listLandings(tx, [item.id]))[0];
}
