import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { useDatabase } from '../../support/database.ts';
import { install, sharedServers } from '../../support/installation.ts';
import { startReceiver } from '../../support/web.ts';
import { query } from './support.ts';

const applicationUrl = useDatabase({ migrated: false });
const externalUrls = { none: useDatabase({ migrated: false }), stale: useDatabase({ migrated: false }) };

test('no command connects to the database or Temporal of another application’s .env', async () => {
  const { cwd, home, watchbill, run } = install();
  const temporal = await startReceiver();
  writeFileSync(join(cwd, '.env'), `DATABASE_URL=${applicationUrl}\nTEMPORAL_ADDRESS=127.0.0.1:${temporal.port}\n`);

  for (const command of ['migrate', 'server', 'worker', 'backup']) {
    expect(await watchbill(command)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('WATCHBILL_DATABASE_URL'),
    });
  }
  expect(await run('up', '--detach')).toContain('ignores DATABASE_URL, TEMPORAL_ADDRESS in .env');
  expect([home.postgres, home.temporal].map(existsSync)).toEqual([true, true]);
  await run('backup', 'backup.gz');
  await run('down');
  await run('restore', '--replace', 'backup.gz');
  await run('up', '--detach');

  expect(await query(applicationUrl, `select from pg_namespace where nspname = 'watchbill'`)).toEqual([]);
});

test.each(['none', 'stale'] as const)(
  'a home that last ran on an external database stops until one is selected (private database: %s)',
  async (privateDatabase) => {
    const { DATABASE_URL: url, ...variables } = sharedServers(externalUrls[privateDatabase]);
    const { cwd, watchbill, run } = install(variables);
    const envFile = join(cwd, '.env');
    const runUp = async (...command: string[]): Promise<string> => {
      await run('up', '--detach');
      const output = await run(...command);
      await run('down');
      return output;
    };
    if (privateDatabase === 'stale') await runUp('agent', 'list');
    writeFileSync(envFile, `WATCHBILL_DATABASE_URL=${url}`);
    await runUp('agent', 'add', 'ada', '--role', 'Databases');
    await run('backup', 'backup.gz');

    writeFileSync(envFile, `DATABASE_URL=${url}`);
    for (const command of [['up', '--detach'], ['backup'], ['restore', 'backup.gz']]) {
      expect(await watchbill(...command)).toMatchObject({
        exitCode: 1,
        stderr: expect.stringMatching(/last ran on an external database.*Set WATCHBILL_DATABASE_URL/),
      });
    }
    if (privateDatabase === 'none') {
      rmSync(envFile);
      expect((await watchbill('up', '--detach')).stderr).toContain('last ran on an external database');
    }

    writeFileSync(envFile, `DATABASE_URL=${url}\nWATCHBILL_DATABASE_URL=private`);
    await run('restore', '--replace', 'backup.gz');
    expect(await runUp('agent', 'list')).toContain('ada');
    writeFileSync(envFile, `DATABASE_URL=${url}`);
    expect(await runUp('agent', 'list')).toContain('ada');
  },
);

test('a replica stops if only an unprefixed name in .env selects its Temporal', async () => {
  const { cwd, watchbill } = install({ DATABASE_URL: applicationUrl });
  writeFileSync(join(cwd, '.env'), `TEMPORAL_ADDRESS=${inject('temporalAddress')}`);
  expect(await watchbill('worker')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('set WATCHBILL_TEMPORAL_ADDRESS'),
  });
});
