import { expect, test } from 'vitest';
import { type Fleet, hour, pollOptions, type TestAgent } from '../../support/fleet.ts';
import { startReceiver } from '../../support/web.ts';
import { useNumberedFleet } from '../notices/support.ts';

const start = useNumberedFleet();

async function work(fleet: Fleet, agent: TestAgent, title: string, kind?: 'outcome' | 'blocked') {
  const { ref } = await fleet.owner.items.create({ title });
  const { fence } = await agent.api.items.claim({ ref });
  if (kind) await agent.api.items.report({ ref, fence, kind, text: `about ${title}` });
  return ref;
}

test('notices.read removes a notice from the inbox, and a question stays until it is answered', async () => {
  const fleet = await start();
  const inbox = async () => (await fleet.owner.notices.list({ inbox: true })).notices.map(({ id }) => id);
  await work(fleet, await fleet.agent('a'), 'deploy', 'blocked');
  for (const text of ['one', 'two']) await fleet.owner.notices.create({ text });
  expect(await inbox()).toEqual([1, 2, 3]);
  await fleet.owner.notices.read({ ids: [1, 2] });
  expect(await inbox()).toEqual([1, 3]);
  await fleet.owner.notices.answer({ id: 1, text: 'staging' });
  expect(await inbox()).toEqual([3]);

  const first = await fleet.owner.notices.list({ limit: 2 });
  expect(first.notices).toMatchObject([{ state: 'read', answer: 'staging' }, { state: 'read' }]);
  const rest = await fleet.owner.notices.list({ limit: 2, after: first.next as string });
  expect(rest).toMatchObject({ notices: [{ text: 'two', state: 'pending' }], next: null });
});

test('notices.create prefixes the agent’s name, and notices.answer wakes that agent', async () => {
  const fleet = await start();
  const a = await fleet.agent('a');
  const { id } = await a.api.notices.create({ text: 'the disk is full', key: 'k' });
  await a.api.notices.create({ text: 'the disk is full', key: 'k' });
  expect(await fleet.notices()).toMatchObject([{ id, kind: 'attention', text: 'a writes: the disk is full' }]);
  expect(await fleet.owner.notices.answer({ id, text: 'clear /tmp' })).toEqual({ id, woken: 'a', unblocked: null });
  expect(a.getWakeTexts()).toEqual([['clear /tmp']]);

  await fleet.owner.projects.create({ name: 'shop' });
  for (const call of [
    () => a.api.notices.create({ text: 'hello', project: 'shop' }),
    () => a.api.notices.list(),
    () => a.api.notices.answer({ id, text: 'yes' }),
    () => a.api.channels.list(),
  ])
    await expect(call()).rejects.toMatchObject({ code: 'forbidden' });
});

test('stores a long notice untruncated, and rejects an answer that has no recipient', async () => {
  const fleet = await start();
  const { id } = await fleet.owner.notices.create({ text: 'x'.repeat(5_000) });
  await expect(fleet.owner.notices.answer({ id, text: 'yes' })).rejects.toMatchObject({ code: 'conflict' });
  await expect(fleet.owner.notices.answer({ id: 9, text: 'yes' })).rejects.toMatchObject({ code: 'not_found' });
  expect(await fleet.notices()).toMatchObject([{ text: 'x'.repeat(5_000), answer: null }]);
});

