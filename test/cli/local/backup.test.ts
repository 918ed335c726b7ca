import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createClient } from '../../../src/client.ts';
import { query, useDatabase } from '../../support/database.ts';
import { hour, useFleet } from '../../support/fleet.ts';
import { install } from '../../support/installation.ts';

const start = useFleet();
const copyUrl = useDatabase({ migrated: false });

const idGap = 1_000;

async function listRows(url: string) {
  const tables = await query(url, `select tablename from pg_tables where schemaname = 'watchbill' order by 1`);
  const selects = tables.map(
    ({ tablename }) => `select '${tablename}' as name, to_jsonb(t.*) as row from watchbill.${tablename} t`,
  );
  return query(url, `${selects.join(' union all ')} order by 1, 2`);
}

const omitOutbox = (rows: Awaited<ReturnType<typeof listRows>>) =>
  rows.filter(({ name }) => name !== 'workflow_outbox');

test('a backup of a running fleet restores to the same rows and an equal report', async () => {
  const fleet = await start();
  const [a, b] = await fleet.lobby('a', 'b');
  await fleet.say('Quotes " and \\ and (parens), {braces}\nand NULL and \u2028 and \u2029 and 日本語');
  await a.claim(await fleet.item('Left idle'));
  await b.report(await fleet.item('Stuck'), 'blocked');
  await fleet.owner.topics.record({ run: 'one', topics: [{ name: 'A topic' }] });
  await Promise.all([a.disconnect(), b.disconnect()]);
  await fleet.advanceClock(hour);
  const report = await fleet.owner.report.get();
  expect(report.findings).not.toEqual([]);

  const source = install({ DATABASE_URL: fleet.options.databaseUrl });
  const file = join(source.cwd, 'a backup.gz');
  await source.run('backup', file);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await source.watchbill('backup', file)).stderr).toContain('exists');
  expect((await source.watchbill('restore', file, '--replace')).stderr).toContain('Watchbill is running');

  const target = install({ DATABASE_URL: copyUrl });
  await target.run('restore', file);
  const restoredRows = await listRows(copyUrl);
  const expectedRows = omitOutbox(await listRows(fleet.options.databaseUrl)).map(({ name, row }) => ({
    name,
    row: name === 'items' ? { ...row, fence_gap: idGap } : row,
  }));
  expect(omitOutbox(restoredRows)).toEqual(expectedRows);
  const expectedWorkflows = await query(
    fleet.options.databaseUrl,
    `select kind, subject from watchbill.workflow_outbox
    union select workflow_kind, workflow_subject from watchbill.waits where workflow_kind is not null order by 1, 2`,
  );
  expect(expectedWorkflows).not.toEqual([]);
  expect(await query(copyUrl, 'select kind, subject from watchbill.workflow_outbox order by 1, 2')).toEqual(
    expectedWorkflows,
  );
  expect((await target.watchbill('restore', file)).stderr).toContain('--replace');

  const [whole, damaged] = [readFileSync(file), join(source.cwd, 'damaged.gz')];
  const withoutEnd = gzipSync(gunzipSync(whole).toString().split('\n').slice(0, -2).join('\n'));
  for (const bytes of [whole.subarray(0, -40), withoutEnd, 'plain text']) {
    writeFileSync(damaged, bytes);
    expect((await target.watchbill('restore', damaged, '--replace')).stderr).toContain('not a whole Watchbill backup');
  }
  expect(await listRows(copyUrl)).toEqual(restoredRows);

  await using copy = Object.assign(await createClient({ ...fleet.options, databaseUrl: copyUrl }), {
    [Symbol.asyncDispose]: () => copy.close(),
  });
  expect(await copy.report.get()).toEqual(report);
  const nextId = Number((await fleet.item('Next')).replace('WB-', ''));
  expect((await copy.items.create({ title: 'Next' })).ref).toBe(`WB-${nextId + idGap}`);
});

test('a private database moves to another home', async () => {
  const [old, fresh] = [install(), install()];
  expect((await old.watchbill('backup')).stderr).toContain('There is no database');
  await old.watchbill('up', '--detach');
  await old.run('item', 'add', 'Survives the move');
  const { file } = JSON.parse(await old.run('backup', '--json'));
  await old.run('down');

  expect(await fresh.watchbill('restore', join(old.cwd, file))).toMatchObject({ exitCode: 0 });
  await fresh.watchbill('up', '--detach');
  expect(await fresh.run('item', 'list')).toContain('Survives the move');
});
