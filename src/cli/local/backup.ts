import { createReadStream, createWriteStream, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { createGunzip, createGzip } from 'node:zlib';
import { WatchbillError } from '../../common/errors.ts';
import { createInvalidBackupError, restoreLines, streamBackupLines } from '../../db/backup.ts';
import type { Settings } from '../../settings/settings.ts';
import { isDaemonRunning } from './daemon.ts';
import { hasPrivateDatabase, requireDatabaseSelection } from './database-selection.ts';
import { getHomePaths, type Home, lockHome } from './home.ts';
import { startPostgres } from './postgres.ts';
import type { UpSummary } from './summary.ts';

/** Backs up the database that `settings` selects to `file`, which must not exist. Returns the row count. */
export async function writeBackup(settings: Settings, file: string): Promise<number> {
  if (existsSync(file)) throw new WatchbillError('already_exists', `${file} exists. Choose another name.`);
  if (!existsSync(dirname(file))) throw new WatchbillError('not_found', `There is no directory ${dirname(file)}.`);
  const home = getHomePaths(settings.home);
  requireDatabaseSelection(settings, home);
  if (!settings.databaseUrl && !hasPrivateDatabase(home))
    throw new WatchbillError(
      'not_found',
      `There is no database in ${home.root}. Set WATCHBILL_HOME or WATCHBILL_DATABASE_URL.`,
    );

  return withDatabase(settings, (url) => writeBackupFile(url, file));
}

/** Atomically writes a backup of the database at `url` to `file`, with mode 0600. Returns the row count. */
export async function writeBackupFile(url: string, file: string, signal?: AbortSignal): Promise<number> {
  const temporaryFile = `${file}.${process.pid}.partial`;
  let rowCount = 0;
  try {
    await pipeline(
      streamBackupLines(url, (count) => {
        rowCount = count;
      }),
      createGzip(),
      createWriteStream(temporaryFile, { flags: 'wx', mode: 0o600, flush: true }),
      { signal },
    );
    renameSync(temporaryFile, file);
    return rowCount;
  } finally {
    rmSync(temporaryFile, { force: true });
  }
}

export function restoreBackup(settings: Settings, file: string, replace: boolean): Promise<number> {
  if (!existsSync(file)) throw new WatchbillError('not_found', `There is no file ${file}.`);
  // Without DATABASE_URL in .env there is one possible target: a home copied from another machine has no database yet.
  if (settings.ignoredNames.includes('DATABASE_URL')) requireDatabaseSelection(settings, getHomePaths(settings.home));
  return withDatabase(settings, (url) => restoreLines(url, readLines(file), replace));
}

async function* readLines(file: string): AsyncGenerator<string> {
  try {
    const text = createGunzip();
    // `pipeline` also destroys `text` with the error, so the iteration below throws it.
    pipeline(createReadStream(file), text).catch(() => undefined);
    yield* createInterface({ input: text });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code?.startsWith('Z_') ? createInvalidBackupError() : error;
  }
}

/** Calls `use` with `settings.databaseUrl`, or else the private database, started temporarily if `up` is not running. */
async function withDatabase<Result>(settings: Settings, use: (url: string) => Promise<Result>): Promise<Result> {
  if (settings.databaseUrl) return use(settings.databaseUrl);
  const home = getHomePaths(settings.home);
  let homeLock: Disposable;
  try {
    homeLock = lockHome(home);
  } catch (error) {
    if (!existsSync(home.upFile)) throw error;
    return use(getRunningDatabaseUrl(home));
  }
  using _homeLock = homeLock;
  const postgres = await startPostgres({
    directory: home.postgres,
    cache: settings.cache,
    report: console.error,
    output: () => undefined,
    signal: new AbortController().signal,
  });
  return await use(postgres.url).finally(() => postgres.stop());
}

function getRunningDatabaseUrl(home: Home): string {
  const { database } = JSON.parse(readFileSync(home.upFile, 'utf8')) as UpSummary;
  const passwordFile = join(home.postgres, 'password');
  if (!isDaemonRunning(home.postgres))
    throw new WatchbillError(
      'invalid_setting',
      `Watchbill is running on ${database}. Set WATCHBILL_DATABASE_URL to that database.`,
    );
  return Object.assign(new URL(database), { password: readFileSync(passwordFile, 'utf8').trim() }).href;
}
