import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type pg from 'pg';
import type { UpSummary } from '../../src/cli/local/summary.ts';
import type { Policy } from '../../src/domain/projects/policy.ts';
import { type Api, withOperations } from '../../src/protocol/api.ts';
import type { Bench } from './bench.ts';
import { createDatabase } from './database.ts';
import { Http } from './http.ts';
import { type Environment, type NodeProcess, startNode } from './node-process.ts';
import { waitUntil } from './wait.ts';
import { clearTemporal } from './workflows.ts';

export interface RunningUp extends NodeProcess<UpSummary> {
  readonly http: Http;
}

export interface Product {
  readonly http: Http;
  readonly owner: Api;
  readonly ownerToken: string;
  readonly databaseUrl: string;
  readonly sql: pg.Client;
}

export const cliFile: string = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

const unlimitedBudgets: Partial<Policy> = { 'budget.agentTurnsPerDay': 1e9, 'budget.projectTurnsPerDay': 1e9 };

/** Runs the built `watchbill up` in the measurement's home, and resolves once it is healthy. */
export async function runUpCommand(bench: Bench, env: Environment = {}): Promise<RunningUp> {
  const options = process.env.BENCH_NODE_OPTIONS?.split(/\s+/).filter(Boolean) ?? [];
  const running = await startNode<UpSummary>(bench, {
    name: 'watchbill',
    // Profiles would otherwise be deleted with the temporary directory.
    args: [`--diagnostic-dir=${process.cwd()}`, ...options, cliFile, 'up', '--json'],
    env: { WATCHBILL_HOME: join(bench.directory, 'home'), WATCHBILL_PORT: '0', ...env },
  });
  const http = new Http(bench.scope, running.ready.url);
  await waitUntil('Watchbill to be healthy', () =>
    http.json('/healthz').then(Boolean, () => bench.scope.signal.aborted),
  );
  return { ...running, http };
}

/** Watchbill on the run's PostgreSQL and Temporal, with a database and a task queue of its own. */
export async function startProduct(
  bench: Bench,
  policy: Partial<Policy> = {},
  env: Environment = {},
): Promise<Product> {
  const { url, sql } = await createDatabase(bench);
  bench.scope.defer(() => clearTemporal(bench));
  const { http, ready } = await runUpCommand(bench, {
    ...env,
    DATABASE_URL: url,
    TEMPORAL_ADDRESS: bench.temporalAddress,
    WATCHBILL_TASK_QUEUE: bench.name,
    WATCHBILL_WORKFLOW_PREFIX: `${bench.name}/`,
  });
  const ownerToken = readFileSync(ready.tokenFile, 'utf8').trim();
  const owner = createApi(http, ownerToken);
  await owner.policy.set({ values: { ...unlimitedBudgets, ...policy } });
  return { http, owner, ownerToken, databaseUrl: url, sql };
}

export async function addProject({ owner }: Product, name: string, policy: Partial<Policy>): Promise<void> {
  await owner.projects.create({ name });
  await owner.policy.set({ project: name, values: { ...unlimitedBudgets, ...policy } });
}

export function createApi(http: Http, token: string): Api {
  return withOperations({}, (name, input) => http.json(`/api/v1/${name}`, token, input));
}

export async function countOpenElections({ owner }: Product): Promise<number | undefined> {
  return (await owner.status.get()).queues.find(({ name }) => name === 'elections')?.pending;
}
