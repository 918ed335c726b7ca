import type { Turn } from '../../src/relay/drivers/driver.ts';
import { launchUnconfined } from '../../src/relay/launcher.ts';
import { scratchDirectory } from '../cli/local/support.ts';

/** Creates a turn that runs Node with `args`. `captured` collects the driver's callbacks. */
export function createTurnFixture(args: string[], overrides: Partial<Turn> = {}) {
  const captured = { started: [], observed: [], log: [], requests: [], usage: [] };
  const stop = new AbortController();
  const turn: Turn = {
    command: [process.execPath, ...args],
    cwd: scratchDirectory(),
    env: { WATCHBILL_URL: 'http://127.0.0.1:1', WATCHBILL_TOKEN: 'turn-token', WATCHBILL_SESSION: 's1' },
    instructions: 'You are ada.',
    prompt: 'Why is it slow?',
    wake: { id: 'w1' },
    nativeId: null,
    allow: 'read',
    commands: [],
    mcpUrl: 'http://127.0.0.1:1/mcp',
    getHookCommand: () => 'true',
    scratchPath: scratchDirectory(),
    signal: stop.signal,
    onStarted: (id) => captured.started.push(id),
    reportEvent: (event) => captured.observed.push(event),
    log: (line) => captured.log.push(line),
    launch: launchUnconfined,
    isSandboxed: false,
    hasDollarCap: false,
    async authorize(request) {
      captured.requests.push(request);
      return { status: 'denied', reason: 'The owner denied it.' };
    },
    askInBackground: (subject) => captured.requests.push({ kind: 'question', subject }),
    reportUsage: (progress) => captured.usage.push(progress),
    ...overrides,
  };
  return { turn, captured, stop };
}
