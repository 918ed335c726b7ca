import type { ApprovalRequest } from '../../protocol/approval.ts';
import type { HookEvent } from '../../protocol/hook.ts';
import type { TurnRecord, Usage } from '../../protocol/turn.ts';
import type { Launcher } from '../launcher.ts';
import type { Decision } from '../turn/approval-client.ts';

/** Each level includes those before it. All include Watchbill's own tools. */
export const allowLevels = ['read', 'edit', 'commit', 'push'] as const;
export type Allow = (typeof allowLevels)[number];

export interface UsageProgress {
  /** Of this run of the harness so far. */
  readonly usage: Usage | undefined;
  readonly model: string | undefined;
  /** Changes with each model response. */
  readonly responseId: string;
  /** The response has called no tool so far. */
  readonly mayBeFinal: boolean;
}

/** A driver's input for one turn. */
export interface Turn {
  /** The program and its first arguments, as configured on this machine. Never given to a shell. */
  readonly command: readonly [string, ...string[]];
  readonly cwd: string;
  /** The whole environment. It holds WATCHBILL_URL, WATCHBILL_SESSION and this turn's WATCHBILL_TOKEN. */
  readonly env: Readonly<Record<string, string>>;
  /** The system prompt about the agent and its tools, identical for each turn of a session. */
  readonly instructions: string;
  readonly prompt: string;
  /** The wake as structured data, for programs that do not parse `prompt`. */
  readonly wake: object;
  /** The conversation to resume, or null to begin one. */
  readonly nativeId: string | null;
  readonly allow: Allow;
  /** Prefixes of additional commands that need no approval, such as `npm test`. */
  readonly commands: readonly string[];
  /** Commands that need no approval with exactly these arguments. */
  readonly exactCommands?: readonly string[] | undefined;
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  /** Accepts WATCHBILL_TOKEN as a bearer token. The MCP server must be registered as `watchbill`. */
  readonly mcpUrl: string;
  /** Returns the shell command for all hook events, which reads the WATCHBILL_ variables of `env`. */
  getHookCommand(harness: 'claude' | 'codex'): string;
  /** A private directory that is deleted after the turn. */
  readonly scratchPath: string;
  /** The harness must end when this aborts: SIGTERM, and after a few seconds SIGKILL. */
  readonly signal: AbortSignal;
  /** Starts the harness, in a sandbox if `isSandboxed`. The harness's own cannot nest in that. */
  readonly launch: Launcher;
  readonly isSandboxed: boolean;
  /** Whether `reportUsage` needs the cost. */
  readonly hasDollarCap: boolean;
  /** For what the grants do not cover. It may wait for the owner, and never settles if `signal` aborts meanwhile. */
  authorize(request: ApprovalRequest): Promise<Decision>;
  /** For a question that the harness does not wait for. The answer arrives as mail. */
  askInBackground(question: string): void;
  /** Call when the usage grows, and when a response first calls a tool. At a cap, this aborts `signal`. */
  reportUsage(progress: UsageProgress): void;
  /** Call once, when the harness has received the prompt and the conversation can be resumed. */
  onStarted(nativeId: string): void;
  /** Reports an event for a harness that has no hooks. Never throws. */
  reportEvent(event: Pick<HookEvent, 'event' | 'call'>): void;
  /** Adds a line of the harness's stderr, or an error event, to the turn's evidence. */
  log(line: string): void;
}

export interface TurnResult extends TurnRecord {
  /** Null if a signal ended it, or it could not be started. */
  readonly exitCode: number | null;
}

/** Runs the harness to completion. The message of a thrown error is added to the evidence. */
export type Driver = (turn: Turn) => Promise<TurnResult>;
