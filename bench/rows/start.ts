import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Bench } from '../harness/bench.ts';
import { computeLatency, measureElapsedMs } from '../harness/load.ts';
import { cliFile, runUpCommand } from '../harness/product.ts';
import { checkAtMost, type Result } from '../harness/result.ts';
import { timeoutMs } from '../harness/wait.ts';

const startCount = 3;
const commandCount = 15;

/** Measures start-up and CLI latency. Unlike in other rows, `up` starts its own PostgreSQL and Temporal, as it does for users. */
export async function measureStart(bench: Bench): Promise<Result[]> {
  let running = await runUpCommand(bench);
  const startsMs: number[] = [];
  for (let round = 0; round < startCount; round++) {
    await running.stop();
    const startMs = performance.now();
    running = await runUpCommand(bench);
    startsMs.push(performance.now() - startMs);
  }

  const options = { cwd: bench.directory, env: { WATCHBILL_HOME: running.ready.home }, timeout: timeoutMs };
  const timeNodeMs = (...args: string[]): Promise<number> =>
    measureElapsedMs(() => promisify(execFile)(process.execPath, args, options));
  const emptyMs: number[] = [];
  const statusMs: number[] = [];
  // Samples are interleaved, so that noise affects both equally. The first round is the warm-up.
  for (let round = 0; round <= commandCount; round++) {
    emptyMs.push(await timeNodeMs('-e', ''));
    statusMs.push(await timeNodeMs(cliFile, 'status'));
  }

  const baseline = computeLatency(emptyMs.slice(1)).p50Ms;
  return [
    checkAtMost({
      name: 'start',
      value: computeLatency(startsMs).p50Ms,
      unit: 'ms',
      baseline,
      target: 3_000,
      note: 'warm `up` → healthy, with its own PostgreSQL and Temporal; the target is fixed',
    }),
    checkAtMost({
      name: 'start.cli',
      value: computeLatency(statusMs.slice(1)).p50Ms,
      unit: 'ms',
      baseline,
      target: 2.5 * baseline,
      note: '`watchbill status`, against `node -e ""`',
    }),
  ];
}
