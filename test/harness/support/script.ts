// Harness-independent steps for the scripted model.
import type { IncomingHttpHeaders } from 'node:http';

export const harnesses = ['claude', 'codex'] as const;
export type Harness = (typeof harnesses)[number];

export interface ModelRequest {
  readonly harness: Harness;
  /** The harness's own id for the session. */
  readonly conversation: string;
  /** The model's entire input, except for tool descriptions. */
  readonly text: string;
  /** The input since the model's last turn: a prompt, a tool result or a hook's context. */
  readonly newText: string;
  /** 1 for a conversation's first request. Continues across resumes, and includes a harness's retries. */
  readonly count: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: { readonly model: string; readonly [field: string]: unknown };
}

export type Failure =
  'overloaded' | 'rate-limit' | 'plan-exhausted' | 'unauthorized' | 'billing' | 'bad-request' | 'old-client';

export interface PlanWindow {
  readonly usedPercent: number;
  /** Sent in whole seconds. */
  readonly resetsAtMs: number;
}

/** A plan's five-hour and weekly counters. Claude Code reads them only with `subscription`. */
export interface PlanLimits {
  readonly short: PlanWindow;
  readonly weekly: PlanWindow;
}

export type Step = { readonly limits?: PlanLimits } & (
  | { readonly kind: 'say'; readonly text: string }
  | { readonly kind: 'shell'; readonly command: string }
  | { readonly kind: 'write'; readonly path: string; readonly content: string }
  | { readonly kind: 'tool'; readonly name: string; readonly args: object }
  | { readonly kind: 'native'; readonly name: string; readonly args: object }
  | { readonly kind: 'fail'; readonly failure: Failure; readonly resetsAtMs: number }
);

/** A pending promise keeps the harness in mid-turn. */
export type Script = (request: ModelRequest) => Step | Promise<Step>;

/** Ends the turn. */
export const say = (text: string): Step => ({ kind: 'say', text });
export const shell = (command: string): Step => ({ kind: 'shell', command });
/** Creates a file with the harness's edit tool. A relative `path` is resolved against the session's directory. */
export const write = (path: string, content: string): Step => ({ kind: 'write', path, content });
/** Calls a tool of the MCP server `watchbill`. */
export const tool = (name: string, args: object = {}): Step => ({ kind: 'tool', name, args });
/** Calls one of the harness's built-in tools, by the name that it has there. */
export const native = (name: string, args: object): Step => ({ kind: 'native', name, args });

/**
 * `resetsAtMs` applies to `plan-exhausted`, which Claude Code distinguishes from a rate limit only with `subscription`.
 */
export function fail(failure: Failure, resetsAtMs = Date.now() + 3_600_000): Step {
  const step = { kind: 'fail', failure, resetsAtMs } as const;
  if (failure !== 'plan-exhausted') return step;
  const weekly = { usedPercent: 50, resetsAtMs: resetsAtMs + 86_400_000 };
  return withLimits(step, { short: { usedPercent: 100, resetsAtMs }, weekly });
}

export const withLimits = (step: Step, limits: PlanLimits): Step => ({ ...step, limits });

/** Returns `steps` in order for each conversation, and then repeats the last. */
export function createSequentialScript(...steps: [Step, ...Step[]]): Script {
  return ({ count }) => steps[Math.min(count, steps.length) - 1] as Step;
}

/** The usage in each response. `cachedTokens` are cache reads, in addition to `inputTokens`. */
export const scriptedUsage = { inputTokens: 100, cachedTokens: 40, outputTokens: 10 } as const;
