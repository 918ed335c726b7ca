import { z } from 'zod';
import { lockBoards } from '../../runtime/locks.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { lockAgent } from '../agents/lock.ts';
import { getAgentByName } from '../agents/queries.ts';
import { label, nothing } from '../fields.ts';
import { listMessages } from '../messages/queries.ts';
import { forwardToOwner } from '../questions/answer.ts';
import { takeParked } from '../seats/steering.ts';
import { resendWakes } from '../turns/wakes.ts';
import { failUndeliveredRequests } from './actor.ts';

export const mail = {
  resend: defineOperation({
    summary: 'Give an agent’s unread mail a fresh round of attempts.',
    callers: ['owner'],
    effect: 'write',
    input: { agent: label },
    output: nothing,
    async run({ tx, confinedTo }, { agent }) {
      await resendWakes(tx, await lockAgent(tx, (await getAgentByName(tx, agent)).id), confinedTo);
      return {};
    },
  }),

  withdraw: defineOperation({
    summary: 'Give up on an agent’s unread mail in this project. Each sender is told.',
    callers: ['owner'],
    effect: 'write',
    input: { agent: label },
    output: nothing,
    async run(call, input) {
      const { tx } = call;
      const project = await call.project();
      const agent = await lockAgent(tx, (await getAgentByName(tx, input.agent, project.id)).id);
      await failUndeliveredRequests(tx, agent, ({ projectId }) => projectId === project.id, {
        reason: 'the owner withdrew it',
      });
      return {};
    },
  }),

  steering: defineOperation({
    summary: 'Move the mail that waits for a steering seat to the owner’s inbox, where it can be answered.',
    callers: ['owner'],
    effect: 'write',
    input: {},
    output: z.object({ moved: z.int() }),
    async run(call) {
      const { tx } = call;
      const project = await call.project();
      lockBoards(tx, [project.id]);
      const messages = await listMessages(tx, await takeParked(tx, project.id));
      for (const message of messages) await forwardToOwner(tx, message);
      return { moved: messages.length };
    },
  }),
};
