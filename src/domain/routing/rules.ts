import { toNameKey } from '../../common/names.ts';
import { buildLineup, type Candidate } from '../elections/lineup.ts';
import type { Message } from '../messages/queries.ts';
import type { Route } from '../messages/routes.ts';
import { findAddressees } from './addressing.ts';
import type { Verdict } from './router.ts';

export interface Post {
  readonly author: string;
  readonly authorAgentId: number | null;
  readonly text: string;
  readonly repliedTo: Message | undefined;
}

export interface Audience {
  readonly candidates: readonly Candidate[];
  readonly people: readonly string[];
  /** The reason that elections are disabled in this room, or undefined if they are enabled. */
  readonly electionsOff: string | undefined;
}

export interface Routing {
  readonly route: Route;
  /** Completes the sentence "it took this route because …". */
  readonly reason: string;
  /** The agents to wake. */
  readonly asked: readonly Candidate[];
  /** The names of the agents that `routing.agentsPerMessage` removed from `asked`, if any. */
  readonly notWoken?: readonly string[];
  readonly lineup: readonly Candidate[];
  readonly addressees: readonly string[];
  readonly addressed: boolean;
  /** False when each agent was asked for its own answer, so that a second reply is not held. */
  readonly oneAnswer: boolean;
}

const unaddressed = { lineup: [], addressees: [], addressed: false };

function routeToEach({ candidates }: Audience, reason: string, oneAnswer: boolean): Routing {
  return { ...unaddressed, route: 'each', reason, asked: candidates, oneAnswer };
}

export function failOpen(audience: Audience, reason: string): Routing {
  return routeToEach(audience, reason, true);
}

/** Routes a message that needs no router: it is addressed, is from an agent, or is in a room without elections. */
export function routeByRules(post: Post, audience: Audience): Routing | undefined {
  const others = audience.candidates.filter(({ id }) => id !== post.authorAgentId);
  const people = audience.people.filter((person) => person !== post.author);
  const named = findAddressees(
    post.text,
    others.map(({ name }) => name),
    people,
  );
  const asked = others.filter((agent) => named.agents.includes(agent.name) || isRepliedTo(post, agent));
  const { repliedTo } = post;
  const repliedToOther =
    repliedTo?.authorKind === 'person' && repliedTo.author !== post.author ? [repliedTo.author] : [];
  const addressees = [...new Set([...asked.map(({ name }) => name), ...named.people, ...repliedToOther])];
  const routeToAddressees = (reason: string): Routing => ({
    route: 'me',
    reason,
    asked,
    lineup: [],
    addressees,
    addressed: true,
    oneAnswer: false,
  });

  if (post.authorAgentId !== null) return routeToAddressees('an agent wakes only those that it names or that asked it');
  if (named.everyone) return { ...routeToEach(audience, 'it is addressed to everyone', false), addressed: true };
  if (asked.length > 0) return routeToAddressees(`it is addressed to ${asked.map(({ name }) => name).join(', ')}`);
  if (addressees.length > 0) return routeToAddressees('it is addressed only to a person');
  if (audience.electionsOff) return routeToEach(audience, audience.electionsOff, false);
  if (audience.candidates.length < 2) return failOpen(audience, 'the room has fewer than two agents');
  return undefined;
}

/**
 * A person's reply addresses the original author. An agent's reply does so only if one was requested, which prevents
 * endless acknowledgement loops.
 */
function isRepliedTo({ repliedTo, author, authorAgentId }: Post, agent: Candidate): boolean {
  if (repliedTo?.authorAgentId !== agent.id) return false;
  return authorAgentId === null || (repliedTo.expectsReply && repliedTo.addressees.includes(author));
}

/** `partner` received the author's previous message. It goes first in the lineup, even if that message made it busy. */
export function routeByVerdict(verdict: Verdict, audience: Audience, partner: number | undefined): Routing {
  if (verdict.mode === 'each') return routeToEach(audience, verdict.reason, verdict.undecided === true);

  const idsByName = new Map(audience.candidates.map(({ id, name }) => [toNameKey(name), id]));
  const proposals = verdict.proposals.flatMap(({ agent, reason }) => {
    const id = idsByName.get(toNameKey(agent));
    return id === undefined ? [] : [{ id, reason }];
  });
  const ranked = buildLineup(
    audience.candidates,
    proposals.map(({ id }) => id),
  );
  const lineup = [...ranked.filter(({ id }) => id === partner), ...ranked.filter(({ id }) => id !== partner)];
  const [first] = lineup;
  if (!first) return failOpen(audience, 'no agent is available to hold a lease');

  const selectionReason =
    first.id === partner
      ? 'it has the line that the author wrote a moment ago'
      : (proposals.find(({ id }) => id === first.id)?.reason ?? 'it was the first available agent');
  const reason = `one answer will do, and ${first.name} was chosen because ${selectionReason}`;
  return { ...unaddressed, route: 'one-of-us', reason, asked: [first], lineup, oneAnswer: true };
}
