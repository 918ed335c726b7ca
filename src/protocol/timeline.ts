import type { Api } from './api.ts';

type MessageTrace = Awaited<ReturnType<Api['messages']['why']>>;

/** Merges an election's events and its wakes' delivery attempts in chronological order. */
export function buildTimeline({ election, receipts }: MessageTrace): { at: string; text: string }[] {
  const deliveries = receipts.flatMap(({ agent, attempts, acknowledgedAt }) => [
    ...attempts.map(({ at, route, reason, result }) => ({
      at,
      text: `wake for ${agent} by ${route} (${reason})${result ? `: ${result}` : ''}`,
    })),
    ...(acknowledgedAt ? [{ at: acknowledgedAt, text: `${agent} took it up` }] : []),
  ]);
  // An answer that also acknowledges its wake has the same timestamp. The stable sort keeps the answer last.
  const isTerminalEvent = (kind: string): boolean => kind === 'answered' || kind === 'dismissed';
  const events = election?.events ?? [];
  return [
    ...events.filter(({ kind }) => !isTerminalEvent(kind)),
    ...deliveries,
    ...events.filter(({ kind }) => isTerminalEvent(kind)),
  ].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
