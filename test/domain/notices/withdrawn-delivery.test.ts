import { expect, test } from 'vitest';
import { runTimerStep } from '../../../src/domain/timer-steps.ts';
import { hour, useFleet } from '../../support/fleet.ts';
import { startReceiver } from '../../support/web.ts';

const start = useFleet();

test('a notifier step that withdraws answered questions also attempts the next due delivery', async () => {
  const fleet = await start();
  let status = 503;
  const receiver = await startReceiver(() => ({ status }));
  await fleet.owner.channels.add({ kind: 'webhook', url: receiver.url });
  const agent = await fleet.agent('a');
  for (const title of ['One', 'Two']) await agent.report(await fleet.item(title), 'blocked', 'Which one?');
  await expect.poll(async () => (await fleet.sql('select failures from watchbill.channels'))[0].failures).toBe(1);
  const questions = await fleet.notices();
  await fleet.owner.notices.create({ text: 'Still relevant' });
  for (const { id } of questions) await fleet.owner.notices.answer({ id, text: 'The first.' });

  status = 200;
  fleet.clock.ms += hour;
  const [{ id: channelId }] = await fleet.sql('select id from watchbill.channels');
  await runTimerStep(fleet.engine.context, { kind: 'notifier', subject: channelId });
  expect(await fleet.sql('select id from watchbill.deliveries')).toEqual([]);
  expect(JSON.parse(receiver.received.at(-1)?.body ?? '').text).toBe('Still relevant');
});
