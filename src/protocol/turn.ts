// Types that the relay and the server exchange about one harness turn.

/**
 * Reasons for a provider to end a turn. The first three are transient and are retried with backoff. `plan-exhausted`
 * waits for the quota reset. The rest are not retryable.
 */
export const stopKinds = [
  'overloaded',
  'rate-limited',
  'client-refused',
  'plan-exhausted',
  'credentials',
  'billing',
  'rejected',
] as const;

export interface VendorStop {
  kind: (typeof stopKinds)[number];
  /** The provider's error message, verbatim. */
  message: string;
  resetsAtMs?: number | undefined;
}

export interface TokenCounts {
  /** Excludes cache reads. */
  inputTokens: number;
  outputTokens: number;
}

/** One value of a harness's running total. */
export type UsageReading = TokenCounts | { dollars: number };
export const maxReadingCount = 200;

export interface Usage extends TokenCounts {
  dollars: number;
  /** The metrics that the harness totals over the whole conversation instead of per turn. */
  cumulative: ('tokens' | 'dollars')[];
  /** The successive cumulative totals seen during the turn. A decrease indicates a counter reset. */
  readings?: UsageReading[] | undefined;
  /** The sum over this turn's model calls, if the harness reports them in addition to cumulative tokens. */
  turnTokens?: TokenCounts | undefined;
}

/** One usage counter of a plan, under the vendor's name for it. */
export interface Meter {
  name: string;
  usedPercent: number;
  resetsAtMs: number | null;
}

/** The model configuration serving a session, as reported by its harness. */
export interface Selection {
  model?: string | undefined;
  /** The reasoning effort, in the harness's own terms. */
  effort?: string | undefined;
  /** The size of the context window. */
  contextTokens?: number | undefined;
}

/** The result of a turn, as reported by the harness. */
export interface TurnRecord extends Selection {
  /** The final message, if the turn completed. */
  text: string;
  stop?: VendorStop | undefined;
  usage?: Usage | undefined;
  meters?: Meter[] | undefined;
  /** Denied tool calls. `grant` is the lowest `--allow` level that would permit the call, or null if none would. */
  denials?: { tool: string; grant: string | null }[] | undefined;
}

/**
 * How a turn's process ended. In order: exited normally, stopped by the server, reached the turn limit, interrupted
 * with its relay or machine, killed without a report, or stopped at a budget cap.
 */
export const endings = ['exited', 'stopped', 'capped', 'interrupted', 'lost', 'over-budget'] as const;
export type Ending = (typeof endings)[number];
