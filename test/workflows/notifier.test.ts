import { expect, test } from 'vitest';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { startReceiver } from '../support/web.ts';

const start = useFleet();

test('the notifier retries failures, has no secret or text in its history, and ends with its channel', async () => {
  const fleet = await start({ timers: 'workflows', policy: { 'notices.backoffSeconds': 0.2 } });
  const { url, received } = await startReceiver((_, index) => ({ status: index < 3 ? 503 : 200 }));
  const { id } = await fleet.owner.channels.add({ kind: 'webhook', url: `${url}/hush` });
  for (const text of ['hush one', 'hush two']) await fleet.owner.notices.create({ text });
  await expect.poll(fleet.notices, pollOptions).toMatchObject([{ state: 'delivered' }, { state: 'delivered' }]);
  expect(received.map(({ body }) => JSON.parse(body).text)).toEqual([...Array(4).fill('hush one'), 'hush two']);

  const workflow = fleet.temporal.workflow.getHandle(`${fleet.options.workflowPrefix}notifier/${id}`);
  await expect.poll(() => workflow.query('status'), pollOptions).toEqual({ state: 'idle' });
  await fleet.owner.channels.remove({ id });
  await workflow.result();
  const history = JSON.stringify(await workflow.fetchHistory());
  const payloads = [...history.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data)).join();
  expect(payloads).toContain(id);
  expect(payloads).not.toMatch(/hush|whsec_/);
  expect(fleet.warnings).toEqual([]);
});

test('/healthz returns 503 with the overdue deadline until a worker starts', async () => {
  const fleet = await start({
    timers: 'no-worker',
    clock: undefined,
    policy: { 'notices.backoffSeconds': 0.2, 'health.overdueSeconds': 1 },
  });
  const server = await fleet.serve();
  const health = () => fetch(`${server.url}/healthz`);
  const { url, received } = await startReceiver((_, index) => ({ status: index === 0 ? 503 : 200 }));
  const { id } = await fleet.owner.channels.add({ kind: 'webhook', url });
  await fleet.owner.notices.create({ text: 'news' });

  await expect.poll(async () => (await health()).status, pollOptions).toBe(503);
  const why = expect.stringMatching(`1 overdue deadline .*notifier/${id} .*Check that a worker is running`);
  expect(await (await health()).json()).toMatchObject({ error: { code: 'unhealthy', message: why } });
  expect((await fleet.owner.status.get()).faults).toEqual([why]);
  expect(await (await fetch(`${server.url}/metrics`)).text()).toContain('\nwatchbill_healthy 0\n');
  expect(received).toHaveLength(1);

  await fleet.startWorker();
  await expect.poll(fleet.notices, pollOptions).toMatchObject([{ state: 'delivered' }]);
  expect((await health()).status).toBe(200);
});
