import { setTimeout as sleep } from 'node:timers/promises';

/** Each lane runs tasks sequentially, and passes its index as `lane`. */
export type Task = (lane: number) => Promise<unknown>;

export interface Load {
  readonly lanes: number;
  readonly durationMs: number;
}

export interface FixedRate {
  readonly perSecond: number;
  readonly count: number;
}

export interface LoadResult {
  readonly count: number;
  /** Until the last task ended. */
  readonly seconds: number;
}

export interface Latency {
  readonly p50Ms: number;
  readonly p99Ms: number;
}

// Shared by each row and its baseline, so that both run under the same load.
export const postRate: FixedRate = { perSecond: 20, count: 200 };
export const postLoad: Load = { lanes: 50, durationMs: 6_000 };
export const workflowLoad: Load = { lanes: 48, durationMs: 6_000 };

const warmUpMs = 3_000;
const tasksMax = 100_000;

export function runConcurrently<Value>(count: number, make: (index: number) => Promise<Value>): Promise<Value[]> {
  return Promise.all(Array.from({ length: count }, (_, index) => make(index)));
}

/** Runs `task` repeatedly in every lane for `durationMs`. */
export async function runSustainedLoad({ lanes, durationMs }: Load, task: Task): Promise<LoadResult> {
  const startMs = performance.now();
  let count = 0;
  await runConcurrently(lanes, async (lane) => {
    while (performance.now() - startMs < durationMs && count < tasksMax) {
      count++;
      await task(lane);
    }
  });
  return { count, seconds: (performance.now() - startMs) / 1_000 };
}

/** Fills pools and caches, and lets the JIT compiler optimise the hot code. */
export function warmUp(lanes: number, task: Task): Promise<LoadResult> {
  return runSustainedLoad({ lanes, durationMs: warmUpMs }, task);
}

export async function measureRatePerSecond(load: Load, task: Task): Promise<number> {
  await warmUp(load.lanes, task);
  const { count, seconds } = await runSustainedLoad(load, task);
  return count / seconds;
}

/** Open-loop load: tasks start on schedule even if earlier ones are running, which avoids coordinated omission. */
export function runAtFixedRate<Value>(
  { perSecond, count }: FixedRate,
  task: (index: number) => Promise<Value>,
): Promise<Value[]> {
  return runConcurrently(count, (index) => sleep((index * 1_000) / perSecond, index).then(task));
}

/** Computes percentiles by the nearest-rank method. */
export function computeLatency(samplesMs: readonly number[]): Latency {
  const sorted = samplesMs.toSorted((a, b) => a - b);
  const getPercentile = (computeRatio: number): number =>
    sorted[Math.ceil(computeRatio * sorted.length) - 1] ?? Number.NaN;
  return { p50Ms: getPercentile(0.5), p99Ms: getPercentile(0.99) };
}

export async function measureElapsedMs(work: () => unknown): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}
