import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openConnection } from '../../../src/db/connection.ts';
import { migrations } from '../../../src/db/migrations/index.ts';
import { applyReplacements, invertReplacements } from '../../releases/placeholders.ts';
import { startServices } from '../../releases/services.ts';
import { loadDump } from '../../releases/upgraded-fleet.ts';
import { query, useDatabase } from '../../support/database.ts';
import { install, sharedServers } from '../../support/installation.ts';

const releaseDirectory = 'test/releases/0.1.0';
const databaseUrl = useDatabase({ migrated: false });
const restoredUrl = useDatabase({ migrated: false });
const emptyUrl = useDatabase({ migrated: false });

function readBackup(file: string) {
  const lines = gunzipSync(readFileSync(file)).toString().trimEnd().split('\n');
  const [header, ...batches] = lines.slice(0, -1).map((line) => JSON.parse(line));
  return { header, rows: batches.flatMap(({ table, rows }) => rows.map((row: string) => `${table} ${row}`)).sort() };
}

const releaseHeader = readBackup(join(releaseDirectory, 'backup.jsonl.gz')).header;

const listBackups = (directory: string) => readdirSync(directory).filter((name) => name.includes('.jsonl.gz'));

const listMigrations = async (url: string) =>
  (await query(url, 'select name from watchbill.migrations order by name')).map(({ name }) => name);

async function installOnReleasedDatabase() {
  const { placeholders } = await startServices();
  const dump = readFileSync(join(releaseDirectory, 'database.sql'), 'utf8');
  await loadDump(databaseUrl, applyReplacements(dump, invertReplacements(placeholders)));
  return install(sharedServers(databaseUrl));
}

test('up backs up a 0.1.0 database in the 0.1.0 schema, once, before it migrates', async () => {
  const { cwd, home, run, watchbill } = await installOnReleasedDatabase();
  await run('backup', 'expected.gz');
  const expected = readBackup(join(cwd, 'expected.gz'));

  const { exitCode, stderr } = await watchbill('up', '--detach');
  expect(exitCode, stderr).toBe(0);
  const backupNames = listBackups(home.root);
  expect(backupNames).toEqual([expect.stringMatching(/^before-upgrade-\d{8}T\d{6}Z\.jsonl\.gz$/)]);
  const file = join(home.root, backupNames[0]);
  expect(stderr).toContain(file);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readBackup(file)).toEqual(expected);
  // 0.1.0 refuses a backup whose header has another format version or a migration that it lacks.
  expect(readBackup(file).header).toEqual(releaseHeader);
  expect(await listMigrations(databaseUrl)).toEqual(Object.keys(migrations));

  await run('down');
  expect(await watchbill('up', '--detach')).toMatchObject({ exitCode: 0 });
  expect(listBackups(home.root)).toEqual(backupNames);
  await run('down');

  expect(await install({ DATABASE_URL: restoredUrl }).run('restore', file)).toContain(
    `Restored ${expected.rows.length} rows.`,
  );
});

test('up does not migrate if the backup fails', async () => {
  const { home, watchbill } = await installOnReleasedDatabase();
  // The backup reads this table and the migration does not, so the lock fails only the backup.
  await using client = await openConnection(databaseUrl);
  await client.query('create table watchbill.locked (id int)');
  await client.query('begin; lock table watchbill.locked');
  const starting = watchbill('up', '--detach');
  const cancelBlockedQuery = `select pg_cancel_backend(pid) from pg_stat_activity
    where datname = current_database() and application_name = 'watchbill backup' and wait_event_type = 'Lock'`;
  await expect.poll(() => query(databaseUrl, cancelBlockedQuery), { timeout: 45_000, interval: 100 }).toHaveLength(1);

  expect(await starting).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/backup before the migration \S+-breaking failed, so the database was not migrated/),
  });
  expect(await listMigrations(databaseUrl)).toEqual(releaseHeader.migrations);
  expect(listBackups(home.root)).toEqual([]);
});

test('up deletes its backup if the migration fails and leaves the database unchanged', async () => {
  const { home, watchbill } = await installOnReleasedDatabase();
  await query(databaseUrl, 'create table watchbill.waits (id int)');
  expect(await watchbill('up', '--detach')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('could not be migrated, and is unchanged'),
  });
  expect(await listMigrations(databaseUrl)).toEqual(releaseHeader.migrations);
  expect(listBackups(home.root)).toEqual([]);
});

test('up takes no backup of a new database', async () => {
  const { home, watchbill } = install(sharedServers(emptyUrl));
  expect(await watchbill('up', '--detach')).toMatchObject({ exitCode: 0 });
  expect(await listMigrations(emptyUrl)).toEqual(Object.keys(migrations));
  expect(listBackups(home.root)).toEqual([]);
});
