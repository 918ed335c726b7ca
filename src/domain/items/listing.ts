import { toIsoTimestamp } from '../../common/time.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Landing } from '../landings/state.ts';
import type { Item } from './state.ts';

/** An item as lists show it, with names in place of ids. */
export interface ItemSummary
  extends Pick<
    Item,
    'id' | 'title' | 'status' | 'priority' | 'frozen' | 'blockedBy' | 'fence' | 'branch' | 'changedAtMs'
  > {
  readonly holder: string | null;
  readonly assignee: string | null;
  readonly landing: Pick<Landing, 'status' | 'pullRequest' | 'readback' | 'mergeCommit'> | null;
  readonly waitingOnIds: number[];
  /** The time of its holder's last progress, unless the holder is parked. */
  readonly progressAtMs: number | null;
}

const selectSummaries = new Fragment(`
  select id, title, status, priority, frozen, blocked_by, fence, branch, changed_at,
    (
      select json_build_object('status', status, 'pullRequest', pull_request, 'readback', readback, 'mergeCommit', merge_commit)
      from watchbill.landings where item_id = i.id order by id desc limit 1
    ) as landing,
    (select name from watchbill.agents where id = holder_agent_id) as holder,
    (select name from watchbill.agents where id = assignee_id and status = 'open') as assignee,
    (select progress_at from watchbill.sessions where id = holder_session_id and parked_at is null),
    array(
      select on_id from watchbill.dependencies d join watchbill.items other on other.id = d.on_id
      where i.waiting_on > 0 and d.item_id = i.id and other.status <> 'done' order by on_id
    ) as waiting_on_ids
  from watchbill.items i`);

export function toItemSummary(tx: Transaction, id: number): Promise<ItemSummary> {
  return tx.one(sql<ItemSummary>`${selectSummaries} where id = ${id}`);
}

/** Without a status, all that are unfinished. */
export function listItems(
  tx: Transaction,
  projectId: number,
  status: Item['status'] | undefined,
  afterId: number,
  limit: number,
): Promise<ItemSummary[]> {
  // The project is given as a range. With equality, the plan for a large project scans all ids for every project.
  return tx.all(
    status === 'done' || status === 'cancelled'
      ? sql<ItemSummary>`
          ${selectSummaries} where project_id = ${projectId} and status = ${status} and id > ${afterId} order by id limit ${limit}`
      : sql<ItemSummary>`
          ${selectSummaries} where (project_id, id) > (${projectId}, ${afterId}) and project_id <= ${projectId}
            and status not in ('done', 'cancelled') and status = coalesce(${status}, status) order by project_id, id limit ${limit}`,
  );
}

/** Newest first. */
export function listFinishedItems(
  tx: Transaction,
  projectId: number,
  sinceMs: number,
  limit: number,
): Promise<ItemSummary[]> {
  return tx.all(sql<ItemSummary>`
    ${selectSummaries} where project_id = ${projectId} and status in ('done', 'cancelled') and changed_at >= ${toIsoTimestamp(sinceMs)}
    order by changed_at desc, id limit ${limit}`);
}

/** The items that are claimed, in review or blocked. */
export function listActiveItems(tx: Transaction, projectId: number, limit: number): Promise<ItemSummary[]> {
  return tx.all(sql<ItemSummary>`
    ${selectSummaries} where project_id = ${projectId} and status not in ('done', 'cancelled')
      and (status <> 'open' or blocked_by is not null) order by id limit ${limit}`);
}

export async function countItems(tx: Transaction, projectId: number): Promise<Partial<Record<Item['status'], number>>> {
  const rows = await tx.all(sql<{ status: string; count: number }>`
    select status, count(*) from watchbill.items where project_id = ${projectId} and status not in ('done', 'cancelled') group by status`);
  return Object.fromEntries(rows.map(({ status, count }) => [status, count]));
}
