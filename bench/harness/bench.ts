import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import { startPostgres } from '../../src/cli/local/postgres.ts';
import { startTemporal } from '../../src/cli/local/temporal.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { Random } from './random.ts';
import { Scope } from './scope.ts';

/** The context of one measurement. PostgreSQL and Temporal are shared by the run; the other fields are per measurement. */
export interface Bench {
  readonly postgresUrl: string;
  readonly temporalAddress: string;
  readonly temporal: Client;
  readonly seed: number;
  /** Also the name of the measurement's database and task queue. */
  readonly name: string;
  readonly directory: string;
  readonly scope: Scope;
  readonly random: Random;
}

export type Measurement<Value> = (bench: Bench) => Promise<Value>;

const measurementTimeoutMs = 300_000;

export async function startBench(scope: Scope, seed: number): Promise<Bench> {
  const directory = mkdtempSync(join(tmpdir(), 'watchbill-bench-'));
  scope.defer(() => rmSync(directory, { recursive: true, force: true }));
  const shared = { cache: loadSettings().cache, report: console.error, signal: scope.signal };
  const [postgres, { address }] = await Promise.all([
    scope.manage(startPostgres({ ...shared, directory: join(directory, 'postgres') })),
    scope.manage(startTemporal({ ...shared, directory: join(directory, 'temporal') })),
  ]);
  const connection = Connection.lazy({ address });
  scope.defer(() => connection.close());
  const servers = { postgresUrl: postgres.url, temporalAddress: address, temporal: new Client({ connection }) };
  return { ...servers, seed, name: 'bench', directory, scope, random: new Random(seed, 'bench') };
}

/** Runs `measure` in a new scope and directory, then stops everything that it started. */
export async function runMeasurement<Value>(outer: Bench, name: string, measure: Measurement<Value>): Promise<Value> {
  outer.scope.signal.throwIfAborted();
  console.error(`Measuring ${name}…`);
  const directory = join(outer.directory, name);
  mkdirSync(directory);
  const scope = new Scope();
  const timer = setTimeout(
    () => scope.fail(new Error(`${name} took over ${measurementTimeoutMs} ms.`)),
    measurementTimeoutMs,
  );
  scope.defer(() => clearTimeout(timer));

  const running = scope.run(() => measure({ ...outer, name, directory, scope, random: new Random(outer.seed, name) }));
  outer.scope.defer(() => {
    scope.fail(outer.scope.signal.reason);
    return Promise.allSettled([running]);
  });
  return running;
}

/** Caches a measurement that several rows use. Call it before starting any process, so that the two share no CPU. */
export function cachePerRun<Value>(name: string, measure: Measurement<Value>): Measurement<Value> {
  let metric: Promise<Value> | undefined;
  return (bench) => (metric ??= runMeasurement(bench, name, measure));
}
