import { expect, test } from 'vitest';
import { authenticate } from '../../../src/domain/tokens/queries.ts';
import { registerLocalMachine } from '../../../src/server/local-machine.ts';
import { scratchDirectory } from '../../cli/local/support.ts';
import { useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const startFleet = useFleet();

async function start() {
  const fleet = await startFleet();
  const box = await addMachine(fleet);
  const works = async (token: string) => (await authenticate(fleet.engine.context.database, token)) !== undefined;
  const names = async () => (await fleet.owner.machines.list()).machines.map(({ name }) => name);
  return { fleet, owner: fleet.owner, box, works, names };
}

test('machines.remove rejects a machine with agents, and otherwise revokes its tokens', async () => {
  const { fleet, owner, box, works, names } = await start();
  const other = await addMachine(fleet, 4, 'other');
  const second = await owner.machines.add({ name: 'box' });
  const [a] = [await box.agent('a'), await box.agent('b')];
  await owner.messages.send({ to: 'a', text: 'hello' });
  await a.turn();

  await expect(owner.machines.remove({ name: 'box' })).rejects.toThrow('box still runs a, b.');
  await owner.agents.update({ name: 'a', machine: 'other' });
  await expect(owner.machines.remove({ name: 'box' })).rejects.toMatchObject({ code: 'conflict' });
  expect(await works(box.token)).toBe(true);

  await owner.agents.remove({ name: 'b' });
  expect(await owner.machines.remove({ name: 'BOX' })).toEqual({ name: 'box' });
  expect(await names()).toEqual(['other']);
  expect(await Promise.all([box, second, other].map(({ token }) => works(token)))).toEqual([false, false, true]);
  expect((await owner.launches.list()).launches).toMatchObject([{ agent: 'a', machine: 'box' }]);
  await expect(owner.agents.update({ name: 'a', machine: 'box' })).rejects.toMatchObject({ code: 'not_found' });
  await expect(owner.machines.remove({ name: 'box' })).rejects.toMatchObject({ code: 'not_found' });
});

test('machines.add with a removed machine’s name inherits no token or state', async () => {
  const { owner, box, works } = await start();
  await owner.machines.setSurface({ machine: 'box', surface: 'codex-cli', disabledFor: 'logged out' });
  await owner.machines.remove({ name: 'box' });
  const { token } = await owner.machines.add({ name: 'box' });
  expect([await works(box.token), await works(token)]).toEqual([false, true]);
  expect((await owner.machines.list()).machines).toMatchObject([{ connected: false, readings: null, surfaces: [] }]);
});

test('exactly one of concurrent machines.remove and agents.create on that machine succeeds', async () => {
  const { owner } = await start();
  for (let round = 0; round < 20; round++) {
    const machine = `box-${round}`;
    await owner.machines.add({ name: machine });
    const place = () => owner.agents.create({ name: `a-${round}`, role: '', surface: 'exec', machine });
    const results = await Promise.allSettled([place(), owner.machines.remove({ name: machine })]);
    expect(results.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  }
});

test('registerLocalMachine does not recreate a removed machine', async () => {
  const fleet = await startFleet();
  const home = scratchDirectory();
  const register = () => registerLocalMachine(fleet.engine.context.database, home);
  expect(await register()).toBe(await register());
  await fleet.owner.machines.remove({ name: (await fleet.owner.machines.list()).machines[0].name });
  expect([await register(), await fleet.owner.machines.list()]).toEqual([undefined, { machines: [] }]);
});

test('a process that fails after reporting an outcome creates no abandoned-launch finding', async () => {
  const fleet = await startFleet();
  const a = await (await addMachine(fleet)).agent('a', { surface: 'exec' });
  const ref = await fleet.item('work', { assign: 'a', accept: 'auto' });
  const turn = await a.begin();
  await fleet.advanceClock(1_000);
  await turn.api.items.report({ ref, ...(await turn.api.items.claim({ ref })), kind: 'outcome', text: 'Done.' });
  await turn.finish({ exitCode: 1 });
  expect((await fleet.owner.report.get()).findings).toEqual([]);
});

test('report.mend enables the disabled surface on which a launch expired', async () => {
  const fleet = await startFleet();
  const a = await (await addMachine(fleet)).agent('a');
  await fleet.owner.machines.setSurface({ machine: 'box', surface: 'claude-cli', disabledFor: 'a test' });
  await fleet.owner.messages.send({ to: 'a', text: 'hello' });
  await fleet.advanceClock(11 * 60_000);
  const { id } = (await fleet.owner.report.get()).findings.find(({ kind }) => kind === 'unregistered-launch');
  await fleet.owner.report.mend({ id });
  await fleet.advanceClock(0);
  expect(a.getWakeTexts()).toEqual([['hello']]);
});
