export interface Limit {
  readonly sizeMax: number;
  /** Returns the size of `text` in the service's unit. */
  readonly getSize: (text: string) => number;
}

/** At least the code point count, so it is safe for a service whose limit is in unspecified "characters". */
export function countUtf16Units(text: string): number {
  return text.length;
}

/** Encodes `text` and truncates it to `sizeMax` with an ellipsis, never inside a code point or its encoding. */
export function truncateText(
  text: string,
  { sizeMax, getSize }: Limit,
  encode: (character: string) => string = (character) => character,
): string {
  const pieces = Array.from(text.toWellFormed(), encode);
  const fullText = pieces.join('');
  if (getSize(fullText) <= sizeMax) return fullText;

  let remainingSize = sizeMax - getSize('…');
  const endIndex = pieces.findIndex((piece) => {
    remainingSize -= getSize(piece);
    return remainingSize < 0;
  });
  return `${pieces.slice(0, endIndex).join('')}…`;
}
