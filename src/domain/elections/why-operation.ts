import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getAgentNames } from '../agents/queries.ts';
import { id, mail, route, time } from '../fields.ts';
import { getLastHumanMessageId, type Mail, readMail } from '../messages/queries.ts';
import { listReceipts } from '../requests/queries.ts';
import { getReceiptState, receiptStates } from '../requests/state.ts';
import { getAccessibleMessage } from '../tokens/access.ts';
import { describeElection, electionOutput } from './operations.ts';
import { findMessageElection } from './queries.ts';

export const why = defineOperation({
  summary: 'Tell who was chosen for a message, why, and what happened.',
  callers: ['owner', 'chat'],
  effect: 'read',
  input: { messageId: id.optional().describe('By default, the last message that a person wrote.') },
  output: z.object({
    message: mail,
    mode: route.nullable().describe('Null for direct mail and system lines.'),
    reason: z.string().nullable(),
    election: electionOutput.nullable(),
    answer: mail.nullable(),
    receipts: z.array(
      z.object({
        agent: z.string(),
        state: z.enum(receiptStates),
        acknowledgedAt: time.nullable(),
        attempts: z.array(z.object({ at: time, route: z.string(), reason: z.string(), result: z.string().optional() })),
      }),
    ),
  }),
  async run(call, input) {
    const { tx, caller } = call;
    const messageId = input.messageId ?? (await getLastHumanMessageId(tx, (await call.project()).id));
    if (messageId === undefined)
      throw new WatchbillError('not_found', 'Nobody has written anything yet. Try `watchbill say`.');
    const message = await getAccessibleMessage(call, messageId);
    if (caller.kind === 'chat' && message.roomId === null) {
      throw new WatchbillError('forbidden', 'A chat token reads only messages in rooms, and this is direct mail.');
    }
    const [[shown, answer = null], election, receipts] = await Promise.all([
      readMail(tx, message.answerId === null ? [messageId] : [messageId, message.answerId]),
      findMessageElection(tx, messageId),
      listReceipts(tx, messageId),
    ]);
    const nameOf = await getAgentNames(
      tx,
      receipts.map(({ agentId }) => agentId),
    );
    return {
      message: shown as Mail,
      mode: message.route,
      reason: message.routeReason,
      election: election ? await describeElection(call, election) : null,
      answer,
      receipts: receipts.map((receipt) => ({
        agent: nameOf(receipt.agentId),
        state: getReceiptState(receipt),
        acknowledgedAt: toIsoTimestamp(receipt.acceptedAtMs),
        attempts: receipt.attempts ?? [],
      })),
    };
  },
});
