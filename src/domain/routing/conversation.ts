import type { PastLine, RouteRequest } from './router.ts';

export interface Speaker {
  readonly agent: string;
  readonly score: number;
  /** Whether this agent and the author exchanged messages within `followUpWindowMs`. */
  readonly isPartner: boolean;
}

/** The weight of each history signal. Values are rounded from a fit to the evaluation logs. */
const weights = {
  spokeToAuthor: 3,
  awaitsAuthor: 2.5,
  addressedByAuthor: 1,
  followedAuthor: 2,
  answeredLast: 2,
  // Set manually, not fitted: addressing a new agent must outweigh a whole exchange with the previous one.
  askedLast: 3.5,
  spokeToRoom: 4,
  spokeToOthers: 2,
  usedSameWords: 4.5,
} as const;
type Signal = keyof typeof weights;

interface Observation {
  readonly name: string;
  readonly signal: Signal;
  /** From 0 to 1. */
  readonly degree: number;
}

const partnerSignals: readonly Signal[] = ['spokeToAuthor', 'addressedByAuthor', 'followedAuthor'];
const followUpWindowMs = 30 * 60_000;
const halfLifeMs = 15 * 60_000;
const halfWeightLines = 12;
// Text search dominates the cost of ranking, so both the stem count and the line count are capped.
const overlapStemsMax = 8;
const overlapLinesMax = 12;

/** Ranks the agents in the history by how likely the author is to be addressing them, most likely first. */
export function rankByConversation(request: RouteRequest, stems: readonly string[]): Speaker[] {
  const overlapStems = stems.filter((stem) => stem.length >= 4).slice(0, overlapStemsMax);
  const evidence = new Map<string, Map<Signal, number>>();
  const partners = new Set<string>();
  const lastExchange = request.history.findLast(({ author, addressees }) =>
    author === request.author ? addressees.length > 0 : addressees.includes(request.author),
  );
  const lastOwnIndex = request.history.findLastIndex(({ author }) => author === request.author);

  // Exclude the author's own lines, so that a burst of them does not decay the conversation's weight.
  let linesAgo = request.history.filter(({ author }) => author !== request.author).length;
  for (const [index, line] of request.history.entries()) {
    const isOwn = line.author === request.author;
    if (!isOwn) linesAgo -= 1;
    const observations = isOwn
      ? getAuthorObservations(line)
      : getOtherSpeakerObservations(line, request.history[index - 1], request.author, linesAgo);
    if (line === lastExchange) observations.push(...getLastExchangeObservations(line, isOwn));
    if (index > lastOwnIndex && line.addressees.includes(request.author)) {
      observations.push({ name: line.author, signal: 'awaitsAuthor', degree: 1 });
    }
    if (!isOwn && linesAgo < overlapLinesMax) observations.push(getOverlapObservation(line, overlapStems));

    const ageMs = Math.max(0, request.atMs - line.atMs);
    const recencyWeight = 0.5 ** (ageMs / halfLifeMs) / (1 + linesAgo / halfWeightLines);
    for (const { name, signal, degree } of observations) {
      // Keep the maximum per signal, not the sum, or the agent with the most messages would always rank first.
      const strongest = evidence.get(name) ?? new Map<Signal, number>();
      evidence.set(name, strongest.set(signal, Math.max(strongest.get(signal) ?? 0, recencyWeight * degree)));
      if (ageMs <= followUpWindowMs && partnerSignals.includes(signal)) partners.add(name);
    }
  }

  const speakers: Speaker[] = [];
  for (const { name } of request.agents) {
    let score = 0;
    for (const [signal, strength] of evidence.get(name) ?? []) score += weights[signal] * strength;
    if (score > 0) speakers.push({ agent: name, score, isPartner: partners.has(name) });
  }
  return speakers.sort((a, b) => b.score - a.score);
}

function getAuthorObservations(line: PastLine): Observation[] {
  return line.addressees.map((name) => ({ name, signal: 'addressedByAuthor', degree: 1 }));
}

function getOtherSpeakerObservations(
  line: PastLine,
  previous: PastLine | undefined,
  author: string,
  linesAgo: number,
): Observation[] {
  const name = line.author;
  if (line.addressees.includes(author)) return [{ name, signal: 'spokeToAuthor', degree: 1 }];

  // A line not addressed to the author decays faster.
  const degree = 1 / (1 + linesAgo / 2);
  if (line.addressees.length > 0) return [{ name, signal: 'spokeToOthers', degree }];
  const observations: Observation[] = [{ name, signal: 'spokeToRoom', degree }];
  if (previous?.author === author && previous.addressees.length === 0) {
    observations.push({ name, signal: 'followedAuthor', degree: 1 });
  }
  return observations;
}

function getLastExchangeObservations(line: PastLine, isOwn: boolean): Observation[] {
  return isOwn
    ? line.addressees.map((name) => ({ name, signal: 'askedLast', degree: 1 }))
    : [{ name: line.author, signal: 'answeredLast', degree: 1 }];
}

function getOverlapObservation(line: PastLine, stems: readonly string[]): Observation {
  const text = line.text.toLowerCase();
  const overlapCount = stems.filter((stem) => text.includes(stem)).length;
  return { name: line.author, signal: 'usedSameWords', degree: Math.min(1, overlapCount / 2) };
}
