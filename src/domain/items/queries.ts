import type { Statement } from '../../db/sql.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { advisoryLockClasses, lockBoards, recordLocks } from '../../runtime/locks.ts';
import type { Trigger } from '../../runtime/table.ts';
import { Table } from '../../runtime/table.ts';
import { findTrackedRow, trackRow, trackRows } from '../../runtime/unit-of-work.ts';
import { defineAgentTimer } from '../agents/table.ts';
import { defineReportTimer } from '../reports/schedule.ts';
import type { Session } from '../sessions/state.ts';
import type { Item, ItemEffect } from './state.ts';

function getBacklogTrigger({ projectId }: Pick<Item, 'projectId'>): Trigger {
  const effect: ItemEffect = { type: 'backlog-changed', projectId };
  return { phase: 'assignment', key: `backlog ${projectId}`, effect };
}

export const itemTable: Table<Item> = new Table<Item>({
  name: 'items',
  immutable: ['projectId', 'createdBy', 'createdAtMs'],
  mutable: [
    'status',
    'deadlineAtMs',
    'title',
    'body',
    'priority',
    'accept',
    'documentIds',
    'frozen',
    'blockedBy',
    'waitingOn',
    'fence',
    'fenceGap',
    'holderAgentId',
    'holderSessionId',
    'assigneeId',
    'assignedByHand',
    'invitationId',
    'triedBy',
    'workerIds',
    'branch',
    'changedAtMs',
  ],
  timers: [
    defineAgentTimer<Item>(({ assigneeId }) => assigneeId),
    defineReportTimer<Item>((_, { projectId }) => [projectId]),
  ],
  getTrigger: getBacklogTrigger,
});

/** Has the project's runnable items assigned before the commit, as any change to an item does. */
export function deferAssignment(tx: Transaction, projectId: number): void {
  const { phase, key, effect } = getBacklogTrigger({ projectId });
  tx.defer(phase, key, () => tx.handleEffect(effect));
}

const { columns } = itemTable;

/** The same as `isRunnable`, and as the index `runnable_items`. */
export const runnable: Fragment = new Fragment(
  `status = 'open' and not frozen and blocked_by is null and waiting_on = 0`,
);
export const byRank: Fragment = new Fragment('priority desc, unblocks desc, id');

/** Locks the item's board. Undefined if there is no such item. */
export async function findLockedItem(tx: Transaction, id: number): Promise<Item | undefined> {
  const tracked = findTrackedRow(tx, itemTable, id);
  if (tracked) return tracked;
  tx.write(
    sql`select pg_advisory_xact_lock(${advisoryLockClasses.board}, project_id) from watchbill.items where id = ${id}`,
  );
  const item = await tx.first(itemTable.getSelect(id));
  if (item) recordLocks(tx, 'board', [item.projectId]);
  return item && trackRow(tx, itemTable, item);
}

export async function lockItem(tx: Transaction, id: number, projectId: number): Promise<Item> {
  lockBoards(tx, [projectId]);
  return findTrackedRow(tx, itemTable, id) ?? trackRow(tx, itemTable, await tx.one(itemTable.getSelect(id)));
}

export async function lockItems(tx: Transaction, projectId: number, statement: Statement<Item>): Promise<Item[]> {
  lockBoards(tx, [projectId]);
  return trackRows(tx, itemTable, await tx.all(statement));
}

export function getItemsById(tx: Transaction, ids: readonly number[]): Promise<Item[]> {
  return tx.all(sql<Item>`select ${columns} from watchbill.items where id = any(${ids}) order by id`);
}

export function listHeldItems(tx: Transaction, agentId: number): Promise<Item[]> {
  return tx.all(
    sql<Item>`select ${columns} from watchbill.items where holder_agent_id = ${agentId} order by changed_at, id`,
  );
}

/** Locks the boards of the items that the session holds, if it holds any. */
export async function listSessionItems(
  tx: Transaction,
  { id, agentId }: Pick<Session, 'id' | 'agentId'>,
): Promise<Item[]> {
  const isHeld = (item: Item): boolean => item.holderSessionId === id;
  const unlockedRows = (await listHeldItems(tx, agentId)).filter(isHeld);
  return (await Promise.all(unlockedRows.map((item) => lockItem(tx, item.id, item.projectId)))).filter(isHeld);
}

/** The items that are assigned to the agent and not yet claimed. */
export async function listAssignedItems(tx: Transaction, agentId: number): Promise<Item[]> {
  const items = await tx.all(
    sql<Item>`select ${columns} from watchbill.items where assignee_id = ${agentId} order by ${byRank}`,
  );
  return items.filter(({ status }) => status === 'open');
}

/** The unassigned runnable items, highest priority first. */
export function lockBestItems(tx: Transaction, projectId: number, limit: number): Promise<Item[]> {
  return lockItems(
    tx,
    projectId,
    sql<Item>`
    select ${columns} from watchbill.items
    where project_id = ${projectId} and ${runnable} and assignee_id is null order by ${byRank} limit ${limit}`,
  );
}

export function cancelAssignment(tx: Transaction, projectId: number): void {
  const { phase, key } = getBacklogTrigger({ projectId });
  tx.cancelDeferred(phase, key);
}

/**
 * For adding an item that involves no other. Unless an agent here takes work, that affects nothing else, so any number
 * of transactions may share the lock. Returns whether the lock is exclusive.
 */
export async function lockBoardToAdd(tx: Transaction, projectId: number): Promise<boolean> {
  const { isExclusive } = await tx.one(sql<{ isExclusive: boolean }>`
    select is_exclusive, case when is_exclusive then pg_advisory_xact_lock(${advisoryLockClasses.board}, ${projectId})
      else pg_advisory_xact_lock_shared(${advisoryLockClasses.board}, ${projectId}) end::text as locked
    from (select exists (
      select from watchbill.agents where takes_work and removed_at is null and ${projectId} = any(project_ids)
    ) as is_exclusive) takers`);
  if (isExclusive) recordLocks(tx, 'board', [projectId]);
  return isExclusive;
}

export interface Dependency extends Pick<Item, 'id' | 'title' | 'status' | 'branch'> {
  /** What its last holder reported. */
  readonly outcome: string | null;
  /** Whether its branch was merged into the integration branch. */
  readonly isIntegrated: boolean;
}

export function listDependencies(tx: Transaction, itemId: number): Promise<Dependency[]> {
  return tx.all(sql<Dependency>`
    select i.id, title, status, branch,
      (select text from watchbill.notes where item_id = i.id and kind = 'outcome' order by id desc limit 1) as outcome,
      exists (select from watchbill.landings where item_id = i.id and status = 'landed' and pull_request is null) as is_integrated
    from watchbill.dependencies d join watchbill.items i on i.id = d.on_id where d.item_id = ${itemId} order by i.id`);
}
