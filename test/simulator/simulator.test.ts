import { expect, inject, test } from 'vitest';
import { runBatch } from './batch.ts';

test('the simulator finds no violation in seeds 1 to 20', async ({ signal }) => {
  const lines: string[] = [];
  const summary = await runBatch({
    postgresUrl: inject('postgresUrl'),
    firstSeed: 1,
    runCount: 20,
    jobCount: 1,
    isShrinking: false,
    isVerbose: false,
    invariant: undefined,
    signal,
    onLines: (newLines) => lines.push(...newLines),
  });

  expect(lines, 'Shrink one with `npm run simulate -- --seed N --runs 1`').toEqual([]);
  expect(summary).toMatchObject({ runs: 20, violations: [] });
  expect(summary.operations).toBeGreaterThanOrEqual(70);
}, 480_000);
