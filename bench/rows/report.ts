import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { measureBareLatency } from '../baselines/bare-transaction.ts';
import type { Bench } from '../harness/bench.ts';
import { buildHistoryRowsSql, liveRowsSql } from '../harness/fleet-rows.ts';
import { computeLatency, measureElapsedMs } from '../harness/load.ts';
import { type Product, startProduct } from '../harness/product.ts';
import { checkAtMost, formatNumber, type Result } from '../harness/result.ts';

const warmUpCount = 20;
const sampleCount = 100;

async function startProductWithRows(bench: Bench, name: string, rows: string): Promise<Product> {
  const directory = join(bench.directory, name);
  mkdirSync(directory);
  const product = await startProduct({ ...bench, name: `${bench.name}_${name}`, directory });
  await product.sql.query(`set search_path = watchbill; select setseed(${(bench.seed % 2 ** 32) / 2 ** 32}); ${rows}`);
  await product.sql.query('vacuum analyze');
  return product;
}

async function readReport({ owner }: Product): Promise<void> {
  const { text, findings } = await owner.report.get();
  const idleCount = findings.filter(({ kind }) => kind === 'idle-holder').length;
  if (idleCount !== 50 || !text.includes('9000'))
    throw new Error(`Expected 50 idle holders and 9000 open items in the report:\n${text}`);
}

/** The whole report over HTTP, from two installations with the same live rows. */
export async function measureReport(bench: Bench): Promise<Result[]> {
  const { p50Ms: baseline } = await measureBareLatency(bench);
  const [withoutHistory, withHistory] = [
    await startProductWithRows(bench, 'young', liveRowsSql),
    await startProductWithRows(bench, 'old', liveRowsSql + buildHistoryRowsSql(Date.now() - 3_600_000)),
  ];
  const [withoutHistoryMs, withHistoryMs]: [number[], number[]] = [[], []];
  // Samples are interleaved, so that noise affects both equally.
  for (let n = 0; n < warmUpCount + sampleCount; n++) {
    withoutHistoryMs.push(await measureElapsedMs(() => readReport(withoutHistory)));
    withHistoryMs.push(await measureElapsedMs(() => readReport(withHistory)));
  }
  const { p50Ms, p99Ms } = computeLatency(withoutHistoryMs.slice(warmUpCount));
  const note = `1,000 sessions and 10,000 open items, p50 (p99 ${formatNumber(p99Ms)})`;
  return [
    checkAtMost({ name: 'report', value: p50Ms, unit: 'ms', baseline, target: 25 * baseline, note }),
    checkAtMost({
      name: 'report.history',
      value: computeLatency(withHistoryMs.slice(warmUpCount)).p50Ms,
      unit: 'ms',
      baseline: p50Ms,
      target: 1.2 * p50Ms,
      note: 'the same with a million finished rows behind them, p50',
    }),
  ];
}
