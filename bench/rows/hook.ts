import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { getHookCommand } from '../../src/hook/command.ts';
import { measureWithBaseline } from '../baselines/bare-transaction.ts';
import type { Bench } from '../harness/bench.ts';
import { computeLatency, measureElapsedMs, warmUp } from '../harness/load.ts';
import { waitForEmptyOutbox } from '../harness/outbox.ts';
import { createApi, type Product, startProduct } from '../harness/product.ts';
import { checkAtMost, formatNumber, type Result } from '../harness/result.ts';
import { timeoutMs } from '../harness/wait.ts';

const agentCount = 100;
const sessionsEach = 10;
const commandCount = 60;

interface Session {
  readonly token: string;
  readonly nativeId: string;
  /** Begins a tool call, or ends the one that is open. */
  step(): Promise<unknown>;
}

/** Measures the hook overhead, which a coding agent incurs twice per tool call. */
export async function measureHook(bench: Bench): Promise<Result[]> {
  const product = await startProduct(bench);
  const sessions = await openSessions(product);
  const step = (): Promise<number> => measureElapsedMs(bench.random.pick(sessions).step);
  await warmUp(4, step);
  await waitForEmptyOutbox(product);

  const {
    product: { p50Ms, p99Ms },
    bare: { p50Ms: baseline },
  } = await measureWithBaseline(bench, step);
  const note = `a tool call’s start or end among ${sessions.length} sessions, p50 (p99 ${formatNumber(p99Ms)})`;
  return [
    checkAtMost({ name: 'hook', value: p50Ms, unit: 'ms', baseline, target: baseline, note }),
    await timeCommand(bench, product, sessions[0] as Session),
  ];
}

async function openSessions({ owner, http }: Product): Promise<Session[]> {
  const sessions: Session[] = [];
  for (let agent = 0; agent < agentCount; agent++) {
    const { token } = await owner.agents.create({ name: `agent-${agent}`, role: '', surface: 'claude-operator' });
    const { hooks } = createApi(http, token);
    for (let count = 0; count < sessionsEach; count++) {
      const common = { harness: 'claude', nativeId: randomUUID() } as const;
      await hooks.fire({ ...common, event: 'prompt', mayInject: true });
      let steps = 0;
      const step = (): Promise<unknown> => {
        const call = { id: `call-${steps >> 1}`, name: 'Bash', summary: 'npm test' };
        const isEnd = steps++ % 2 === 1;
        return hooks.fire({ ...common, event: isEnd ? 'call-end' : 'call-start', call, mayInject: isEnd });
      };
      sessions.push({ token, nativeId: common.nativeId, step });
    }
  }
  return sessions;
}

/** Both sides go through a shell, as a harness runs a hook. */
async function timeCommand(bench: Bench, { http, sql }: Product, { token, nativeId }: Session): Promise<Result> {
  const env = { WATCHBILL_URL: http.url, WATCHBILL_TOKEN: token, TMPDIR: bench.directory };
  const timeMs = (command: string, input?: string): Promise<number> =>
    measureElapsedMs(
      () =>
        new Promise((resolve, reject) => {
          const done = (error: Error | null): void => (error ? reject(error) : resolve(null));
          execFile('/bin/sh', ['-c', command], { env, timeout: timeoutMs }, done).stdin?.end(input);
        }),
    );
  const emptyMs: number[] = [];
  const hookMs: number[] = [];
  for (let round = 0; round < commandCount; round++) {
    const call = { tool_name: 'Timed', tool_use_id: `timed-${round}`, tool_input: { command: 'npm test' } };
    emptyMs.push(await timeMs(`"${process.execPath}" -e ""`));
    const event = { hook_event_name: 'PreToolUse', session_id: nativeId, ...call };
    hookMs.push(await timeMs(getHookCommand('claude'), JSON.stringify(event)));
  }
  // The command exits 0 on failure, and a failed one would lower the measured time.
  const { rowCount } = await sql.query(`select from watchbill.tool_calls where name = 'Timed'`);
  if (rowCount !== commandCount) throw new Error(`Only ${rowCount} of ${commandCount} hook commands were recorded.`);

  const [value, baseline] = [computeLatency(hookMs).p50Ms, computeLatency(emptyMs).p50Ms];
  const note = 'the hook command as a process, against `node -e ""`';
  return checkAtMost({ name: 'hook.command', value, unit: 'ms', baseline, target: 1.5 * baseline, note });
}
