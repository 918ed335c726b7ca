import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import { openConnection } from '../../db/connection.ts';
import { migrations } from '../../db/migrations/index.ts';
import { applyMigrations } from '../../db/migrator.ts';
import { writeBackupFile } from './backup.ts';
import type { Home } from './home.ts';

/**
 * If a `-breaking` migration is pending on an existing schema, writes a backup into `home` and then migrates, because
 * the previous release cannot run on the result. Returns the backup's path, or undefined if none is pending.
 */
export async function upgradeWithBackup(url: string, home: Home, signal: AbortSignal): Promise<string | undefined> {
  const migration = await findPendingBreakingMigration(url);
  if (migration === undefined) return undefined;

  const file = join(home.root, `before-upgrade-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.jsonl.gz`);
  try {
    await writeBackupFile(url, file, signal);
  } catch (cause) {
    const message = `The backup before the migration ${migration} failed, so the database was not migrated: ${getErrorMessage(cause)}. Check that the database is readable and that ${home.root} is writable and has free space, then run \`watchbill up\` again.`;
    throw new WatchbillError('start_failed', message, { cause });
  }

  try {
    await applyMigrations(url);
  } catch (error) {
    // A service manager retries a failed start, and one backup per attempt would fill the disk.
    const isUnchanged = (await findPendingBreakingMigration(url).catch(() => undefined)) === migration;
    if (isUnchanged) rmSync(file, { force: true });
    throw error;
  }
  return file;
}

/** Undefined for a new database, which has no data to back up. */
async function findPendingBreakingMigration(url: string): Promise<string | undefined> {
  await using client = await openConnection(url);
  const table = await client.query(`select from pg_tables where schemaname = 'watchbill' and tablename = 'migrations'`);
  if (table.rowCount === 0) return undefined;
  const { rows: applied } = await client.query<{ name: string }>('select name from watchbill.migrations');
  if (applied.length === 0) return undefined;
  return Object.keys(migrations).find(
    (name) => name.endsWith('-breaking') && !applied.some((row) => row.name === name),
  );
}
