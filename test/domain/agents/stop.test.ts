import { expect, test } from 'vitest';
import { hour, minute, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const start = useFleet();

test('a stopped agent keeps its item and its mail for days, and is woken for both by agents.resume', async () => {
  const fleet = await start();
  const agent = await (await addMachine(fleet)).agent('a');
  const ref = await fleet.item('Migrate');
  await fleet.owner.messages.send({ to: 'a', text: 'Is it done?' });
  const turn = await agent.begin();
  await turn.api.items.claim({ ref });
  await fleet.owner.agents.stop({ name: 'a' });
  await turn.finish({ ending: 'stopped', exitCode: null });
  await fleet.owner.messages.send({ to: 'a', text: 'More.' });
  await fleet.advanceClock(50 * hour);
  await fleet.owner.agents.resume({ name: 'a', keepsOwnerStop: true });
  expect(agent.wakes).toHaveLength(1);
  expect((await fleet.notices()).map(({ cause }) => cause)).toEqual(['reminder']);
  expect((await fleet.owner.waits.list()).waits).toContainEqual(
    expect.objectContaining({ nextActor: 'owner', summary: expect.stringContaining('watchbill agent resume a') }),
  );

  expect(await fleet.owner.agents.resume({ name: 'a' })).toMatchObject({ wasStopped: true });
  expect(agent.getWakeTexts().slice(1)).toEqual([['Is it done?', 'More.', expect.stringContaining('carry on')]]);
  await agent.turn({ text: 'Not yet.' });
  await fleet.advanceClock(3 * hour);
  expect(await fleet.owner.items.get({ ref })).toMatchObject({ holder: 'a' });
});

test('agents.stop passes on a room question that is not yet acknowledged, and later ones skip the agent', async () => {
  const fleet = await start();
  const [a, b] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('Is it done?');
  await fleet.owner.agents.stop({ name: 'a' });
  expect(await a.ack()).toEqual({ status: 'withdrawn' });
  await b.reply(id);
  await fleet.advanceClock(hour);
  await fleet.say('Who deploys?', 'other');
  expect([a.wakes.length, b.wakes.length]).toEqual([1, 2]);
  expect((await fleet.owner.agents.list()).agents[0]).toMatchObject({ availability: 'stopped' });
});

test('a stopped agent’s invitation goes to another agent, and it may claim nothing', async () => {
  const fleet = await start();
  const [a, b] = [await fleet.agent('a', { takesWork: true }), await fleet.agent('b', { takesWork: true })];
  const ref = await fleet.item('Migrate');
  await fleet.owner.agents.stop({ name: 'a' });
  await fleet.advanceClock(minute);
  expect(b.lastWake().messages).toMatchObject([{ item: ref }]);
  await expect(a.claim(await fleet.item('Other'))).rejects.toThrow('watchbill agent resume a');
});

test('a hook gives a stopped agent no mail until agents.resume', async () => {
  const fleet = await start();
  const agent = await fleet.agent('a', { surface: 'claude-operator' });
  const fireHook = () => agent.api.hooks.fire({ harness: 'claude', nativeId: 'n', event: 'prompt', mayInject: true });
  await fleet.owner.agents.stop({ name: 'a' });
  await fleet.owner.messages.send({ to: 'a', text: 'Hello.' });
  expect((await fireHook()).context).toBeNull();
  await fleet.owner.agents.resume({ name: 'a' });
  expect((await fireHook()).context).toContain('Hello.');
});
