import { describe, expect, test } from 'vitest';
import { hour, minute, useFleet } from '../../support/fleet.ts';

const start = useFleet();

describe('claims', () => {
  test('items.next claims each of 20 items exactly once across 50 concurrent sessions', async () => {
    const fleet = await start();
    const refs = await Promise.all(Array.from({ length: 20 }, (_, n) => fleet.item(`item ${n}`)));
    const agents = await Promise.all(Array.from({ length: 10 }, (_, n) => fleet.agent(`a${n}`)));
    const racers = await Promise.all(
      agents.flatMap(({ api }) => Array.from({ length: 5 }, async () => ({ api, ...(await api.sessions.start()) }))),
    );
    const results = await Promise.all(racers.map(({ api, session }) => api.items.next({ session })));
    expect(results.flatMap(({ item }) => item?.ref ?? []).sort()).toEqual(refs.sort());
  });

  test('accepts one of 8 concurrent claims, and names the holder in the other errors', async () => {
    const fleet = await start();
    const ref = await fleet.item('contested');
    const agents = await Promise.all(Array.from({ length: 8 }, (_, n) => fleet.agent(`a${n}`)));
    const results = await Promise.allSettled(agents.map((agent) => agent.claim(ref)));
    const { holder } = await fleet.owner.items.get({ ref });
    expect(results.flatMap((result) => (result.status === 'rejected' ? result.reason.message : []))).toEqual(
      Array(7).fill(expect.stringContaining(`is held by ${holder}`)),
    );
  });

  test('rejects writes from a timed-out holder with stale_fence, and stores one outcome', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const ref = await fleet.item('migrate');
    const old = await a.claim(ref);
    await fleet.advanceClock(4 * hour);
    const current = await b.claim(ref);
    expect(current.fence).toBe(old.fence + 1);

    const refusal = { code: 'stale_fence', message: expect.stringContaining('stop: you no longer hold this') };
    await expect(a.api.items.report({ ...old, kind: 'outcome', text: 'from a' })).rejects.toMatchObject(refusal);
    await expect(a.api.items.note({ ...old, text: 'from a' })).rejects.toMatchObject(refusal);
    await expect(a.api.items.release(current)).rejects.toMatchObject(refusal);
    await b.api.items.report({ ...current, kind: 'outcome', text: 'from b' });
    const { notes } = await fleet.owner.items.get({ ref });
    expect(notes.filter(({ kind }) => kind !== 'event')).toMatchObject([{ kind: 'outcome', text: 'from b' }]);
  });

  test('rejects an agent’s previous fence after it claims the item again', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const old = await a.claim(await fleet.item('twice'));
    await a.api.items.release(old);
    await a.claim(old.ref);
    await expect(a.api.items.note({ ...old, text: 'late' })).rejects.toMatchObject({ code: 'stale_fence' });
  });

  test.each([
    ['success', 'done'],
    ['failure', 'open'],
    ['cancellation', 'cancelled'],
    ['an ended session', 'open'],
    ['a removed holder', 'open'],
    ['a killed holder', 'open'],
  ] as const)('after %s the item is %s and has no holder', async (ending, status) => {
    const fleet = await start({ policy: { 'work.accept': 'auto' } });
    const [a, b] = await fleet.lobby('a', 'b');
    const held = await a.claim(await fleet.item('work'));
    const { ref } = held;
    await {
      success: () => a.report(ref, 'outcome'),
      failure: () => a.api.items.release(held),
      cancellation: () => fleet.owner.items.cancel({ ref }),
      'an ended session': () => a.api.sessions.end(),
      'a removed holder': () => fleet.owner.agents.remove({ name: 'a' }),
      'a killed holder': () => a.disconnect().then(() => fleet.advanceClock(4 * hour)),
    }[ending]();
    expect(await fleet.owner.items.get({ ref })).toMatchObject({ status, holder: null });
    expect((await b.api.items.next()).item?.ref).toBe(status === 'open' ? ref : undefined);
    expect(await fleet.obligations()).toEqual([]);
  });

  test('releases no claim after 8 hours of downtime until the grace period ends without activity', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const [kept, lost] = [await a.claim(await fleet.item('kept')), await b.claim(await fleet.item('lost'))];
    await fleet.simulateDowntime(8 * hour);
    await fleet.advanceClock(4 * minute);
    expect([await fleet.getItemStatus(lost.ref), await fleet.notices()]).toEqual(['in-progress', []]);

    await a.api.items.note({ ...kept, text: 'still here' });
    await fleet.advanceClock(2 * minute);
    expect([await fleet.getItemStatus(kept.ref), await fleet.getItemStatus(lost.ref)]).toEqual(['in-progress', 'open']);
  });
});

describe('items.report and item access', () => {
  test('an outcome releases the claim, and creates a notice and an obligation that accept resolves', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const ref = await fleet.item('index');
    expect(await a.report(ref, 'outcome', 'added')).toMatchObject({ status: 'in-review', holder: null });
    expect(await fleet.notices()).toMatchObject([
      { kind: 'outcome', item: ref, text: expect.stringMatching(/added$/) },
    ]);
    expect(await fleet.obligations()).toMatchObject([{ kind: 'outcome', items: [ref] }]);
    await fleet.owner.items.accept({ ref });
    expect([await fleet.getItemStatus(ref), await fleet.obligations()]).toEqual(['done', []]);
  });

  test('an item’s accept rule overrides work.accept', async () => {
    const fleet = await start({ policy: { 'work.accept': 'auto' } });
    const a = await fleet.agent('a');
    const refs = [await fleet.item('plain'), await fleet.item('careful', { accept: 'review' })];
    for (const ref of refs) await a.report(ref, 'outcome');
    expect(await Promise.all(refs.map(fleet.getItemStatus))).toEqual(['done', 'in-review']);
  });

  test('a blocked holder keeps its claim until the owner answers, and is woken with the answer', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const ref = await fleet.item('deploy');
    await a.report(ref, 'blocked', 'Which region?');
    await fleet.advanceClock(20 * hour);
    expect(await fleet.notices()).toMatchObject([{ kind: 'attention', awaitsAnswer: true }]);

    expect(await fleet.owner.notices.answer({ item: ref, text: 'eu-1' })).toMatchObject({ woken: 'a', unblocked: ref });
    expect(a.lastWake().messages).toMatchObject([{ author: 'owner', text: 'eu-1', item: ref }]);
    await fleet.advanceClock(3 * hour);
    expect(await fleet.owner.items.get({ ref })).toMatchObject({ holder: 'a', blocked: null, fence: 1 });
    expect(await fleet.obligations()).toEqual([]);
  });

  test('hides items from an agent outside their project', async () => {
    const fleet = await start();
    await fleet.owner.projects.create({ name: 'secret' });
    const ref = await fleet.item('hidden', { project: 'secret' });
    const a = await fleet.agent('a');
    await expect(a.claim(ref)).rejects.toMatchObject({ code: 'not_found' });
    await expect(a.api.items.get({ ref })).rejects.toMatchObject({ code: 'not_found' });
    expect(await a.api.items.next()).toEqual({ item: null });
  });
});
