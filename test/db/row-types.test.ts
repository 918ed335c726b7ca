import { cpSync, mkdtempDisposableSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { useDatabase } from '../support/database.ts';
import { insertRowTypeChecks } from './row-types.ts';

const databaseUrl = useDatabase();

const wrongStatements = `import { sql } from './db/sql.ts';
export const missing = sql<{ title: string }>\`select name from watchbill.rooms\`;
export const mistyped = sql<{ name: number }>\`select name from watchbill.rooms\`;
`;

test('every declared row type matches the columns that PostgreSQL describes for its statement', async () => {
  using directory = mkdtempDisposableSync(join(tmpdir(), 'watchbill-row-types-'));
  for (const name of ['src', 'package.json', 'tsconfig.json'])
    cpSync(name, join(directory.path, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(directory.path, 'node_modules'));
  writeFileSync(join(directory.path, 'src/wrong.ts'), wrongStatements);
  const client = new pg.Client(databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());

  expect(await insertRowTypeChecks(join(directory.path, 'src'), client)).toBeGreaterThan(100);
  const { stdout } = await execa('tsc', ['--noEmit'], { cwd: directory.path, preferLocal: true, reject: false });

  expect(stdout.split('\n')).toEqual([
    expect.stringMatching(/^src\/wrong\.ts\(2,.*"title"/),
    expect.stringMatching(/^src\/wrong\.ts\(3,.*"name"/),
  ]);
});
