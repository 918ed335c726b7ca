import { z } from 'zod';
import { toNameKey } from '../../common/names.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getNextCursor, label, next, pageInput, text, time } from '../fields.ts';
import { getDocumentsById, listDocuments, resolveDocumentIds, saveDocument } from './queries.ts';

export const documents = {
  save: defineOperation({
    summary: 'Create or replace a strategy document that items can link to.',
    callers: ['owner'],
    effect: 'write',
    input: { name: label, body: text },
    output: z.object({ name: z.string() }),
    run: async (call, { name, body }) => ({
      name: (await saveDocument(call.tx, (await call.project()).id, name, body)).name,
    }),
  }),

  get: defineOperation({
    summary: 'Read a document.',
    callers: ['owner', 'agent'],
    effect: 'read',
    input: { name: label },
    output: z.object({ name: z.string(), body: z.string() }),
    async run(call, { name }) {
      const ids = await resolveDocumentIds(call.tx, (await call.project()).id, [name]);
      return (await getDocumentsById(call.tx, ids))[0] as { name: string; body: string };
    },
  }),

  list: defineOperation({
    summary: 'List a project’s documents.',
    callers: ['owner', 'agent'],
    effect: 'read',
    input: pageInput,
    output: z.object({ documents: z.array(z.object({ name: z.string(), changedAt: time })), next }),
    async run(call, { after, limit }) {
      const rows = await listDocuments(call.tx, (await call.project()).id, after, limit);
      return {
        documents: rows.map(({ name, changedAtMs }) => ({ name, changedAt: toIsoTimestamp(changedAtMs) })),
        next: getNextCursor(rows, limit, ({ name }) => toNameKey(name)),
      };
    },
  }),
};
