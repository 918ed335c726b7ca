import { expect, test } from 'vitest';
import { actionable, findingFixtures, foundWithinMs, startWorld } from '../support/finding-fixtures.ts';
import { type Fleet, minute, pollOptions, useFleet } from '../support/fleet.ts';
import { addMachine } from '../support/machine.ts';
import { startLink } from '../support/web.ts';
import { pages } from './chromium.ts';
import { enter, textOf, useBrowser } from './support.ts';

const start = useFleet();
const open = useBrowser();

async function signInLink(fleet: Fleet, url?: string) {
  return `${url ?? (await fleet.serve()).url}${(await fleet.owner.tokens.signIn()).path}`;
}

async function visit(fleet: Fleet, page = 'Overview', options = {}) {
  const tab = await open(await signInLink(fleet), options);
  await tab.go(page);
  return tab;
}

test('a sign-in link works once, and the session persists across reloads until sign-out', async () => {
  const link = await signInLink(await start());
  const { page, card } = await open(link);
  await textOf(card('Needs you')).toBe('Nothing needs you');
  expect(page.url()).not.toContain('code');

  const second = await open(link);
  await textOf(second.page.getByRole('main')).toContain('This link has been used');

  await page.reload();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await textOf(page.getByRole('main')).toContain('watchbill open');
});

test('prompts for sign-in when the cookie is missing, and accepts a new link in the same tab', async () => {
  const fleet = await start();
  const { page, card } = await visit(fleet);
  await page.context().clearCookies();
  await fleet.item('news');
  await page.getByText('Sign in with a one-time link').waitFor();

  await page.goto(await signInLink(fleet, new URL(page.url()).origin));
  await textOf(card('Needs you')).toBe('Nothing needs you');
});

test('previews routing while typing, and updates the reply and election without a reload', async () => {
  const fleet = await start();
  const [dba, web] = await fleet.lobby('dba', 'web');
  await fleet.owner.agents.update({ name: 'dba', role: 'Slow database queries' });
  const { page, card, errors } = await visit(fleet, 'Rooms');

  await page.getByLabel('Message lobby').fill('@web are you there?');
  await textOf(card('lobby')).toContain('Would wake web');
  await page.getByLabel('Message lobby').fill('Why is this database query slow?');
  await textOf(card('lobby')).toContain('Would wake dba');
  expect([dba.wakes, web.wakes]).toEqual([[], []]);

  await page.keyboard.press('Enter');
  await textOf(card('Election')).toMatch(/pending.*dba got the lease/s);
  await dba.ack();
  await dba.reply(dba.lastWake().messages[0].id, 'It lacks an index.');
  await textOf(page.getByRole('log').locator('li p')).toBe('Why is this database query slow?\nIt lacks an index.');
  await textOf(card('Election')).toContain('served');
  expect(web.wakes).toEqual([]);
  expect(errors).toEqual([]);
});

test('answering a question listed after 1,000 unread notices unblocks the item and wakes its agent', async () => {
  const fleet = await start();
  await fleet.sql(`
    insert into watchbill.notices (project_id, kind, cause, text, created_at)
    select id, 'outcome', 'mail', 'old news', now() from watchbill.projects, generate_series(1, 1000)`);
  const { page, card } = await visit(fleet);
  const worker = await fleet.agent('worker');
  const ref = await fleet.item('Rotate the keys');
  await worker.report(ref, 'blocked', 'Which vault?');
  await textOf(card('Needs you')).toMatch(/1 thing needs you.*Which vault\?/s);
  await expect.poll(() => page.title(), pollOptions).toBe('(1) Overview · Watchbill');

  await enter(card('Needs you'), 'Your answer', 'The blue one.');
  await textOf(card('Needs you')).toBe('Nothing needs you');
  expect(worker.getWakeTexts().flat()).toContain('The blue one.');
  expect((await fleet.owner.items.get({ ref })).blocked).toBeNull();
});

test('links to an open question in another project', async () => {
  const fleet = await start();
  await fleet.owner.projects.create({ name: 'shop/a+b' });
  const worker = await fleet.agent('worker', { projects: ['shop/a+b'] });
  await worker.report(await fleet.item('Rotate the keys', { project: 'shop/a+b' }), 'blocked', 'Which vault?');
  const { page, card } = await visit(fleet);
  await page.getByRole('link', { name: 'shop/a+b has a question for you' }).click();
  await textOf(card('Needs you')).toMatch(/1 thing needs you.*Which vault\?/s);
});

test('shows an escalated finding once, and Apply remedy clears it', async () => {
  const world = await startWorld(start, { 'report.intervalMinutes': 1 });
  await findingFixtures['circular-wait'](world, 'ada');
  await world.fleet.advanceClock(foundWithinMs + 5 * minute);
  expect((await world.fleet.notices()).filter(({ awaitsAnswer }) => awaitsAnswer)).toHaveLength(1);
  const { page, card } = await visit(world.fleet);
  await textOf(card('Needs you')).toMatch(/1 thing needs you.*watchbill item release WB-/s);
  const [{ remedy }] = await actionable(world);

  await page.getByRole('button', { name: 'Apply remedy' }).click();
  await expect
    .poll(() => world.fleet.getItemStatus(remedy.replace('watchbill item release ', '')), pollOptions)
    .toBe('open');
  await textOf(card('Needs you')).not.toContain('circular wait');
  expect((await actionable(world)).map(({ kind }) => kind)).not.toContain('circular-wait');
});

