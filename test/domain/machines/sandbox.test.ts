import { expect, test } from 'vitest';
import { useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const start = useFleet();

test.each([
  [undefined, ['off', 'off', null], ['a', 'b']],
  [['B'], ['on', 'off', null], ['b']],
])('relay.sync with unsandboxedAgents %j sets the agents’ sandbox to %j', async (unsandboxedAgents, modes, names) => {
  const fleet = await start();
  const machine = await addMachine(fleet);
  for (const name of ['a', 'b']) await machine.agent(name);
  await fleet.agent('c');
  await fleet.owner.messages.send({ to: 'a', text: 'Hello.' });
  await machine.relay.sync({ readings: { lanes: 2, freeBytes: 8e9, load: 0, cores: 2 }, unsandboxedAgents });

  expect((await fleet.owner.agents.list()).agents.map(({ sandbox }) => sandbox)).toEqual(modes);
  expect((await fleet.owner.sessions.list()).sessions).toMatchObject([{ agent: 'a', sandbox: modes[0] }]);
  expect((await fleet.owner.machines.list()).machines[0].surfaces).toMatchObject([{ unsandboxedAgents: names }]);
});
