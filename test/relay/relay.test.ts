import { randomUUID } from 'node:crypto';
import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';
import { findProcesses } from '../support/sandbox.ts';

const startFleet = useFleet();

// The command appends a line to "starts", and replies once the file "go" exists.
const program = `echo started >> starts; env > env; cat > prompt; until [ -e go ]; do sleep 0.05; done; echo answer`;

/** Starts an in-process server, and a relay process with its own home that runs one `exec` agent. */
async function startFixture(policy = {}) {
  const fleet = await startFleet({ timers: 'workflows', policy });
  const marker = randomUUID();
  const { url } = await fleet.serve();
  const { token } = await fleet.owner.machines.add({ name: 'box' });
  await fleet.owner.agents.create({ name: 'a', role: '', surface: 'exec', machine: 'box' });
  await fleet.owner.rooms.create({ name: 'lobby', agents: ['a'] });
  const remoteMachine = install({
    WATCHBILL_URL: url,
    WATCHBILL_TOKEN: token,
    DATABASE_URL: 'postgres://secret',
    FORWARDED: 'yes',
  });
  await remoteMachine.run('relay', 'set', 'a', '--run', `exec:${program} # ${marker}`, '--env', 'FORWARDED');

  const readWorkFile = (file: string) =>
    existsSync(join(remoteMachine.cwd, file)) ? readFileSync(join(remoteMachine.cwd, file), 'utf8') : '';
  const countStarts = () => readWorkFile('starts').split('\n').filter(Boolean).length;
  const findCommandPids = () => findProcesses(marker);
  const getTurnPid = () =>
    Number.parseInt(
      JSON.parse(readFileSync(globSync(join(remoteMachine.home.root, 'turns/*/custody.json'))[0], 'utf8')).process,
      10,
    );
  const allowReply = () => writeFileSync(join(remoteMachine.cwd, 'go'), '');
  async function startRelay() {
    const relay = remoteMachine.watchbill('relay');
    onTestFinished(async () => void (relay.kill() && (await relay)));
    await new Promise((resolve) => relay.stdout.once('data', resolve));
    return { relay };
  }
  const { relay } = await startRelay();
  await fleet.say('first?');
  await expect.poll(() => readWorkFile('prompt'), pollOptions).toContain('first?');
  const countReplies = async () => (await fleet.lines()).filter(({ author }) => author === 'a').length;
  const getTrouble = async () => (await fleet.owner.sessions.list()).sessions[0].trouble;
  return {
    fleet,
    token,
    relay,
    startRelay,
    readWorkFile,
    countStarts,
    findCommandPids,
    getTurnPid,
    allowReply,
    countReplies,
    getTrouble,
  };
}

test('runs a command with its turn token and without the relay’s secrets, and posts its reply', async () => {
  const { token, readWorkFile, allowReply, countReplies } = await startFixture();
  allowReply();
  await expect.poll(countReplies, pollOptions).toBe(1);
  expect(readWorkFile('env')).toMatch(/^WATCHBILL_TOKEN=wb_/m);
  expect([token, 'postgres://secret', 'FORWARDED=yes'].map((text) => readWorkFile('env').includes(text))).toEqual([
    false,
    false,
    true,
  ]);
});

test('a relay that is killed mid-turn and restarted starts no second turn, and reports the first', async () => {
  const { fleet, relay, startRelay, countStarts, allowReply, countReplies } = await startFixture();
  relay.kill('SIGKILL');
  await relay;
  await fleet.say('second?');
  await startRelay();
  expect((await fleet.say('third?')).routing.waiting).toEqual([{ agent: 'a', reason: 'in-turn' }]);
  expect(countStarts()).toBe(1);
  allowReply();
  await expect.poll(countReplies, pollOptions).toBe(2);
  expect(countStarts()).toBe(2);
});

test.each(['stopped', 'killed with its turn'])(
  'a relay that is %s leaves no process, and resumes the turn after a restart',
  async (scenario) => {
    const { fleet, relay, startRelay, findCommandPids, getTurnPid, allowReply, countReplies } = await startFixture();
    relay.kill(scenario === 'stopped' ? 'SIGTERM' : 'SIGKILL');
    await relay;
    if (scenario !== 'stopped') process.kill(-getTurnPid(), 'SIGKILL');
    await expect.poll(findCommandPids, pollOptions).toEqual([]);
    allowReply();
    await startRelay();
    await expect.poll(countReplies, pollOptions).toBe(1);
    expect((await fleet.owner.evidence.get({ of: 'a' })).turns.map(({ ending }) => ending)).toEqual([
      'exited',
      'interrupted',
    ]);
  },
);

test('reports "process gone" when the command is killed', async () => {
  const { findCommandPids, getTrouble } = await startFixture();
  for (const pid of findProcesses(`sh -c ${program}`).filter((each) => findCommandPids().includes(each)))
    process.kill(pid, 'SIGKILL');
  await expect.poll(getTrouble, pollOptions).toBe('process gone');
});

test.each([
  ['stop', 'stopped'],
  ['removal', undefined],
  ['the turn timeout', 'capped'],
])('%s terminates the process', async (scenario, ending) => {
  const { fleet, findCommandPids } = await startFixture(ending === 'capped' ? { 'sessions.turnHours': 2 / 3_600 } : {});
  if (scenario === 'stop') await fleet.owner.agents.stop({ name: 'a' });
  if (scenario === 'removal') await fleet.owner.agents.remove({ name: 'a' });
  await expect.poll(findCommandPids, pollOptions).toEqual([]);
  await expect
    .poll(() => fleet.sql('select ending from watchbill.evidence'), pollOptions)
    .toEqual([{ ending: ending ?? 'stopped' }]);
});
