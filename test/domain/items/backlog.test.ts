import { describe, expect, test } from 'vitest';
import { getWakeCounts, hour, minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();

describe('rank and dependencies', () => {
  test('items.next orders by priority, then dependant count, then age', async () => {
    const fleet = await start();
    const [old, young, key] = [await fleet.item('old'), await fleet.item('young'), await fleet.item('key')];
    const urgent = await fleet.item('urgent', { priority: 'urgent' });
    await fleet.item('waiting', { after: [key], priority: 'urgent' });
    await fleet.item('frozen', { frozen: true, priority: 'urgent' });
    const a = await fleet.agent('a');
    const order = [];
    for (let n = 0; n < 5; n++) order.push((await a.api.items.next()).item?.ref);
    expect(order).toEqual([urgent, key, old, young, undefined]);
  });

  test('items.update rejects a dependency cycle and changes nothing', async () => {
    const fleet = await start();
    const first = await fleet.item('first');
    const third = await fleet.item('third', { after: [await fleet.item('second', { after: [first] })] });
    for (const after of [[third], [first]])
      await expect(fleet.owner.items.update({ ref: first, after, title: 'new' })).rejects.toThrow(/cycle/);
    expect(await fleet.owner.items.get({ ref: first })).toMatchObject({ title: 'first', waitingOn: [] });
  });

  test('exposes a dependency’s outcome to its dependant, and blocks claims again after items.reopen', async () => {
    const fleet = await start({ policy: { 'work.accept': 'auto' } });
    const a = await fleet.agent('a');
    const schema = await fleet.item('schema');
    const ref = await fleet.item('api', { after: [schema] });
    await expect(a.claim(ref)).rejects.toThrow(`waits for ${schema}`);
    await a.report(schema, 'outcome', 'two tables');
    expect(await a.api.items.get({ ref })).toMatchObject({ waitingOn: [], dependencies: [{ outcome: 'two tables' }] });
    await fleet.owner.items.reopen({ ref: schema });
    await expect(a.claim(ref)).rejects.toThrow(`waits for ${schema}`);
  });

  test('items.cancel on a dependency creates an owner question about its dependant', async () => {
    const fleet = await start();
    const first = await fleet.item('first');
    const ref = await fleet.item('second', { after: [first] });
    await fleet.owner.items.cancel({ ref: first });
    expect(await fleet.notices()).toMatchObject([{ item: ref, awaitsAnswer: true }]);
    await fleet.owner.notices.answer({ item: ref, text: 'go on' });
    expect((await (await fleet.agent('a')).api.items.next()).item?.ref).toBe(ref);
  });
});

describe('automatic assignment', () => {
  test('completes each of 20 dependent items exactly once with 4 agents and no owner action', async () => {
    const fleet = await start({ policy: { 'work.accept': 'auto' } });
    const refs: string[] = [];
    for (let n = 0; n < 20; n++) refs.push(await fleet.item(`item ${n}`, { after: refs.slice(-6, -4) }));
    const agents = await Promise.all(['a', 'b', 'c', 'd'].map((name) => fleet.agent(name, { takesWork: true })));
    const finished: string[] = [];
    for (let round = 0; round < 20; round++) {
      await fleet.advanceClock(2 * second);
      await Promise.all(
        agents.map(async (agent) => {
          for (const { item } of agent.wakes.splice(0).flatMap(({ messages }) => messages)) {
            await agent.report(item as string, 'outcome');
            finished.push(item as string);
          }
        }),
      );
    }
    expect(finished.sort()).toEqual(refs.sort());
    expect((await fleet.owner.items.list()).items).toEqual([]);
    expect((await fleet.owner.status.get()).turnsToday).toBe(20);
  });

  test('items.create immediately invites one idle agent with takesWork', async () => {
    const fleet = await start();
    const agents = [await fleet.agent('talker'), await fleet.agent('a', { takesWork: true })];
    agents.push(await fleet.agent('b', { takesWork: true }));
    const ref = await fleet.item('work');
    expect(getWakeCounts(agents)).toEqual([0, 1, 0]);
    expect(agents[1].lastWake().messages).toMatchObject([{ from: 'system', item: ref }]);
  });

  test('blocks the item and creates one notice after 3 failed invitations', async () => {
    const fleet = await start();
    const [a, b] = [await fleet.agent('a', { takesWork: true }), await fleet.agent('b', { takesWork: true })];
    const ref = await fleet.item('impossible');
    await a.api.items.release(await a.claim(ref));
    await b.ack();
    await b.api.turns.end();
    await fleet.advanceClock(12 * hour);
    expect(await fleet.owner.items.get({ ref })).toMatchObject({
      blocked: expect.stringMatching(/^3 attempts by a, b/),
    });
    expect(await fleet.notices()).toMatchObject([{ item: ref, awaitsAnswer: true }]);

    await fleet.owner.notices.answer({ item: ref, text: 'try the other way' });
    expect(a.getWakeTexts().at(-1)).toEqual([expect.stringContaining('"try the other way"')]);
  });

  test('defers an assignment until dependencies are done, and notifies the owner if it expires', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const first = await fleet.item('first');
    const ref = await fleet.item('second', { after: [first], assign: 'a' });
    expect(a.wakes).toEqual([]);
    await fleet.owner.items.accept({ ref: first });
    expect(a.lastWake().messages).toMatchObject([{ item: ref }]);
    await fleet.advanceClock(5 * minute);
    expect(await fleet.notices()).toMatchObject([{ cause: 'invitation-lapsed', item: ref }]);
  });

  test('withdraws the invitation when its item is frozen', async () => {
    const fleet = await start();
    const a = await fleet.agent('a', { takesWork: true });
    await fleet.owner.items.update({ ref: await fleet.item('work'), frozen: true });
    expect(await a.ack()).toEqual({ status: 'withdrawn' });
  });

  test.each(['a pause', 'a spent budget'])('%s defers invitations without counting a failed attempt', async (why) => {
    const fleet = await start({ policy: why === 'a pause' ? {} : { 'budget.agentTurnsPerDay': 0 } });
    const a = await fleet.agent('a', { takesWork: true });
    if (why === 'a pause') await fleet.owner.projects.pause();
    const ref = await fleet.item('work');
    await fleet.advanceClock(3 * hour);
    expect(a.wakes).toEqual([]);
    if (why === 'a pause') await fleet.owner.projects.resume();
    else await fleet.owner.policy.set({ values: { 'budget.agentTurnsPerDay': 1 } });
    expect(a.lastWake().messages).toMatchObject([{ item: ref }]);
  });
});

