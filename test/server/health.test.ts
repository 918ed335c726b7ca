import { expect, test } from 'vitest';
import { minute, pollOptions, useFleet } from '../support/fleet.ts';
import { startReceiver } from '../support/web.ts';

const start = useFleet();

test('status.get, /healthz and /metrics report each queue’s drainer and oldest row age', async () => {
  const fleet = await start();
  const { url } = await fleet.serve();
  for (const status of [503, 404])
    await fleet.owner.channels.add({ kind: 'webhook', url: (await startReceiver(() => ({ status }))).url });
  await fleet.owner.notices.create({ text: 'news' });
  const hasFailed = async () => (await fleet.owner.channels.list()).channels.every(({ lastError }) => lastError);
  await expect.poll(hasFailed, pollOptions).toBe(true);
  await fleet.advanceClock(9 * minute);
  await fleet.owner.items.create({ title: 'untaken' });
  await fleet.advanceClock(minute);

  const queues = expect.arrayContaining([
    { name: 'mail', drainer: 'agent workflows', pending: 0, oldestSeconds: null },
    { name: 'available items', drainer: 'agents that take work', pending: 1, oldestSeconds: 60 },
    { name: 'notices', drainer: 'channels, or watchbill inbox', pending: 1, oldestSeconds: 600 },
    { name: 'deliveries', drainer: 'notifier workflows', pending: 1, oldestSeconds: 600 },
    { name: 'dead letters', drainer: 'watchbill channel retry', pending: 1, oldestSeconds: 600 },
  ]);
  expect(await fleet.owner.status.get()).toMatchObject({ faults: [], queues });
  expect(await (await fetch(`${url}/healthz`)).json()).toEqual({ status: 'ok', queues });
  const metrics = await fetch(`${url}/metrics`);
  expect(metrics.headers.get('content-type')).toContain('text/plain');
  expect((await metrics.text()).split('\n')).toEqual(
    expect.arrayContaining([
      'watchbill_healthy 1',
      'watchbill_queue_pending{queue="deliveries",drainer="notifier workflows"} 1',
      'watchbill_queue_oldest_seconds{queue="deliveries",drainer="notifier workflows"} 600',
      'watchbill_queue_oldest_seconds{queue="mail",drainer="agent workflows"} 0',
    ]),
  );
});

test.each(['disk_full', 'read_only_sql_transaction'])(
  '/healthz returns 503 while writes fail with %s',
  async (errorCode) => {
    const fleet = await start();
    const { url } = await fleet.serve();
    await fleet.sql(`
    create or replace function refuse_write() returns trigger language plpgsql
    as $$ begin raise 'write refused' using errcode = '${errorCode}'; end $$;
    create trigger refuse_write before insert on watchbill.items execute function refuse_write()`);
    const failure = await fleet.item('unstored').catch((error) => error);
    await fleet.sql('drop trigger refuse_write on watchbill.items');

    expect(failure).toMatchObject({ code: 'database_unavailable' });
    const response = await fetch(`${url}/healthz`);
    expect(response.status).toBe(503);
    expect((await response.json()).error.message).toContain('refusing writes (write refused)');
    await fleet.advanceClock(minute);
    expect((await fetch(`${url}/healthz`)).status).toBe(200);
  },
);
