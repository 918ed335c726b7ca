/** Removes line breaks, control characters and direction overrides from untrusted text, and truncates it. */
export function toSingleLine(text: string, lengthMax: number): string {
  const line = text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim();
  return line.length <= lengthMax ? line : `${line.slice(0, lengthMax - 1).toWellFormed()}…`;
}

/** Replaces control characters with escapes, so that a terminal cannot interpret them and JSON stays valid. */
export function escapeControlCharacters(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A length of time in its largest sensible unit: `40 s`, `12 min`, `3 h`, `2 d`. */
export function formatDuration(seconds: number): string {
  if (seconds < 120) return `${Number(seconds.toFixed(seconds < 10 ? 2 : 0))} s`;
  if (seconds < 7_200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3_600)} h` : `${Math.round(seconds / 86_400)} d`;
}

/** Quotes and escapes untrusted text for inclusion in a system message. */
export function quoteText(text: string, lengthMax: number): string {
  return JSON.stringify(toSingleLine(text, lengthMax));
}

/** Quotes arguments for a POSIX shell, so that none is split or expanded. */
export function formatShellCommand(words: readonly string[]): string {
  return words
    .map((word) => (/^[\p{L}\p{N}_/.:-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`))
    .join(' ');
}
