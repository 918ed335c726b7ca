import { toNameKey } from '../../common/names.ts';
import { stemWord } from '../../common/stem.ts';

/** A title parsed for comparison. */
export interface Title {
  /** The stems of its words, excluding stop words. */
  readonly stems: ReadonlySet<string>;
  /** Keyed by stem prefix, as in the index. A match shares two terms, or one if each title has only one. */
  readonly terms: ReadonlyMap<string, Term>;
  /** A leading name with its number, such as "Gemma 4". */
  readonly version: string | undefined;
}

export interface Term {
  readonly stem: string;
  /** 1 on average. */
  readonly weight: number;
}

const functionWords = `a about an and are as at be been but by can could did do does for from had has have how i if in into is it its
  may might of on or our over should so some than that the their then there these this to via vs was we were what when
  where which while who why will with would you your`;
// Generic words that do not identify a title's subject.
const genericWords =
  'bug bugs fix fixed fixes guide issue issues new news said say says tip tips update updates way ways';
const stopWords: ReadonlySet<string> = new Set(`${functionWords} ${genericWords}`.split(/\s+/));
const numberWords = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');

/** The stem prefix length: short enough for "Egypt" to match "Egyptian". */
const termLength = 5;
/** The weight difference between the first and last word, because a title usually starts with its subject. */
const leadWeight = 0.3;

let segmenter: Intl.Segmenter | undefined;

/**
 * Returns a key that ignores case, spacing and punctuation, except punctuation in a name such as "C++" or ".NET". The
 * key is stored, so it must not depend on the segmenter's dictionary.
 */
export function toTitleKey(text: string): string {
  const words = toNameKey(text).match(
    /(?:(?<!\S)\.(?=\p{L}))?[\p{L}\p{M}\p{N}\p{Sc}]+(?:(?<=\p{L})[+#]+(?![\p{L}]))?/gu,
  );
  return words?.join(' ') ?? toNameKey(text).trim();
}

function extractWords(text: string): string[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const normalized = toNameKey(text)
    .normalize('NFD')
    .replace(/(?<=\p{sc=Latin})\p{M}+|['’]s\b/gu, '')
    .replace(/n['’]t\b/g, ' not')
    // The segmenter would treat "U.S." and "US" as different words, and "pool.max_size" as one word.
    .replace(/(?<=\b\p{L})\.(?=\p{L}\b)/gu, '')
    .replace(/(?<=\p{L}{3})[._:](?=\p{L}{3})/gu, ' ')
    .normalize('NFC');
  return [...segmenter.segment(normalized)]
    .filter(({ isWordLike }) => isWordLike)
    .map(
      ({ segment, index }) => segment + (/^[+#]+(?!\p{L})/u.exec(normalized.slice(index + segment.length))?.[0] ?? ''),
    );
}

export function hasDigit(word: string): boolean {
  return /\d/.test(word);
}

export function parseTitle(text: string): Title {
  const words = extractWords(text).filter((word) => !stopWords.has(word));
  const stems = words.map((word) => {
    if (numberWords.includes(word)) return String(numberWords.indexOf(word));
    return hasDigit(word) ? word : stemWord(word);
  });
  const terms = new Map<string, Term>();
  for (const [index, stem] of stems.entries()) {
    const prefix = hasDigit(stem) ? stem : stem.slice(0, termLength);
    const weight = 1 + leadWeight * (0.5 - index / Math.max(1, stems.length - 1));
    if (!terms.has(prefix)) terms.set(prefix, { stem, weight });
  }
  return { stems: new Set(stems), terms, version: hasDigit(words[1] ?? '') ? `${stems[0]} ${stems[1]}` : undefined };
}