test('recap.get returns finished items and turns since a time, and all currently open work', async () => {
  const fleet = await start();
  const a = await fleet.agent('a');
  const takeTurn = async () => {
    await a.startUnrelatedTurn();
    await a.api.turns.end();
  };
  await fleet.owner.items.accept({ ref: await work(fleet, a, 'old', 'outcome') });
  await work(fleet, a, 'unreviewed', 'outcome');
  await takeTurn();
  await fleet.advanceClock(25 * hour);
  await takeTurn();
  await fleet.owner.items.accept({ ref: await work(fleet, a, 'new', 'outcome') });
  await work(fleet, a, 'stuck', 'blocked');
  await work(fleet, a, 'going');

  expect(await fleet.owner.recap.get()).toMatchObject({
    finished: [{ title: 'new' }],
    inReview: [{ title: 'unreviewed' }],
    inProgress: [{ title: 'going' }],
    blocked: [{ title: 'stuck' }],
    questions: [{ text: expect.stringContaining('about stuck'), awaitsAnswer: true }],
    turns: [{ agent: 'a', turns: 1 }],
    isCut: false,
  });
  expect(await fleet.owner.recap.get({ since: '2030-01-01T10:00:00+01:00' })).toMatchObject({
    finished: [{ title: 'new' }, { title: 'old' }],
    turns: [{ agent: 'a', turns: 2 }],
  });
  await fleet.owner.projects.create({ name: 'shop' });
  expect(await fleet.owner.recap.get({ project: 'shop' })).toMatchObject({ finished: [], questions: [], turns: [] });
});

test('status.get returns hints for a missing channel, a failing channel and dead letters', async () => {
  const fleet = await start();
  const hints = async (project = 'shop') => (await fleet.owner.status.get({ project })).hints;
  const { url } = await startReceiver((_, index) => ({ status: [503, 410][index] ?? 200 }));
  await fleet.owner.projects.create({ name: 'shop' });
  // The report would send a notice about the dead letter, whose delivery would clear the error.
  await fleet.owner.policy.set({ project: 'shop', values: { 'report.intervalMinutes': 1_000_000 } });
  const { id } = await fleet.owner.channels.add({ kind: 'webhook', url, project: 'shop' });
  expect([await hints(), await hints('default')]).toEqual([[], [expect.stringContaining('No notice channel')]]);

  await fleet.owner.notices.create({ text: 'news', project: 'shop' });
  await expect.poll(() => hints(), pollOptions).toEqual([`Channel ${id} last failed with: HTTP 503.`]);
  await fleet.advanceClock(hour);
  expect(await hints()).toEqual([
    expect.stringContaining('HTTP 410'),
    `Channel ${id} has 1 dead letter. \`watchbill channel retry ${id}\` tries again.`,
  ]);
  await fleet.owner.channels.retry({ id });
  await expect.poll(() => hints(), pollOptions).toEqual([]);
});

test('notices.list with news returns the latest unread notices and excludes questions', async () => {
  const fleet = await start();
  for (const text of ['one', 'two', 'three', 'four']) await fleet.owner.notices.create({ text });
  await (await fleet.agent('a')).report(await fleet.item('Stuck'), 'blocked');
  await fleet.owner.notices.read({ ids: [(await fleet.notices())[3].id] });
  const { notices } = await fleet.owner.notices.list({ news: true, limit: 2 });
  expect(notices.map(({ text }) => text)).toEqual(['three', 'two']);
});

test('notices.answer on an earlier question does not clear a later block', async () => {
  const fleet = await start();
  const a = await fleet.agent('a');
  const ref = await fleet.item('work');
  await a.report(ref, 'blocked', 'Shall I go on?');
  const { id } = await fleet.owner.notices.answer({ item: ref, text: 'yes' });
  await a.report(ref, 'blocked', 'Drop the table?');
  await expect(fleet.owner.notices.answer({ id, text: 'yes' })).rejects.toThrow('now blocked on "Drop the table?"');
  expect(await fleet.owner.items.get({ ref })).toMatchObject({ blocked: 'Drop the table?' });
});

test('items.note on a blocked item keeps the original question in the open notice', async () => {
  const fleet = await start();
  const a = await fleet.agent('a');
  const ref = await fleet.item('work');
  await a.report(ref, 'blocked', 'Which database?');
  await a.api.items.note({ ...(await a.claim(ref)), text: 'I tidied the README meanwhile.' });
  await fleet.advanceClock(hour);
  expect((await fleet.notices()).filter(({ awaitsAnswer }) => awaitsAnswer)).toMatchObject([
    { text: expect.stringMatching(/Which database\?.*tidied the README/) },
  ]);
});
