import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { afterAll, beforeAll, inject } from 'vitest';

const pools = new Map<string, pg.Pool>();

function poolOf(url: string) {
  // Ignore pool errors: some tests terminate every connection to their database.
  const pool =
    pools.get(url) ?? new pg.Pool({ connectionString: url, allowExitOnIdle: true }).on('error', () => undefined);
  pools.set(url, pool);
  return pool;
}

export async function query(url: string, text: string, values: unknown[] = []) {
  return (await poolOf(url).query(text, values)).rows;
}

/** Creates a database for this test file on the shared server, and returns its URL. */
export function useDatabase({ migrated = true } = {}) {
  const name = `test_${randomUUID().replaceAll('-', '')}`;
  const url = Object.assign(new URL(inject('postgresUrl')), { pathname: name }).href;
  beforeAll(() =>
    query(inject('postgresUrl'), `create database ${name} template ${migrated ? 'migrated' : 'template1'}`),
  );
  afterAll(async () => {
    await poolOf(url).end();
    await query(inject('postgresUrl'), `drop database ${name} with (force)`);
  });
  return url;
}

/** Resets all tables to their state after a fresh migration. */
export async function emptyDatabase(url: string) {
  const tables = await query(
    url,
    `select tablename from pg_tables where schemaname = 'watchbill' and tablename !~ '^migration'`,
  );
  const deletes = tables.map(({ tablename }) => `delete from watchbill.${tablename};`).join('');
  await query(
    url,
    `set local session_replication_role = replica; ${deletes}
    insert into watchbill.projects (name, name_key) values ('default', 'default')`,
  );
}
