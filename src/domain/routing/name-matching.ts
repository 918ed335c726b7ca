/** Character class contents for scripts that do not separate a name from the next word with a space. */
export const unspacedScripts: string = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}`;

/** Matches one word character outside `unspacedScripts`. */
export const wordCharacter: string = String.raw`(?:(?![${unspacedScripts}])[\p{L}\p{N}\p{M}_])`;

// `.`, `/` and `-` continue a word: `ann` does not match in `ann-bot` or `ann.txt`, nor `types` in `@types/node`.
const insideWord = new RegExp(
  `(?<=${wordCharacter})[./-]?${wordCharacter}|(?<=${wordCharacter}[.-])${wordCharacter}`,
  'uy',
);

/** Normalizes names and text for case-insensitive comparison. */
export function foldCase(text: string): string {
  const lower = text.toLowerCase().normalize();
  // `toLowerCase` keeps final sigma distinct from σ, and leaves a combining dot after a Turkish İ.
  return /ς|\u0307/.test(lower) ? lower.replaceAll('ς', 'σ').replaceAll('i\u0307', 'i') : lower;
}

function splitsWord(text: string, offset: number): boolean {
  insideWord.lastIndex = offset;
  return insideWord.test(text);
}

/** Finds names in text, at a per-offset cost independent of the name count. Pass both through `foldCase` first. */
export class NameIndex {
  readonly #names: ReadonlySet<string>;
  readonly #lengthsByInitial = new Map<number, number[]>();

  constructor(names: readonly string[]) {
    this.#names = new Set(names);
    for (const name of names) {
      const lengths = this.#lengthsByInitial.get(name.charCodeAt(0));
      if (lengths === undefined) this.#lengthsByInitial.set(name.charCodeAt(0), [name.length]);
      else if (!lengths.includes(name.length)) lengths.push(name.length);
    }
  }

  /** Returns the longest name that starts at `offset` and both starts and ends on a word boundary. */
  nameAt(text: string, offset: number): string | undefined {
    const lengths = this.#lengthsByInitial.get(text.charCodeAt(offset));
    if (lengths === undefined || splitsWord(text, offset)) return undefined;

    let longest = '';
    for (const length of lengths) {
      if (length <= longest.length) continue;
      const candidate = text.slice(offset, offset + length);
      if (this.#names.has(candidate) && !splitsWord(text, offset + candidate.length)) longest = candidate;
    }
    return longest || undefined;
  }

  /** Every name in the text, in order of first appearance. */
  namesIn(text: string): Set<string> {
    const found = new Set<string>();
    for (let offset = 0; offset < text.length;) {
      const name = this.nameAt(text, offset);
      if (name !== undefined) found.add(name);
      offset += name?.length ?? 1;
    }
    return found;
  }
}
