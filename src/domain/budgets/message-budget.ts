// The usage that one message causes in a day, summed over its chain: every turn for it, and for the mail that follows.

import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import type { Project } from '../projects/queries.ts';
import { getProjectDay } from '../projects/queries.ts';
import type { Amounts, Limit } from './limits.ts';
import { hasLimit, isReached, listLimits } from './limits.ts';

export interface MessageLimit extends Limit {
  readonly messageId: string;
  readonly chainId: string;
}

export function recordMessageUsage(
  tx: Transaction,
  project: Project,
  messageIds: readonly string[],
  used: Amounts,
): void {
  if (!hasLimit(project.policy, 'message')) return;
  tx.write(sql`
    insert into watchbill.chain_usage as booked (day, chain_id, tokens, dollars)
    select distinct ${getProjectDay(tx.nowMs)}::int, coalesce(chain_id, id), ${used.tokens}::float, ${used.dollars}::float
    from watchbill.messages where id = any(${messageIds}) order by 2
    on conflict (day, chain_id) do update set tokens = booked.tokens + excluded.tokens, dollars = booked.dollars + excluded.dollars`);
}

export async function listMessageLimits(
  tx: Transaction,
  project: Project,
  messageIds: readonly string[],
): Promise<MessageLimit[]> {
  if (!hasLimit(project.policy, 'message')) return [];
  const rows = await tx.all(sql<Amounts & { messageId: string; chainId: string }>`
    select m.id as message_id, coalesce(m.chain_id, m.id) as chain_id, coalesce(tokens, 0) as tokens, coalesce(dollars, 0) as dollars
    from watchbill.messages m left join lateral (
      select tokens, dollars from watchbill.chain_usage
      where day = ${getProjectDay(tx.nowMs)} and chain_id = coalesce(m.chain_id, m.id) limit 1
    ) booked on true where m.id = any(${messageIds})`);
  return rows.flatMap(({ messageId, chainId, ...used }) =>
    listLimits(project.policy, 'message', used).map((limit) => ({ ...limit, messageId, chainId })),
  );
}

/** Those of `messageIds` that have used their share. */
export async function listSpentMessageIds(
  tx: Transaction,
  project: Project,
  messageIds: readonly string[],
): Promise<Set<string>> {
  const reached = (await listMessageLimits(tx, project, messageIds)).filter(isReached);
  return new Set(reached.map(({ messageId }) => messageId));
}

/** One notice per chain, cap and day. */
export async function notifyMessageShareSpent(
  tx: Transaction,
  project: Project,
  messageIds: readonly string[],
): Promise<void> {
  const limit = (await listMessageLimits(tx, project, messageIds)).find(isReached);
  if (!limit) return;
  const { messageId, chainId, metric, cap } = limit;
  await createOwnerNotice(tx, {
    projectId: project.id,
    kind: 'attention',
    cause: 'budget-spent',
    onceKey: `budget/${chainId}/${getProjectDay(tx.nowMs)}/${cap} ${metric}`,
    text: `Message ${messageId} has used ${cap} ${metric}, its ${project.policy['budget.messageSharePercent']}% of today's budget. Other work goes on. It waits until 00:00 UTC, or until you raise ${limit.key} or its share: watchbill policy set budget.messageSharePercent 100`,
  });
}
