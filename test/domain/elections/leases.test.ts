import { expect, test } from 'vitest';
import { getWakeCounts, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();

test('a follow-up election gives no lease to an agent that already lost one', async () => {
  const fleet = await start();
  const [a, b, c] = await fleet.lobby('a', 'b', 'c');
  const first = await fleet.say('quick question');
  await a.api.elections.pass({ messageId: first.id });
  await b.ack();
  await fleet.advanceClock(second);
  const last = await fleet.say('any idea why?');
  await b.reply(first.id);
  await b.api.elections.pass({ messageId: last.id });

  expect(await fleet.election(last.id)).toMatchObject({ state: 'pending', holder: 'c' });
  expect(getWakeCounts([a, c])).toEqual([1, 1]);
});

test('a paused election has a 1-hour deadline, and gets a full lease on projects.resume', async () => {
  const fleet = await start();
  const [a, b] = await fleet.lobby('a', 'b');
  await fleet.owner.projects.pause({});
  const { id } = await fleet.say('anyone?');
  const getRemainingMs = async () => Date.parse((await fleet.election(id)).deadline) - fleet.clock.ms;
  await fleet.advanceClock(90 * second);
  expect(await getRemainingMs()).toBe(3_600 * second);
  await fleet.owner.projects.resume({});

  expect([await getRemainingMs(), getWakeCounts([a, b])]).toEqual([90 * second, [1, 0]]);
});
