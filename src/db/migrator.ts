import type pg from 'pg';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import { openConnection } from './connection.ts';
import { migrations } from './migrations/index.ts';

/** Every release takes this advisory lock, so that two of them never migrate at once. */
const migrationLockId = '3853314791062309107';

/** Applies the missing migrations in one transaction. */
export async function applyMigrations(url: string): Promise<void> {
  await using client = await openConnection(url);
  try {
    await client.query('begin isolation level read committed; set local statement_timeout = 0');
    await applyMissingMigrations(client);
    await client.query('commit');
  } catch (cause) {
    const message = `The database could not be migrated, and is unchanged: ${getErrorMessage(cause)}`;
    throw new WatchbillError('schema_mismatch', message, { cause });
  }
}

/** The same inside the transaction that is open on `client`. */
export async function applyMissingMigrations(client: pg.Client): Promise<void> {
  await client.query(`select pg_advisory_xact_lock(${migrationLockId})`);
  // `create schema if not exists` needs the privilege to create one even when it exists.
  const schema = await client.query(`select from pg_namespace where nspname = 'watchbill'`);
  if (schema.rowCount === 0) await client.query('create schema watchbill');
  await client.query(`
    create table if not exists watchbill.migrations (name varchar(255) primary key, "timestamp" varchar(255) not null)`);

  const { rows: applied } = await client.query<{ name: string }>('select name from watchbill.migrations');
  for (const [name, text] of Object.entries(migrations)) {
    if (applied.some((row) => row.name === name)) continue;
    await client.query(text);
    await client.query('insert into watchbill.migrations values ($1, $2)', [name, new Date().toISOString()]);
  }
}
