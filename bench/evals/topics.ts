import { z } from 'zod';
import { computeSimilarity, type Resemblance } from '../../src/domain/titles/resemblance.ts';
import { parseTitle, toTitleKey } from '../../src/domain/titles/title.ts';
import { computeRatio, readRows } from './rows.ts';

const pairRow = z.object({ a: z.string(), b: z.string(), same: z.boolean(), source: z.string().default('') });
type Pair = z.infer<typeof pairRow>;

export interface TopicScores {
  readonly precision: number;
  readonly recall: number;
  readonly f1: number;
  readonly pairs: number;
  /** Of the grade `same` alone. */
  readonly samePrecision: number;
  readonly sameRecall: number;
  readonly queue: {
    readonly size: number;
    readonly otherSource: FalseMatchRates;
    readonly sameSource: FalseMatchRates;
  };
}

/** The fraction of titles that match anything in the queue, and the fraction that match as `same`. */
interface FalseMatchRates {
  readonly titles: number;
  readonly matched: number;
  readonly same: number;
}

const queueSizeMax = 1_000;

/** Scores the production matcher on labelled pairs. A match of either grade counts as a yes. */
export function evaluateTopics(path: string): TopicScores {
  const pairs = readRows(path, pairRow);
  const graded = pairs.map((pair) => ({ ...pair, grade: gradePair(pair) }));
  const matched = graded.filter(({ grade }) => grade !== undefined);
  const strict = graded.filter(({ grade }) => grade === 'same');
  const countPositives = (subset: readonly Pair[]): number => subset.filter(({ same }) => same).length;
  return {
    precision: computeRatio(countPositives(matched), matched.length),
    recall: computeRatio(countPositives(matched), countPositives(pairs)),
    f1: computeRatio(2 * countPositives(matched), matched.length + countPositives(pairs)),
    pairs: pairs.length,
    samePrecision: computeRatio(countPositives(strict), strict.length),
    sameRecall: computeRatio(countPositives(strict), countPositives(pairs)),
    queue: computeQueueScores(pairs),
  };
}

/** As in the queue, two spellings of one name are the same before any words are compared. */
function gradePair({ a, b }: Pair): Resemblance['grade'] | undefined {
  return toTitleKey(a) === toTitleKey(b) ? 'same' : computeSimilarity(parseTitle(a), parseTitle(b))?.grade;
}

/**
 * The queue is the first titles of the largest source. Only a title's own pair is labelled, so a match with another
 * title of its source may be right, and `sameSource` is an upper bound.
 */
function computeQueueScores(pairs: readonly Pair[]): TopicScores['queue'] {
  const sources = [...new Set(pairs.map(({ source }) => source))];
  const bySource = sources.map((source) => pairs.filter((pair) => pair.source === source));
  const [largest = [], ...others] = bySource.sort((a, b) => b.length - a.length);
  const names = [...new Set(largest.map(({ a }) => a))].slice(0, queueSizeMax);
  const queue = names.map(parseTitle);
  const computeFalseMatchRates = (texts: readonly string[]): FalseMatchRates => {
    const found = [...new Set(texts)]
      .map(parseTitle)
      .map((title) => queue.flatMap((one) => computeSimilarity(title, one) ?? []));
    return {
      titles: found.length,
      matched: computeRatio(found.filter((matches) => matches.length > 0).length, found.length),
      same: computeRatio(found.filter((matches) => matches.some(({ grade }) => grade === 'same')).length, found.length),
    };
  };
  const known = new Set([...names, ...largest.flatMap(({ b, same }) => (same ? b : []))]);
  return {
    size: queue.length,
    otherSource: computeFalseMatchRates(others.flat().flatMap(({ a, b }) => [a, b])),
    sameSource: computeFalseMatchRates(largest.map(({ b }) => b).filter((b) => !known.has(b))),
  };
}
