import { z } from 'zod';
import { formatItemRef } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getItemUsage } from '../budgets/item-usage.ts';
import { getDocumentsById } from '../documents/queries.ts';
import { getNextCursor, next, numberedPageInput, ref, time } from '../fields.ts';
import { describeReadback } from '../landings/readback.ts';
import { acceptRules, getDurationMs, type Policy } from '../projects/policy.ts';
import { getProjectById } from '../projects/queries.ts';
import { getAccessibleItem } from '../tokens/access.ts';
import { type ItemSummary, listItems, toItemSummary } from './listing.ts';
import { getLatestNotes, noteKinds } from './notes.ts';
import { listDependencies } from './queries.ts';
import type { Item } from './state.ts';
import { priorities, statuses } from './state.ts';

export const itemSummary = z.object({
  ref: z.string(),
  title: z.string(),
  status: z.enum(statuses),
  priority: z.enum(priorities),
  frozen: z.boolean(),
  blocked: z.string().nullable().describe('What it is blocked by.'),
  waitingOn: z.array(z.string()).describe('Its dependencies that are not done.'),
  holder: z.string().nullable(),
  assignee: z.string().nullable(),
  fence: z.int(),
  branch: z.string().nullable(),
  landing: z
    .object({
      state: z.enum(['open', 'landed', 'failed', 'withdrawn']),
      pullRequest: z.string().nullable(),
      readback: z.string().nullable().describe('The pull request’s queue entry and arming, as last read.'),
      commit: z.string().nullable(),
    })
    .nullable()
    .describe('Its latest.'),
  late: z
    .boolean()
    .describe('Available past report.staffingMinutes, or held without progress past report.idleMinutes.'),
  changedAt: time,
});

export const itemDetail = itemSummary.extend({
  body: z.string(),
  createdBy: z.string(),
  usage: z.object({ tokens: z.number(), dollars: z.number() }).describe('Of the launched turns that worked on it.'),
  accept: z.enum(acceptRules),
  documents: z.array(z.object({ name: z.string(), body: z.string() })),
  dependencies: z.array(
    z.object({ ref: z.string(), title: z.string(), status: z.enum(statuses), outcome: z.string().nullable() }),
  ),
  notes: z
    .array(z.object({ kind: z.enum(noteKinds), author: z.string(), text: z.string(), at: time }))
    .describe('The last 50.'),
});

function isLate(item: ItemSummary, policy: Policy, nowMs: number): boolean {
  if (item.frozen || item.blockedBy !== null || item.waitingOnIds.length > 0) return false;
  if (item.status === 'open') return nowMs - item.changedAtMs >= getDurationMs(policy, 'report.staffingMinutes');
  return item.progressAtMs !== null && nowMs - item.progressAtMs >= getDurationMs(policy, 'report.idleMinutes');
}

export function summarizeItems(item: ItemSummary, policy: Policy, nowMs: number): z.output<typeof itemSummary> {
  const { id, title, status, frozen, holder, assignee, fence, branch, landing } = item;
  const priority = priorities[item.priority] ?? 'normal';
  const waitingOn = item.waitingOnIds.map((onId) => formatItemRef(onId));
  const late = isLate(item, policy, nowMs);
  return {
    ref: formatItemRef(id),
    title,
    status,
    priority,
    frozen,
    blocked: item.blockedBy,
    waitingOn,
    holder,
    assignee,
    fence,
    branch,
    landing: landing && {
      state: landing.status,
      pullRequest: landing.pullRequest,
      readback: landing.readback && describeReadback(landing.readback),
      commit: landing.mergeCommit,
    },
    late,
    changedAt: toIsoTimestamp(item.changedAtMs),
  };
}

/** The item as it is now, after whatever this transaction has done to it. */
export async function getCurrentSummary(
  tx: Transaction,
  { id, projectId }: Item,
): Promise<z.output<typeof itemSummary>> {
  await tx.runDeferred();
  const [summary, { policy }] = await Promise.all([toItemSummary(tx, id), getProjectById(tx, projectId)]);
  return summarizeItems(summary, policy, tx.nowMs);
}

export async function getItemDetail(tx: Transaction, item: Item): Promise<z.output<typeof itemDetail>> {
  const [summary, { policy }, documents, dependencies, notes, usage] = await Promise.all([
    getCurrentSummary(tx, item),
    getProjectById(tx, item.projectId),
    getDocumentsById(tx, item.documentIds),
    listDependencies(tx, item.id),
    getLatestNotes(tx, item.id, 50),
    getItemUsage(tx, item.id),
  ]);
  return {
    ...summary,
    body: item.body,
    usage,
    createdBy: item.createdBy,
    accept: item.accept ?? policy['work.accept'],
    documents,
    dependencies: dependencies.map(({ id, title, status, outcome }) => ({
      ref: formatItemRef(id),
      title,
      status,
      outcome,
    })),
    notes: notes.map(({ createdAtMs, ...note }) => ({ ...note, at: toIsoTimestamp(createdAtMs) })),
  };
}

export const itemReads = {
  get: defineOperation({
    summary: 'Read an item with its documents, its dependencies’ outcomes and its notes.',
    callers: ['owner', 'agent'],
    effect: 'read',
    input: { ref },
    output: itemDetail,
    run: async (call, input) => getItemDetail(call.tx, await getAccessibleItem(call, input.ref, false)),
  }),

  list: defineOperation({
    summary: 'List the items that have a status, or by default all that are unfinished, oldest first.',
    callers: ['owner', 'agent'],
    effect: 'read',
    input: { status: z.enum(statuses).optional(), ...numberedPageInput },
    output: z.object({ items: z.array(itemSummary), next }),
    async run(call, { status, after, limit }) {
      const project = await call.project();
      const rows = await listItems(call.tx, project.id, status, after, limit);
      return {
        items: rows.map((row) => summarizeItems(row, project.policy, call.tx.nowMs)),
        next: getNextCursor(rows, limit, ({ id }) => String(id)),
      };
    },
  }),
};
