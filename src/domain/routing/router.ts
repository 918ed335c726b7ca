import type { ModelUsage } from '../projects/model-usage.ts';

/** A previous message in the room. */
export interface PastLine {
  readonly author: string;
  readonly text: string;
  readonly atMs: number;
  /** The people and agents that it mentioned or replied to. */
  readonly addressees: readonly string[];
}

/** A person's unaddressed message, with the room context available to a router. */
export interface RouteRequest {
  readonly author: string;
  readonly text: string;
  readonly atMs: number;
  readonly agents: readonly { readonly name: string; readonly role: string }[];
  /** The last `historyLines` messages, oldest first, excluding system messages. */
  readonly history: readonly PastLine[];
}

export interface Proposal {
  readonly agent: string;
  /** Completes the sentence "chosen because …". */
  readonly reason: string;
}

export type Verdict = (
  | { readonly mode: 'one-of-us'; readonly proposals: readonly Proposal[] }
  | { readonly mode: 'each'; readonly reason: string; readonly undecided?: true }
) & { readonly usage?: ModelUsage };

/**
 * Decides whether one answer is enough and, if so, proposes agents, best first. The caller enforces the timeout, aborts
 * `signal` when it expires, and wakes the whole room if the router throws or times out.
 */
export type Router = (request: RouteRequest, signal: AbortSignal) => Promise<Verdict>;

export const historyLines = 30;
export const historyLineLength = 500;
