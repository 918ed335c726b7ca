import { expect, test } from 'vitest';
import { startFaultProxy } from '../chaos/network.ts';
import { pollOptions, useFleet } from '../support/fleet.ts';

const start = useFleet();

/** Starts a second engine that holds an agent's stream and connects to the database through a fault proxy. */
async function startBehindWire(more = {}) {
  const fleet = await start();
  await fleet.owner.agents.create({ name: 'a', role: '' });
  const [{ id }] = await fleet.sql('select id from watchbill.agents');
  const { port } = new URL(fleet.options.databaseUrl);
  const wire = await startFaultProxy(() => Number(port));
  const databaseUrl = Object.assign(new URL(fleet.options.databaseUrl), { port: wire.port }).href;
  const warnings: string[] = [];
  const texts: string[] = [];
  const engine = await fleet.startEngine({ databaseUrl, warn: (_, message) => warnings.push(message), ...more });
  await engine.streams.open(id, { send: (wake) => texts.push(wake.messages[0].text), end: () => undefined });
  return { fleet, wire, warnings, texts };
}

test('retries stream registration when it fails after a database outage', async () => {
  const { fleet, wire, warnings, texts } = await startBehindWire();
  const mend = wire.cut();
  await fleet.sql(`
    update watchbill.agents set stream_hosts = '{}';
    alter table watchbill.agents add constraint refusal check (stream_hosts = '{}')`);
  await fleet.owner.messages.send({ to: 'a', text: 'sent meanwhile' });
  mend();
  await expect.poll(() => warnings, pollOptions).toContain('The wake streams could not be registered again');
  await fleet.sql('alter table watchbill.agents drop constraint refusal');
  await expect.poll(() => texts, pollOptions).toContain('sent meanwhile');
});

test('the watchdog reconnects a half-open LISTEN connection', async () => {
  const { fleet, wire, texts } = await startBehindWire({ watchdogSeconds: 0.1 });
  wire.makeHalfOpen();
  await fleet.owner.messages.send({ to: 'a', text: 'sent meanwhile' });
  await expect.poll(() => texts, pollOptions).toContain('sent meanwhile');
});
