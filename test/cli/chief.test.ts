import { expect, test } from 'vitest';
import { reported } from '../support/chief.ts';
import { hour, pollOptions, second, useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';

const start = useFleet();

async function startCli() {
  const fleet = await start();
  const { url, token } = await fleet.serve();
  const cli = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token });
  const join = async (example: string, ...args: string[]) => {
    const { token } = JSON.parse(await cli.run('agent', 'add', ...args, '--json'));
    const { lines } = cli.example(example, { WATCHBILL_TOKEN: token });
    await expect.poll(() => lines, pollOptions).toEqual(['listening']);
    return lines;
  };
  return { ...cli, fleet, join };
}

test('with no key, a blocked report reaches the owner once, and the answer unblocks the worker', async () => {
  const { fleet, run, join } = await startCli();
  await join('worker', 'dba', '--takes-work');
  const ref = await fleet.item('Which database?');
  await expect.poll(fleet.obligations, pollOptions).toHaveLength(1);
  await fleet.advanceClock(2 * hour);
  expect((await run('inbox')).match(/dba is blocked/g)).toHaveLength(1);
  expect(await run('chief', 'obligations')).toMatch(new RegExp(`blocked +${ref} .* you +\\(scripted\\) I need`));
  expect(await run('chief', 'runs')).toBe('It has not run yet.');
  await run('answer', ref, 'PostgreSQL');
  await expect.poll(() => fleet.getItemStatus(ref), pollOptions).toBe('in-review');
});

test('the example agent, as the brain, reviews and closes one outcome after another', async () => {
  const { fleet, run, join } = await startCli();
  const lines = await join('chief', 'lead');
  const worker = await fleet.agent('worker');
  expect(await run('chief', 'set', '--agent', 'lead')).toContain('the agent lead (generation 2');
  for (let n = 0; n < 2; n++) {
    const ref = await reported(fleet, worker);
    await fleet.advanceClock(5 * second);
    await expect.poll(() => fleet.getItemStatus(ref), pollOptions).toBe('done');
  }
  expect((await run('chief', 'runs')).match(/by agent, .*succeeded\.\n +\d+: close\. \(scripted\)/g)).toHaveLength(2);
  expect(await run('chief')).toMatch(/2, of which 2 \(100%\) changed work.*\n +Resolved +2 obligations/);
  expect(await run('chief', 'rotate')).toContain('generation 3, 0 runs');
  expect(lines).toEqual(['listening']);
});

test('chief set changes the authority, and chief decide applies a decision', async () => {
  const { fleet, run } = await startCli();
  expect(await run('chief', 'set', '--brain', 'Off', '--allow', 'Abandon', '--deny', 'close,retire')).toMatch(
    /off .*\nAuthority +release, abandon, adopt, assign, resend, defer, escalate, park\n/,
  );
  const ref = await reported(fleet, await fleet.agent('worker'));
  const [{ id }] = await fleet.obligations();
  const { id: runId } = JSON.parse(await run('chief', 'decide', `${id}`, 'defer', '--minutes', '30', '--json'));
  expect(await run('chief', 'runs', `${runId}`)).toMatch(/by owner.*\n +\d+: defer 30 min$/);
  expect(await run('chief', 'show', '--hours', '1')).toMatch(/1 by the owner.*deferred +1/s);
  expect(await run('chief', 'decide', `${id}`, 'assign', 'No', 'test.', '--agent', 'worker')).toContain(
    'assign worker. No test.',
  );
  expect([await fleet.getItemStatus(ref), await run('chief', 'obligations')]).toEqual([
    'open',
    'No obligation is pending.',
  ]);
});

test('an invalid chief command fails and changes nothing', async () => {
  const { fleet, watchbill } = await startCli();
  await reported(fleet, await fleet.agent('worker'));
  const [{ id }] = await fleet.obligations();
  for (const [line, cause] of [
    ['set', 'Say what to change'],
    ['set --brain model', 'WATCHBILL_CHIEF_MODEL'],
    ['set --brain rules --agent worker', 'no other brain takes one'],
    ['set --deny clse', 'must be one of close'],
    ['set --deny escalate', 'must include escalate'],
    ['runs 999999', 'There is no run'],
    ['decide WB-1 close', 'not a number from `watchbill chief obligations`'],
    [`decide ${id + 1} close`, 'no pending obligation'],
    [`decide ${id} release`, 'does not allow "release"'],
    [`decide ${id} escalate why`, 'would only tell you'],
    [`decide ${id} assign --agent nobody`, 'cannot be assigned to "nobody"'],
    [`decide ${id} close ${'x'.repeat(2_001)}`, 'at most 2000'],
  ] as const) {
    const result = await watchbill('chief', ...line.split(' '));
    expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
  }
  expect(await fleet.owner.chief.get()).toMatchObject({ generation: 1, figures: { ownerRepairs: 0 } });
});
