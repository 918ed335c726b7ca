import { z } from 'zod';
import { formatItemRef } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { getNextCursor, next, numberedPageInput, ref, rowId, text, time } from '../fields.ts';
import { getAccessibleItem } from '../tokens/access.ts';
import { createOwnerNotice, listLatestNotices, listNotices, markRead, type Notice, openQuestions } from './queries.ts';

export const noticeKind = z.enum(['outcome', 'attention']);

export const noticeOutput = z.object({
  id: rowId,
  project: z.string(),
  kind: noticeKind,
  cause: z.string(),
  text: z.string(),
  item: z.string().nullable(),
  state: z
    .enum(['pending', 'delivered', 'read'])
    .describe('`pending` until a channel accepts it or the owner reads it.'),
  approval: rowId.nullable().describe('The approval that it asks for.'),
  awaitsAnswer: z.boolean(),
  answer: z.string().nullable(),
  at: time,
});

export function describeNotice(notice: Notice): z.output<typeof noticeOutput> {
  const { id, project, kind, cause, text, awaitsAnswer, answer } = notice;
  const state = notice.readAtMs !== null ? 'read' : notice.deliveredAtMs !== null ? 'delivered' : 'pending';
  return {
    id,
    project,
    kind,
    cause,
    text,
    item: formatItemRef(notice.itemId),
    state,
    approval: notice.approvalId,
    awaitsAnswer,
    answer,
    at: toIsoTimestamp(notice.createdAtMs),
  };
}

export const notices = {
  create: defineOperation({
    summary: 'Tell the owner something, in one line, through their channels and inbox.',
    callers: ['owner', 'chat', 'agent'],
    effect: 'write',
    input: { text, kind: noticeKind.default('attention'), item: ref.optional() },
    output: z.object({ id: rowId }),
    async run(call, input) {
      const { tx, caller } = call;
      const item = input.item === undefined ? undefined : await getAccessibleItem(call, input.item, false);
      const id = await createOwnerNotice(tx, {
        projectId: item?.projectId ?? (await call.project()).id,
        kind: input.kind,
        cause: 'mail',
        text: caller.kind === 'owner' ? input.text : `${getPrincipal(call.tx).name} writes: ${input.text}`,
        itemId: item?.id ?? null,
        askerAgentId: caller.kind === 'agent' ? caller.agentId : null,
      });
      return { id: id as number };
    },
  }),

  list: defineOperation({
    summary: 'List notices, oldest first, from every project unless one is named.',
    callers: ['owner'],
    effect: 'read',
    input: {
      inbox: z.boolean().default(false).describe('Only those that are unread or await an answer.'),
      questions: z.boolean().default(false).describe('Only those that await an answer.'),
      news: z
        .boolean()
        .default(false)
        .describe('Only the latest that are unread and ask nothing, newest first, as one page.'),
      ...numberedPageInput,
    },
    output: z.object({ notices: z.array(noticeOutput), next }),
    async run(call, { inbox, questions, news, after, limit }) {
      const projectId = await call.scope();
      if (news)
        return { notices: (await listLatestNotices(call.tx, projectId, limit)).map(describeNotice), next: null };
      const rows = await (questions
        ? openQuestions(call.tx, projectId, limit, after)
        : listNotices(call.tx, projectId, inbox, after, limit));
      return { notices: rows.map(describeNotice), next: getNextCursor(rows, limit, ({ id }) => String(id)) };
    },
  }),

  read: defineOperation({
    summary: 'Mark notices as read. A question stays in the inbox until it is answered.',
    callers: ['owner'],
    effect: 'write',
    input: { ids: z.array(rowId).max(1_000) },
    output: z.object({}),
    async run({ tx }, { ids }) {
      markRead(tx, ids);
      return {};
    },
  }),
};
