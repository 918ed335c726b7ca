import { stemWord } from '../../common/stem.ts';
import { hasDigit, type Term, type Title } from './title.ts';

export const grades = ['same', 'related'] as const;

export interface Resemblance {
  readonly grade: (typeof grades)[number];
  /** Orders the matches of one grade. */
  readonly score: number;
}

const relatedScoreMin = 0.32;
const numberMismatchPenalty = 0.15;
const partLengthMin = 4;
const sameShareMin = 0.7;
const negations: ReadonlySet<string> = new Set('no not never without cannot 不 没 没有 未 无'.split(' ').map(stemWord));

export function computeSimilarity(a: Title, b: Title): Resemblance | undefined {
  let shared = 0;
  for (const prefix of a.terms.keys()) if (b.terms.has(prefix)) shared++;
  // Reject pairs that share too few terms for the index to find.
  if (shared < Math.min(2, Math.max(a.terms.size, b.terms.size)) || shared === 0) return undefined;

  const score = computeScore(a, b);
  if (isRewording(a, b) || isRewording(b, a)) return { grade: 'same', score };
  return score >= relatedScoreMin ? { grade: 'related', score } : undefined;
}

/** Returns the shared term weight of two titles as a fraction of their total weight. */
function computeScore(a: Title, b: Title): number {
  const [onlyA, onlyB] = [findMissingWords(b, a), findMissingWords(a, b)];
  const [totalA, totalB] = [sumWeights([...a.terms.values()]), sumWeights([...b.terms.values()])];
  const shared = (totalA - sumWeights(onlyA) + totalB - sumWeights(onlyB)) / 2;
  // Discount one shared word as coincidence, unless both titles start with the same name and version.
  const coincidenceDiscount = a.version !== undefined && a.version === b.version ? 0 : 1;
  const numbersDiffer = [onlyA, onlyB].every((terms) => terms.some(({ stem }) => /^[\d.,]+$/.test(stem)));
  return (shared - coincidenceDiscount) / Math.sqrt(totalA * totalB) - (numbersDiffer ? numberMismatchPenalty : 0);
}

/**
 * Returns the terms of `title` that `other` lacks, counting substring matches such as "quake" in "earthquake" as
 * present.
 */
function findMissingWords(other: Title, title: Title): Term[] {
  const isSubstring = (part: string, whole: string): boolean =>
    part.length >= partLengthMin && whole.includes(part) && !hasDigit(whole);
  const hasSubstringMatch = ({ stem }: Term): boolean =>
    [...other.stems].some((otherStem) => isSubstring(otherStem, stem) || isSubstring(stem, otherStem));
  return [...title.terms].flatMap(([prefix, term]) => (other.terms.has(prefix) || hasSubstringMatch(term) ? [] : term));
}

function sumWeights(terms: readonly Term[]): number {
  return terms.reduce((sum, { weight }) => sum + weight, 0);
}

/**
 * Strict, because grade `same` makes a topic inherit the covered mark: every stem of `short` must occur in `long` in
 * the same order, and `long` may add only a few stems, none of them a number or a negation.
 */
function isRewording(short: Title, long: Title): boolean {
  if (short.stems.size < Math.max(1, long.stems.size * sameShareMin)) return false;
  const added = [...long.stems].filter((stem) => !short.stems.has(stem));
  const kept = [...long.stems].filter((stem) => short.stems.has(stem));
  return kept.join(' ') === [...short.stems].join(' ') && !added.some((stem) => hasDigit(stem) || negations.has(stem));
}
