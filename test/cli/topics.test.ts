import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../src/client.ts';
import { recordTopics } from '../../src/http/index.ts';
import { query } from '../support/database.ts';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';

const start = useFleet();
const gemma = 'Gemma 4 chat templates';
const found = `${gemma}\nRice`;
const unannotated = { exitCode: 0, stdout: found, stderr: expect.stringMatching(/^warning: [^\n]+$/) };

function installWithFiles(variables = {}) {
  const cli = install(variables);
  const save = (name: string, text: string) => writeFileSync(join(cli.cwd, name), text);
  const pipe = (text: string, ...args: string[]) => {
    const command = cli.watchbill('topics', 'record', ...args);
    command.stdin.end(text);
    return command;
  };
  return { ...cli, save, pipe };
}

async function startCli() {
  const fleet = await start();
  const { url, token } = await fleet.serve();
  return { ...installWithFiles({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token }), fleet, connection: { url, token } };
}

/** Simulates a PostgreSQL outage for the database at `url` only. */
async function withDatabaseDown(url: string, work: () => Promise<void>) {
  const name = new URL(url).pathname.slice(1);
  const admin = (text: string) => query(inject('postgresUrl'), text);
  await admin(`alter database ${name} allow_connections false`);
  await admin(`select pg_terminate_backend(pid) from pg_stat_activity where datname = '${name}'`);
  try {
    await work();
  } finally {
    await admin(`alter database ${name} allow_connections true`);
  }
}

test('topics record annotates lines, and cover, uncover and promote update a topic', async () => {
  const { run, pipe } = await startCli();
  expect(await pipe(found)).toMatchObject({ stdout: found, stderr: '' });
  expect((await pipe(gemma, '--run', 'tuesday')).stdout).toBe(`${gemma}  (surfaced 2nd time)`);
  expect((await pipe(gemma, '--run', 'tuesday')).stderr).toContain('recorded before');
  await run('topics', 'cover', gemma);
  expect((await pipe(`${gemma}\nGemma 4 template fixes\nGemma 4 tool calling fixes`)).stdout.split('\n')).toEqual([
    `${gemma}  (surfaced 3rd time, marked covered)`,
    `Gemma 4 template fixes  (surfaced 3rd time, marked covered, same as "${gemma}")`,
    `Gemma 4 tool calling fixes  (related to "${gemma}")`,
  ]);
  await run('topics', 'uncover', gemma);
  expect(await run('topics', 'list', '--covered')).toMatch(/^TIMES.*\n3 .* Gemma 4 template fixes$/);
  const { ref } = JSON.parse(await run('topics', 'promote', 'rice', '--json'));
  expect(await run('topics', 'list', '--open')).toMatch(new RegExp(`${ref} .* Rice`));
});

test('covering an unknown name fails, and suggests the nearest', async () => {
  const { watchbill, pipe } = await startCli();
  await pipe(found);
  expect(await watchbill('topics', 'cover', 'Gemma 4 chat')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(`Did you mean "${gemma}"?`),
  });
});

test('topics record prints its input with one warning if the server is down', async () => {
  expect(await installWithFiles().pipe(found)).toMatchObject(unannotated);
});

test('a .env file disables the topic queue, including one saved on Windows', async () => {
  const { fleet, save, pipe } = await startCli();
  await pipe(gemma);
  save('.env', '\uFEFFWATCHBILL_TOPICS = "Off" # for now\r\n');
  expect(await pipe(found)).toMatchObject({ exitCode: 0, stdout: found, stderr: '' });
  expect((await fleet.owner.topics.list()).topics).toMatchObject([{ name: gemma, times: 1 }]);
});

test('topics record reads the same topics from every file format', async () => {
  const { fleet, save, run } = await startCli();
  const files = {
    'found.txt': `\uFEFF${gemma} \r\n\r\nRice\r\n`,
    'found.md': `# Found\n\n1. **${gemma}**\n2. Rice\n`,
    'found.json': JSON.stringify([gemma, { name: 'Rice', domain: 'food' }]),
    'found.jsonl': `{"name":"${gemma}"}\r\n{"name":"Rice","domain":""}\r\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    save(name, text);
    await run('topics', 'record', name);
  }
  expect((await fleet.owner.topics.list()).topics).toMatchObject([
    { name: 'Rice', times: 4, domain: 'food' },
    { name: gemma, times: 4 },
  ]);
});

test('the command and both clients return the topics with one warning each if the database is down', async () => {
  const { fleet, pipe, connection } = await startCli();
  const client = await createClient(fleet.options);
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => undefined);
  onTestFinished(() => client.close().finally(() => warn.mockRestore()));
  const topics = [{ name: gemma }];
  expect(await client.recordTopics({ run: '1', topics })).toMatchObject({ topics: [{ times: 1 }] });
  expect(await recordTopics({ run: '2', topics }, connection)).toMatchObject({ topics: [{ times: 2 }] });

  await withDatabaseDown(fleet.options.databaseUrl, async () => {
    const run = { run: '3', topics };
    const guarded = { topics: [{ name: gemma, times: 0, match: null }], warning: { code: expect.any(String) } };
    const results = await Promise.all([pipe(found), client.recordTopics(run), recordTopics(run, connection)]);
    expect(results).toMatchObject([unannotated, guarded, guarded]);
  });
  expect(warn.mock.calls.filter(([text]) => String(text).includes('not annotated'))).toHaveLength(2);
});
