import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { getProcessIdentity } from '../../src/cli/local/process-identity.ts';
import { connect } from '../../src/http/index.ts';
import { emptyDatabase, useDatabase } from '../support/database.ts';
import { install, sharedServers, summaryOf } from '../support/installation.ts';
import { findProcesses } from '../support/sandbox.ts';
import { pollOptions } from './local/support.ts';

const databaseUrl = useDatabase();

/** Writes a file named for the item and the agent. The agent `slow` never reports. */
const agent = `
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from ${JSON.stringify(resolve('dist/http/index.js'))};
const [api, name] = [connect(), process.argv[2]];
const ref = JSON.parse(readFileSync(process.env.WATCHBILL_WAKE_FILE, 'utf8')).messages.at(-1).item;
const { fence } = await api.items.claim({ ref });
writeFileSync(ref + '-' + name, '');
await api.items.note({ ref, fence, text: 'written' });
if (name === 'slow') setInterval(() => {}, 1000);
else await api.items.report({ ref, fence, kind: 'outcome', text: 'Done.' });
`;

/** The check leaves a server running, and waits until the test opens its gate. */
async function start() {
  await emptyDatabase(databaseUrl);
  const installation = install(sharedServers(databaseUrl));
  const { cwd, run, home } = installation;
  const [repository, gate, startMarker] = ['my shop', 'gate', 'started'].map((name) => join(cwd, name));
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: repository,
      encoding: 'utf8',
    }).trim();
  mkdirSync(repository);
  git('init', '--quiet');
  git('commit', '--quiet', '--allow-empty', '--message=Begin');
  writeFileSync(join(cwd, 'agent.mjs'), agent);
  const server = `sleep 600.${randomInt(1e9)}`;
  const check = `${server} & touch ${startMarker}; until [ -e ${gate} ]; do sleep 0.05; done`;

  async function up() {
    const process = installation.watchbill('up', '--json');
    const { url, pid } = await summaryOf(process);
    return { process, pid, owner: connect({ url, token: readFileSync(home.tokenFile, 'utf8') }) };
  }
  const team = {
    ...installation,
    ...(await up()),
    git,
    restart: async () => void Object.assign(team, await up()),
    add: (name: string, ...more: string[]) =>
      run(
        'agent',
        'add',
        name,
        '--run',
        `exec:node ${cwd}/agent.mjs ${name}`,
        '--repo',
        repository,
        '--check',
        check,
        '--allow-path',
        cwd,
        ...more,
      ),
    item: async (title: string, more = {}) => (await team.owner.items.create({ title, accept: 'landed', ...more })).ref,
    open: () => writeFileSync(gate, ''),
    files: (project = 'default') => git('ls-tree', '--name-only', `watchbill/${project}`).split('\n').filter(Boolean),
    done: (ref: string) =>
      expect.poll(async () => (await team.owner.items.get({ ref })).status, pollOptions).toBe('done'),
    /** Waits for a check to start. `gone` waits for the check and its server to exit. */
    async checking() {
      await expect.poll(() => existsSync(startMarker), pollOptions).toBe(true);
      const ids = findProcesses(server).filter((pid) => !findProcesses('--check').includes(pid));
      expect(ids).not.toEqual([]);
      rmSync(startMarker);
      return {
        ids,
        gone: () => expect.poll(() => ids.flatMap((id) => getProcessIdentity(id) ?? []), pollOptions).toEqual([]),
      };
    },
  };
  return team;
}

test('cancel and reopen end a check and keep the work, and accept does not start dependants without it', async () => {
  const team = await start();
  await team.add('a');
  const ref = await team.item('First', { assign: 'a' });
  for (const command of [
    ['cancel', ref],
    ['reopen', ref],
  ]) {
    const check = await team.checking();
    await team.run('item', ...command);
    await check.gone();
    expect(team.files()).toEqual([]);
    await team.owner.items.reopen({ ref, assign: 'a' });
  }
  const check = await team.checking();
  const next = await team.item('Second', { assign: 'a', after: [ref] });
  expect((await team.watchbill('item', 'accept', ref)).stderr).toContain('yet to land');
  expect(await team.run('item')).not.toContain('waits for you');
  team.open();
  await team.done(next);
  await check.gone();
  expect(team.files()).toEqual([`${ref}-a`, `${next}-a`]);
});

test('a reassigned item keeps its uncommitted files, even if its agent is removed during landing', async () => {
  const team = await start();
  for (const name of ['slow', 'a', 'b']) await team.add(name);
  const first = await team.item('First', { assign: 'b' });
  await team.checking();
  const ref = await team.item('Second', { assign: 'slow' });
  await team.sees('item', 'show', ref).toContain('written');
  await team.run('item', 'release', ref);
  await team.run('item', 'assign', ref, 'a');
  await expect.poll(async () => (await team.owner.items.get({ ref })).landing?.state, pollOptions).toBe('open');
  await team.run('agent', 'remove', 'a');
  await team.run('agent', 'set', 'b', '--takes-work');
  team.open();
  await team.done(ref);
  expect(team.files()).toEqual([`${first}-b`, `${ref}-a`, `${ref}-b`, `${ref}-slow`]);
});

test('SIGINT or SIGKILL during a check ends its processes, and the item lands once', async () => {
  const team = await start();
  await team.add('a');
  const ref = await team.item('Work', { assign: 'a' });
  const parentOf = (pid: number) => Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
  const jobOf = (pid: number): number => (parentOf(pid) === team.pid ? pid : jobOf(parentOf(pid)));
  for (const how of ['SIGINT', 'SIGKILL', ...(process.platform === 'linux' ? ['with its job'] : [])]) {
    const check = await team.checking();
    if (how === 'with its job') process.kill(jobOf(check.ids[0]), 'SIGKILL');
    process.kill(team.pid, how === 'SIGINT' ? how : 'SIGKILL');
    await Promise.all([team.process, check.gone()]);
    await team.restart();
  }
  team.open();
  await team.done(ref);
  expect(team.git('log', '--merges', '--format=%s', 'watchbill/default')).toBe(`Land ${ref}: Work`);
  expect(await team.run('item', 'show', ref)).not.toContain('did not land');
});

test('two projects in one repository each have their own integration branch', async () => {
  const team = await start();
  team.open();
  await team.run('project', 'add', 'docs');
  await team.add('a', '--projects', 'default,docs');
  const refs = [await team.item('One', { assign: 'a' }), await team.item('Two', { assign: 'a', project: 'docs' })];
  for (const ref of refs) await team.done(ref);
  expect([team.files(), team.files('docs')]).toEqual(refs.map((ref) => [`${ref}-a`]));
});
