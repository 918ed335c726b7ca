import type { Selection } from './turn.ts';

// The request and response of `hooks.fire`. The request never includes tool output or prompt text.

export const harnesses = ['claude', 'codex'] as const;

const commonEvents = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'Stop',
  'SessionEnd',
];

/** The hook events that Watchbill registers, under each harness's native names. */
export const eventsOf: Readonly<Record<(typeof harnesses)[number], readonly string[]>> = {
  claude: [...commonEvents, 'PostToolUseFailure', 'PostToolBatch', 'StopFailure'],
  codex: [...commonEvents, 'Interrupt'],
};

export const hookEvents = [
  'session-start',
  'prompt',
  'call-start',
  'call-end',
  'batch-end',
  'permission',
  'stop',
  'session-end',
] as const;

export interface HookEvent extends Selection {
  /** Required for a session that a person started. */
  harness?: (typeof harnesses)[number] | undefined;
  /** The harness's native session id. */
  nativeId: string;
  event: (typeof hookEvents)[number];
  /**
   * Set for `call-start` and `call-end`, and without `id` for `permission`. `summary` is short and already redacted.
   */
  call?:
    | {
        id?: string | undefined;
        name: string;
        summary: string;
        expectedMs?: number | undefined;
        failed?: boolean | undefined;
      }
    | undefined;
  /** For `batch-end`: each listed call that is still open is treated as denied. */
  callIds?: string[] | undefined;
  /**
   * False if the response would not reach the session's model: in a subagent, or at a stop that a hook already
   * extended.
   */
  mayInject: boolean;
}

export interface HookReply {
  /** At most 9,500 characters for the model: additional context or, at `stop`, the reason to continue. */
  context: string | null;
  /** Pass to `hooks.confirm` as `{ delivery }` after `context` has been given to the harness. */
  delivery: string | null;
}
