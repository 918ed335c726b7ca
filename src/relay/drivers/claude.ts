import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ClaudeControl } from './claude-control.ts';
import { ClaudeEvents } from './claude-events.ts';
import { buildClaudeSettings } from './claude-settings.ts';
import type { Driver, Turn, TurnResult } from './driver.ts';
import { spawnProgram } from './exec-program.ts';
import { isGranted } from './grants.ts';
import { readJsonLines } from './json-lines.ts';
import { ToolGate } from './tool-gate.ts';

const claudeVariables = {
  // Otherwise the prompt is saved some time after `init`, and a process killed in between cannot be resumed.
  CLAUDE_CODE_EAGER_FLUSH: '1',
  // Adds an error code to startup failures.
  CLAUDE_CODE_STARTUP_FAILURE_RESULTS: '1',
};

/** A sandbox blocks the hosts of these, and cannot keep an update. */
const sandboxVariables = {
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
};

/** Runs one turn of Claude Code, headless. */
export const runClaude: Driver = async (turn) => {
  const flags = await buildFlags(turn);
  if (turn.nativeId !== null) {
    const { result, isMissing } = await runAttempt(turn, [...flags, `--resume=${turn.nativeId}`]);
    if (!isMissing) return result;
    turn.log(`Claude Code no longer has conversation ${turn.nativeId}. Beginning a new one.`);
  }
  return (await runAttempt(turn, [...flags, `--session-id=${randomUUID()}`])).result;
};

async function buildFlags(turn: Turn): Promise<string[]> {
  const writeScratchFile = async (name: string, content: string): Promise<string> => {
    const path = join(turn.scratchPath, name);
    await writeFile(path, content, { mode: 0o600 });
    return path;
  };
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in, so the token is in no file.
  const headers = { Authorization: 'Bearer ${WATCHBILL_TOKEN}' };
  // Without `alwaysLoad` the model would have to search for the tools before it could call one.
  const mcpServers = { watchbill: { type: 'http', url: turn.mcpUrl, headers, alwaysLoad: true } };
  return [
    '--print',
    '--verbose',
    '--input-format=stream-json',
    '--output-format=stream-json',
    // `acceptEdits` covers the working directory, and also `mkdir`, `cp`, `rm` and the like inside it.
    `--permission-mode=${isGranted('edit', turn.allow) ? 'acceptEdits' : 'default'}`,
    '--permission-prompt-tool=stdio',
    // Only the end of a response's stream has its output tokens.
    '--include-partial-messages',
    '--strict-mcp-config',
    `--mcp-config=${await writeScratchFile('mcp.json', JSON.stringify({ mcpServers }))}`,
    `--settings=${await writeScratchFile('settings.json', JSON.stringify(buildClaudeSettings(turn)))}`,
    `--append-system-prompt-file=${await writeScratchFile('instructions.md', turn.instructions)}`,
    ...(turn.model === undefined ? [] : [`--model=${turn.model}`]),
    ...(turn.effort === undefined ? [] : [`--effort=${turn.effort}`]),
  ];
}

async function runAttempt(turn: Turn, flags: readonly string[]): Promise<{ result: TurnResult; isMissing: boolean }> {
  const program = await spawnProgram(
    { ...turn, command: [...turn.command, ...flags] },
    { ...claudeVariables, ...(turn.isSandboxed && sandboxVariables) },
  );
  const gate = new ToolGate(turn);
  const control = new ClaudeControl(program, turn, gate);
  const events = new ClaudeEvents(turn, gate, control.askedCallIds);
  const readEvent = (event: object): void => {
    events.read(event);
    control.read(event);
  };
  readJsonLines(program.stdout, readEvent, turn.log);
  // The prompt contains untrusted text. Without `client_composed`, an `@path` in it would attach any file.
  control.send({ type: 'user', message: { role: 'user', content: turn.prompt }, client_composed: true });
  const exitCode = await program.ended;
  // One that has answered may have had to be terminated.
  const result = { ...events.getRecord(), exitCode: events.hasSucceeded ? 0 : exitCode };
  return { result, isMissing: events.isConversationMissing };
}
