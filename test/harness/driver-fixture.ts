import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { expect, onTestFinished } from 'vitest';
import { z } from 'zod';
import { runClaude } from '../../src/relay/drivers/claude.ts';
import { runCodex } from '../../src/relay/drivers/codex.ts';
import type { Turn } from '../../src/relay/drivers/driver.ts';
import { launchUnconfined } from '../../src/relay/launcher.ts';
import { createScratchHome, type Harness, programs, type Step, say, startModel } from './support/index.ts';

export const token = 'token-of-this-turn';

/** Logs each event, and injects context after a prompt and after a tool call. */
const hookScript = `
payload=$(cat)
printf '%s\\n' "$payload" >> "$(dirname "$0")/hooks.jsonl"
for event in UserPromptSubmit PostToolUse; do
  case "$payload" in *'"hook_event_name":"'$event'"'*)
    echo '{"hookSpecificOutput":{"hookEventName":"'$event'","additionalContext":"Context after '$event'"}}'
  esac
done`;

async function startMcp() {
  const calls: object[] = [];
  const handle = toNodeHandler(
    createMcpHandler(() => {
      const server = new McpServer({ name: 'watchbill', version: '1' });
      server.registerTool('claim', { description: 'Claims.', inputSchema: z.object({ ref: z.string() }) }, (args) => {
        calls.push(args);
        return { content: [{ type: 'text', text: `You hold ${args.ref}.` }] };
      });
      return server;
    }),
  );
  const server = createServer((request, response) => {
    if (request.headers.authorization === `Bearer ${token}`) void handle(request, response);
    else response.writeHead(401).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { calls, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp` };
}

/** One driver with its real program, a scripted model, an MCP server and a hook, and no Watchbill server. */
export async function createDriverFixture(harness: Harness, options?: { subscription: boolean }) {
  const [model, mcp] = await Promise.all([startModel(), startMcp()]);
  const user = createScratchHome(model, options);
  onTestFinished(async () => {
    await model.close().finally(user.remove);
    expect(model.blockedHosts).toEqual([]);
  });
  const cwd = await user.repository();
  const [hook, hookLog] = [join(user.root, 'hook.sh'), join(user.root, 'hooks.jsonl')];
  writeFileSync(hook, hookScript);

  /** Runs a turn. If `steps` is given, the model returns them in order and then "Done." */
  async function run(steps?: Step[], overrides: Partial<Turn> = {}) {
    const remaining = [...(steps ?? [])];
    if (steps) model.script = () => remaining.shift() ?? say('Done.');
    const [started, log]: [string[], string[]] = [[], []];
    const scratchPath = mkdtempSync(join(user.root, 'turn-'));
    const abort = new AbortController();
    onTestFinished(() => abort.abort());
    const result = await { claude: runClaude, codex: runCodex }[harness]({
      command: [programs[harness]],
      cwd,
      env: { ...user.env, WATCHBILL_TOKEN: token },
      instructions: 'You are the bosun.',
      prompt: 'What is the tide?',
      wake: {},
      nativeId: null,
      allow: 'read',
      commands: [],
      mcpUrl: mcp.url,
      getHookCommand: () => `sh "${hook}"`,
      scratchPath,
      signal: abort.signal,
      onStarted: (id) => started.push(id),
      reportEvent: () => undefined,
      log: (line) => log.push(line),
      launch: launchUnconfined,
      isSandboxed: false,
      hasDollarCap: false,
      authorize: async () => ({ status: 'denied', reason: 'The owner denied it.' }),
      askInBackground: () => undefined,
      reportUsage: () => undefined,
      ...overrides,
    });
    return { ...result, started, log: log.join('\n'), scratchPath };
  }

  const readHookEvents = () =>
    (existsSync(hookLog) ? readFileSync(hookLog, 'utf8').trim().split('\n') : []).map((line) => JSON.parse(line));
  return { model, mcp, user, cwd, run, readHookEvents };
}