test('benches an agent after repeated failed invitations, and invites it hourly until it reports', async () => {
  const fleet = await start();
  const a = await fleet.agent('a', { takesWork: true });
  for (const title of ['one', 'two', 'three']) await fleet.item(title);
  const shrug = async () => {
    await a.ack();
    await a.api.turns.end({ wake: a.lastWake().id });
    await fleet.advanceClock(2 * second);
  };
  for (const _ of [1, 2, 3, 4]) await shrug();
  await fleet.advanceClock(59 * minute);
  expect([a.wakes.length, (await fleet.notices()).map(({ cause }) => cause).sort()]).toEqual([
    4,
    ['benched', 'blocked'],
  ]);
  await fleet.advanceClock(minute);
  await shrug();
  expect(a.wakes).toHaveLength(5);
  expect(await fleet.owner.agents.resume({ name: 'a' })).toMatchObject({ wasBenched: true });
  await fleet.advanceClock(0);
  await a.report(a.lastWake().messages[0].item, 'outcome');
  await fleet.advanceClock(2 * second);
  await shrug();
  expect([a.wakes.length, (await fleet.notices()).filter(({ cause }) => cause === 'benched').length]).toEqual([8, 1]);
});

test.each(['reports it', 'loses it'])(
  'immediately invites an agent to another project’s item when it holds an item and %s',
  async (how) => {
    const fleet = await start();
    await fleet.owner.projects.create({ name: 'other' });
    const a = await fleet.agent('a', { takesWork: true, projects: ['default', 'other'] });
    const { ref } = await a.claim(await fleet.item('here'));
    await a.api.turns.end({ wake: a.lastWake().id });
    const there = await fleet.item('there', { project: 'other' });
    await fleet.advanceClock(20 * minute);
    await (how === 'reports it' ? a.report(ref, 'outcome') : fleet.owner.items.cancel({ ref }));
    await fleet.advanceClock(0);
    expect(a.lastWake().messages).toMatchObject([{ item: there }]);
  },
);

test('keeps claims and invitations during a long pause', async () => {
  const fleet = await start();
  const [a] = [await fleet.agent('a'), await fleet.agent('b')];
  const [held, assigned] = [await fleet.item('held'), await fleet.item('assigned')];
  await a.report(held, 'blocked');
  await fleet.owner.projects.pause();
  await fleet.owner.notices.answer({ item: held, text: 'Yes.' });
  await fleet.owner.items.assign({ ref: assigned, agent: 'b' });
  await fleet.advanceClock(23 * hour);
  expect(await fleet.getItemStatus(held)).toBe('in-progress');
  await fleet.advanceClock(2 * hour);
  expect(await fleet.owner.items.get({ ref: assigned })).toMatchObject({ assignee: 'b' });
});

test('extends a claim’s timeout after a pause, and assigns other projects’ items during it', async () => {
  const fleet = await start();
  await fleet.owner.projects.create({ name: 'other' });
  const [a, b] = [await fleet.agent('a'), await fleet.agent('b', { takesWork: true, projects: ['other', 'default'] })];
  const held = await fleet.item('held', { assign: 'a' });
  await a.report(held, 'blocked');
  await fleet.owner.projects.pause();
  await fleet.owner.notices.answer({ item: held, text: 'Yes.' });
  await fleet.item('paused', { assign: 'b' });
  const free = await fleet.item('free', { project: 'other' });
  expect(b.lastWake().messages).toMatchObject([{ item: free }]);
  await fleet.advanceClock(8 * hour - 2 * minute);
  await fleet.owner.projects.resume();
  await fleet.advanceClock(hour);
  expect(await fleet.getItemStatus(held)).toBe('in-progress');
});
