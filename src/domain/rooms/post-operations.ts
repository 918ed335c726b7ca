import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toNameKey } from '../../common/names.ts';
import { type Call, defineOperation, type Preparation } from '../../runtime/operation.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { holdReason, id, label, mail, route, session, text } from '../fields.ts';
import type { Holds } from '../requests/dispatch.ts';
import { routeWithoutModel } from '../routing/built-in-router.ts';
import { consultRouter } from '../routing/consult-router.ts';
import type { Submission } from '../routing/plan.ts';
import {
  type Advice,
  createNonMemberError,
  createRoutingContext,
  planPost,
  type RoutingContext,
  type RoutingPlan,
  readRoomState,
} from '../routing/plan.ts';
import { postAsAgent } from './agent-post.ts';
import { postAsPerson } from './person-post.ts';
import { getRoomByName, getRoster, readRoom } from './queries.ts';
import { lockRoutingContext } from './routing-context.ts';

const postInput = z.object({
  room: label,
  text,
  author: label
    .refine((name) => toNameKey(name) !== 'watchbill', 'must not be "watchbill"')
    .optional()
    .describe('The person who wrote it; by default `owner`. An agent is its own author.'),
  replyTo: id.optional().describe('The message that it answers. Only this settles an election.'),
  expectsReply: z
    .boolean()
    .optional()
    .describe('For an agent: whether to wake it when one it names replies. By default, if the text asks something.'),
  session,
  anyway: z.boolean().default(false).describe('Send a reply although another agent has answered.'),
});
type PostInput = z.output<typeof postInput>;

const routing = z.object({
  mode: route,
  woken: z.array(z.string()).describe('Who gets a wake for it, now or when they are next free.'),
  waiting: z
    .array(z.object({ agent: z.string(), reason: holdReason }))
    .describe('Whose wake is not sent yet, and why.'),
  notWoken: z
    .array(z.string())
    .optional()
    .describe('Who gets no wake because of `routing.agentsPerMessage`. Absent if there are none.'),
  reason: z.string(),
});

function describeRouting(plan: RoutingPlan, holds: Holds): z.output<typeof routing> {
  const blockingReasons = ['paused', 'out-of-budget', 'chain-cap'];
  return {
    mode: plan.route,
    woken: plan.asked.filter((agent) => !blockingReasons.includes(holds.get(agent.id) ?? '')).map(({ name }) => name),
    waiting: plan.asked.flatMap((agent) => {
      const reason = holds.get(agent.id);
      return reason ? [{ agent: agent.name, reason }] : [];
    }),
    ...(plan.notWoken && { notWoken: [...plan.notWoken] }),
    reason: plan.reason,
  };
}

function resolveAuthor({ tx, caller }: Call, input: PostInput): { author: string; authorAgentId: number | null } {
  if (caller.kind === 'agent') {
    if (input.author === undefined || input.author === caller.name)
      return { author: caller.name, authorAgentId: caller.agentId };
    throw new WatchbillError('forbidden', 'An agent posts only as itself. Leave out "author".');
  }
  return { author: input.author ?? getPrincipal(tx).name, authorAgentId: null };
}

function toSubmission(call: Call, input: PostInput): Submission {
  return { ...resolveAuthor(call, input), text: input.text, replyTo: input.replyTo };
}

async function readRoutingContext(call: Call, input: PostInput): Promise<RoutingContext> {
  const submission = toSubmission(call, input);
  const project = await call.project();
  const room = await getRoomByName(call.tx, project, input.room);
  return createRoutingContext(call, project, room, submission, await readRoomState(call.tx, room.id, submission));
}

function preparePost(preparation: Preparation, input: PostInput): Promise<Advice | undefined> {
  return consultRouter(preparation, (call) => readRoutingContext(call, input));
}

function planWithAdvice(routingContext: RoutingContext, advice: Advice | undefined): RoutingPlan {
  return planPost(routingContext, (request) => advice ?? routeWithoutModel(request));
}

export const post = defineOperation({
  summary: 'Post a message in a room, as a person or as the calling agent.',
  callers: ['owner', 'chat', 'agent'],
  effect: 'write',
  input: postInput.shape,
  output: z.object({
    id: id.nullable().describe('Null if it was held.'),
    routing,
    held: z.object({ answer: mail }).optional().describe('The reply was not posted, because of this earlier answer.'),
  }),
  prepare: preparePost,
  // Routing to a single agent is safe only with an election lease, so the fallback wakes the whole room.
  fallback: { mode: 'failed', reason: 'its election could not be written', unwatched: true },
  async run(call, input, advice) {
    const { tx, caller } = call;
    const routingContext = await lockRoutingContext(call, input.room, toSubmission(call, input));
    const plan = planWithAdvice(routingContext, advice);
    const result = await (caller.kind === 'agent'
      ? postAsAgent(tx, routingContext, plan, caller.agentId, input)
      : postAsPerson(tx, routingContext, plan));
    if ('id' in result) return { id: result.id, routing: describeRouting(plan, result.holds) };
    const reason = `${result.answer.author} has answered already; send it with "anyway" if it still adds something`;
    return { id: null, routing: describeRouting({ ...plan, asked: [], reason }, new Map()), held: result };
  },
});

export const preview = defineOperation({
  summary: 'Say who a message would wake, without posting it.',
  callers: ['owner', 'chat', 'agent'],
  effect: 'read',
  input: postInput.shape,
  output: routing.extend({ lineup: z.array(z.string()) }),
  prepare: preparePost,
  async run(call, input, advice) {
    const routingContext = await readRoutingContext(call, input);
    const plan = planWithAdvice(routingContext, advice);
    const holds: Holds = new Map();
    for (const { id, availability } of plan.asked) {
      if (routingContext.project.paused) holds.set(id, 'paused');
      else if (availability === 'out-of-budget' || availability === 'unreachable' || availability === 'stopped')
        holds.set(id, availability);
      else if (availability === 'busy') holds.set(id, 'in-turn');
    }
    return { ...describeRouting(plan, holds), lineup: plan.lineup.map(({ name }) => name) };
  },
});

export const list = defineOperation({
  summary: 'Read a room: its last messages, or those after a cursor.',
  callers: ['owner', 'chat', 'agent'],
  effect: 'read',
  input: {
    room: label,
    after: z.int().min(0).optional().describe('The `cursor` of the previous page, or 0 for the beginning.'),
    limit: z.int().min(1).max(200).default(50),
  },
  output: z.object({ messages: z.array(mail), cursor: z.int() }),
  async run(call, input) {
    const { tx, caller } = call;
    const room = await getRoomByName(tx, await call.project(), input.room);
    if (caller.kind === 'agent' && !(await getRoster(tx, room.id)).some((agent) => agent.id === caller.agentId)) {
      throw createNonMemberError(caller.name, room);
    }
    return readRoom(tx, room, input.after, input.limit);
  },
});
