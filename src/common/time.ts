/** Formats epoch milliseconds for a SQL parameter or an API field. */
export function toIsoTimestamp(ms: number): string;
export function toIsoTimestamp(ms: number | null): string | null;
export function toIsoTimestamp(ms: number | null): string | null {
  return ms === null ? null : new Date(ms).toISOString();
}
