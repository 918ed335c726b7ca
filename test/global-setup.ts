import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import type { TestProject } from 'vitest/node';
import { startPostgres } from '../src/cli/local/postgres.ts';
import { startTemporal } from '../src/cli/local/temporal.ts';
import { applyMigrations } from '../src/db/migrator.ts';
import { ensureSandboxPrograms } from '../src/relay/sandbox/programs.ts';
import { loadSettings } from '../src/settings/settings.ts';

declare module 'vitest' {
  export interface ProvidedContext {
    /** Connects as a superuser, who may create databases. */
    postgresUrl: string;
    temporalAddress: string;
  }
}

/** Starts the one PostgreSQL and the one Temporal that all test files share. */
export default async function setup(project: TestProject): Promise<() => Promise<void>> {
  const scratch = mkdtempSync(join(tmpdir(), 'watchbill-test-'));
  const shared = { cache: loadSettings().cache, report: console.warn };
  const [postgres, temporal] = await Promise.all([
    startPostgres({ ...shared, directory: join(scratch, 'postgres') }),
    startTemporal({ ...shared, directory: join(scratch, 'temporal') }),
    ensureSandboxPrograms(shared),
  ]);
  await prepare(postgres.url);
  project.provide('postgresUrl', postgres.url);
  project.provide('temporalAddress', temporal.address);

  return async () => {
    await Promise.all([postgres.stop(), temporal.stop()]);
    rmSync(scratch, { recursive: true, force: true });
  };
}

/** Makes the template of each file's database. No test crashes this server, so it need not wait for its disk. */
async function prepare(url: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  for (const statement of ['alter system set fsync = off', 'select pg_reload_conf()', 'create database migrated'])
    await client.query(statement);
  await client.end();
  await applyMigrations(Object.assign(new URL(url), { pathname: 'migrated' }).href);
}
