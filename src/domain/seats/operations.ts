import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { lockAgent } from '../agents/lock.ts';
import { resolveDocumentIds } from '../documents/queries.ts';
import { id, label, nothing, session, time } from '../fields.ts';
import { invalidateDigest } from '../reports/digest-delivery.ts';
import { getCallingSession } from '../sessions/actor.ts';
import { recordProgress } from '../turns/actor.ts';
import { listSeats, takeSeat } from './queries.ts';
import { deliverParkedMail, releaseSeats } from './steering.ts';

const document = label.optional().describe('The seat of this document’s work. By default, the whole project’s.');

async function lockScope(call: Call, name: string | undefined): Promise<number | null> {
  const project = await call.project();
  lockBoards(call.tx, [project.id]);
  const [documentId = null] = await resolveDocumentIds(call.tx, project.id, name === undefined ? [] : [name]);
  return documentId;
}

export const seats = {
  take: defineOperation({
    summary:
      'Steer a project or one document’s work: mail to `steering` comes here, starting with a digest of what waited.',
    callers: ['agent'],
    effect: 'write',
    input: { document, session },
    output: z.object({ handedOver: z.int().describe('How many waiting messages the digest holds.') }),
    async run(call, input) {
      const { tx } = call;
      const documentId = await lockScope(call, input.document);
      const [project, agent] = await Promise.all([call.project(), lockAgent(tx, call.caller.agentId)]);
      const steering = getCallingSession(tx, agent, input.session);
      await takeSeat(tx, project.id, documentId, steering);
      await invalidateDigest(tx, steering);
      await recordProgress(tx, steering);
      return { handedOver: await deliverParkedMail(tx, project.id) };
    },
  }),

  leave: defineOperation({
    summary: 'Give a seat up, or as the owner take it away. Its unacknowledged mail goes to the next seat.',
    callers: ['owner', 'agent'],
    effect: 'write',
    input: { document },
    output: nothing,
    async run(call, input) {
      const { tx, caller } = call;
      const documentId = await lockScope(call, input.document);
      const seat = (await listSeats(tx, [(await call.project()).id])).find((held) => held.documentId === documentId);
      if (!seat || (caller.kind === 'agent' && seat.agentId !== caller.agentId)) {
        throw new WatchbillError(
          'conflict',
          `That seat is held by ${seat?.agent ?? 'nobody'}. See \`watchbill seat list\`.`,
        );
      }
      const holderSession = (await lockAgent(tx, seat.agentId)).sessions.find((open) => open.id === seat.sessionId);
      if (holderSession) await invalidateDigest(tx, holderSession);
      await releaseSeats(tx, [seat]);
      return {};
    },
  }),

  list: defineOperation({
    summary: 'List the seats that are held.',
    callers: ['owner', 'agent'],
    effect: 'read',
    input: {},
    output: z.object({
      seats: z.array(z.object({ document: z.string().nullable(), agent: z.string(), session: id, takenAt: time })),
    }),
    async run(call) {
      const held = await listSeats(call.tx, [(await call.project()).id]);
      return {
        seats: held.map((seat) => ({
          document: seat.document,
          agent: seat.agent,
          session: seat.sessionId,
          takenAt: toIsoTimestamp(seat.takenAtMs),
        })),
      };
    },
  }),
};
