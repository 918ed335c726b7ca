import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { JobOptions, SeedReport } from './job.ts';

export interface BatchOptions extends Omit<JobOptions, 'seeds'> {
  readonly firstSeed: number;
  readonly runCount: number;
  readonly jobCount: number;
  readonly signal?: AbortSignal;
  onLines(lines: readonly string[]): void;
}

export interface Summary {
  readonly runs: number;
  readonly steps: number;
  /** The number of distinct operations that succeeded. */
  readonly operations: number;
  readonly violations: readonly { readonly seed: number; readonly invariant: string }[];
}

/** Runs `runCount` consecutive seeds in `jobCount` processes. */
export async function runBatch(options: BatchOptions): Promise<Summary> {
  const { firstSeed, runCount, jobCount, signal, onLines, ...jobOptions } = options;
  const reports: SeedReport[] = [];
  const allSeeds = Array.from({ length: runCount }, (_, index) => firstSeed + index);
  const runJob = async (jobIndex: number): Promise<void> => {
    const child = fork(new URL('job.ts', import.meta.url), { execArgv: [], signal });
    child.on('message', (report: SeedReport) => {
      reports.push(report);
      if (report.lines.length > 0) onLines(report.lines);
    });
    child.send({ ...jobOptions, seeds: allSeeds.filter((_, index) => index % jobCount === jobIndex) });
    const [exitCode] = await once(child, 'close');
    if (exitCode !== 0) throw new Error(`Simulator job ${jobIndex} exited with code ${exitCode}.`);
  };
  await Promise.all(Array.from({ length: Math.min(jobCount, runCount) }, (_, jobIndex) => runJob(jobIndex)));
  reports.sort((left, right) => left.seed - right.seed);
  return {
    runs: reports.length,
    steps: reports.reduce((sum, { stepCount }) => sum + stepCount, 0),
    operations: new Set(reports.flatMap(({ operations }) => operations)).size,
    violations: reports.flatMap(({ seed, violations }) => violations.map(({ invariant }) => ({ seed, invariant }))),
  };
}
