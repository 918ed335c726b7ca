import { formatItemRef } from '../../common/ids.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Item } from '../items/state.ts';
import type { PullRequest } from './pull-request.ts';

/** GitHub's timestamps are whole seconds, from another clock. */
const clockSkewMsMax = 5_000;

interface ItemHistory {
  readonly firstClaimedAtMs: number | null;
  readonly lastReopenedAtMs: number | null;
  /** Another item that has the pull request's branch, or a current or merged landing of it. */
  readonly otherItemId: number | null;
}

/**
 * Returns why the merged pull request at `url` is not evidently the work of `item`, or null if it is. The agent chooses
 * `url`, so without this test any merged pull request would close its item.
 */
export async function findReviewReason(
  tx: Transaction,
  item: Item,
  url: string,
  { branch, createdAtMs, mergedAtMs }: PullRequest,
): Promise<string | null> {
  // One pull request has several addresses: the host may have an alias, and the names ignore case.
  const path = new URL(url).pathname.toLowerCase();
  const { firstClaimedAtMs, lastReopenedAtMs, otherItemId } = await tx.one(sql<ItemHistory>`
    select min(created_at) filter (where text like 'claimed by %') as first_claimed_at,
      max(created_at) filter (where text like 'reopened by %') as last_reopened_at,
      coalesce(
        (select min(id) from watchbill.items where branch = ${branch} and id <> ${item.id}),
        (
          select min(item_id) from watchbill.landings
          where item_id <> ${item.id} and lower(substring(pull_request from '//[^/]+(/.*)')) = ${path}
            and review_reason is null and (status in ('open', 'landed') or merge_commit is not null)
        )
      ) as other_item_id
    from watchbill.notes where item_id = ${item.id} and kind = 'event'`);

  const workStartMs = (firstClaimedAtMs ?? item.createdAtMs) - clockSkewMsMax;
  const mergeTimeMs = mergedAtMs ?? tx.nowMs;
  if (mergeTimeMs < workStartMs) return 'it was merged before the item was claimed';
  if (lastReopenedAtMs !== null && mergeTimeMs <= lastReopenedAtMs) return 'it was merged before the item was reopened';
  // Watchbill named that branch for this item, so no other item's landing can dispute it.
  if (branch === item.branch) return null;
  if (otherItemId !== null) return `it also belongs to ${formatItemRef(otherItemId)}`;
  return createdAtMs < workStartMs ? 'it was opened before the item was claimed' : null;
}

/** A sentence for the owner, with a leading space. Empty if `reviewReason` is null. */
export function describeReviewReason(reviewReason: string | null): string {
  return reviewReason === null
    ? ''
    : ` The pull request may not be this item’s work, since ${reviewReason}, so it does not close the item.`;
}
