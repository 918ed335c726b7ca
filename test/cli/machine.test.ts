import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';

const startFleet = useFleet();

/** Returns the owner's CLI on a machine "box" whose relay is running. */
async function start() {
  const fleet = await startFleet({ timers: 'workflows' });
  const { url, token } = await fleet.serve();
  const cli = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token });
  const [, machineToken] = (await cli.run('machine', 'add', 'box')).split('WATCHBILL_TOKEN=');
  const box = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: machineToken, WATCHBILL_HOME: cli.home.root });
  const relay = box.watchbill('relay');
  await new Promise((resolve) => relay.stdout.once('data', resolve));
  // Registered last, so it runs first: the relay stops before its server.
  onTestFinished(async () => void (relay.kill() && (await relay)));
  return cli;
}

test('one `agent add` and one `say` give an answer, however long the agent takes to start', async () => {
  const { run, watchbill, cwd } = await start();
  const program = 'exec:until [ -e go ]; do sleep 0.05; done; echo Because.';
  expect(await run('agent', 'add', 'a', '--run', program, '--room', 'dev')).toContain('It is sandboxed, and may edit.');
  const asking = watchbill('say', 'dev', 'Why?');
  asking.stdout.on('data', (chunk) => String(chunk).includes('Waiting') && writeFileSync(join(cwd, 'go'), ''));
  expect((await asking).stdout).toMatch(/\na: Because\.$/);
});

test('a launch queues on a disabled surface, starts when it is enabled, and is stopped with evidence', async () => {
  const { run, sees } = await start();
  await run('agent', 'add', 'a', '--run', 'exec:echo begun >&2; exec sleep 600');
  await run('machine', 'disable', 'BOX', 'exec', '--reason', 'repairs');
  expect(await run('launch', 'preview', 'a')).toContain('It would queue: exec is disabled on box (repairs)');
  for (const _ of [1, 2]) expect(await run('launch', 'start', 'a', 'Go.')).toContain('is queued');
  await run('launch', 'cancel', JSON.parse(await run('launch', '--json')).launches[0].id);
  await run('machine', 'enable', 'box', 'exec');
  await sees('launch').toMatch(/ succeeded .*\n.* cancelled /);
  expect(await run('machine')).toMatch(/^box: lanes 1\/\d+ .*\n {2}exec \(a\): can launch$/);
  expect(await run('stop', 'a')).toBe('Ended 1 turn of a. It takes no turn until: watchbill agent resume a');
  await sees('evidence', 'a').toMatch(/: stopped, with no exit code\n {4}begun$/);
});

test('a relay runs an agent only with a command of the kind that the owner chose', async () => {
  const { run, sees } = await start();
  await run('agent', 'add', 'a', '--run', 'exec:echo Hello.');
  await run('relay', 'set', 'a', '--run', 'acp:true');
  await sees('launch', 'preview', 'a').toContain('no relay on box has a command of that kind');
  await run('send', 'a', 'Hello?');
  await run('relay', 'set', 'a', '--run', 'exec:echo Back.');
  await sees('inbox').toContain('a writes: Back.');
});

test('moving an agent to another machine deletes its local command', async () => {
  const { run, watchbill } = await start();
  await run('machine', 'add', 'other');
  await run('agent', 'add', 'a', '--run', 'exec:true');
  expect(await run('agent', 'set', 'a', '--run', 'claude', '--machine', 'other')).toContain('watchbill relay set a');
  expect((await watchbill('agent', 'set', 'a', '--allow', 'edit')).stderr).toContain('no command for a');
  expect(await run('machine')).toMatch(/other: capacity unreported.*\n {2}claude-cli \(a\)/);
});

test('agent add rejects invalid options before it creates the agent', async () => {
  const { run, watchbill, cwd } = await start();
  writeFileSync(join(cwd, 'file'), '');
  for (const [options, message] of [
    ['--run gemini', '--run must be claude, codex'],
    ['--run exec:true --cwd file/below', 'is not a directory'],
    ['--run exec:true --env KEY=value', 'and no values'],
    ['--run claude --machine elsewhere --allow edit', 'watchbill relay set'],
    ['--run claude --machine bax', 'Did you mean "box"?'],
    ['--machine box', '--machine goes with --run'],
  ]) {
    const refused = await watchbill('agent', 'add', 'a', ...options.split(' '));
    expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  }
  expect(await run('agent')).toContain('No agents yet');
});
