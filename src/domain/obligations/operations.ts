import { z } from 'zod';
import { formatItemRef } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getChief, usesModel } from '../chief/chief.ts';
import { getNextCursor, newestFirstPageInput, next, time } from '../fields.ts';
import { obligationKinds } from './kinds.ts';
import { listObligations } from './queries.ts';
import { reasons } from './state.ts';

export const obligations = {
  list: defineOperation({
    summary: 'List what needs, or needed, a decision, newest first.',
    callers: ['owner'],
    effect: 'read',
    input: { pending: z.boolean().default(false).describe('Leave out the resolved ones.'), ...newestFirstPageInput },
    output: z.object({
      obligations: z.array(
        z.object({
          id: z.int(),
          kind: z.enum(obligationKinds),
          status: z.enum(['pending', 'resolved']),
          items: z.array(z.string()),
          revision: z.int(),
          evidence: z.array(z.object({ at: time, author: z.string(), text: z.string() })),
          createdAt: time,
          reason: z.enum(reasons).describe('Why it is still pending.'),
          dueAt: time.nullable().describe('When the chief reviews it. Null if it is resolved, or left to the owner.'),
          resolution: z.string().nullable(),
        }),
      ),
      next,
    }),
    async run(call, { pending, after, limit }) {
      const project = await call.project();
      const [chief, rows] = await Promise.all([
        getChief(call.tx, project.id),
        listObligations(call.tx, project.id, pending, after, limit),
      ]);
      return {
        obligations: rows.map(
          ({
            id,
            kind,
            status,
            itemIds,
            revision,
            evidence,
            heard,
            reason,
            createdAtMs,
            deadlineAtMs,
            resolution,
          }) => ({
            id,
            kind,
            status,
            items: itemIds.map((itemId) => formatItemRef(itemId)),
            revision,
            evidence: [...evidence],
            createdAt: toIsoTimestamp(createdAtMs),
            reason,
            dueAt:
              status === 'pending' && (usesModel(chief) || heard === 'nothing') ? toIsoTimestamp(deadlineAtMs) : null,
            resolution,
          }),
        ),
        next: getNextCursor(rows, limit, ({ id }) => String(id)),
      };
    },
  }),
};
