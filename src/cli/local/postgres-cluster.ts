import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import { type Account, openDataDirectory } from './postgres-account.ts';
import { writePrivateFile } from './private-file.ts';

export interface Cluster {
  readonly postgres: string;
  readonly dataDirectory: string;
  readonly account: Account | undefined;
}

export const superuser: string = 'watchbill';

/** Creates whichever of the data directory and its password is missing, and returns the password. */
export async function prepareCluster(cluster: Cluster): Promise<string> {
  const passwordFile = join(dirname(cluster.dataDirectory), 'password');
  try {
    if (!existsSync(cluster.dataDirectory)) {
      rmSync(passwordFile, { force: true });
      await initializeCluster(cluster);
    }
    if (!existsSync(passwordFile)) writePrivateFile(passwordFile, await resetPassword(cluster));
  } catch (cause) {
    const remedy = 'Set WATCHBILL_HOME to a directory that PostgreSQL can use, or set WATCHBILL_DATABASE_URL.';
    const message = `Could not set up a database in ${cluster.dataDirectory}. ${remedy}\n${getErrorMessage(cause)}`;
    throw new WatchbillError('start_failed', message, { cause });
  }
  return readFileSync(passwordFile, 'utf8').trim();
}

async function initializeCluster({ postgres, dataDirectory, account }: Cluster): Promise<void> {
  // Initialise at `temporaryPath` and rename, so that an interrupted initdb leaves no partial `dataDirectory`.
  const temporaryPath = `${dataDirectory}.new`;
  rmSync(temporaryPath, { recursive: true, force: true, maxRetries: 5 });
  mkdirSync(temporaryPath, { mode: 0o700 });
  using data = openDataDirectory(temporaryPath, account);
  const args = [
    `--pgdata=${data.path}`,
    `--username=${superuser}`,
    '--auth-host=scram-sha-256',
    '--auth-local=reject',
    '--encoding=UTF8',
    // Byte-order collation is stable across C library upgrades. A UTF-8 ctype makes lower() handle non-ASCII text.
    '--locale=C',
    `--lc-ctype=${process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'}`,
  ];
  await execa(join(dirname(postgres), 'initdb'), args, { ...data.spawnOptions, extendEnv: false });
  renameSync(temporaryPath, dataDirectory);
}

/** Single-user mode reads the password from stdin, so no password file is shared with `account`. */
async function resetPassword({ postgres, dataDirectory, account }: Cluster): Promise<string> {
  const password = randomBytes(24).toString('hex');
  using data = openDataDirectory(dataDirectory, account);
  await execa(postgres, ['--single', '-D', data.path, '--exit_on_error=on', 'postgres'], {
    ...data.spawnOptions,
    extendEnv: false,
    input: `ALTER ROLE ${superuser} PASSWORD '${password}'\n`,
  });
  return password;
}
