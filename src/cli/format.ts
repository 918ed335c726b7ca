import { formatCount, formatDuration, quoteText, toSingleLine } from '../common/text.ts';
import type { Api, Mail } from '../protocol/api.ts';

type Cell = string | number | null;

/** Aligned columns, or `empty` if there are no rows. */
export function formatTable(heading: readonly string[], rows: readonly (readonly Cell[])[], empty = ''): string[] {
  if (rows.length === 0) return [empty];
  const lines = [heading, ...rows].map((row) => row.map((cell) => toSingleLine(String(cell ?? '-'), 100)));
  const widths = heading.map((_, column) =>
    lines.reduce((width, line) => Math.max(width, line[column]?.length ?? 0), 0),
  );
  return lines.map((line) =>
    line
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** Local time of day. */
export function formatClockTime(iso: string): string {
  return new Date(iso).toTimeString().slice(0, 8);
}

/** Indents continuation lines, so that `text` cannot imitate another author's message. */
export function formatMessage({ author, from, text }: Pick<Mail, 'author' | 'from' | 'text'>): string {
  return `${from === 'system' ? '*' : `${author}:`} ${indentText(text)}`;
}

export function indentText(text: string): string {
  return text.replace(/\r?\n/g, '\n    ');
}

export function formatAge(iso: string): string {
  return `${formatDuration(Math.max(0, Math.round((Date.now() - Date.parse(iso)) / 1_000)))} ago`;
}

export type ItemSummary = Awaited<ReturnType<Api['items']['accept']>>;

/** Summarises an item's holder, blockers and landing in one line. */
export function describeItemState({
  status,
  holder,
  assignee,
  frozen,
  blocked,
  waitingOn,
  late,
  branch,
  landing,
}: ItemSummary): string {
  const parts = [
    holder && `held by ${holder}${late ? ', who is idle' : ''}`,
    assignee && `assigned to ${assignee}`,
    frozen && 'frozen',
    blocked && `blocked: ${blocked}`,
    waitingOn.length > 0 && `waits for ${waitingOn.join(', ')}`,
    landing?.state === 'open' &&
      `landing${landing.pullRequest ? ` through ${landing.pullRequest}: ${landing.readback ?? 'not read yet'}` : ''}`,
    landing?.state === 'landed' && `landed as ${landing.commit?.slice(0, 8) ?? landing.pullRequest}`,
    status !== 'open' && branch && `branch ${branch}`,
  ].filter(Boolean);
  return parts.length === 0 && status === 'open' ? `available${late ? ', and overdue' : ''}` : parts.join('; ');
}

export function formatUsageLines(usage: Awaited<ReturnType<Api['recap']['get']>>['modelUsage']): string[] {
  return usage.map(
    (entry) =>
      `${entry.purpose}: ${formatCount(entry.calls, 'call')} to ${entry.model}, ${entry.inputTokens} tokens in and ${entry.outputTokens} out${entry.dollars > 0 ? `, $${entry.dollars.toFixed(2)}` : ''}`,
  );
}

export function formatAddedLine({ ref, resembles: similarItem }: Awaited<ReturnType<Api['items']['create']>>): string {
  const suffix =
    similarItem &&
    ` It ${similarItem.grade === 'same' ? 'looks the same as' : 'is related to'} ${similarItem.ref} ${quoteText(similarItem.title, 120)}.`;
  return `Added ${ref}.${suffix ?? ''}`;
}

/** A surface, with a warning if the agent runs on it without a sandbox. */
export function formatSurface({ surface, sandbox }: { surface: string; sandbox: 'on' | 'off' | null }): string {
  return sandbox === 'off' ? `${surface}, NO SANDBOX` : surface;
}
