import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { getErrorMessage } from '../src/common/errors.ts';
import { runMeasurement, startBench } from './harness/bench.ts';
import { formatTable, type Result } from './harness/result.ts';
import { Scope } from './harness/scope.ts';
import { defaultNames, type Row, rows } from './rows/index.ts';

interface RunOptions {
  readonly selectedRows: ReadonlyMap<string, Row>;
  readonly json: boolean;
  readonly seed: number;
}

function parseOptions(): RunOptions {
  try {
    const { values, positionals } = parseArgs({ options: { json: { type: 'boolean' } }, allowPositionals: true });
    const unknown = positionals.find((name) => !rows.has(name));
    if (unknown !== undefined) throw new Error(`Unknown row "${unknown}".`);
    const seed = Number(process.env.BENCH_SEED || randomInt(2 ** 32));
    if (!Number.isSafeInteger(seed)) throw new Error('BENCH_SEED must be a whole number.');
    const names = positionals.length > 0 ? positionals : defaultNames;
    const selectedRows = new Map([...rows].filter(([name]) => names.includes(name)));
    return { selectedRows, json: values.json ?? false, seed };
  } catch (error) {
    console.error(`${getErrorMessage(error)}

Usage: npm run bench -- [NAME…] [--json]
Names: ${[...rows.keys()].join(', ')}

  BENCH_SEED=N                   repeats the inputs of an earlier run
  BENCH_NODE_OPTIONS=--cpu-prof  is given to Watchbill's process, whose profiles land in this directory`);
    process.exit(1);
  }
}

async function measureRows(scope: Scope, { selectedRows, seed }: RunOptions): Promise<Result[]> {
  const bench = await startBench(scope, seed);
  const results: Result[] = [];
  for (const [name, row] of selectedRows) results.push(...(await runMeasurement(bench, name, row)));
  return results;
}

const runOptions = parseOptions();
const run = new Scope();
// Not `once`: under npm a Ctrl-C arrives twice, and the second would interrupt the cleanup.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => run.fail(`Stopped by ${signal}.`));
process.on('uncaughtException', (error) => run.fail(error));

try {
  console.log(`Seed ${runOptions.seed}`);
  const results = await run.run(() => measureRows(run, runOptions));
  console.log(`\n${formatTable(results)}`);
  if (runOptions.json) console.log(JSON.stringify({ seed: runOptions.seed, rows: results }));
} catch (error) {
  console.error('The benchmark failed, so its results are invalid.\n', error);
  // In-flight load may still hold timers.
  process.exit(1);
}
