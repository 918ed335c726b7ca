import { z } from 'zod';
import { findAddressees } from '../../src/domain/routing/addressing.ts';
import { routeWithoutModel } from '../../src/domain/routing/built-in-router.ts';
import { historyLineLength, historyLines, type PastLine, type RouteRequest } from '../../src/domain/routing/router.ts';
import { computeRatio, readRows } from './rows.ts';

const id = z.union([z.number(), z.string()]);
const chatRow = z.object({
  log: z.string(),
  id,
  at: z.number(),
  author: z.string(),
  text: z.string(),
  replyTo: z.array(id),
  system: z.boolean().default(false),
  context: z.boolean().default(false),
});
type ChatRow = z.infer<typeof chatRow>;

export interface RoutingScores {
  readonly named: number;
  readonly first: number;
  readonly firstTwo: number;
  readonly namedReplies: number;
  readonly namedHits: number;
  readonly unaddressedReplies: number;
  readonly firstHits: number;
  readonly firstTwoHits: number;
}

/** `rank` is the zero-based index of the true addressee in the lineup, or Infinity if it is absent. */
interface Outcome {
  readonly kind: 'named' | 'unaddressed';
  readonly rank: number;
}

/** Replays chat logs through the production rules, and scores each choice against the logs' reply links. */
export function evaluateRouting(path: string): RoutingScores {
  const logs = new Map<string, ChatRow[]>();
  for (const row of readRows(path, chatRow)) {
    if (!logs.has(row.log)) logs.set(row.log, []);
    logs.get(row.log)?.push(row);
  }
  const outcomes = [...logs.values()].flatMap((rows) => [...replayLog(rows)]);
  const named = outcomes.filter(({ kind }) => kind === 'named');
  const unaddressed = outcomes.filter(({ kind }) => kind === 'unaddressed');

  const namedHits = named.filter(({ rank }) => rank === 0).length;
  const firstHits = unaddressed.filter(({ rank }) => rank === 0).length;
  const firstTwoHits = unaddressed.filter(({ rank }) => rank <= 1).length;
  return {
    named: computeRatio(namedHits, named.length),
    first: computeRatio(firstHits, unaddressed.length),
    firstTwo: computeRatio(firstTwoHits, unaddressed.length),
    namedReplies: named.length,
    namedHits,
    unaddressedReplies: unaddressed.length,
    firstHits,
    firstTwoHits,
  };
}

function* replayLog(rows: readonly ChatRow[]): Generator<Outcome> {
  const speakers = new Set<string>();
  const authorsById = new Map<ChatRow['id'], string>();
  const history: PastLine[] = [];

  for (const { id, at, author, text, replyTo, system, context } of rows) {
    if (system) continue;
    const atMs = at * 1000;
    const others = [...speakers].filter((name) => name !== author);
    const repliedTo = others.filter((name) => replyTo.some((link) => authorsById.get(link) === name));

    if (!context && repliedTo.length > 0) {
      const agents = others.map((name) => ({ name, role: '' }));
      const outcome = scoreReply({ author, text, atMs, agents, history: history.slice(-historyLines) }, repliedTo);
      if (outcome !== undefined) yield outcome;
    }

    const addressees = findAddressees(text, others, [author]).agents;
    history.push({ author, text: text.slice(0, historyLineLength), atMs, addressees });
    speakers.add(author);
    authorsById.set(id, author);
  }
}

/** A reply that names only a third party is neither named nor unaddressed, and has no outcome. */
function scoreReply(request: RouteRequest, repliedTo: readonly string[]): Outcome | undefined {
  const agents = request.agents.map(({ name }) => name);
  const inText = agents.filter((name) => containsNickname(request.text, name));
  const namedAddressees = repliedTo.filter((name) => inText.includes(name));
  if (inText.length > 0 && namedAddressees.length === 0) return undefined;

  const addressed = findAddressees(request.text, agents, [request.author]);
  const isAddressed = addressed.everyone || addressed.agents.length + addressed.people.length > 0;
  const verdict = isAddressed ? undefined : routeWithoutModel(request);
  // A broadcast selects no agent, so it counts as a miss.
  const proposed = verdict?.mode === 'one-of-us' ? verdict.proposals.map(({ agent }) => agent) : undefined;

  if (namedAddressees.length > 0) {
    const routed = proposed?.slice(0, 1) ?? addressed.agents;
    return { kind: 'named', rank: routed.some((name) => namedAddressees.includes(name)) ? 0 : Infinity };
  }
  const lineup = proposed === undefined ? [] : [...new Set([...proposed, ...agents])];
  const rank = lineup.findIndex((name) => repliedTo.includes(name));
  return { kind: 'unaddressed', rank: rank === -1 ? Infinity : rank };
}

/** Part of the ground truth, so it shares no code with the name matching under test. */
function containsNickname(text: string, nickname: string): boolean {
  const literal = nickname.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?<!\\w)${literal}(?!\\w)`, 'i').test(text);
}
