export const queueStates = ['QUEUED', 'AWAITING_CHECKS', 'MERGEABLE', 'UNMERGEABLE', 'LOCKED'] as const;

export interface PullRequestRef {
  readonly owner: string;
  readonly repository: string;
  readonly number: number;
}

export interface PullRequest {
  readonly state: 'open' | 'merged' | 'closed';
  readonly branch: string;
  readonly createdAtMs: number;
  readonly mergedAtMs: number | null;
  readonly mergeCommit: string | null;
  /** Null if it is not in a merge queue. */
  readonly queueEntry: (typeof queueStates)[number] | null;
  /** Whether it is set to merge when ready. */
  readonly isArmed: boolean;
  /** Why it last left the merge queue, if it has. */
  readonly removedFor: string | null;
}

/** A `cause` is shown to the owner, so it holds no token. */
export type PullRequestReading =
  | { readonly kind: 'read'; readonly pullRequest: PullRequest }
  | { readonly kind: 'unreadable'; readonly cause: string; readonly retryAfterMs?: number | undefined };

export interface Forge {
  /** The pull request at a web address, or undefined if that is not one of this forge's. */
  parse(url: string): PullRequestRef | undefined;
  /** Reads once, within 10 s. It changes nothing, and never throws. */
  read(ref: PullRequestRef): Promise<PullRequestReading>;
}
