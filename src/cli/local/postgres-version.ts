import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { WatchbillError } from '../../common/errors.ts';
import type { DaemonOptions } from './daemon.ts';
import type { Account } from './postgres-account.ts';
import { fetchProgram, findProgram } from './program-cache.ts';
import { postgresPrograms } from './programs.ts';

interface Installation {
  readonly file: string;
  readonly major: number;
}

const majorMin = 15;

/** Returns the `postgres` executable whose major version matches `dataDirectory`, or the newest if it has no data. */
export async function choosePostgres(
  dataDirectory: string,
  account: Account | undefined,
  options: DaemonOptions,
): Promise<string> {
  const versionFile = join(dataDirectory, 'PG_VERSION');
  const dataMajor = existsSync(versionFile) ? Number(readFileSync(versionFile, 'utf8')) : undefined;
  const matchesDataVersion = ({ major }: { readonly major: number }): boolean =>
    dataMajor === undefined || major === dataMajor;

  const files = postgresPrograms.flatMap((program) => findProgram(program, options.cache));
  const installed = (await selectCompatibleInstallation(files, account)).find(matchesDataVersion);
  if (installed) return installed.file;

  const program = postgresPrograms.find(matchesDataVersion);
  if (!program) {
    throw new WatchbillError(
      'start_failed',
      `${dataDirectory} was written by PostgreSQL ${dataMajor}, which this machine cannot run. The data is untouched. Install PostgreSQL ${dataMajor} to go on as before, or upgrade the data with pg_upgrade as docs/running.md describes.`,
    );
  }
  const fetched = (await selectCompatibleInstallation([await fetchProgram(program, options)], account)).find(
    matchesDataVersion,
  );
  if (fetched) return fetched.file;
  throw new WatchbillError(
    'start_failed',
    `The ${program.name} in ${options.cache} does not run. If you are root, set WATCHBILL_CACHE to a directory that every account can read. Otherwise install ${program.name}, or set WATCHBILL_DATABASE_URL.`,
  );
}

/** Returns the installations that `account` can run and that are at least `majorMin`, newest first. */
async function selectCompatibleInstallation(
  files: readonly string[],
  account: Account | undefined,
): Promise<Installation[]> {
  const installations = await Promise.all(
    [...new Set(files.map((file) => realpathSync(file)))].map(async (file): Promise<Installation> => {
      const { stdout } = await execa({ ...account, cwd: '/', reject: false })`${file} --version`;
      return { file, major: Number(/\(PostgreSQL\) (\d+)/.exec(stdout ?? '')?.[1]) };
    }),
  );
  return installations.filter(({ major }) => major >= majorMin).sort((a, b) => b.major - a.major);
}
