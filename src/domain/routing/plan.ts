import { WatchbillError } from '../../common/errors.ts';
import { toNameKey } from '../../common/names.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Call } from '../../runtime/operation.ts';
import type { Presence } from '../agents/availability.ts';
import { listCandidates } from '../elections/lineup.ts';
import { findLatestOpenElection } from '../elections/queries.ts';
import type { Election } from '../elections/state.ts';
import { getHolder } from '../elections/state.ts';
import { asksQuestion } from '../messages/prose.ts';
import { createUnknownMessageError, findMessage, type Message } from '../messages/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { getHistory, getRoster } from '../rooms/queries.ts';
import type { Room } from '../rooms/table.ts';
import { limitFanOut } from './fan-out.ts';
import type { PastLine, RouteRequest, Verdict } from './router.ts';
import { type Audience, failOpen, type Post, type Routing, routeByRules, routeByVerdict } from './rules.ts';

export interface Submission extends Omit<Post, 'repliedTo'> {
  readonly replyTo: string | undefined;
}

/** All inputs for routing one message, read in one round trip. */
export interface RoutingContext {
  readonly project: Project;
  readonly room: Room;
  readonly post: Post & { readonly repliedTo: Message | undefined };
  readonly roster: readonly Presence[];
  readonly audience: Audience;
  /** The author's latest open election in this room. */
  readonly open: Election | undefined;
  readonly request: RouteRequest;
}

export interface RoutingPlan extends Routing {
  /** The open election that this message joins. Its holder receives the message too. */
  readonly joins?: Election;
  /** The id of the same author's open election that the first agent in `lineup` is busy with. */
  readonly follows?: string;
  /** True if no election can be stored for this message. */
  readonly unwatched?: boolean;
}

/** A router's verdict, or the reason that routing failed, in which case the whole room is woken. */
export type Advice = Verdict | { readonly mode: 'failed'; readonly reason: string; readonly unwatched?: boolean };

const burstLinesMax = 100;

export type RoomState = readonly [
  roster: Presence[],
  repliedTo: Message | undefined,
  open: Election | undefined,
  history: PastLine[],
];

/** Reads the room state that routing needs, in one round trip. */
export function readRoomState(
  tx: Transaction,
  roomId: number,
  { author, authorAgentId, replyTo }: Submission,
): Promise<RoomState> {
  const byPerson = authorAgentId === null;
  return Promise.all([
    getRoster(tx, roomId),
    replyTo === undefined ? undefined : findMessage(tx, replyTo),
    byPerson ? findLatestOpenElection(tx, roomId, author) : undefined,
    byPerson ? getHistory(tx, roomId) : [],
  ]);
}

export function createRoutingContext(
  { tx, context: { oneOfUs } }: Call,
  project: Project,
  room: Room,
  submission: Submission,
  [roster, repliedTo, open, history]: RoomState,
): RoutingContext {
  const { author, authorAgentId, text, replyTo } = submission;
  const byPerson = authorAgentId === null;
  if (!byPerson && !roster.some(({ id }) => id === authorAgentId)) throw createNonMemberError(author, room);
  if (replyTo !== undefined && repliedTo?.roomId !== room.id)
    throw createUnknownMessageError(replyTo, ` in the room ${room.name}`);

  const roomSetting = room.routing === 'each' ? 'the room is set to wake each agent' : undefined;
  const electionsOff = oneOfUs ? roomSetting : 'ROUTING_ONE_OF_US is off';
  const audience = {
    candidates: listCandidates(roster, project, tx.nowMs),
    people: [...new Set(['owner', ...room.people])],
    electionsOff,
  };
  const agents = roster.map(({ name, role }) => ({ name, role }));
  const request = { author, text, atMs: tx.nowMs, agents, history };
  return { project, room, post: { author, authorAgentId, text, repliedTo }, roster, audience, open, request };
}

export function createNonMemberError(agentName: string, room: Room): WatchbillError {
  return new WatchbillError(
    'forbidden',
    `${agentName} is not in the room ${room.name}. The owner can add it with \`watchbill room join\`.`,
  );
}

/** Returns a plan that appends the message to the author's open election, if it has a holder and is not full. */
export function findBurst({ open, audience }: RoutingContext): RoutingPlan | undefined {
  const holder = open && audience.candidates.find(({ id }) => id === getHolder(open));
  if (!holder || open.lineIds.length >= burstLinesMax) return undefined;
  const reason = `it continues ${open.id}, which ${holder.name} holds`;
  return {
    route: 'one-of-us',
    reason,
    asked: [holder],
    lineup: [],
    addressees: [],
    addressed: false,
    oneAnswer: true,
    joins: open,
  };
}

/** Computes which agents to wake, without side effects. Calls `advise` only if the rules do not decide. */
export function planPost(routingContext: RoutingContext, advise: (request: RouteRequest) => Advice): RoutingPlan {
  const { post, project } = routingContext;
  const plan = selectRoute(routingContext, advise);
  // `mail.chainWakes` limits an agent's message.
  return post.authorAgentId === null ? limitFanOut(plan, project.policy['routing.agentsPerMessage']) : plan;
}

function selectRoute(routingContext: RoutingContext, advise: (request: RouteRequest) => Advice): RoutingPlan {
  const { post, audience, open, request } = routingContext;
  const byRules = routeByRules(post, audience);
  if (byRules) return byRules;

  const advice = advise(request);
  if (advice.mode === 'failed') return { ...failOpen(audience, advice.reason), unwatched: advice.unwatched === true };
  const burst = advice.mode === 'one-of-us' ? findBurst(routingContext) : undefined;
  if (burst) return burst;

  const partner = findPartner(routingContext, advice);
  const routing = routeByVerdict(advice, audience, partner);
  const follows = open && partner !== undefined && open.waitingOn[0] === partner ? open.id : undefined;
  return { ...routing, ...(follows && { follows }) };
}

/**
 * Returns the agent that the author's previous message addressed, or that answered it, if that message is within
 * `routing.burstSeconds`.
 */
function findPartner({ open, audience, request, project }: RoutingContext, verdict: Verdict): number | undefined {
  const { history, author, atMs, text } = request;
  const lastOwnIndex = history.findLastIndex((line) => line.author === author);
  if (atMs - (history[lastOwnIndex]?.atMs ?? 0) >= getDurationMs(project.policy, 'routing.burstSeconds'))
    return undefined;
  const [proposal] = verdict.mode === 'one-of-us' ? verdict.proposals : [];
  if (
    proposal &&
    toNameKey(text)
      .split(/[^\p{L}\p{N}_-]+/u)
      .includes(toNameKey(proposal.agent))
  )
    return undefined;

  if (open?.route === 'me' && open.waitingOn.length === 1) return open.waitingOn[0];
  // A question after an answered question is not a continuation, and the router already weighs the history.
  if (asksQuestion(text) && asksQuestion(history[lastOwnIndex]?.text ?? '')) return undefined;
  const answer = history.slice(lastOwnIndex + 1).find((line) => line.addressees.includes(author));
  return audience.candidates.find(({ name, availability }) => name === answer?.author && availability === 'free')?.id;
}
