import { extractProse } from '../messages/prose.ts';
import { foldCase, NameIndex, wordCharacter } from './name-matching.ts';

export interface Addressees {
  readonly agents: string[];
  readonly people: string[];
  readonly everyone: boolean;
}

const broadcastNames: readonly string[] = ['all', 'everyone', 'here', 'channel'];

const atSign = /[@＠]/g;
// An `@` directly after a word character, as in `root@db` or `react@next`, is not a mention.
const afterWord = new RegExp(`(?<=${wordCharacter})`, 'uy');
const greetingPrefixes: readonly RegExp[] = [/^\s*/, /^\s*(?:hey|hi|hello)[,!]? +/];
// Excludes `::` (as in `std::vec`). A dash must have a space on each side, to distinguish it from a hyphen or a flag.
const separator =
  /[ \t]*(?:(?<colon>:(?!:)|：|(?<= )(?:--?|[–—])(?= ))|(?<comma>[,，、،](?: and )?)|[&/+]|and )[ \t]*/y;

/**
 * Finds the addressees of `text`: `@name` anywhere, or leading names followed by a colon, comma or dash. Results keep
 * the spelling and order of `agents` and `people`. An unknown `@word` is ignored.
 */
export function findAddressees(text: string, agents: readonly string[], people: readonly string[]): Addressees {
  const folded = foldCase(text);
  const prose = extractProse(folded);
  const members = [...agents, ...people].map(foldCase);
  const index = new NameIndex([...members, ...broadcastNames]);
  // Check only the first character against `prose`, because a person's name may itself contain a backtick.
  const nameAt: NameReader = (offset) => (prose[offset] === ' ' ? undefined : index.nameAt(folded, offset));

  const mentioned = findMentionedNames(prose, nameAt);
  const leading = greetingPrefixes.flatMap((prefix) => {
    const start = prefix.exec(folded)?.[0].length;
    return start === undefined ? [] : findLeadingNames(folded, start, nameAt);
  });
  const addressed = new Set([...mentioned, ...leading]);
  if (addressed.size === 0) return { agents: [], people: [], everyone: false };

  const isAddressed = (name: string): boolean => addressed.has(foldCase(name));
  return {
    agents: agents.filter(isAddressed),
    people: people.filter(isAddressed),
    everyone: broadcastNames.some((word) => mentioned.has(word) && !members.includes(word)),
  };
}

type NameReader = (offset: number) => string | undefined;

function findMentionedNames(prose: string, nameAt: NameReader): Set<string> {
  const names = new Set<string>();
  let previousEnd = 0;
  for (const { index } of prose.matchAll(atSign)) {
    afterWord.lastIndex = index;
    if (index !== previousEnd && afterWord.test(prose)) continue;
    const name = nameAt(index + 1);
    if (name === undefined) continue;
    names.add(name);
    previousEnd = index + 1 + name.length;
  }
  return names;
}

function findLeadingNames(text: string, start: number, nameAt: NameReader): string[] {
  const names: string[] = [];
  let addressedCount = 0;
  let pastColon = false;
  for (let offset = start; ; offset = separator.lastIndex) {
    if (text[offset] === '@' || text[offset] === '＠') offset += 1;
    const name = nameAt(offset);
    if (name === undefined) break;
    names.push(name);

    separator.lastIndex = offset + name.length;
    const separatorMatch = separator.exec(text)?.groups;
    if (separatorMatch === undefined) break;
    // After a colon, commas are part of the message body: "ann: docs, tests and lint are red".
    if (separatorMatch.colon || (separatorMatch.comma && !pastColon)) addressedCount = names.length;
    if (separatorMatch.colon) pastColon = true;
  }
  return names.slice(0, addressedCount);
}
