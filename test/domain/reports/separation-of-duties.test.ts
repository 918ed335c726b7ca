import { expect, test } from 'vitest';
import { actionable, findingFixtures, foundWithinMs, holder, startWorld } from '../../support/finding-fixtures.ts';
import { minute, useFleet } from '../../support/fleet.ts';

const start = useFleet();
const forbidden = { code: 'forbidden' };

test.each(['holds it', 'reported it', 'released it to another agent'])(
  'report.mend and report.dismiss refuse a seat’s own landed item when the seat %s',
  async (history) => {
    const world = await startWorld(start);
    const { fleet, github } = world;
    await fleet.owner.chief.set({ brain: 'off' });
    const [author, reviewer] = [await holder(world, 'author'), await fleet.agent('reviewer')];
    const { ref } = author.held;
    if (history === 'released it to another agent') await author.api.items.release(author.held);
    const lander = history === 'released it to another agent' ? await fleet.agent('successor') : author;
    github.set(1, { state: 'MERGED' });
    await lander.api.items.land({ ...(await lander.claim(ref)), pullRequest: github.url(1) });
    await fleet.advanceClock(0);
    if (history !== 'holds it') await lander.report(ref, 'outcome');
    await fleet.advanceClock(6 * minute);

    const id = `landed-unclosed/${ref}`;
    await author.api.seats.take();
    await expect(author.api.report.mend({ id })).rejects.toMatchObject(forbidden);
    await expect(author.api.report.dismiss({ id })).rejects.toMatchObject(forbidden);
    expect(await fleet.getItemStatus(ref)).toBe(history === 'holds it' ? 'in-progress' : 'in-review');

    await author.api.seats.leave();
    await reviewer.api.seats.take();
    await reviewer.api.report.mend({ id });
    expect((await fleet.owner.items.get({ ref })).notes.at(-1).text).toBe('accepted by reviewer');
  },
);

test.each([
  'budget-spent',
  'dead-letter',
  'vendor-stop',
  'permission-denied',
  'permission-prompt',
  'operator-wait',
  'unregistered-launch',
  'landing',
] as const)('only the owner can dismiss a finding of kind %s', async (kind) => {
  const world = await startWorld(start);
  await world.fleet.owner.chief.set({ brain: 'off' });
  await findingFixtures[kind](world, 'subject');
  await world.fleet.advanceClock(foundWithinMs);
  const { id } = (await actionable(world)).find((finding) => finding.kind === kind);
  const projects = (await world.fleet.owner.projects.list()).projects.map(({ name }) => name);
  const lead = await world.fleet.agent('lead', { projects });
  const project = projects.find((name) => name !== 'default') ?? 'default';
  await lead.api.seats.take({ project });

  await expect(lead.api.report.dismiss({ id })).rejects.toMatchObject(forbidden);
  await expect(lead.api.report.mend({ id })).rejects.toMatchObject({
    code: expect.stringMatching(/^(forbidden|conflict)$/),
  });
  expect(await world.fleet.owner.report.dismiss({ id, project })).toEqual({ id });
});

test('report.dismiss refuses a finding about another session of the seat’s agent', async () => {
  const world = await startWorld(start);
  const lead = await holder(world, 'lead');
  await world.fleet.advanceClock(foundWithinMs);
  const [{ id }] = await actionable(world);
  const { session } = await lead.api.sessions.start({});
  await lead.api.seats.take({ session });

  await expect(lead.api.report.dismiss({ id, session })).rejects.toMatchObject(forbidden);
});

test('report.dismiss by a seat cannot withdraw a question to the owner', async () => {
  const world = await startWorld(start, { 'report.intervalMinutes': 2 });
  const { fleet } = world;
  await fleet.owner.chief.set({ brain: 'off' });
  await holder(world, 'worker');
  await fleet.advanceClock(25 * minute);
  const [{ id }] = await actionable(world);
  const lead = await fleet.agent('lead');
  await lead.api.seats.take();

  await expect(lead.api.report.dismiss({ id })).rejects.toMatchObject(forbidden);
  await fleet.advanceClock(3 * minute);
  expect((await fleet.owner.waits.list()).waits).toContainEqual(expect.objectContaining({ kind: 'question' }));
});
