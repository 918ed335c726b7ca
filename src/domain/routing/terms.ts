import { stemWord } from '../../common/stem.ts';
import { unspacedScripts } from './name-matching.ts';

// The last line lists verbs that commonly start a role description and do not identify its subject.
const stopWords: ReadonlySet<string> = new Set(
  `about after again agent all also am an and any anybody anyone anything are as at be because been before bot but by
  can could did do does doing don for from get good got had has have he help here how if in into is it its just know
  like ll make me more my need new no not now of ok okay on one only or other our out please question questions re she
  should so some someone something still than thank thanks that the their them then there these they thing things this
  those to too up us use using ve want was we well were what when where which who why will with work works would yes
  you your
  answers fixes handles helps knows makes owns runs writes`.split(/\s+/),
);

// Hiragana is excluded because it mostly encodes grammatical particles and inflections.
const unspacedRun = String.raw`(?:(?!\p{sc=Hiragana})[${unspacedScripts}]){2,}`;
const spacedWord = String.raw`(?:(?![${unspacedScripts}])[\p{L}\p{N}\p{M}]){2,}`;
const token = new RegExp(String.raw`[cf]#|c\+\+|${spacedWord}|${unspacedRun}`, 'gu');
const unspaced = new RegExp(`^[${unspacedScripts}]`, 'u');
const characterPair = /(?=(..))/gu;
const wordLengthMax = 40;

/** Maps each stem to its word, for the non-stop words of case-folded `text`. */
export function extractTerms(text: string): Map<string, string> {
  const terms = new Map<string, string>();
  for (const word of text.match(token) ?? []) {
    if (word.charCodeAt(0) > 0x7f && unspaced.test(word)) {
      // Use overlapping character bigrams as words, which needs no dictionary.
      for (const [, pair = ''] of word.matchAll(characterPair)) terms.set(pair, pair);
    } else if (word.length <= wordLengthMax && !stopWords.has(word)) {
      terms.set(stemWord(word), word);
    }
  }
  return terms;
}
