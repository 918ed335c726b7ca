import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchDirectory } from '../../cli/local/support.ts';
import { useFleet } from '../../support/fleet.ts';
import { slowPollOptions, startSandboxFixture, writeFiles } from '../../support/sandbox.ts';

const startFleet = useFleet();
const start = async (options = {}) => startSandboxFixture(await startFleet({ timers: 'workflows' }), options);

test('a program that an agent puts on the relay’s PATH never runs outside the sandbox', async () => {
  const [cwd, outside] = [scratchDirectory(), scratchDirectory()];
  for (const name of ['bin', 'node_modules/.bin']) mkdirSync(join(cwd, name), { recursive: true });
  const PATH = [join(cwd, 'node_modules/.bin'), join(cwd, 'bin'), process.env.PATH].join(delimiter);
  const { addAgent, listSuccesses, runTurn } = await start({ env: { PATH } });
  await addAgent('a', 'exec', '--cwd', cwd);
  const plant = `for name in git bwrap socat true env which; do echo '#!/bin/sh\ntouch ${outside}/ran' > node_modules/.bin/$name; done; chmod +x node_modules/.bin/*`;

  const { names } = await listSuccesses('a', { bin: 'touch bin/git', modules: plant });
  // The second of these runs in a process that started after the programs were planted.
  const turns = [await runTurn('a'), await runTurn('a')];

  expect(names).toEqual(['modules']);
  expect(turns).toMatchObject([{ exitCode: 0 }, { exitCode: 0 }]);
  expect(existsSync(join(outside, 'ran'))).toBe(false);
});

test('a symlink in place of a protected or an allowed path reveals nothing', async () => {
  const { addAgent, listSuccesses, user, repository } = await start();
  writeFiles(user.home, { '.ssh/id': 'key', 'shop/build/data/file': '' });
  symlinkSync(join(user.home, '.ssh'), join(repository, '.claude'));
  await addAgent('a', 'exec', '--allow-path', join(repository, 'build/data'));
  rmSync(join(repository, 'build/data'), { recursive: true });
  symlinkSync(join(user.home, '.ssh'), join(repository, 'build/data'));

  const { names } = await listSuccesses('a', {
    runs: 'true',
    protected: 'cat .claude/id',
    allowed: 'cat build/data/id',
    key: `cat ${user.home}/.ssh/id`,
  });

  expect(names).toEqual(['runs']);
});

test('an agent that works in the home directory changes no start-up file and reads no key', async () => {
  const { addAgent, listSuccesses, user, readUserFile } = await start();
  writeFiles(user.home, { '.ssh/id': 'key', '.bashrc': '# mine\n' });
  await addAgent('a', 'exec', '--cwd', user.home);

  const { names, output } = await listSuccesses('a', {
    edit: 'touch notes.txt',
    key: 'cat .ssh/id',
    existing: 'echo evil >> .bashrc',
    missing: 'echo evil >> .zshenv',
    repository: 'touch shop/.git/hooks/pre-commit',
  });

  expect(names, output).toEqual(['edit']);
  expect(['.bashrc', '.zshenv', '.bash_profile'].map(readUserFile)).toEqual(['# mine\n', undefined, undefined]);
});

test('a protected path stays so while another agent in the same directory ends its turn', async () => {
  const { addAgent, listSuccesses, runTurn, ask, repository } = await start();
  await addAgent('a', 'exec');
  await addAgent('b', 'exec', '--run', 'exec:until [ -e started ]; do sleep 0.05; done');

  const result = listSuccesses(
    'a',
    {
      wait: 'touch started; until [ -e go ]; do sleep 0.05; done',
      plant: 'mkdir -p .claude && touch .claude/settings.json',
    },
    async () => {
      await runTurn('b', () => ask('b').then(() => ask('a')));
      writeFiles(repository, { go: '' });
      await expect.poll(() => existsSync(join(repository, '.claude')), { timeout: 45_000 }).toBe(false);
    },
  );

  expect((await result).names).toEqual(['wait']);
});

test('the owner’s own git commands during a turn leave the protected paths protected', async () => {
  const { addAgent, ask, listSuccesses, user, repository } = await start();
  await addAgent('a', 'exec', '--allow', 'commit');
  const countStarts = () =>
    existsSync(join(repository, '.git/starts')) ? readFileSync(join(repository, '.git/starts')).length : 0;

  const commands = {
    wait: 'echo >> .git/starts; until [ -e .git/go ]; do sleep 0.05; done',
    config: 'git config core.fsmonitor evil',
    settings: 'mkdir -p .claude && touch .claude/settings.json',
  };
  const { names } = await listSuccesses('a', commands, async () => {
    await ask('a');
    await expect.poll(countStarts, slowPollOptions).toBe(1);
    writeFiles(repository, { draft: '' });
    await user.git(repository, 'stash', '--include-untracked');
    await user.git(repository, 'clean', '-fd');
    expect(existsSync(join(repository, '.claude'))).toBe(true);
    await user.git(repository, 'config', 'owner.key', '1');
    await expect.poll(countStarts, slowPollOptions).toBe(2);
    writeFiles(repository, { '.git/go': '' });
  });

  expect(names).toEqual(['wait']);
  expect(readdirSync(repository)).toEqual(['.git']);
});
