import { formatItemRef } from '../../common/ids.ts';
import { formatDuration, quoteText } from '../../common/text.ts';
import type { FindingKind } from '../obligations/kinds.ts';
import type { ItemRow } from './rows.ts';
import type { SessionSnapshot, Snapshot } from './snapshot.ts';

/** The command that fixes a finding. `call` is the equivalent operation, if Watchbill can run it itself. */
export interface Remedy {
  readonly words: readonly string[];
  readonly call?: { readonly operation: string; readonly input: Readonly<Record<string, unknown>> };
}

export interface Finding {
  readonly kind: FindingKind;
  /** `kind` and `subject` form the finding's stable id. */
  readonly subject: string;
  readonly text: string;
  /** Changes when the underlying state changes, but not with elapsed time. */
  readonly evidence: string;
  readonly sinceMs: number;
  /** The time at which the finding becomes actionable. Null if it is informational only. */
  readonly dueAtMs: number | null;
  /** If absent, a person must handle the finding manually and then dismiss it. */
  readonly remedy?: Remedy | undefined;
  /** Absent for a project-wide finding, which is visible to every seat. */
  readonly items?: readonly ItemRow[] | undefined;
  readonly worker?: SessionSnapshot | undefined;
  /** The holder sessions that this finding reports. They are omitted from `Report.claims`. */
  readonly holders?: readonly SessionSnapshot[];
  readonly agentId?: number | undefined;
  /** Findings with the same `kind` and `cause` share one obligation. */
  readonly cause?: string | undefined;
  /** True if the owner was already sent a notice about the cause. */
  readonly isTold?: boolean;
  /** True for a transient finding, which is excluded from the fingerprint. */
  readonly isPassing?: boolean;
}

export type Detector = (snapshot: Snapshot) => Finding[];

export function getFindingId({ kind, subject }: Pick<Finding, 'kind' | 'subject'>): string {
  return `${kind}/${subject}`;
}

export function getSessionName({ agent, id }: SessionSnapshot): string {
  return `${agent.name} (${id})`;
}

export function formatList(items: readonly ItemRow[]): string {
  const shown = items.slice(0, 3).map(({ id, title }) => `${formatItemRef(id)} ${quoteText(title, 60)}`);
  return `${shown.join(', ')}${items.length > shown.length ? ` and ${items.length - shown.length} more` : ''}`;
}

/** Formats a sentence's subject: the session name, followed by any items that it holds. */
export function formatSessionWithItems(worker: SessionSnapshot): string {
  return worker.items.length > 0
    ? `${getSessionName(worker)} holds ${formatList(worker.items)} and`
    : getSessionName(worker);
}

export function formatSince(sinceMs: number, { nowMs }: Pick<Snapshot, 'nowMs'>): string {
  return formatDuration(Math.max(0, Math.round((nowMs - sinceMs) / 1_000)));
}
