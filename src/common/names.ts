import { distance } from 'fastest-levenshtein';
import { WatchbillError } from './errors.ts';

/** The case-insensitive key of a name. Computed here because SQL's `lower` depends on the database's locale. */
export function toNameKey(name: string): string {
  return name.normalize('NFKC').toLowerCase();
}

/** Up to three of `known` that someone who typed `name` may have meant. */
function findNearestName(name: string, known: readonly string[]): string[] {
  const key = toNameKey(name);
  return known
    .map((candidate) => ({ candidate, edits: distance(key, toNameKey(candidate)) }))
    .filter(
      ({ candidate, edits }) =>
        edits <= Math.max(2, key.length / 3) || (key.length > 3 && toNameKey(candidate).includes(key)),
    )
    .sort((a, b) => a.edits - b.edits)
    .slice(0, 3)
    .map(({ candidate }) => candidate);
}

export function createUnknownNameError(
  thing: string,
  name: string,
  known: readonly string[],
  listCommand: string,
): WatchbillError {
  const guesses = findNearestName(name, known).map((guess) => `"${guess}"`);
  const remedy = guesses.length > 0 ? `Did you mean ${guesses.join(' or ')}?` : `See \`${listCommand}\`.`;
  return new WatchbillError('not_found', `There is no ${thing} "${name}". ${remedy}`);
}

export function createNameConflictError(thing: string, name: string): WatchbillError {
  return new WatchbillError('already_exists', `The ${thing} "${name}" exists already. Choose another name.`);
}
