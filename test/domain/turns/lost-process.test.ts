import { expect, test } from 'vitest';
import { hour, minute, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const start = useFleet();

test.each([
  ['after sessions.turnHours', (fleet) => fleet.advanceClock(hour + 10 * minute), ['process-gone', 'mail-unanswered']],
  [
    'after agents.stop',
    (fleet) => fleet.owner.agents.stop({ name: 'a' }).then(() => fleet.advanceClock(10 * minute)),
    [],
  ],
])('a turn whose relay never reports ends %s, and releases its lane', async (_, act, noticeCauses) => {
  const fleet = await start({ policy: { 'sessions.turnHours': 1 } });
  const machine = await addMachine(fleet, 1);
  const [a, b] = [await machine.agent('a'), await machine.agent('b')];
  await fleet.owner.messages.send({ to: 'a', text: 'Is the deploy done?' });
  await a.begin();
  await act(fleet);
  await machine.sync();

  expect((await fleet.owner.sessions.list()).sessions.filter(({ inTurn }) => inTurn)).toEqual([]);
  expect((await fleet.notices()).map(({ cause }) => cause)).toEqual(noticeCauses);
  await fleet.owner.messages.send({ to: 'b', text: 'hello' });
  expect(b.getWakeTexts()).toEqual([['hello']]);
});

test('launches.cancel refuses a launch that a later one superseded, and the session stays live', async () => {
  const fleet = await start();
  const agent = await (await addMachine(fleet)).agent('a');
  await fleet.owner.messages.send({ to: 'a', text: 'first' });
  const [first] = (await fleet.owner.launches.list()).launches;
  await fleet.advanceClock(hour);
  await agent.disconnect();
  await agent.connect();
  const { session } = await agent.begin();
  expect((await fleet.owner.launches.list()).launches.at(-1)).toMatchObject({
    id: first.id,
    session,
    state: 'expired',
  });

  await expect(fleet.owner.launches.cancel({ id: first.id })).rejects.toMatchObject({ code: 'conflict' });
  expect((await fleet.owner.sessions.list()).sessions).toMatchObject([{ id: session, state: 'live' }]);
});

test('the notice of a crashed turn names the owner’s unanswered message', async () => {
  const fleet = await start();
  const agent = await (await addMachine(fleet)).agent('a');
  const { id } = await fleet.owner.messages.send({ to: 'a', text: 'Is the deploy done?' });
  await agent.turn({ exitCode: 1 });

  expect(await fleet.notices()).toMatchObject([{ cause: 'process-gone', text: expect.stringContaining(id) }]);
});
