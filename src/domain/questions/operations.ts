import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { ref, rowId, text } from '../fields.ts';
import { findNoticeBySubject, getNoticesById } from '../notices/queries.ts';
import { answerNotice } from './answer.ts';

export const answer = defineOperation({
  summary:
    'Answer a notice, by its id or by its item. The answer unblocks the item, wakes the asker and is new evidence.',
  callers: ['owner'],
  effect: 'write',
  input: { id: rowId.optional(), item: ref.optional(), text },
  output: z.object({ id: rowId, woken: z.string().nullable(), unblocked: z.string().nullable() }),
  async run({ tx, confinedTo }, input) {
    if ((input.id === undefined) === (input.item === undefined))
      throw new WatchbillError('invalid_input', 'Give either "id" or "item".');
    const notice =
      input.item === undefined
        ? (await getNoticesById(tx, [input.id ?? 0]))[0]
        : await findNoticeBySubject(tx, input.item);
    if (!notice || notice.projectId !== (confinedTo ?? notice.projectId))
      throw new WatchbillError(
        'not_found',
        `There is no notice ${input.id ?? `about ${formatItemRef(input.item ?? null)}`}. See \`watchbill inbox\`; \`watchbill item unblock\` ends a block of your own.`,
      );
    return { id: notice.id, ...(await answerNotice(tx, notice, input.text)) };
  },
});
