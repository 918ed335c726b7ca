import { WatchbillError } from '../common/errors.ts';
import type { Database } from './database.ts';
import { migrations } from './migrations/index.ts';
import { applyMigrations } from './migrator.ts';
import { sql } from './sql.ts';

/** Which of this release's migrations the database lacks. Refuses a database that is past a breaking one. */
async function listMissingMigrations(database: Database): Promise<string[]> {
  const [table] = await database.query(
    sql<{ name: string | null }>`select to_regclass('watchbill.migrations')::text as name`,
  );
  const rows = table?.name ? await database.query(sql<{ name: string }>`select name from watchbill.migrations`) : [];
  const applied = rows.map(({ name }) => name);

  // Unknown migrations come from a newer release. Additive ones are allowed, which permits a rolling upgrade.
  const newer = applied.filter((name) => !(name in migrations));
  const breaking = newer.find((name) => name.endsWith('-breaking'));
  if (breaking) {
    throw new WatchbillError(
      'schema_mismatch',
      `The database is at ${breaking}, which needs a newer Watchbill. Upgrade.`,
    );
  }
  return Object.keys(migrations).filter((name) => !applied.includes(name));
}

export async function requireSchema(database: Database): Promise<void> {
  const missing = await listMissingMigrations(database);
  if (missing.length > 0) {
    throw new WatchbillError(
      'schema_mismatch',
      `The database lacks the migration ${missing[0]}. Run \`watchbill migrate\`, or call migrate(), first.`,
    );
  }
}

/** Brings the `watchbill` schema up to date. Any number of processes may call it at once. */
export async function migrateSchema(database: Database): Promise<void> {
  if ((await listMissingMigrations(database)).length === 0) return;
  await applyMigrations(database.url);
}
