import { describe, expect, test } from 'vitest';
import { actionable, findingFixtures, startWorld } from '../../support/finding-fixtures.ts';
import { type Fleet, hour, minute, second, useFleet } from '../../support/fleet.ts';

const startFleet = useFleet();
const start = (policy = {}) => startWorld(startFleet, { 'report.intervalMinutes': 2, ...policy });
const causesIn = async (fleet: Fleet) => (await fleet.notices()).map(({ cause }) => cause);

describe('finding escalation', () => {
  test.each(['takes its mail', 'does not', 'has gone'])(
    'nudges once, then escalates once, when a worker hangs and %s',
    async (how) => {
      const { fleet } = await start();
      const a = await fleet.agent('a');
      await a.claim(await fleet.item('work'));
      if (how === 'has gone') await a.disconnect();
      await fleet.advanceClock(21 * minute);
      expect([a.getWakeTexts(), await causesIn(fleet)]).toEqual([
        how === 'has gone' ? [] : [[expect.stringMatching(/^A nudge from the chief/)]],
        [],
      ]);
      if (how === 'takes its mail') await a.ack();
      await fleet.advanceClock(3 * hour);
      expect(await fleet.notices()).toMatchObject([
        { awaitsAnswer: true, text: expect.stringMatching(/no tool call for 20 min\. To mend it: watchbill/) },
      ]);
      expect(await fleet.obligations()).toMatchObject([{ kind: 'idle-holder' }]);
    },
  );

  test('escalates after 3 nudges when the worker responds to each but never reports', async () => {
    const { fleet } = await start();
    const a = await fleet.agent('a');
    const { ref } = await a.claim(await fleet.item('work'));
    for (let nudges = 0, minutes = 0; minutes < 180; minutes++) {
      await fleet.advanceClock(minute);
      if (a.wakes.length === nudges) continue;
      nudges++;
      await a.ack();
      await a.claim(ref);
      await a.api.turns.end({ wake: a.lastWake().id });
    }
    expect([a.wakes.length, await fleet.notices()]).toMatchObject([3, [{ awaitsAnswer: true }]]);
  });

  test('does not escalate when the worker resumes after the nudge', async () => {
    const { fleet } = await start();
    const a = await fleet.agent('a');
    const held = await a.claim(await fleet.item('work'));
    await fleet.advanceClock(21 * minute);
    await a.ack();
    await a.api.items.note({ ...held, text: 'still going' });
    await fleet.advanceClock(18 * minute);
    expect([await fleet.obligations(), await fleet.notices()]).toEqual([[], []]);
  });

  test('does not escalate when the worker resumes between the last report and the chief run', async () => {
    const { fleet } = await start();
    const a = await fleet.agent('a');
    await a.claim(await fleet.item('work'));
    await fleet.advanceClock(35 * minute);
    await a.api.toolCalls.start({ callId: '1', name: 'Read' });
    await fleet.advanceClock(18 * minute);
    expect([await fleet.obligations(), await fleet.notices()]).toEqual([[], []]);
  });

  test('immediately releases and reassigns an item whose holder’s process has exited', async () => {
    const world = await start();
    const spare = await world.fleet.agent('spare');
    await findingFixtures['process-gone'](world, 'a');
    await world.fleet.owner.agents.update({ name: 'spare', takesWork: true });
    await world.fleet.advanceClock(5 * second);
    expect([spare.wakes.length, await causesIn(world.fleet), await world.fleet.obligations()]).toEqual([
      1,
      ['process-gone'],
      [],
    ]);
  });

  test('resends unacknowledged mail once, then escalates once', async () => {
    const world = await start();
    await findingFixtures.undelivered(world, 'a');
    await world.fleet.advanceClock(6 * hour);
    const [{ attempts }] = await world.fleet.sql('select attempts from watchbill.turns');
    expect([attempts.length, await causesIn(world.fleet)]).toEqual([6, ['escalation']]);
  });

  test('creates one question for all overdue items, or assigns them if the chief has authority', async () => {
    const { fleet } = await start();
    const a = await fleet.agent('a');
    const [first] = [await fleet.item('one'), await fleet.item('two'), await fleet.item('three')];
    await fleet.advanceClock(hour);
    expect(await fleet.notices()).toMatchObject([
      { item: first, text: expect.stringContaining(`item assign ${first} a`) },
    ]);

    await fleet.owner.projects.create({ name: 'other' });
    await fleet.owner.agents.update({ name: 'a', projects: ['default', 'other'] });
    await fleet.owner.chief.set({ project: 'other', authority: ['assign', 'assign-any', 'escalate'] });
    const ref = await fleet.item('four', { project: 'other' });
    await fleet.advanceClock(7 * minute);
    expect(a.lastWake().messages).toMatchObject([{ item: ref }]);
  });

  test.each(Object.keys(findingFixtures) as (keyof typeof findingFixtures)[])(
    'creates exactly one notice for %s when the chief is off',
    async (kind) => {
      const world = await start({ 'report.intervalMinutes': 5 });
      const { fleet } = world;
      await findingFixtures[kind](world, 'a');
      for (const { name } of (await fleet.owner.projects.list()).projects)
        await fleet.owner.chief.set({ project: name, brain: 'off' });
      const before = (await fleet.notices()).filter(
        ({ cause }) => cause === 'mail' || cause === 'landed' || (kind === 'process-gone' && cause === kind),
      ).length;
      await fleet.advanceClock(90 * minute);
      expect((await fleet.notices()).slice(before)).toHaveLength(1);
    },
  );

  test('escalates an idle holder in one project, then in its other project if the finding persists', async () => {
    const { fleet } = await start();
    const { owner } = fleet;
    await owner.projects.create({ name: 'other' });
    const a = await fleet.agent('a', { projects: ['default', 'other'] });
    const refs: Record<string, string> = {};
    for (const project of ['default', 'other']) {
      await owner.chief.set({ project, brain: 'off' });
      refs[project] = (await a.claim(await fleet.item('work', { project }))).ref;
    }
    await fleet.advanceClock(hour);
    const [first, ...repeats] = await fleet.notices();
    expect([first.item, repeats]).toEqual([refs[first.project], []]);

    await owner.items.release({ ref: refs[first.project] });
    await fleet.advanceClock(4 * minute);
    const project = first.project === 'default' ? 'other' : 'default';
    expect((await fleet.notices()).slice(1)).toMatchObject([{ project, item: refs[project] }]);
  });

  test('defers a finding to the seat for 15 minutes, and hides a dismissed one until evidence changes', async () => {
    const world = await start();
    const { fleet } = world;
    const [lead, a] = await fleet.lobby('lead', 'a');
    await lead.api.seats.take();
    const held = await a.claim(await fleet.item('work'));
    await fleet.advanceClock(34 * minute);
    expect([await fleet.obligations(), lead.wakes]).toEqual([[], []]);
    await fleet.advanceClock(2 * minute);
    expect(await fleet.obligations()).toHaveLength(1);

    await lead.api.report.dismiss({ id: (await lead.api.report.get()).findings[0].id });
    await fleet.advanceClock(0);
    expect([await fleet.obligations(), await actionable(world)]).toEqual([[], []]);
    await a.api.items.note({ ...held, text: 'a sign of life' });
    await fleet.advanceClock(20 * minute);
    expect(await actionable(world)).toMatchObject([{ kind: 'idle-holder' }]);
  });

  test('schedules no report for a project with no active work', async () => {
    const { fleet } = await start();
    await fleet.owner.items.accept({ ref: await fleet.item('work') });
    await fleet.advanceClock(5 * minute);
    expect(await fleet.sql('select watched, report_at from watchbill.projects')).toEqual([
      { watched: false, report_at: null },
    ]);
  });
});

