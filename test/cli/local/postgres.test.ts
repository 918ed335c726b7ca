import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startPostgres } from '../../../src/cli/local/postgres.ts';
import { choosePostgres } from '../../../src/cli/local/postgres-version.ts';
import { getIdentityPid } from '../../../src/cli/local/process-identity.ts';
import { daemonIn, daemonOptions, pollOptions, query, scratchDirectory } from './support.ts';

test('the private database is durable, uses UTF-8 and requires its password', async () => {
  const options = daemonOptions();
  const { url, stop } = await startPostgres(options);
  onTestFinished(stop);

  const facts = await query(url, `SELECT current_setting('fsync') AS fsync, lower('É') AS lowered, length('é')`);
  expect(facts).toEqual([{ fsync: 'on', lowered: 'é', length: 1 }]);
  await expect(query(url.replace(/:\w+@/, ':guess@'), 'SELECT 1')).rejects.toThrow('password authentication failed');
  for (const directory of [options.directory, dirname(options.directory)]) {
    expect(statSync(directory).mode & 0o777).toBe(0o700);
  }
});

test('a killed PostgreSQL restarts on the same address with its data', async () => {
  const options = daemonOptions();
  const { url, stop } = await startPostgres(options);
  onTestFinished(stop);
  await query(url, 'CREATE TABLE kept AS SELECT 7 AS value');

  process.kill(getIdentityPid(daemonIn(options.directory)), 'SIGKILL');

  await expect.poll(() => options.reports, pollOptions).toContain('PostgreSQL is running again.');
  expect(await query(url, 'TABLE kept')).toEqual([{ value: 7 }]);
});

test('data of another major version is unchanged, and the error names the upgrade step', async () => {
  const options = daemonOptions();
  const data = join(options.directory, 'data');
  mkdirSync(data, { recursive: true });
  writeFileSync(join(data, 'PG_VERSION'), '12\n');

  await expect(startPostgres(options)).rejects.toThrow(/written by PostgreSQL 12.*pg_upgrade/);
  expect(readdirSync(data)).toEqual(['PG_VERSION']);
});

test('choosePostgres selects 17 for data that 17 wrote, although 18 is cached', async () => {
  const [cache, bin, data] = [scratchDirectory(), scratchDirectory(), scratchDirectory()];
  // Stands in for conda-forge. Its last two arguments are the prefix and `postgresql=MAJOR`.
  const micromamba = `#!/bin/sh
shift $(($# - 2))
mkdir -p "$1/bin"
printf '#!/bin/sh\\necho "postgres (PostgreSQL) %s.1"' "\${2#*=}" > "$1/bin/postgres"
chmod +x "$1/bin/postgres"`;
  writeFileSync(join(bin, 'micromamba'), micromamba, { mode: 0o755 });
  vi.stubEnv('PATH', `${bin}:/bin`);
  const chooseVersion = async (major: number): Promise<string> => {
    writeFileSync(join(data, 'PG_VERSION'), `${major}\n`);
    const file = await choosePostgres(data, undefined, { directory: data, cache, report: () => {} });
    return execFileSync(file, ['--version'], { encoding: 'utf8' });
  };

  expect(await chooseVersion(18)).toContain('(PostgreSQL) 18.');
  expect(await chooseVersion(17)).toContain('(PostgreSQL) 17.');
});
