import { expect, onTestFinished, test } from 'vitest';
import { migrate } from '../../src/client.ts';
import { DatabaseClock } from '../../src/db/clock.ts';
import { Database } from '../../src/db/database.ts';
import { requireSchema } from '../../src/db/schema.ts';
import { sql } from '../../src/db/sql.ts';
import { claimOutbox, queueSignal, releaseOutbox } from '../../src/runtime/outbox.ts';
import { query, useDatabase } from '../support/database.ts';

const url = useDatabase();
const blankUrl = useDatabase({ migrated: false });

function open(at = url) {
  const database = new Database({ url: at });
  onTestFinished(() => database.close());
  return database;
}

test('a failed unawaited tx.write rolls back the transaction with the original error', async () => {
  const attempt = open().transaction(async (tx) => {
    tx.write(sql`insert into watchbill.chains values ('twice', 0)`);
    tx.write(sql`insert into watchbill.chains values ('twice', 0)`);
  });
  await expect(attempt).rejects.toMatchObject({ code: '23505' });
  expect(await query(url, `select from watchbill.chains where id = 'twice'`)).toEqual([]);
});

test('transaction retries after a deadlock', async () => {
  const database = open();
  await query(url, `insert into watchbill.chains values ('x', 0), ('y', 0)`);
  let arrived = 0;
  const bump = (first: string, second: string) =>
    database.transaction(async (tx) => {
      await tx.all(sql`update watchbill.chains set wakes = wakes + 1 where id = ${first}`);
      arrived++;
      await expect.poll(() => arrived).toBeGreaterThanOrEqual(2);
      tx.write(sql`update watchbill.chains set wakes = wakes + 1 where id = ${second}`);
    });
  await Promise.all([bump('x', 'y'), bump('y', 'x')]);
  expect(arrived).toBe(3);
  expect(await query(url, 'select wakes from watchbill.chains')).toEqual([{ wakes: 2 }, { wakes: 2 }]);
});

test('outbox rows coalesce, are deleted only at the claimed version, and are dropped if finished unsent', async () => {
  const database = open();
  const signal = (kind, subject = 'a') =>
    database.transaction(async (tx) => queueSignal(tx, { kind: 'election', subject }, kind));
  const run = (work) => database.transaction(work);
  const claim = () => database.transaction((tx) => claimOutbox(tx, 10, 0));
  await signal('start', 'quick');
  await signal('finish', 'quick');
  await signal('start');
  await signal('signal');

  const [row, ...others] = await claim();
  expect([row.subject, others, await claim()]).toEqual(['a', [], []]);
  await signal('finish');
  await run(async (tx) => releaseOutbox(tx, row));
  const [again] = await claim();
  await run(async (tx) => releaseOutbox(tx, again));
  expect(await query(url, 'select from watchbill.workflow_outbox')).toEqual([]);
});

test('migrate runs concurrently, and requireSchema accepts a newer migration unless it is breaking', async () => {
  const database = open(blankUrl);
  await expect(requireSchema(database)).rejects.toThrow('migrate()');
  await Promise.all([1, 2, 3].map(() => migrate({ databaseUrl: blankUrl })));
  await query(blankUrl, `insert into watchbill.migrations values ('20990101T0000-later', '')`);
  await migrate({ databaseUrl: blankUrl });
  await requireSchema(database);
  await query(blankUrl, `insert into watchbill.migrations values ('20990102T0000-later-breaking', '')`);
  await expect(requireSchema(database)).rejects.toThrow('newer Watchbill');
});

test('DatabaseClock.adjust applies the smallest offset consistent with the database reading', () => {
  const clock = new DatabaseClock();
  clock.adjust(1_005, 1_000, 1_010);
  expect(clock.nowMs()).toBeLessThanOrEqual(Date.now());
  const before = Date.now();
  clock.adjust(61_010, 1_000, 1_010);
  expect(clock.nowMs()).toBeGreaterThanOrEqual(before + 60_000);
});
