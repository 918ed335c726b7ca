/** Limits `text` to `lengthMax` UTF-16 code units, of which the last is an ellipsis if any were removed. */
export function truncateWithEllipsis(text: string, lengthMax: number): string {
  return (text.length > lengthMax ? `${text.slice(0, lengthMax - 1)}…` : text).toWellFormed();
}
