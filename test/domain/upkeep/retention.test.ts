import { expect, test } from 'vitest';
import { retention } from '../../../src/domain/upkeep/retention.ts';
import { runUpkeep } from '../../../src/domain/upkeep/upkeep.ts';
import { type Fleet, hour, useFleet } from '../../support/fleet.ts';

const start = useFleet();
const day = 24 * hour;

async function countsAfterUpkeep(fleet: Fleet, ...tables: string[]) {
  while (await runUpkeep(fleet.engine.context.database));
  const [counts] = await fleet.sql(
    `select ${tables.map((name) => `(select count(*)::int from watchbill.${name}) as ${name}`)}`,
  );
  return counts;
}

test('every table has a retention rule or a listed exemption', async () => {
  const fleet = await start();
  const reasons = {
    'is reaped by its own rule': ['elections', 'idempotency_keys', 'pairings', 'sign_in_codes', 'dismissals'],
    'loses a row when its work is done': ['workflow_outbox', 'deliveries', 'lanes', 'seats'],
    'holds what the owner set up': [
      ...['projects', 'agents', 'rooms', 'members', 'documents', 'channels', 'chiefs', 'machines', 'machine_surfaces'],
      ...['bots', 'bridges', 'chat_people'],
    ],
    'is the memory of topics': ['topics', 'title_keys'],
    'has a few rows': ['uptime', 'migrations'],
  };
  const ruled = Object.entries(retention).flatMap(([name, { table = name, parts = [] }]) => [
    table,
    ...parts.map(([part]) => part),
  ]);
  const tables = await fleet.sql(`select tablename from pg_tables where schemaname = 'watchbill'`);
  expect(tables.map(({ tablename }) => tablename).sort()).toEqual(
    [...new Set(ruled), ...Object.values(reasons).flat()].sort(),
  );
});

test('runUpkeep deletes finished records after 90 days, and keeps messages, items and topics', async () => {
  const fleet = await start();
  const [a] = await fleet.lobby('a');
  await a.reply((await fleet.say('A question')).id);
  const ref = await fleet.item('A job');
  await a.report(ref, 'outcome');
  await fleet.owner.items.accept({ ref });
  await fleet.owner.topics.record({ run: 'one', topics: [{ name: 'A topic' }] });
  await fleet.owner.notices.read({ ids: (await fleet.notices()).map(({ id }) => id) });
  await fleet.advanceClock(2 * day);
  await fleet.owner.sessions.end({ session: (await fleet.owner.sessions.list()).sessions[0].id });
  const records = ['turns', 'requests', 'notices', 'obligations', 'sessions', 'topic_runs', 'project_turns'];

  await fleet.simulateDowntime(80 * day);
  expect(Object.values(await countsAfterUpkeep(fleet, ...records))).not.toContain(0);
  await fleet.simulateDowntime(20 * day);
  expect(await countsAfterUpkeep(fleet, ...records)).toEqual(Object.fromEntries(records.map((name) => [name, 0])));
  expect((await fleet.lines()).map(({ text }) => text)).toEqual(['A question', 'a answers']);
  expect(await fleet.getItemStatus(ref)).toBe('done');
  expect((await fleet.owner.topics.list()).topics).toHaveLength(1);

  await a.reply((await fleet.say('Still there?')).id);
  expect(await fleet.lines()).toHaveLength(4);
});

test('runUpkeep keeps dependencies, open questions and pending mail with 1-hour retention', async () => {
  const keep = { 'keep.activityHours': 1, 'keep.recordsHours': 1, 'keep.contentHours': 1, 'routing.keepHours': 1 };
  const fleet = await start({ policy: keep });
  const [a] = await fleet.lobby('a');
  await a.reply((await fleet.say('Old news')).id);
  const [alone, needed] = [await fleet.item('Alone'), await fleet.item('Needed')];
  for (const ref of [alone, needed]) {
    await a.report(ref, 'outcome');
    await fleet.owner.items.accept({ ref });
  }
  const blocked = await fleet.item('Stuck', { after: [needed] });
  await a.report(blocked, 'blocked', 'Which region?');
  await a.disconnect();
  await fleet.owner.messages.send({ to: 'a', text: 'For when you are back' });
  await fleet.advanceClock(3 * hour);
  await countsAfterUpkeep(fleet, 'items');

  expect(await fleet.lines()).toEqual([]);
  await expect(fleet.getItemStatus(alone)).rejects.toMatchObject({ code: 'not_found' });
  expect(await fleet.getItemStatus(needed)).toBe('done');
  const question = (await fleet.notices()).find(({ text }) => text.includes('Which region?'));
  await fleet.owner.notices.answer({ id: question.id, text: 'Frankfurt' });
  await a.connect();
  expect(a.getWakeTexts().flat().join()).toMatch(/For when you are back.*Frankfurt/s);
});

test('runUpkeep keeps an active turn’s mail and the current day’s notice with 1-hour retention', async () => {
  const policy = { 'keep.recordsHours': 1, 'keep.contentHours': 1, 'budget.agentTurnsPerDay': 1 };
  const fleet = await start({ policy });
  const a = await fleet.agent('a');
  const { id } = await fleet.owner.messages.send({ to: 'a', text: 'Is it done?' });
  await fleet.owner.messages.send({ to: 'a', text: 'Over the budget' });
  await fleet.owner.notices.read({ ids: (await fleet.notices()).map((notice) => notice.id) });
  await fleet.advanceClock(3 * hour);
  await a.ack();
  expect(await countsAfterUpkeep(fleet, 'turns', 'notices')).toEqual({ turns: 1, notices: 1 });
  expect(await a.api.messages.reply({ id, text: 'Yes.' })).toMatchObject({ id: expect.any(String) });
});