test('creates, freezes, assigns and accepts an item', async () => {
  const fleet = await start({ policy: { 'work.accept': 'review' } });
  const worker = await fleet.agent('worker');
  const { page, card, go } = await visit(fleet, 'Work');
  await enter(page.getByRole('main'), 'The title of a new item', 'Add an index');
  await card('Open').getByRole('button', { name: 'Freeze' }).press('Enter');
  await textOf(card('Open')).toContain('frozen');
  const [{ ref, frozen }] = (await fleet.owner.items.list()).items;
  expect(frozen).toBe(true);
  await expect.poll(() => page.locator(':focus').getAttribute('aria-disabled'), pollOptions).toBe('false');
  await page.keyboard.press('Enter');
  await textOf(card('Open')).not.toContain('frozen');

  await page.getByRole('link', { name: ref }).click();
  await enter(card(ref), 'Agent', 'wroker');
  await textOf(page.getByRole('alert')).toContain('Did you mean "worker"?');
  await enter(card(ref), 'Agent', 'worker');
  await textOf(card(ref)).toContain('assigned to worker');

  await go('Work');
  await worker.report(ref, 'outcome');
  await card('In review').getByRole('button', { name: 'Accept' }).click();
  await textOf(card('Finished')).toContain('Add an index');
  expect(await fleet.getItemStatus(ref)).toBe('done');
});

test('escapes HTML in messages, item titles, notices and topics', async () => {
  const markup = '<img src=x onerror=alert(1)><u>hi</u>';
  const fleet = await start();
  await fleet.lobby('dba');
  await fleet.say(markup);
  await fleet.item(markup);
  await fleet.owner.notices.create({ text: markup });
  await fleet.owner.topics.record({ run: 'first', topics: [{ name: markup }] });
  const { page, go, errors } = await visit(fleet);
  for (const name of ['Overview', 'Rooms', 'Work', 'Topics']) {
    await go(name);
    await textOf(page.getByRole('main')).toContain(markup);
    expect(await page.locator('img, u').count()).toBe(0);
  }
  expect(errors).toEqual([]);
});

test('shows a banner during a server outage, keeps the draft, and refreshes after recovery', async () => {
  const fleet = await start();
  const link = await startLink(Number(new URL((await fleet.serve()).url).port));
  await fleet.item('from before');
  const { page, card, go } = await open(await signInLink(fleet, `http://127.0.0.1:${link.port}`));
  await go('Work');

  link.cut();
  await textOf(page.getByRole('status')).toContain('The server is away');
  await textOf(card('Open')).toContain('from before');
  await enter(page.getByRole('main'), 'The title of a new item', 'a draft');
  await page.getByRole('alert').waitFor();
  await fleet.item('from meanwhile');

  link.mend();
  await textOf(card('Open')).toContain('from meanwhile');
  await textOf(page.getByRole('status')).toBe('');
  expect(await page.getByLabel('The title of a new item').inputValue()).toBe('a draft');
});

test('shows a banner when Temporal is unreachable', async () => {
  const temporal = await startLink(0);
  temporal.cut();
  const fleet = await start({ temporal: { TEMPORAL_ADDRESS: `127.0.0.1:${temporal.port}` } });
  await fleet.lobby('dba', 'web');
  await fleet.say('Anyone?');
  const { page } = await visit(fleet);
  await textOf(page.getByRole('status')).toContain('Temporal');
});

test.each(['empty', 'full'])('no page logs an error or overflows 360 px when %s', async (state) => {
  const world = await startWorld(start, { 'report.intervalMinutes': 5 });
  if (state === 'full') {
    for (const [kind, plant] of Object.entries(findingFixtures)) await plant(world, kind);
    await world.fleet.owner.topics.record({ run: 'first', topics: [{ name: 'long'.repeat(40) }] });
    await world.fleet.item('long'.repeat(40));
    await world.fleet.advanceClock(foundWithinMs + 5 * minute);
  }
  const { page, go, errors } = await visit(world.fleet, 'Overview', { viewport: { width: 360, height: 740 } });
  for (const name of pages) {
    await go(name);
    expect(await page.evaluate('document.documentElement.scrollWidth'), name).toBe(360);
  }
  expect(errors).toEqual([]);
});

test('decides an approval with a button, and marks an agent that has no sandbox', async () => {
  const fleet = await start();
  const machine = await addMachine(fleet);
  const agent = await machine.agent('coder', { rooms: ['lobby'] });
  await machine.relay.sync({
    readings: { lanes: 4, freeBytes: 8e9, load: 0.5, cores: 2 },
    unsandboxedAgents: ['coder'],
  });
  await fleet.say('Is the build green?');
  const { relay } = (await agent.begin()).api;
  const { id } = await relay.requestApproval({ kind: 'command', subject: 'echo `date` && npm publish' });
  const { page, card, go } = await visit(fleet);

  await textOf(card('Needs you')).toContain('"echo `date` && npm publish"');
  await page.getByRole('button', { name: 'Allow once' }).click();

  await expect.poll(async () => (await relay.getApproval({ id })).outcome.status, pollOptions).toBe('approved');
  await go('Agents');
  await textOf(card('Agents')).toContain('no sandbox');
});