describe('digest delivery', () => {
  async function startSeat() {
    const world = await start();
    const lead = await world.fleet.agent('lead', { surface: 'claude-operator' });
    const hook = (event = 'prompt') =>
      lead.api.hooks.fire({ harness: 'claude', nativeId: 'n', event: event as 'prompt', mayInject: true });
    await hook();
    await lead.api.seats.take({ session: (await world.fleet.owner.sessions.list()).sessions[0].id });
    await world.fleet.advanceClock(0);
    const read = async () => {
      const { context, delivery } = await hook();
      if (delivery) await lead.api.hooks.confirm({ delivery });
      return context;
    };
    return { ...world, lead, hook, read };
  }

  test('delivers once, again on a change, and every interval while a finding is actionable', async () => {
    const { fleet, read } = await startSeat();
    const reads = async (minutes: number) => {
      const contexts = [];
      for (let n = 0; n < minutes * 2; n++) contexts.push(await fleet.advanceClock(30 * second).then(read));
      return contexts.filter(Boolean);
    };
    expect(await reads(10)).toEqual([expect.stringContaining('control-plane state')]);
    await fleet.item('work');
    expect(await reads(4)).toEqual([expect.stringContaining('1 available')]);
    await reads(2);
    expect(await reads(6)).toEqual(Array(3).fill(expect.stringContaining('[overdue-work/')));
  });

  test('follows mail in one hook reply, never forces a turn, and is resent if unconfirmed', async () => {
    const { fleet, hook, read } = await startSeat();
    expect((await hook('stop')).context).toBeNull();
    expect((await Promise.all([hook(), hook()])).filter(({ context }) => context)).toHaveLength(1);
    await fleet.advanceClock(10 * second);
    await fleet.owner.messages.send({ to: 'lead', text: 'x'.repeat(60_000) });
    const context = (await read()) as string;
    expect([context.length <= 9_500, /"text":"xxx.*Watchbill fleet report/s.test(context), await read()]).toEqual([
      true,
      true,
      null,
    ]);
  });

  test('lists the seat’s own unacknowledged mail, and stops after seats.leave', async () => {
    const { fleet, lead, read } = await startSeat();
    await fleet.owner.messages.send({ to: 'lead', text: 'hello' });
    await read();
    await fleet.advanceClock(6 * minute);
    const id = /wakes_ack with (wak_\w+)/.exec((await read()) as string)?.[1] as string;
    await lead.api.wakes.ack({ id });
    expect((await lead.api.report.get()).actionable).toBe(false);
    await lead.api.seats.leave();
    await fleet.advanceClock(10 * minute);
    expect([await read(), await fleet.sql('select report_at from watchbill.sessions')]).toEqual([
      null,
      [{ report_at: null }],
    ]);
  });
});
