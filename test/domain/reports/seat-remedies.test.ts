import { expect, test } from 'vitest';
import { type Fleet, hour, useFleet } from '../../support/fleet.ts';

const start = useFleet();

function markHoldersGone(fleet: Fleet) {
  const text = 'update watchbill.sessions set gone_at = $1 where id in (select holder_session_id from watchbill.items)';
  return fleet.sql(text, [new Date(fleet.clock.ms)]);
}

test('report.mend by a seat is recorded under the seat’s name', async () => {
  const fleet = await start({ policy: { 'sessions.staleHours': 1_000 } });
  await fleet.owner.chief.set({ brain: 'off' });
  const [lead, worker] = [await fleet.agent('lead'), await fleet.agent('worker')];
  await lead.api.seats.take();
  const ref = await fleet.item('Add an index');
  await worker.claim(ref);
  await worker.disconnect();
  await fleet.advanceClock(2 * hour);
  const finding = (await lead.api.report.get()).findings.find(({ remedy }) => remedy.includes('item release'));
  await lead.api.report.mend({ id: finding.id });

  expect((await fleet.owner.items.get({ ref })).notes.at(-1).text).toMatch(/^released: lead /);
});

test('report.mend by a seat cannot end a session that works in another project', async () => {
  const fleet = await start({ policy: { 'sessions.staleHours': 1_000 } });
  await fleet.owner.projects.create({ name: 'second' });
  await fleet.owner.chief.set({ brain: 'off' });
  const lead = await fleet.agent('lead');
  const worker = await fleet.agent('worker', { projects: ['default', 'second'] });
  await lead.api.seats.take();
  await worker.claim(await fleet.item('First'));
  await worker.claim(await fleet.item('Second'));
  const ref = await fleet.item('Elsewhere', { project: 'second' });
  await worker.claim(ref, { project: 'second' });
  await markHoldersGone(fleet);
  const finding = (await lead.api.report.get()).findings.find(({ remedy }) => remedy.includes('session end'));

  await expect(lead.api.report.mend({ id: finding.id })).rejects.toMatchObject({ code: 'forbidden' });
  expect((await fleet.owner.items.get({ project: 'second', ref })).status).toBe('in-progress');
});
