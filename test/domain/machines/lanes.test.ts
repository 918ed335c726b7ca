import { expect, test } from 'vitest';
import { getWakeCounts, minute, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const startFleet = useFleet();

async function start(lanes: number) {
  const fleet = await startFleet();
  const box = await addMachine(fleet, lanes);
  const [a, b, c] = [await box.agent('a'), await box.agent('b'), await box.agent('c')];
  const send = async (to: string) => (await fleet.owner.messages.send({ to, text: 'hello' })).waiting;
  return { fleet, box, a, b, c, send };
}

test('a reduced lane count also limits sessions that previously held a lane', async () => {
  const { fleet, box, a, b, c, send } = await start(3);
  for (const [name, agent] of Object.entries({ a, b, c })) {
    await send(name);
    await agent.turn();
  }
  await box.relay.sync({ readings: { lanes: 1, freeBytes: 8e9, load: 0, cores: 2 } });
  expect([await send('a'), await send('b'), await send('c')]).toEqual([null, 'no-lane', 'no-lane']);
  expect((await fleet.owner.machines.list()).machines[0].lanesUsed).toBe(1);
});

test('a session keeps its lane while it holds a claim, and releases it with the claim', async () => {
  const { fleet, a, b, send } = await start(1);
  const ref = await fleet.item('work', { assign: 'a' });
  const turn = await a.begin();
  await turn.api.items.claim({ ref });
  await turn.finish();
  expect([await send('b'), await send('a')]).toEqual(['no-lane', null]);
  await a.turn();
  await fleet.advanceClock(0);
  await fleet.owner.items.cancel({ ref });
  await fleet.advanceClock(minute);
  expect(b.getWakeTexts()).toEqual([['hello']]);
});

test('a wake withdrawn before relay.begin releases its lane', async () => {
  const { fleet, a, b, send } = await start(1);
  const ref = await fleet.item('work', { assign: 'a' });
  expect(await send('b')).toBe('no-lane');
  await fleet.owner.items.cancel({ ref });
  await fleet.advanceClock(minute);
  expect(getWakeCounts([a, b])).toEqual([1, 1]);
});

test('a session parked on another item releases its lane', async () => {
  const { fleet, a, send } = await start(1);
  await send('a');
  const turn = await a.begin();
  await turn.api.items.claim({ ref: await fleet.item('waits') });
  await turn.api.sessions.park({ reason: 'the schema', item: await fleet.item('schema') });
  await turn.finish();
  expect(await send('b')).toBeNull();
});

test('an exhausted plan releases its lanes and unsent invitations, and delivers mail after the reset', async () => {
  const fleet = await startFleet();
  const box = await addMachine(fleet, 1);
  const holder = await box.agent('holder');
  const ref = await fleet.item('held', { assign: 'holder' });
  const turn = await holder.begin();
  await turn.api.items.claim({ ref });
  await box.agent('sibling', { takesWork: true });
  const waiting = await fleet.item('waiting');
  const other = await box.agent('other', { takesWork: true, surface: 'codex-cli' });
  await turn.finish({
    exitCode: 1,
    stop: { kind: 'plan-exhausted', message: 'spent', resetsAtMs: fleet.clock.ms + 3_000 * minute },
  });
  await fleet.advanceClock(minute);
  expect(other.lastWake().messages).toMatchObject([{ item: waiting }]);
  await fleet.owner.agents.remove({ name: 'other' });
  await fleet.owner.items.cancel({ ref: waiting });
  await fleet.owner.messages.send({ to: 'holder', text: 'Use staging.' });
  await fleet.advanceClock(3_000 * minute);
  expect(holder.getWakeTexts().at(-1)).toContain('Use staging.');
});
