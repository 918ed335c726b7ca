import { describe, expect, test } from 'vitest';
import { hour, minute, second, useFleet } from '../../support/fleet.ts';
import { failures, startGitHub } from '../../support/github.ts';
import { addMachine } from '../../support/machine.ts';

const startFleet = useFleet();

describe('pull request landings', () => {
  async function start(policy = {}) {
    const github = await startGitHub();
    const fleet = await startFleet({ github: github.settings, policy });
    const a = await fleet.agent('a');
    const held = await a.claim(await fleet.item('Add an index'));
    github.set(7, { autoMergeRequest: {} });
    await a.api.items.land({ ...held, pullRequest: `${github.url(7)}/files?w=1` });
    await fleet.advanceClock(0);
    const read = async (fields: Parameters<typeof github.set>[1]) => {
      github.set(7, fields);
      await fleet.advanceClock(minute);
      return (await fleet.owner.items.get({ ref: held.ref })).landing;
    };
    const merge = () =>
      read({ state: 'MERGED', mergedAt: new Date(fleet.clock.ms).toISOString(), mergeCommit: { oid: 'abc123' } });
    return { fleet, github, a, held, read, merge };
  }

  test('reports the merge queue state, and wakes the agent once when the entry is removed', async () => {
    const { a, read, github } = await start();
    for (const state of ['QUEUED', 'AWAITING_CHECKS', 'MERGEABLE', 'UNMERGEABLE', 'LOCKED'] as const) {
      const landing = await read({ autoMergeRequest: null, mergeQueueEntry: { state } });
      expect(landing).toMatchObject({
        pullRequest: github.url(7),
        readback: `queue-entry=${state} merge-when-ready=consumed`,
      });
    }
    github.failNext(failures.outage);
    expect([(await read({}))?.readback, a.wakes]).toEqual([expect.stringContaining('queue-entry=unreadable'), []]);
    await read({ mergeQueueEntry: null, timelineItems: { nodes: [{ reason: 'failed checks' }] } });
    expect((await read({}))?.readback).toBe('queue-entry=absent merge-when-ready=cleared (failed checks)');
    expect(a.getWakeTexts()).toEqual([[expect.stringContaining('"failed checks"')]]);
  });

  test('wakes the parked agent on a merge, and closes the item after its outcome report', async () => {
    const { fleet, a, held, merge } = await start();
    expect((await fleet.owner.sessions.list()).sessions).toMatchObject([{ state: 'parked' }]);
    expect(await merge()).toMatchObject({ state: 'landed', commit: 'abc123' });
    expect(a.getWakeTexts()).toEqual([[expect.stringMatching(/was merged in .* fence 1\.$/)]]);
    await a.report(held.ref, 'outcome');
    await fleet.advanceClock(5 * second);
    expect(await fleet.getItemStatus(held.ref)).toBe('done');
  });

  test.each(['review', 'landed', 'auto'])(
    'records a merge after the agent is removed, and closes the item when work.accept is %s',
    async (accept) => {
      const { fleet, held, merge } = await start({ 'work.accept': accept });
      await fleet.owner.agents.remove({ name: 'a' });
      await merge();
      await fleet.advanceClock(5 * second);
      expect([await fleet.getItemStatus(held.ref), await fleet.obligations()]).toEqual(['done', []]);
    },
  );

  test('rejects close before the landing ends, and asks the owner if the pull request closes unmerged', async () => {
    const { fleet, a, held, read } = await start({ 'work.accept': 'auto' });
    await a.report(held.ref, 'outcome');
    const [{ id, reason }] = await fleet.obligations();
    await expect(fleet.owner.chief.decide({ decisions: [{ obligation: id, action: 'close' }] })).rejects.toThrow(
      'does not allow',
    );
    expect([reason, await read({ state: 'CLOSED' })]).toMatchObject(['landing', { state: 'failed' }]);
    expect((await fleet.notices()).at(-1)).toMatchObject({
      awaitsAnswer: true,
      text: expect.stringContaining('closed without a merge'),
    });
  });

  test('asks the owner after the holder submits a closed pull request 3 times', async () => {
    const { fleet, github, a, held, read } = await start();
    await read({ state: 'CLOSED' });
    for (const _ of [2, 3]) {
      await a.ack();
      await a.api.items.land({ ...held, pullRequest: github.url(7) });
      await fleet.advanceClock(2 * second);
    }
    expect([a.wakes.length, (await fleet.notices()).at(-1)]).toMatchObject([2, { awaitsAnswer: true }]);
  });

  test('resets the agent’s failed_invitation_count on a merge', async () => {
    const { fleet, merge } = await start();
    await fleet.sql('update watchbill.agents set failed_invitation_count = 3');
    await merge();
    expect(await fleet.sql('select failed_invitation_count from watchbill.agents')).toEqual([
      { failed_invitation_count: 0 },
    ]);
  });

  test('suspends polling during a rate limit, and creates one landing-late notice', async () => {
    const { fleet, github } = await start({ 'landings.lateHours': 0.5 });
    github.failNext(failures.secondaryLimit(600));
    await fleet.advanceClock(11 * minute - 1);
    expect(github.requests).toHaveLength(2);
    await fleet.advanceClock(hour);
    expect((await fleet.notices()).map(({ cause }) => cause)).toEqual(['landing-late']);
  });

  test('items.land rejects another host’s URL, and fails for a pull request from another branch', async () => {
    const { fleet, github } = await start();
    const b = await (await addMachine(fleet)).agent('b', { perItem: true });
    const ref = await fleet.item('Other work', { assign: 'b', accept: 'landed' });
    const turn = await b.begin();
    const held = { ref, ...(await turn.api.items.claim({ ref })) };
    await expect(
      turn.api.items.land({ ...held, pullRequest: 'https://example.com/acme/shop/pull/8' }),
    ).rejects.toMatchObject({ code: 'invalid_input' });
    github.set(8, { state: 'MERGED', mergedAt: '2020-01-01T00:00:00Z' });
    await turn.api.items.land({ ...held, pullRequest: github.url(8) });
    await fleet.advanceClock(0);
    expect(await fleet.owner.items.get({ ref })).toMatchObject({ status: 'in-progress', landing: { state: 'failed' } });
  });

  test('schedules another tidy job after the merge notification’s turn recreates the worktree', async () => {
    const { fleet, github } = await start();
    const box = await addMachine(fleet);
    const b = await box.agent('b', { perItem: true });
    const ref = await fleet.item('Other work', { assign: 'b', accept: 'landed' });
    const turn = await b.begin();
    github.set(8, {
      headRefName: turn.item?.branch,
      state: 'MERGED',
      mergedAt: new Date(fleet.clock.ms).toISOString(),
    });
    await turn.api.items.land({ ref, ...(await turn.api.items.claim({ ref })), pullRequest: github.url(8) });
    await turn.finish();
    await fleet.advanceClock(0);
    const actions = async () => (await box.sync()).jobs.map(({ action }) => action);
    const [{ id }] = (await box.sync()).jobs;
    await box.relay.landed({ id, ref, result: 'tidied', why: '', output: '', commit: null });
    expect(await actions()).toEqual([]);
    await b.turn();
    expect(await actions()).toEqual(['tidy']);
    await box.relay.landed({ id, ref, result: 'stranded', why: 'it has a draft.', output: '', commit: null });
    expect([await actions(), (await fleet.notices()).at(-1)?.text]).toEqual([[], expect.stringContaining('a draft')]);
  });
});

