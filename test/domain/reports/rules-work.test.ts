import { describe, expect, test } from 'vitest';
import { findingFixtures, holder, launchedHolder } from '../../support/finding-fixtures.ts';
import { hour, minute, second } from '../../support/fleet.ts';
import { failures } from '../../support/github.ts';
import { sectionOf, useReport } from './support.ts';

const start = useReport();

describe('available work', () => {
  test('lists available items first, by rank, each marked new or stopped', async () => {
    const world = await start();
    const { fleet } = world;
    await holder(world, 'idler');
    await fleet.advanceClock(20 * minute);
    const a = await holder(world, 'released');
    await a.api.items.release(a.held);
    await fleet.item('later');
    await fleet.item('urgent', { priority: 'urgent' });
    const text = await world.text();
    expect(text).toMatch(/^## default.*\n\nAvailable work: 3\n.*"urgent" \(new\)\n.*"released" \(stopped\)\n.*"later"/);
    expect(text).toContain('\nIdle holders');
  });

  test('reports overdue-work 5 minutes after the last release', async () => {
    const world = await start();
    const a = await holder(world, 'a');
    await world.fleet.advanceClock(15 * minute);
    await a.api.items.release(a.held);
    expect([await world.foundAfter(5 * minute - second), await world.foundAfter(second)]).toEqual([
      [],
      ['! overdue-work'],
    ]);
  });

  test('omits frozen, blocked, cancelled and waiting items regardless of age', async () => {
    const { fleet, text, foundAfter } = await start();
    const frozen = await fleet.item('frozen');
    await fleet.owner.items.update({ ref: frozen, frozen: true });
    await fleet.owner.items.update({ ref: await fleet.item('blocked'), blocked: 'by the owner' });
    await fleet.owner.items.cancel({ ref: await fleet.item('cancelled') });
    await fleet.item('waiting', { after: [frozen] });
    expect([await foundAfter(48 * hour), await text()]).toEqual([[], '## default: nothing needs a decision']);
  });

  test('reports a stale claim as idle-holder, and as available only after its release', async () => {
    const world = await start();
    await holder(world, 'a');
    expect(await world.foundAfter(4 * hour - second)).toEqual(['! idle-holder']);
    expect(await world.text()).not.toContain('Available');
    expect(await world.foundAfter(second)).not.toContain('! idle-holder');
    expect(await world.text()).toMatch(/Available work: 1\n.*\(stopped/);
  });

  test('distributes remedies across agents, and skips an agent whose process died', async () => {
    const world = await start();
    await findingFixtures['abandoned-launch'](world, 'a');
    for (const name of ['b', 'c']) await world.fleet.agent(name).then(() => world.fleet.item(name));
    await world.fleet.advanceClock(20 * minute);
    expect((await world.findings('overdue-work')).map(({ remedy }) => remedy.at(-1))).toEqual(['b', 'c']);
  });
});

describe('idle holders', () => {
  test('measures the 20-minute idle threshold from the claim, not from the item’s creation', async () => {
    const { fleet, foundAfter } = await start();
    const [a, ref] = [await fleet.agent('a'), await fleet.item('old')];
    await a.api.toolCalls.start({ callId: '1', name: 'Read' });
    await fleet.advanceClock(72 * hour);
    await a.claim(ref);
    expect([await foundAfter(0), await foundAfter(20 * minute - second), await foundAfter(second)]).toEqual([
      [],
      [],
      ['! idle-holder'],
    ]);
  });

  test('applies report.staffingMinutes and report.idleMinutes independently', async () => {
    const world = await start({ 'report.staffingMinutes': 30, 'report.idleMinutes': 1 });
    await holder(world, 'a');
    await world.fleet.item('work');
    expect([await world.foundAfter(minute), await world.foundAfter(29 * minute)]).toEqual([
      ['! idle-holder'],
      ['! overdue-work', '! idle-holder'],
    ]);
  });

  test('omits parked, ended and terminated sessions', async () => {
    const world = await start();
    await (await holder(world, 'parked')).api.sessions.park({ reason: 'a build' });
    await (await holder(world, 'ended')).api.sessions.end();
    await world.fleet.owner.sessions.end({ session: (await launchedHolder(world, 'terminated')).session });
    expect(await world.foundAfter(hour)).not.toContain('! idle-holder');
    expect(sectionOf(await world.text(), 'Live claims')).toMatch(/^.* parked .*parked for "a build"\.$/);
  });

  test('reports process-gone immediately for a parked holder, with session end as the remedy', async () => {
    const world = await start();
    const turn = await launchedHolder(world, 'a');
    await turn.api.sessions.park({ reason: 'a build' });
    await turn.finish({ exitCode: null });
    expect(await world.findings()).toMatchObject([
      { kind: 'process-gone', actionable: true, remedy: `watchbill session end ${turn.session}` },
    ]);
  });

  test('marks no finding actionable during the downtime grace period', async () => {
    const world = await start({ 'downtime.graceMinutes': 10 });
    await holder(world, 'a');
    await world.fleet.simulateDowntime(hour);
    expect([await world.foundAfter(10 * minute - second), await world.foundAfter(second)]).toEqual([
      ['idle-holder'],
      ['! idle-holder'],
    ]);
  });
});

describe('in-flight tool calls', () => {
  async function inCall(expectedMinutes?: number) {
    const world = await start();
    const { toolCalls } = (await holder(world, 'a')).api;
    await toolCalls.start({ callId: 'long', name: 'Bash', summary: 'npm run e2e', expectedMinutes });
    return { ...world, toolCalls };
  }

  test('reports a call with expectedMinutes 40 as in-flight at 39 minutes and idle at 46', async () => {
    const { foundAfter, text } = await inCall(40);
    expect(await foundAfter(39 * minute)).toEqual(['in-flight']);
    expect(sectionOf(await text(), 'In flight')).toContain('"Bash npm run e2e"');
    expect(await foundAfter(7 * minute)).toEqual(['! idle-holder']);
  });

  test('reports idle-holder during a call without expectedMinutes', async () => {
    expect(await (await inCall()).foundAfter(20 * minute)).toEqual(['! idle-holder']);
  });

  test('reports idle-holder after a denied call', async () => {
    const { toolCalls, foundAfter } = await inCall(40);
    await toolCalls.finish({ callId: 'long', outcome: 'denied' });
    expect(await foundAfter(20 * minute)).toEqual(['! idle-holder']);
  });

  test.each([
    [59, 'in-flight'],
    [60, '! idle-holder'],
  ])('when another call starts %i s after a long call, reports %s', async (seconds, expected) => {
    const { fleet, toolCalls, foundAfter } = await inCall(40);
    await fleet.advanceClock(seconds * second);
    await toolCalls.start({ callId: 'short', name: 'Read' });
    await toolCalls.finish({ callId: 'short' });
    expect(await foundAfter(20 * minute)).toEqual([expected]);
  });

  test('caps expectedMinutes at 45', async () => {
    const { foundAfter } = await inCall(600);
    expect([await foundAfter(45 * minute - second), await foundAfter(second)]).toEqual([
      ['in-flight'],
      ['! idle-holder'],
    ]);
  });
});

describe('landings', () => {
  async function landed(fields: object) {
    const world = await start();
    const a = await holder(world, 'a');
    const number = Number(a.held.ref.slice(3));
    world.github.set(number, fields);
    await a.api.items.land({ ...a.held, pullRequest: world.github.url(number) });
    await world.fleet.advanceClock(0);
    return { ...world, a };
  }

  test.each([
    [{ mergeQueueEntry: { state: 'AWAITING_CHECKS' } }, 'queue-entry=AWAITING_CHECKS merge-when-ready=consumed', false],
    [{ mergeQueueEntry: { state: 'MERGEABLE' } }, 'queue-entry=MERGEABLE merge-when-ready=consumed', false],
    [{ mergeQueueEntry: { state: 'UNMERGEABLE' } }, 'queue-entry=UNMERGEABLE merge-when-ready=consumed', false],
    [{ autoMergeRequest: {} }, 'queue-entry=absent merge-when-ready=armed', false],
    [{}, 'queue-entry=absent merge-when-ready=cleared', true],
  ])('derives actionable from the merge queue entry: %j is reported as %s', async (fields, words, actionable) => {
    const { fleet, findings } = await landed(fields);
    await fleet.advanceClock(5 * minute);
    expect(await findings()).toMatchObject([{ kind: 'landing', actionable, text: expect.stringContaining(words) }]);
  });

  test('reports a failed GitHub read with its cause, as not actionable', async () => {
    const { fleet, github, findings } = await landed({});
    for (let minutes = 0; minutes < 6; minutes++) {
      github.failNext(failures.outage);
      await fleet.advanceClock(minute);
    }
    const text = expect.stringMatching(/queue-entry=unreadable merge-when-ready=unknown \(GitHub answered 5\d\d/);
    expect(await findings()).toMatchObject([{ kind: 'landing', actionable: false, text }]);
  });

  test('dates landed-unclosed from the merge, and names the holder or its absence', async () => {
    const mergedAt = '2030-01-01T08:30:00.000Z';
    const { a, findings } = await landed({ state: 'MERGED', mergedAt });
    expect(await findings('landed-unclosed')).toMatchObject([
      { since: mergedAt, actionable: true, text: expect.stringContaining('held by a (ses_') },
    ]);
    await a.api.sessions.end();
    expect(await findings('landed-unclosed')).toMatchObject([{ text: expect.stringContaining('no live holder') }]);
  });
});

describe('vendor stops', () => {
  test('lists each retry of a retryable stop, and becomes actionable when retries are exhausted', async () => {
    const { fleet, box, findings } = await start();
    const a = await box.agent('a');
    const ref = await fleet.item('work', { assign: 'a' });
    const rows = [];
    for (const seconds of [60, 300, 900, 0]) {
      const turn = await a.begin();
      await turn.api.items.claim({ ref });
      await turn.finish({ exitCode: 1, stop: { kind: 'overloaded', message: 'Try later' } });
      const [{ text, actionable }] = await findings('vendor-stop');
      rows.push([/"work" .*\(overloaded\): "Try later"\. (.*)/.exec(text)?.[1], actionable]);
      await fleet.advanceClock(seconds * second);
    }
    expect(rows).toEqual([
      ['Attempt 1 comes at 2030-01-01T09:01Z.', false],
      ['Attempt 2 comes at 2030-01-01T09:06Z.', false],
      ['Attempt 3 comes at 2030-01-01T09:21Z.', false],
      ['No retry will follow.', true],
    ]);
  });

  test('reports a non-retryable stop as actionable immediately, and never as idle-holder', async () => {
    const world = await start();
    await findingFixtures['vendor-stop'](world, 'a');
    expect([await world.foundAfter(0), await world.foundAfter(hour)]).toEqual([['! vendor-stop'], ['! vendor-stop']]);
  });
});

describe('launches', () => {
  test('reports a failed launch immediately with its exit code, last line and evidence command', async () => {
    const world = await start();
    await findingFixtures['unregistered-launch'](world, 'a');
    const words = /not delivered.*dead: exit code 127, last line "not found".*watchbill evidence ses_/;
    expect(await world.findings('unregistered-launch')).toMatchObject([
      { actionable: true, text: expect.stringMatching(words) },
    ]);
  });

  test.each([
    ['Its process is live', true],
    ['No process was started', false],
  ])('reports an unregistered launch after 10 minutes: %s', async (words, begins) => {
    const { fleet, box, findings } = await start();
    const a = await box.agent('a');
    await fleet.owner.messages.send({ to: 'a', text: 'go' });
    if (begins) await a.begin({ registers: false });
    await fleet.advanceClock(10 * minute - second);
    expect(await findings('unregistered-launch')).toEqual([]);
    await fleet.advanceClock(second);
    expect(await findings('unregistered-launch')).toMatchObject([
      { actionable: true, text: expect.stringContaining(words) },
    ]);
  });

  test('reports an abandoned launch as unstarted work for 6 hours', async () => {
    const world = await start();
    await findingFixtures['abandoned-launch'](world, 'a');
    expect(await world.findings()).toMatchObject([
      { text: expect.stringMatching(/unstarted: exit code 139, last line "segmentation fault"/) },
    ]);
    expect([await world.foundAfter(6 * hour - second), await world.foundAfter(second)]).toEqual([
      ['! abandoned-launch'],
      [],
    ]);
  });

  test.each(['a claim', 'a message', 'a finished call'])('omits a launch that died after %s', async (deed) => {
    const { fleet, box, findings } = await start();
    const a = await box.agent('a');
    await fleet.owner.messages.send({ to: 'a', text: 'go' });
    const turn = await a.begin();
    if (deed === 'a claim') await turn.api.items.claim({ ref: await fleet.item('work') });
    if (deed === 'a message') await turn.api.messages.send({ to: 'owner', text: 'Starting.' });
    if (deed === 'a finished call') await turn.hook('call-start').then(() => turn.hook('call-end'));
    await turn.finish({ exitCode: 139 });
    expect(await findings('abandoned-launch')).toEqual([]);
  });
});
