import { expect, test } from 'vitest';
import { minute, useFleet } from '../../support/fleet.ts';

const start = useFleet();

test('toolCalls.finish keeps a park that was declared during the call', async () => {
  const fleet = await start();
  const { api } = await fleet.agent('a');
  await api.toolCalls.start({ callId: '1', name: 'sessions_park' });
  await api.sessions.park({ reason: 'a review' });
  await api.toolCalls.finish({ callId: '1' });

  expect((await fleet.owner.sessions.list()).sessions).toMatchObject([{ state: 'parked' }]);
});

test('agents.remove resolves the lapsed-wait obligation of a session with no item', async () => {
  const fleet = await start({ policy: { 'sessions.parkHours': 0.01 } });
  await (await fleet.agent('a')).api.sessions.park({ reason: 'a review' });
  await fleet.advanceClock(minute);
  expect(await fleet.obligations()).toMatchObject([{ kind: 'lapsed-wait' }]);
  await fleet.owner.agents.remove({ name: 'a' });

  expect(await fleet.obligations()).toEqual([]);
});