describe('local landings', () => {
  async function start() {
    const fleet = await startFleet({ policy: { 'work.accept': 'landed' } });
    const box = await addMachine(fleet);
    const a = await box.agent('a', { perItem: true, lands: true, takesWork: true });
    async function work(ref: string, result: 'landed' | 'failed') {
      const turn = await a.begin();
      await turn.api.items.report({
        ref,
        ...(await turn.api.items.claim({ ref })),
        kind: 'outcome',
        text: `${ref} is ready`,
      });
      await turn.finish();
      const [{ id }] = (await box.sync()).jobs;
      for (const _ of [1, 2])
        await box.relay.landed({ id, ref, result, why: 'the check failed.', output: 'line 1\nline 2', commit: null });
      await fleet.advanceClock(2 * second);
      return turn;
    }
    return { fleet, a, box, work };
  }

  test('creates a session and branch per item, and invites with documents and dependency outcomes', async () => {
    const { fleet, a, work } = await start();
    await fleet.owner.documents.save({ name: 'plan', body: 'Step one\nStep two' });
    const first = await fleet.item('$(rm -rf ~) --Café; "x"');
    const next = await fleet.item('Next', { after: [first], documents: ['plan'] });
    const turn = await work(first, 'landed');
    expect(turn.item).toEqual({ branch: `watchbill/${first.toLowerCase()}-rm-rf-cafe-x`, into: 'watchbill/default' });
    expect(a.lastWake().messages).toMatchObject([
      { item: next, text: expect.stringMatching(/"Step one\\nStep two"\n.*is ready"/) },
    ]);
    expect((await fleet.owner.sessions.list()).sessions.map(({ id }) => id)).toEqual([a.lastWake().session]);
    expect(a.lastWake().session).not.toBe(turn.session);
  });

  test('sends a failure’s output to the same session, and blocks the item after 3 failures', async () => {
    const { fleet, a, work } = await start();
    const ref = await fleet.item('Hard');
    const { session } = await work(ref, 'failed');
    expect(a.lastWake()).toMatchObject({ session, messages: [{ text: expect.stringContaining('line 1\\nline 2') }] });
    for (const _ of [2, 3]) await work(ref, 'failed');
    expect([a.wakes.length, (await fleet.owner.items.get({ ref })).blocked]).toEqual([
      3,
      expect.stringMatching(/^3 landings failed/),
    ]);
  });

  test.each(['review', 'landed', 'auto'])('closes an item only after it lands when accept is %s', async (accept) => {
    const { fleet, work } = await start();
    const ref = await fleet.item('Work', { accept });
    await work(ref, 'failed');
    expect(await fleet.getItemStatus(ref)).toBe('open');
    await work(ref, 'landed');
    await fleet.advanceClock(5 * second);
    expect([await fleet.getItemStatus(ref), await fleet.obligations()]).toEqual(['done', []]);
  });

  test('allows items.accept during a landing, and notifies the owner if the landing then fails', async () => {
    const { fleet, a, box } = await start();
    const ref = await fleet.item('Work');
    const turn = await a.begin();
    await turn.api.items.report({ ref, ...(await turn.api.items.claim({ ref })), kind: 'outcome', text: 'Ready' });
    await fleet.owner.items.accept({ ref });
    const [{ id }] = (await box.sync()).jobs;
    await box.relay.landed({ id, ref, result: 'failed', why: 'the check failed.', output: '', commit: null });
    expect([await fleet.getItemStatus(ref), (await fleet.notices()).at(-1)?.cause]).toEqual(['done', 'not-landed']);
  });

  test('marks a land job isInTurn until its turn ends, and rejects a surface change until it lands', async () => {
    const { fleet, a, box } = await start();
    const ref = await fleet.item('Work');
    const turn = await a.begin();
    await turn.api.items.report({ ref, ...(await turn.api.items.claim({ ref })), kind: 'outcome', text: 'Ready' });
    expect((await box.sync()).jobs).toMatchObject([{ isInTurn: true }]);
    await turn.finish();
    expect((await box.sync()).jobs).toMatchObject([{ action: 'land', isInTurn: false }]);
    await expect(fleet.owner.agents.update({ name: 'a', surface: 'api' })).rejects.toThrow(`${ref} has yet to land`);
  });

  test('rejects a claim from a perItem agent’s session that has no worktree', async () => {
    const { fleet, a } = await start();
    await expect(a.claim(await fleet.item('Work'), await a.api.sessions.start())).rejects.toThrow(
      'worktree of its own',
    );
  });
});

test.each([false, true])(
  'the prompt names the branch that has a dependency’s unmerged work (lands: %s)',
  async (lands) => {
    const fleet = await startFleet();
    const a = await (await addMachine(fleet)).agent('a', { perItem: true, takesWork: true });
    const ref = await fleet.item('Add a table');
    await fleet.item('Fill it', { after: [ref] });
    await fleet.advanceClock(0);
    const turn = await a.begin();
    await turn.api.items.report({ ref, ...(await turn.api.items.claim({ ref })), kind: 'outcome', text: 'Added.' });
    await turn.finish();
    await fleet.owner.agents.update({ name: 'a', lands });
    await fleet.owner.items.accept({ ref });
    await fleet.advanceClock(2 * second);
    expect(turn.prompt).not.toContain('merge it first');
    expect((await a.begin()).prompt).toContain(`was done on ${turn.item?.branch}. If your branch lacks that work`);
  },
);
