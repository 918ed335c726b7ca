import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { restoreLines, streamBackupLines } from '../../src/db/backup.ts';
import { query, useDatabase } from '../support/database.ts';
import { pollOptions, startFleet } from '../support/fleet.ts';

const databaseUrl = useDatabase();

test('a restore signals open workflows, and reuses no reference, fence or notice id issued after the backup', async () => {
  const before = await startFleet(databaseUrl, {});
  const [agent] = await before.lobby('a');
  const backedUpRef = await before.item('In the backup');
  const { id: electionId } = await before.say('anyone?');
  await before.sql('delete from watchbill.workflow_outbox');
  const lines = await Array.fromAsync(streamBackupLines(databaseUrl, () => undefined));
  const { fence: lostFence } = await agent.claim(backedUpRef);
  const lostRef = await before.item('Lost');
  await agent.report(lostRef, 'blocked');
  const [lostNotice] = await before.notices();
  await before.engine.stop();
  const connections = `select from pg_stat_activity where datname = current_database() and application_name = 'watchbill'`;
  await expect.poll(() => query(databaseUrl, connections), pollOptions).toEqual([]);

  await restoreLines(databaseUrl, Readable.from(lines), true);
  expect(await query(databaseUrl, `select subject from watchbill.workflow_outbox where kind = 'election'`)).toEqual([
    { subject: electionId },
  ]);
  const after = await startFleet(databaseUrl, {});
  const worker = await after.agent('worker');
  const newRef = await after.item('New');
  await worker.report(newRef, 'blocked');

  expect(newRef).not.toBe(lostRef);
  expect((await worker.claim(backedUpRef)).fence).toBeGreaterThan(lostFence);
  await expect(after.owner.notices.answer({ id: lostNotice.id, text: 'Yes' })).rejects.toMatchObject({
    code: 'not_found',
  });
});
