/** Joins the non-empty `parts` with newlines. */
export function joinLines(parts: readonly (string | null | undefined)[]): string {
  return parts.filter((part) => part?.trim()).join('\n');
}

/**
 * Quotes text that the sender did not write. The heading keeps it from matching a command or a pairing code: the
 * pairing pattern skips leading punctuation, so `>` alone would not.
 */
export function quoteForwardedText(text: string): string {
  return text.trim() === '' ? '' : `Forwarded message:\n> ${text.trim().replaceAll('\n', '\n> ')}`;
}

export function formatLink(label: string, url: string): string {
  return label === '' || label === url ? url : `${label} (${url})`;
}

export function formatPoll(question: string, options: readonly string[]): string {
  return joinLines([`Poll: ${question}`, ...options.map((option) => `- ${option}`)]);
}

export function formatTable(rows: readonly (readonly string[])[]): string {
  return rows.map((cells) => cells.join(' | ')).join('\n');
}
