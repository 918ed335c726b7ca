import { expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';
import { addMachine } from '../support/machine.ts';

const start = useFleet();

test('`approve` lists approvals, allows and denies them, and lists and revokes grants', async () => {
  const fleet = await start();
  const agent = await (await addMachine(fleet)).agent('a');
  await fleet.owner.messages.send({ to: 'a', text: 'Publish it.' });
  const { relay } = (await agent.begin()).api;
  for (const subject of ['npm publish', 'git push']) await relay.requestApproval({ kind: 'command', subject });
  const { url, token } = await fleet.serve();
  const { run, watchbill } = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token });

  expect(await run('approve')).toMatch(/1 .* a asks to run the command "npm publish"; its turn is waiting/);
  expect((await watchbill('approve', '1', 'no')).stderr).toContain('Nothing was decided');
  expect(await run('approve', '1', '--always')).toBe('Allowed always for a: command "npm publish". Its turn goes on.');
  await run('approve', '2', '--deny', 'Open a pull request.');
  expect((await relay.getApproval({ id: 2 })).outcome).toEqual({
    status: 'denied',
    reason: 'The owner denied this: Open a pull request.',
  });
  expect(JSON.parse(await run('approve', '--grants', '--json')).grants).toMatchObject([{ id: 1, isAlways: true }]);
  expect(await run('approve', '--revoke', '1')).toBe('Revoked for a: command "npm publish".');
});
