import type { HookEvent } from '../protocol/hook.ts';
import type { Selection } from '../protocol/turn.ts';

export type Harness = NonNullable<HookEvent['harness']>;
type Fields = Readonly<Record<string, unknown>>;

/** Maps the supported hook names to Watchbill's events. */
const eventByHookName: Readonly<Record<string, HookEvent['event']>> = {
  SessionStart: 'session-start',
  UserPromptSubmit: 'prompt',
  PreToolUse: 'call-start',
  PostToolUse: 'call-end',
  PostToolUseFailure: 'call-end',
  PostToolBatch: 'batch-end',
  PermissionRequest: 'permission',
  Stop: 'stop',
  StopFailure: 'stop',
  Interrupt: 'stop',
  SessionEnd: 'session-end',
};
const injectingHookNames = ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'Stop'];
const summaryLengthMax = 160;
const expectedMsMax = 86_400_000;

const getText = (value: unknown): string | undefined => (typeof value === 'string' && value !== '' ? value : undefined);
const getFields = (value: unknown): Fields => (typeof value === 'object' && value !== null ? (value as Fields) : {});

/** Each pattern's first group is kept, and the rest of its match is a secret. */
const secretPatterns = [
  /(\b(?:bearer|basic) +)[^\s'"]{6,}/gi,
  /((?:authorization|cookie)["']?: *)[^'"]+/gi,
  /((?:token|secret|pass(?:word|wd|phrase)?|pwd|key|credentials?|auth|sig(?:nature)?)(?:[_-]\w*)?\\?["']?(?:=|: *))(?:"[^"]*"?|'[^']*'?|[^\s&'"]+)/gi,
  /((?:--[\w-]*(?:token|secret|password|passphrase|key)|\bsshpass +-p|\blogin\b.* -p|\bconfigure set \S+) +)(?:"[^"]*"?|'[^']*'?|\S+)/gi,
  /(\b(?:mysql|mariadb)\w* (?:.* )?-p)\S+/g,
  /( (?:-u *|--user[ =])["']?[^\s:]*:)\S+/g,
  /(:\/\/)[^\s/]+(?=@)/g,
  /()\b(?:[sr]k[-_]|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|whsec_|wb_|AKIA|ASIA|AIza|eyJ)[\w.-]{12,}/g,
  /()(?<![\w+-])(?=[\w+-]*\d)(?:[\w+]{32,}|(?=[\w+-]*[A-Z])[\w+-]{24,})=*/g,
];

/** Returns the first line of `text` with likely secrets redacted. Later lines often contain file contents. */
export function summarizeEvent(text: string): string {
  const [firstLine = '', secondLine] = text.trim().slice(0, 1_000).split('\n', 2);
  const line = secretPatterns.reduce((rest, pattern) => rest.replace(pattern, '$1[redacted]'), firstLine).trim();
  const isWhole = line.length <= summaryLengthMax && secondLine === undefined;
  return isWhole ? line : `${line.slice(0, summaryLengthMax - 1).toWellFormed()}…`;
}

/**
 * Returns a call's command or target. Other fields of `rawInput` are not read, since they hold prompts and file
 * contents.
 */
export function getToolSubject(name: string, rawInput: unknown): string {
  const input = getFields(rawInput);
  const command = Array.isArray(input.command) ? input.command.join(' ') : getText(input.command);
  if (name === 'apply_patch') return (command?.match(/(?<=^\*\*\* \w+ File: ).+/gm) ?? []).join(' ');
  const keys = ['file_path', 'notebook_path', 'pattern', 'path', 'url', 'skill', 'subagent_type', 'ref'];
  return command ?? keys.map((key) => getText(input[key])).find(Boolean) ?? '';
}

function getExpectedMs(name: string, input: Fields): number | undefined {
  // `timeout` is in milliseconds for built-in tools, but its unit is unknown for an MCP server's.
  const declaredTimeoutMs = input.timeout_ms ?? (name.startsWith('mcp__') ? undefined : input.timeout);
  if (typeof declaredTimeoutMs !== 'number' || declaredTimeoutMs < 1 || input.run_in_background === true)
    return undefined;
  return Math.min(Math.round(declaredTimeoutMs), expectedMsMax);
}

function toToolCall(payload: Fields, event: HookEvent['event']): HookEvent['call'] {
  const name = getText(payload.tool_name);
  if (name === undefined) return undefined;
  return {
    id: getText(payload.tool_use_id),
    name: name.slice(0, 100),
    summary: summarizeEvent(getToolSubject(name, payload.tool_input)),
    expectedMs: event === 'call-start' ? getExpectedMs(name, getFields(payload.tool_input)) : undefined,
    failed: event === 'call-end' ? payload.hook_event_name === 'PostToolUseFailure' : undefined,
  };
}

function getModelSelection({ model, effort, context_window }: Fields): Selection {
  const contextTokens = Number(getFields(context_window).context_window_size) || undefined;
  return { model: getText(model), effort: getText(getFields(effort).level), contextTokens };
}

/** Converts a harness's hook payload to a `HookEvent`. Returns undefined for events that are ignored. */
export function toHookEvent(harness: Harness, payload: Fields): HookEvent | undefined {
  const name = getText(payload.hook_event_name) ?? '';
  const event = Object.hasOwn(eventByHookName, name) ? eventByHookName[name] : undefined;
  const nativeId = getText(payload.session_id);
  if (event === undefined || nativeId === undefined) return undefined;
  // Codex's ACP adapter opens a second session, with no transcript, to write a title.
  if (harness === 'codex' && payload.transcript_path === null) return undefined;

  const call = toToolCall(payload, event);
  const batch = event === 'batch-end' && Array.isArray(payload.tool_calls) ? payload.tool_calls : undefined;
  // A subagent's events carry its parent's session id. Its tool calls count for the parent, but its start and stop do
  // not.
  const isSubagent = getText(payload.agent_id) !== undefined;
  if (isSubagent && !call && !batch) return undefined;
  return {
    harness,
    nativeId,
    event,
    call,
    callIds: batch?.slice(0, 200).flatMap((batchCall) => getText(getFields(batchCall).tool_use_id) ?? []),
    mayInject: injectingHookNames.includes(name) && !isSubagent && payload.stop_hook_active !== true,
    ...(!isSubagent && getModelSelection(payload)),
  };
}

/** Builds the hook output that injects `context` into the model's input. Codex discards output with any other key. */
export function buildHookOutput(eventName: string, context: string): object {
  return eventName === 'Stop'
    ? { decision: 'block', reason: context }
    : { hookSpecificOutput: { hookEventName: eventName, additionalContext: context } };
}
