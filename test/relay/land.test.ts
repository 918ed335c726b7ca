import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { tidyWorktree } from '../../src/relay/git/tidy.ts';
import { prepareTurnWorkspace } from '../../src/relay/git/turn-workspace.ts';
import { scratchDirectory } from '../cli/local/support.ts';
import { createRepositoryFixture, into } from './repository-fixture.ts';

test('lands idempotently, removes the worktree, and leaves the user’s checkout unchanged', async () => {
  const { path, git, item, landings } = createRepositoryFixture();
  writeFileSync(join(path, 'shared'), 'my uncommitted change\n');
  writeFileSync(join(path, '.git/hooks/pre-commit'), `#!/bin/sh\ntouch ${path}/hooked`, { mode: 0o755 });
  const before = [git('status', '--porcelain'), git('rev-parse', 'main')];
  const title = `--amend $(touch ${path}/x) \`touch y\`; "`;
  const one = await item(1, { one: '1\n' }, title);
  const first = await one.land('test -e one');
  expect([first.result, await one.land('false')]).toEqual(['landed', first]);
  expect([landings(), existsSync(one.worktree)]).toEqual([[`Land WB-1: ${title}`], false]);
  expect([git('status', '--porcelain'), git('rev-parse', 'main')]).toEqual(before);
  expect(git('worktree', 'list')).not.toContain('wb-1');
});

test('runs the check on the merge result, and returns a failure’s output without merging', async () => {
  const { item, landings } = createRepositoryFixture();
  const [one, two] = [await item(1, { one: '' }), await item(2, { two: '' })];
  await one.land();
  const result = await two.land('touch litter; if [ -e one -a -e two ]; then echo clash >&2; exit 3; fi');
  expect(result).toMatchObject({ result: 'failed', why: expect.stringMatching(/exited with 3/), output: 'clash' });
  expect([landings().length, existsSync(join(two.worktree, 'one'))]).toEqual([1, true]);
  expect(await two.land('test ! -e litter')).toMatchObject({ result: 'landed' });
});

test('starts a conflicting merge in the worktree, and lands only after the markers are removed', async () => {
  const { git, item } = createRepositoryFixture();
  const [one, two] = [await item(1, { shared: 'one\n' }), await item(2, { shared: 'two\n' })];
  await one.land();
  expect(await two.land()).toMatchObject({ result: 'failed', output: expect.stringContaining('CONFLICT') });
  expect(readFileSync(join(two.worktree, 'shared'), 'utf8')).toContain('<<<<<<<');
  expect(await two.land()).toMatchObject({ result: 'failed', why: expect.stringContaining('markers') });
  two.write({ shared: 'one\ntwo\n' });
  expect([(await two.land()).result, git('show', `${into}:shared`)]).toEqual(['landed', 'one\ntwo']);
});

test('fails a check that exceeds its timeout', async () => {
  const one = await createRepositoryFixture().item(1, { one: '' });
  expect(await one.land('exec sleep 60', { checkMs: 200 })).toMatchObject({
    result: 'failed',
    why: expect.stringContaining('ran longer'),
  });
});

test('holds the landing while the integration branch is checked out', async () => {
  const { git, item, landings } = createRepositoryFixture();
  const one = await item(1, { one: '' });
  git('switch', '--quiet', into);
  expect([(await one.land()).result, landings()]).toEqual(['held', []]);
  git('switch', '--quiet', 'main');
  expect((await one.land()).result).toBe('landed');
});

test('recovers from a stale lock and a partial checkout after a crash', async () => {
  const { git, item } = createRepositoryFixture();
  const [one, two] = [await item(1, { one: '' }), await item(2, {})];
  writeFileSync(git('-C', one.worktree, 'rev-parse', '--path-format=absolute', '--git-path', 'index.lock'), '');
  for (const file of [`${two.worktree}.ready`, join(two.worktree, 'shared')]) rmSync(file);
  await item(2, { two: '' });
  expect([(await one.land()).result, (await two.land()).result]).toEqual(['landed', 'landed']);
  expect(git('ls-tree', '--name-only', into)).toBe('one\nshared\ntwo');
});

test('tidyWorktree keeps uncommitted work, and reports it and later commits as stranded', async () => {
  const { repository, item, git } = createRepositoryFixture();
  const items = [await item(1, { draft: '' }), await item(2, {}), await item(3, {})];
  git('-C', items[2].worktree, 'commit', '--quiet', '--allow-empty', '--message=Later');
  const results = [];
  for (const { job } of items) results.push(await tidyWorktree(repository, job, true));
  expect(items.map(({ worktree }) => existsSync(worktree))).toEqual([true, false, false]);
  expect(results).toMatchObject([
    { result: 'stranded', why: expect.stringContaining(items[0].worktree) },
    { result: 'tidied' },
    { result: 'stranded', why: 'watchbill/wb-3 has later commits.' },
  ]);
});

