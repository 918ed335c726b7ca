import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import type { Transaction } from '../../db/transaction.ts';
import { defineOperation } from '../../runtime/operation.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn, lockAgent } from '../agents/lock.ts';
import { id, nothing, session } from '../fields.ts';
import { sendRequestEvents } from '../requests/actor.ts';
import { getCallingSession, lockOpenSession, sendSessionEvent } from '../sessions/actor.ts';
import type { Session } from '../sessions/state.ts';
import { acknowledgements, acknowledgeWake, findAgentTurn, sendTurnEvent } from './actor.ts';
import { concludeTurn } from './responses.ts';
import type { Turn } from './state.ts';
import { hasProcess } from './state.ts';

async function getAgentTurn(tx: Transaction, agent: Agent, wakeId: string): Promise<Turn> {
  const turn = await findAgentTurn(tx, agent, wakeId);
  if (turn) return turn;
  throw new WatchbillError(
    'not_found',
    `This agent has no wake "${wakeId}". Use the id of the wake, not of a message in it.`,
  );
}

/** A launched turn ends with its process, so until then its own word only releases its requests. */
export async function endActiveTurn(
  tx: Transaction,
  session: Session,
  turn: Turn,
  cause: 'ended' | 'error',
): Promise<void> {
  await sendSessionEvent(tx, session, { type: 'activity' });
  await sendTurnEvent(
    tx,
    turn,
    hasProcess(turn) ? { type: 'conclude', owesResponse: false, hasSettled: false } : { type: 'end', cause },
  );
}

export const wakes = {
  ack: defineOperation({
    summary: 'Say that the agent has a wake and has taken it up. This starts its turn.',
    callers: ['agent'],
    effect: 'write',
    input: { id },
    output: z.object({
      status: z
        .enum(acknowledgements)
        .describe('`withdrawn`: it has gone to another agent or been answered, so do nothing.'),
    }),
    async run(call, input) {
      const { tx, caller } = call;
      // The project is read now, so that the events need no second round trip.
      const [agent] = await Promise.all([lockAgent(tx, caller.agentId), call.project()]);
      return { status: await acknowledgeWake(tx, agent, await getAgentTurn(tx, agent, input.id)) };
    },
  }),
};

export const turns = {
  end: defineOperation({
    summary: 'End the turn, if one is running. A question that it left unanswered goes to the next agent at once.',
    callers: ['agent'],
    effect: 'write',
    input: {
      outcome: z.enum(['ended', 'error']).default('ended').describe('`error`: its model or provider failed.'),
      session,
      wake: id.optional().describe('End only the turn that this wake began, and not a later one.'),
    },
    output: nothing,
    async run({ tx, caller }, input) {
      const agent = await lockAgent(tx, caller.agentId);
      const wake = input.wake === undefined ? undefined : await getAgentTurn(tx, agent, input.wake);
      const turnSession = wake ? await lockOpenSession(tx, wake) : getCallingSession(tx, agent, input.session);
      const turn = turnSession && findActiveTurn(agent, turnSession.id);
      if (!turnSession || !turn || (wake && !wake.messageIds.some((messageId) => turn.shownIds.includes(messageId))))
        return {};

      if (wake && turn.hasYielded && input.outcome === 'ended') {
        // It goes on waiting with the requests of its other wakes.
        const requests = agent.requests.filter(({ wakeId, turnId }) => wakeId === wake.id && turnId === turn.id);
        await sendRequestEvents(tx, requests, {
          type: 'end-turn',
          ending: { cause: 'ended' },
          sessionId: turn.sessionId,
        });
        await concludeTurn(tx, { agent, session: turnSession }, wake.messageIds);
      } else {
        await endActiveTurn(tx, turnSession, turn, input.outcome);
      }
      return {};
    },
  }),
};
