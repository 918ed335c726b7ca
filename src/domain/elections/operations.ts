import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { getWorkflowId } from '../../runtime/outbox.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgent } from '../agents/lock.ts';
import { getAgentNames } from '../agents/queries.ts';
import { id, modelUsage, route, time } from '../fields.ts';
import type { Message } from '../messages/queries.ts';
import { sumModelUsage } from '../projects/model-usage.ts';
import { getProjectByName } from '../projects/queries.ts';
import { lockRoom } from '../rooms/table.ts';
import { getAccessibleMessage } from '../tokens/access.ts';
import type { AgentCaller } from '../tokens/queries.ts';
import { acknowledgeMessage, concludeTurn, getShownIds } from '../turns/responses.ts';
import { dropFromElection } from './actor.ts';
import { markMessagesAnswered } from './answers.ts';
import { computeElectionFigures } from './figures.ts';
import { findMessageElection, getElectionWorkflow, lockElectionOf } from './queries.ts';
import type { Election } from './state.ts';
import { electionStates, getHolder, getPublicElectionState, isWaitingOn } from './state.ts';

export const electionOutput = z.object({
  state: z.enum(electionStates),
  mode: route,
  lineup: z.array(z.string()),
  holder: z.string().nullable(),
  waitingOn: z.array(z.string()),
  deadline: time.nullable().describe('When it is next looked at. Null once it has closed.'),
  workflowId: z.string(),
  events: z.array(z.object({ at: time, kind: z.string(), text: z.string() })),
});

export async function describeElection(
  { tx, context }: Call,
  election: Election,
): Promise<z.output<typeof electionOutput>> {
  const nameOf = await getAgentNames(tx, [...election.lineup, ...election.waitingOn]);
  const holder = getHolder(election);
  return {
    state: getPublicElectionState(election),
    mode: election.route,
    lineup: election.lineup.map(nameOf),
    holder: holder === undefined ? null : nameOf(holder),
    waitingOn: election.closedAtMs === null ? election.waitingOn.map(nameOf) : [],
    deadline: toIsoTimestamp(election.deadlineAtMs),
    workflowId: getWorkflowId(getElectionWorkflow(election), context.workflowPrefix),
    events: [...election.events],
  };
}

const declined = z.object({ applied: z.boolean().describe('False if the message was not waiting on this agent.') });

/** Records that an agent will not reply to a message. It applies only while the election waits on that agent. */
async function declineElection(
  call: Call<AgentCaller>,
  messageId: string,
  apply: (election: Election, message: Message, agent: Agent) => Promise<readonly string[]>,
): Promise<z.output<typeof declined>> {
  const { tx, caller } = call;
  const message = await getAccessibleMessage(call, messageId);
  const [election, agent] = await Promise.all([
    message.roomId === null ? undefined : lockElectionOf(tx, message.roomId, message.id),
    lockAgent(tx, caller.agentId),
  ]);
  const author = await acknowledgeMessage(tx, agent, message.id, caller.sessionId ?? undefined);
  const shownIds = getShownIds(author);
  const burstIds = election?.lineIds.filter((id) => shownIds.includes(id)) ?? [];
  const applied = isWaitingOn(election, agent.id);
  const doneIds = applied ? await apply(election, message, agent) : [];

  // The remaining lines of the burst are a new question, so they keep the full time to answer.
  const ownsRestOfBurst = agent.requests.some(
    (request) =>
      request.status === 'accepted' && request.messageId !== message.id && burstIds.includes(request.messageId),
  );
  if (shownIds.includes(message.id) && !ownsRestOfBurst) await concludeTurn(tx, author, [message.id, ...doneIds]);
  return { applied };
}

const figures = z.object({
  messages: z.int(),
  turns: z.object({
    mean: z.number().nullable(),
    median: z.number().nullable(),
    histogram: z.record(z.string(), z.int()),
  }),
  wakes: z.int(),
  silentWakeShare: z.number().nullable(),
  secondsToAnswer: z.object({ median: z.number().nullable(), p95: z.number().nullable() }),
});

export const elections = {
  pass: defineOperation({
    summary: 'Decline a message. The next agent in the lineup is woken at once.',
    callers: ['agent'],
    effect: 'write',
    input: { messageId: id, reason: z.string().max(1_000).optional() },
    output: declined,
    run: (call, { messageId, reason }) =>
      declineElection(call, messageId, async (election, _, agent) => {
        const why = reason ? ` ("${toSingleLine(reason, 200)}")` : '';
        await dropFromElection(call.tx, election, agent.id, `${agent.name} passed${why}`);
        return election.lineIds;
      }),
  }),

  dismiss: defineOperation({
    summary: 'Say that a message needs no answer. Nobody else is woken for it.',
    callers: ['agent'],
    effect: 'write',
    input: { messageId: id },
    output: declined,
    run: (call, { messageId }) =>
      declineElection(call, messageId, async ({ roomId, lineIds }, message, agent) => {
        // A greeting needs no answer, but the question after it may.
        const shownIds = lineIds.slice(0, lineIds.indexOf(message.id));
        return markMessagesAnswered(call.tx, await lockRoom(call.tx, roomId), {
          question: message,
          answerId: null,
          by: agent,
          shownIds,
        });
      }),
  }),

  get: defineOperation({
    summary: 'Read the election that a person’s message opened or joined.',
    callers: ['owner', 'chat'],
    effect: 'read',
    input: { messageId: id },
    output: electionOutput,
    async run(call, { messageId }) {
      const [message, election] = await Promise.all([
        getAccessibleMessage(call, messageId),
        findMessageElection(call.tx, messageId),
      ]);
      if (election) return describeElection(call, election);
      const cause =
        message.electionId === null ? 'it asked no agent for an answer' : 'it settled long ago and was reaped';
      throw new WatchbillError(
        'not_found',
        `${messageId} has no election: ${cause}. See \`watchbill why ${messageId}\`.`,
      );
    },
  }),

  figures: defineOperation({
    summary: 'Measure what people’s messages cost: turns for each, wakes that produced nothing, and time to an answer.',
    callers: ['owner'],
    effect: 'read',
    input: {
      hours: z
        .number()
        .positive()
        .max(87_600)
        .default(24)
        .describe('How far to look back, within `keep.recordsHours`.'),
    },
    output: z.object({
      since: time,
      addressed: figures,
      unaddressed: figures,
      modelUsage,
    }),
    async run(call, { hours }) {
      const { tx } = call;
      const project = await call.project();
      const keptHours = (await getProjectByName(tx, 'default')).policy['keep.recordsHours'];
      const sinceMs = tx.nowMs - Math.min(hours, keptHours) * 3_600_000;
      const [addressed, unaddressed, usage] = await Promise.all([
        computeElectionFigures(tx, project.id, true, sinceMs),
        computeElectionFigures(tx, project.id, false, sinceMs),
        sumModelUsage(tx, project.id, sinceMs),
      ]);
      return { since: toIsoTimestamp(sinceMs), addressed, unaddressed, modelUsage: usage };
    },
  }),
};