test('backs up an ignored file even if the check writes other files to its directory', async () => {
  const { item } = createRepositoryFixture();
  const one = await item(1, { '.gitignore': 'out/\n' });
  mkdirSync(join(one.worktree, 'out'));
  one.write({ 'out/report.csv': 'rows\n', 'out/check.log': 'old\n' });
  const { why } = await one.land('mkdir -p out; echo new > out/check.log');
  const backupDirectory = /kept in (.+): out\/report.csv$/.exec(why)?.[1];
  expect(readFileSync(join(backupDirectory, 'out/report.csv'), 'utf8')).toBe('rows\n');
});

test('merges landed work before a turn, unless it conflicts', async () => {
  const { item, prepareWorkspace, git } = createRepositoryFixture();
  const [one, waiting, conflicting] = [
    await item(1, { shared: 'one\n' }),
    await item(2, { draft: '' }),
    await item(3, { shared: 'three\n' }),
  ];
  git('-C', conflicting.worktree, 'commit', '--quiet', '--all', '--message=Three');
  conflicting.write({ draft: '' });
  await one.land();
  expect([
    (await prepareWorkspace(2)).prompt,
    (await prepareWorkspace(3)).prompt,
    (await prepareWorkspace(4)).prompt,
  ]).toEqual([
    expect.stringContaining('was merged into your branch'),
    expect.stringContaining('has work that your branch lacks'),
    '',
  ]);
  const readWorktreeState = ({ worktree }) => [
    readFileSync(join(worktree, 'shared'), 'utf8'),
    git('-C', worktree, 'status', '--short'),
  ];
  expect([waiting, conflicting].map(readWorktreeState)).toEqual([
    ['one\n', '?? draft'],
    ['three\n', '?? draft'],
  ]);
});

test('gives a session without an item read-only access, and rejects branches outside watchbill/', async () => {
  const { path, home } = createRepositoryFixture();
  const command = {
    run: 'claude',
    cwd: path,
    repo: path,
    check: 'true',
    allow: 'commit',
    commands: ['make'],
    env: [],
  } as const;
  const prepareWorkspace = (item: object | null) =>
    prepareTurnWorkspace(command, { item } as never, home, new AbortController().signal);
  expect(await prepareWorkspace(null)).toEqual({ cwd: path, allow: 'read', commands: [], isWorktree: false });
  for (const item of [
    { branch: 'main', into },
    { branch: 'watchbill/../main', into },
    { branch: 'watchbill/wb-1', into: 'main' },
  ])
    await expect(prepareWorkspace(item)).rejects.toThrow('is not a Watchbill branch');
});

test('fails the landing for a nested repository, staged or not, and keeps its files', async () => {
  const { git, item, repository } = createRepositoryFixture();
  const one = await item(1, {});
  git('init', '--quiet', join(one.worktree, 'app'));
  one.write({ 'app/main.js': 'work\n' });
  const expectedFailure = { result: 'failed', why: expect.stringContaining('repository of its own') };
  expect(await one.land()).toMatchObject(expectedFailure);
  for (const directory of [join(one.worktree, 'app'), one.worktree]) {
    git('-C', directory, 'add', '--all', '--no-warn-embedded-repo');
    git('-C', directory, 'commit', '--quiet', '--message=Work');
  }
  expect(await one.land()).toMatchObject(expectedFailure);
  await tidyWorktree(repository, one.job, true);
  expect(existsSync(join(one.worktree, 'app/main.js'))).toBe(true);
});

test('checks out the user’s submodules for the agent and the check, and fails the landing for changes inside one', async () => {
  const { git, path, item, prepareWorkspace } = createRepositoryFixture();
  const library = createRepositoryFixture().path;
  git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library, 'my lib');
  git('commit', '--quiet', '--message=Add a library');
  rmSync(join(library, '.git'), { recursive: true });
  const readOwnerState = () => [readFileSync(join(path, '.git/config'), 'utf8'), git('status', '--porcelain')];
  const before = readOwnerState();
  expect(existsSync(join((await prepareWorkspace(9)).cwd, 'my lib/shared'))).toBe(true);

  const one = await item(1, { one: '' });
  expect((await one.land('test -e "my lib/shared" && false')).result).toBe('failed');
  one.write({ 'my lib/shared': 'changed\n' });
  const expectedFailure = { result: 'failed', why: expect.stringContaining('submodule my lib has changes') };
  expect(await one.land()).toMatchObject(expectedFailure);
  const runSubmoduleGit = (...args: string[]) => git('-C', join(one.worktree, 'my lib'), ...args);
  runSubmoduleGit('commit', '--quiet', '--all', '--message=Change');
  expect(await one.land()).toMatchObject(expectedFailure);
  runSubmoduleGit('reset', '--quiet', '--hard', 'HEAD~');
  expect([(await one.land('test -e "my lib/shared"')).result, readOwnerState()]).toEqual(['landed', before]);
});

