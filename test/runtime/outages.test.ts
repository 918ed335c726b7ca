import { expect, inject, test } from 'vitest';
import { connect } from '../../src/http/index.ts';
import { Engine } from '../../src/runtime/engine.ts';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { startLink } from '../support/web.ts';

const start = useFleet();

test('during a Temporal outage, wakes are sent and leases advance; workflows start after recovery', async () => {
  const link = await startLink(Number(inject('temporalAddress').split(':')[1]));
  const fleet = await start({
    timers: 'no-worker',
    temporal: { TEMPORAL_ADDRESS: `127.0.0.1:${link.port}` },
    watchdogSeconds: 0.1,
  });
  const [a, b] = await fleet.lobby('a', 'b');
  const { url } = await fleet.serve();
  link.cut();

  const { id } = await fleet.say('anyone?');
  expect(a.getWakeTexts()).toEqual([['anyone?']]);
  fleet.clock.ms += 91_000;
  await expect.poll(() => b.getWakeTexts(), pollOptions).toEqual([['anyone?']]);
  const health = await fetch(`${url}/healthz`);
  expect([health.status, await health.text()]).toEqual([503, expect.stringContaining('Temporal is unreachable')]);

  link.mend();
  await expect.poll(() => fleet.sql('select * from watchbill.workflow_outbox'), pollOptions).toEqual([]);
  const workflow = await fleet.temporal.workflow.getHandle((await fleet.election(id)).workflowId).describe();
  expect(workflow.status.name).toBe('RUNNING');
  await expect.poll(async () => (await fetch(`${url}/healthz`)).status, pollOptions).toBe(200);
});

test('during a database outage, calls return database_unavailable; wakes are delivered after recovery', async () => {
  const fleet = await start();
  const { token } = await fleet.owner.agents.create({ name: 'a', role: '' });
  const databaseUrl = new URL(fleet.options.databaseUrl);
  const link = await startLink(Number(databaseUrl.port));
  databaseUrl.port = String(link.port);
  const engine = await fleet.startEngine({ databaseUrl: databaseUrl.href });
  const server = await fleet.serve(engine);
  const texts: string[] = [];
  const listening = await connect({ ...server, token }).listen((wake) => texts.push(wake.messages[0].text));

  link.cut();
  await expect(connect(server).status.get()).rejects.toMatchObject({ code: 'database_unavailable' });
  expect((await fetch(`${server.url}/healthz`)).status).toBe(503);
  await fleet.owner.messages.send({ to: 'a', text: 'sent meanwhile' });

  link.mend();
  await expect.poll(() => texts, pollOptions).toEqual(['sent meanwhile']);
  expect((await connect(server).status.get()).faults).toEqual([]);
  await listening.close();
});

test('the watchdog marks a stopped process’s agents reconnecting, then unreachable', async () => {
  const fleet = await start({ watchdogSeconds: 0.1 });
  await fleet.owner.agents.create({ name: 'a', role: '' });
  const [{ id }] = await fleet.sql('select id from watchbill.agents');
  const other = await Engine.start(fleet.options);
  await other.streams.open(id, { send: () => undefined, end: () => undefined });
  const availability = async () => (await fleet.owner.agents.list()).agents[0].availability;
  expect(await availability()).toBe('free');

  fleet.clock.ms += 8 * 3_600_000;
  await other.stop();
  await expect.poll(availability, pollOptions).toBe('reconnecting');
  fleet.clock.ms += 60_000;
  expect(await availability()).toBe('unreachable');
});

test('status.get reports a missing Temporal namespace by name', async () => {
  const fleet = await start({
    temporal: { TEMPORAL_ADDRESS: inject('temporalAddress'), TEMPORAL_NAMESPACE: 'missing' },
  });
  expect((await fleet.owner.status.get()).faults).toEqual([expect.stringContaining('missing')]);
});
