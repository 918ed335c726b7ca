import { z } from 'zod';
import { toIsoTimestamp } from '../../common/time.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { modelUsage, time } from '../fields.ts';
import { type ItemSummary, listActiveItems, listFinishedItems } from '../items/listing.ts';
import { itemSummary, summarizeItems } from '../items/read-operations.ts';
import { describeNotice, noticeOutput } from '../notices/operations.ts';
import { openQuestions } from '../notices/queries.ts';
import { sumModelUsage } from '../projects/model-usage.ts';
import { dayMs } from '../projects/queries.ts';
import { countTurnsSince } from '../turns/actor.ts';

const rowsMax = 500;
const items = z.array(itemSummary);

export const recap = {
  get: defineOperation({
    summary: 'Say what has finished and been spent since a time, and what is blocked or asked now.',
    callers: ['owner'],
    effect: 'read',
    input: { since: z.iso.datetime({ offset: true }).optional().describe('By default, 24 hours ago.') },
    output: z.object({
      since: time,
      finished: items.describe('Done or cancelled, newest first.'),
      inReview: items,
      inProgress: items,
      blocked: items,
      questions: z.array(noticeOutput),
      turns: z.array(z.object({ agent: z.string(), turns: z.int() })),
      modelUsage,
      isCut: z.boolean().describe(`Whether a list was cut at ${rowsMax}.`),
    }),
    async run(call, { since }) {
      const { tx } = call;
      const { id, policy } = await call.project();
      const sinceMs = since === undefined ? tx.nowMs - dayMs : Math.max(0, Date.parse(since));
      const [finished, activeItems, questions, turns, usage] = await Promise.all([
        listFinishedItems(tx, id, sinceMs, rowsMax),
        listActiveItems(tx, id, rowsMax),
        openQuestions(tx, id, rowsMax),
        countTurnsSince(tx, id, sinceMs),
        sumModelUsage(tx, id, sinceMs),
      ]);
      const summarizeRows = (rows: readonly ItemSummary[]): z.output<typeof items> =>
        rows.map((row) => summarizeItems(row, policy, tx.nowMs));
      const unblockedItems = activeItems.filter(({ blockedBy }) => blockedBy === null);
      return {
        since: toIsoTimestamp(sinceMs),
        finished: summarizeRows(finished),
        inReview: summarizeRows(unblockedItems.filter(({ status }) => status === 'in-review')),
        inProgress: summarizeRows(unblockedItems.filter(({ status }) => status === 'in-progress')),
        blocked: summarizeRows(activeItems.filter(({ blockedBy }) => blockedBy !== null)),
        questions: questions.map(describeNotice),
        turns,
        modelUsage: usage,
        isCut: [finished, activeItems, questions].some(({ length }) => length === rowsMax),
      };
    },
  }),
};