test('backs up ignored files, except those that the check also creates', async () => {
  const one = await createRepositoryFixture().item(1, {
    '.gitignore': '*.local\n',
    'notes.local': 'mine',
    'built.local': '',
  });
  const { why } = await one.land('test ! -e notes.local && touch built.local');
  const [, backupDirectory] = /kept in (.*): notes.local$/.exec(why) ?? [];
  expect([readFileSync(join(backupDirectory, 'notes.local'), 'utf8'), existsSync(one.worktree)]).toEqual([
    'mine',
    false,
  ]);
});

test('fails the landing for a deleted worktree or branch, and reports an empty branch', async () => {
  const { git, item } = createRepositoryFixture();
  const [one, two] = [await item(1, { one: '' }), await item(2, { two: '' })];
  rmSync(one.worktree, { recursive: true });
  git('worktree', 'remove', '--force', two.worktree);
  git('branch', '--delete', two.job.branch);
  for (const { land } of [one, two]) expect((await land()).why).toContain('worktree was lost');
  expect(await (await item(1, { one: '' })).land()).toMatchObject({ result: 'landed', why: '' });
  expect(await (await item(2, {})).land()).toMatchObject({
    result: 'landed',
    why: expect.stringContaining('no changes'),
  });
});

test('lands after a fresh clone at the same path, and backs up the old worktrees’ files', async () => {
  const { path, item } = createRepositoryFixture();
  const [one, two] = [await item(1, { one: '' }), await item(2, { draft: '' })];
  await one.land();
  rmSync(join(path, '.git/worktrees'), { recursive: true });
  expect((await (await item(2, { two: '' })).land()).result).toBe('landed');
  const backupNames = readdirSync(dirname(two.worktree)).filter((name) => name.startsWith('wb-2.kept-'));
  expect(backupNames.map((name) => existsSync(join(dirname(two.worktree), name, 'draft')))).toEqual([true]);
});

test.each(['merged', 'squashed', 'squashed after other work'])(
  'moves the integration branch to the user’s branch after its work was %s',
  async (mergeMethod) => {
    const { git, commit, item, prepareWorkspace } = createRepositoryFixture();
    await (await item(1, { one: '1\n' })).land();
    if (mergeMethod.endsWith('work')) commit('other');
    git('merge', '--quiet', mergeMethod === 'merged' ? '--no-edit' : '--squash', into);
    git('commit', '--quiet', '--allow-empty', '--message=The night');
    commit('later');
    if (mergeMethod === 'squashed') commit('one');
    await prepareWorkspace(2);
    expect([git('rev-parse', into), git('rev-parse', 'watchbill/wb-2')]).toEqual(
      Array(2).fill(git('rev-parse', 'main')),
    );
  },
);

test('does not move the integration branch to a branch without its work, a detached HEAD or an item’s branch', async () => {
  const { git, commit, item, prepareWorkspace } = createRepositoryFixture();
  await (await item(1, { one: '' })).land();
  const tip = git('rev-parse', into);
  for (const [index, target] of [['main'], ['--detach', into], ['--create', 'watchbill/wb-9', into]].entries()) {
    git('switch', '--quiet', ...target);
    commit('later');
    await prepareWorkspace(2 + index);
    expect(git('rev-parse', into)).toBe(tip);
  }
});

test('starts from origin with --allow push and no check, even if origin’s HEAD is dangling', async () => {
  const { git, commit, prepareWorkspace } = createRepositoryFixture();
  const origin = scratchDirectory();
  git('init', '--quiet', '--bare', '--initial-branch=master', origin);
  git('remote', 'add', 'origin', origin);
  git('push', '--quiet', 'origin', 'main');
  commit('unpushed');
  const { cwd } = await prepareWorkspace(1, { check: undefined, allow: 'push' });
  expect(git('-C', cwd, 'rev-parse', 'HEAD')).toBe(git('rev-parse', 'origin/main'));
});

test('starts from the user’s HEAD, and creates no integration branch, without --check or --allow push', async () => {
  const { git, prepareWorkspace } = createRepositoryFixture();
  await prepareWorkspace(1, { check: undefined });
  expect(git('branch', '--points-at=main', '--format=%(refname:short)')).toBe('main\nwatchbill/wb-1');
});
