import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getEditGrant, isInside } from '../../src/relay/drivers/grants.ts';
import { mergeIntegrationBranch } from '../../src/relay/git/land.ts';
import { checkOutSubmodules } from '../../src/relay/git/submodules.ts';
import { tidyWorktree } from '../../src/relay/git/tidy.ts';
import { scratchDirectory } from '../cli/local/support.ts';
import { createRepositoryFixture, into } from './repository-fixture.ts';

function writeFile(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

function replaceWithSymlink(path: string, target: string): void {
  rmSync(path, { recursive: true, force: true });
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

/** A repository whose checkout has an ignored `node_modules/library/index.js`. */
function createFixture() {
  const fixture = createRepositoryFixture();
  const { path, git } = fixture;
  const commitAll = (directory: string, message = 'Work'): void => {
    git('-C', directory, 'add', '--all');
    git('-C', directory, 'commit', '--quiet', `--message=${message}`);
  };
  const ownerModules = join(path, 'node_modules');
  writeFile(join(ownerModules, 'library/index.js'), 'owner');
  writeFile(join(path, '.gitignore'), 'node_modules/\n*.local\n');
  writeFile(join(path, 'package.json'), '{"name":"shop"}');
  writeFile(join(path, 'package-lock.json'), '{"name":"shop","lockfileVersion":3,"packages":{"":{"name":"shop"}}}');
  commitAll(path);
  return {
    // biome-ignore lint/nursery/noMisusedPromises: createRepositoryFixture() is synchronous; Biome infers the return type of a nested function.
    ...fixture,
    ownerModules,
    commitAll,
    expectOwnerFilesIntact(): void {
      expect(readdirSync(ownerModules, { recursive: true })).toEqual(['library', 'library/index.js']);
    },
    /** The symlinks in every commit that the integration branch reaches. */
    listLandedSymlinks(): string[] {
      const entries = git('rev-list', into)
        .split('\n')
        .flatMap((commit) => git('ls-tree', '-r', '-z', commit).split('\0'));
      return [
        ...new Set(entries.filter((entry) => entry.startsWith('120000')).map((entry) => entry.split('\t')[1])),
      ].sort();
    },
    addSubmodule(submodulePath: string): void {
      git(
        '-c',
        'protocol.file.allow=always',
        'submodule',
        '--quiet',
        'add',
        createRepositoryFixture().path,
        submodulePath,
      );
      commitAll(path);
    },
  };
}

describe.each(['uncommitted', 'staged', 'committed'])('landing with %s symlinks', (state) => {
  async function createItem(fixture: ReturnType<typeof createFixture>, links: Record<string, string>) {
    const item = await fixture.item(1, { feature: 'work' });
    for (const [path, target] of Object.entries(links)) replaceWithSymlink(join(item.worktree, path), target);
    if (state === 'staged') fixture.git('-C', item.worktree, 'add', '--all');
    if (state === 'committed') fixture.commitAll(item.worktree);
    return item;
  }

  test('npm ci leaves the owner’s node_modules intact, and the item lands without the symlink', async () => {
    const fixture = createFixture();
    const item = await createItem(fixture, { node_modules: fixture.ownerModules });
    const result = await item.land(`npm ci --offline --no-audit --no-update-notifier --cache ${scratchDirectory()}`);
    fixture.expectOwnerFilesIntact();
    expect(result).toMatchObject({
      result: 'landed',
      why: expect.stringContaining(`node_modules -> ${fixture.ownerModules}`),
    });
    expect([fixture.listLandedSymlinks(), fixture.git('show', `${into}:feature`)]).toEqual([[], 'work']);
    expect(await item.land('false')).toMatchObject({ result: 'landed', commit: result.commit });
  });

  test('drops absolute, relative, chained and dangling external symlinks, and keeps internal ones', async () => {
    const fixture = createFixture();
    const worktree = fixture.repository.getWorktreePath('watchbill/wb-1');
    const internal = {
      alias: 'shared',
      'deep/root': '..',
      loop: 'loop',
      pending: 'build/output',
      via: 'deep/root/alias',
    };
    const item = await createItem(fixture, {
      ...internal,
      relative: relative(worktree, fixture.ownerModules),
      'packages/my app/*': fixture.ownerModules,
      ':colon\nnewline': fixture.ownerModules,
      chained: 'relative',
      parent: 'deep/root/..',
      dangling: join(fixture.ownerModules, 'absent'),
      danglingRelative: 'absent/../../x',
      absoluteInternal: join(worktree, 'shared'),
      reentrant: '../wb-1/shared',
    });
    const result = await item.land('rm -rf relative/* chained/* packages/*/*/*; touch dangling; test -f via');
    fixture.expectOwnerFilesIntact();
    expect([result.result, fixture.listLandedSymlinks()]).toEqual(['landed', Object.keys(internal)]);
    for (const [path, target] of Object.entries(internal)) expect(fixture.git('show', `${into}:${path}`)).toBe(target);
  });

  test('restores the tracked file, directory, symlink and submodule that external symlinks replaced', async () => {
    const fixture = createFixture();
    writeFile(join(fixture.path, 'vendor/code'), 'tracked');
    symlinkSync('shared', join(fixture.path, 'alias'));
    fixture.addSubmodule('lib');
    const ownerConfig = readFileSync(join(fixture.path, '.git/modules/lib/config'), 'utf8');
    const links = Object.fromEntries(['shared', 'vendor', 'alias'].map((name) => [name, join(fixture.path, name)]));
    // Git refuses to stage a symlink at a submodule's path.
    const item = await createItem(
      fixture,
      state === 'uncommitted' ? { ...links, lib: join(fixture.path, 'lib') } : links,
    );
    expect(await item.land('rm -r vendor/code lib/shared; echo changed > shared')).toMatchObject({ result: 'landed' });
    expect([fixture.git('diff', '--name-only', 'main', into), fixture.git('status', '--porcelain')]).toEqual([
      'feature',
      '',
    ]);
    expect(readFileSync(join(fixture.path, '.git/modules/lib/config'), 'utf8')).toBe(ownerConfig);
  });

  test('a failed check reports the symlink and leaves the agent’s worktree without it', async () => {
    const fixture = createFixture();
    const item = await createItem(fixture, { node_modules: fixture.ownerModules });
    expect(await item.land('false')).toMatchObject({
      result: 'failed',
      why: expect.stringContaining('node_modules ->'),
    });
    expect([
      existsSync(join(item.worktree, 'node_modules')),
      fixture.git('-C', item.worktree, 'status', '--short'),
    ]).toEqual([false, '']);
    fixture.expectOwnerFilesIntact();
  });
});

test('removes a symlink from intermediate commits and preserves authors, messages and merges', async () => {
  const { item, git, commitAll, ownerModules, listLandedSymlinks } = createFixture();
  const [first, second] = [await item(1, { first: '' }), await item(2, { second: '' })];
  await first.land();
  commitAll(second.worktree, 'Before');
  const unaffectedCommit = git('rev-parse', second.job.branch);
  symlinkSync(ownerModules, join(second.worktree, 'node_modules'));
  commitAll(second.worktree, 'Añadir\n\nparent of a body line');
  git('-C', second.worktree, 'merge', '--quiet', '--no-edit', into);
  rmSync(join(second.worktree, 'node_modules'));
  commitAll(second.worktree, 'After');
  const readLog = (): string => git('log', '--topo-order', '--format=%an %ad %cn %cd %B', second.job.branch);
  const expectedLog = readLog();
  expect((await second.land()).result).toBe('landed');
  expect([listLandedSymlinks(), readLog(), git('rev-parse', `${second.job.branch}~3`)]).toEqual([
    [],
    expectedLog,
    unaffectedCommit,
  ]);
});

test('removes a committed symlink from a branch that has no worktree', async () => {
  const { item, repository, commitAll, ownerModules, listLandedSymlinks } = createFixture();
  const { worktree, job, land } = await item(1, { feature: '' });
  symlinkSync(ownerModules, join(worktree, 'node_modules'));
  commitAll(worktree);
  await repository.removeWorktree(job.branch);
  expect([(await land()).result, listLandedSymlinks()]).toEqual(['landed', []]);
});

test('drops a symlink that becomes external only when merged with the integration branch', async () => {
  const { item, listLandedSymlinks } = createFixture();
  const [first, second] = [await item(1, {}), await item(2, {})];
  symlinkSync('.', join(first.worktree, 'root'));
  symlinkSync('root/..', join(second.worktree, 'parent'));
  await first.land();
  expect([(await second.land()).result, listLandedSymlinks()]).toEqual(['landed', ['root']]);
});

test('the owner’s external symlinks land unchanged and are absent during the check', async () => {
  const { path, item, git, commitAll, ownerModules, expectOwnerFilesIntact } = createFixture();
  symlinkSync(ownerModules, join(path, 'modules'));
  commitAll(path);
  const first = await item(1, { first: '' });
  symlinkSync(ownerModules, join(path, 'later'));
  commitAll(path);
  git('-C', first.worktree, 'merge', '--quiet', 'main');
  expect((await first.land('test -e modules')).why).toContain(`modules -> ${ownerModules}`);
  expect((await first.land('git diff --exit-code && git checkout . && rm -rf modules/* later/*')).result).toBe(
    'landed',
  );
  expectOwnerFilesIntact();
  expect([git('diff', '--name-only', 'main', into), git('rev-list', `${into}..main`)]).toEqual(['first', '']);

  const second = await item(2, {});
  rmSync(join(second.worktree, 'modules'));
  second.write({ modules: 'now a file' });
  expect((await second.land('test -f modules')).result).toBe('landed');
});

test('removes the external symlinks that an earlier check left, with their ignored directories', async () => {
  const { item, ownerModules, expectOwnerFilesIntact } = createFixture();
  const setup = `mkdir env.local cache.local; ln -s ../shared cache.local/link; ln -s ${ownerModules} env.local/link; ln -s ${ownerModules} link.local`;
  await (await item(1, { first: '' })).land(setup);
  const check = 'rm -rf link.local/* env.local/link/*; test ! -e env.local && test -f cache.local/link';
  const result = await (await item(2, { second: '' })).land(check);
  expectOwnerFilesIntact();
  expect(result.result).toBe('landed');
});

test('removes external symlinks inside submodules from the agent’s worktree and the check’s', async () => {
  const { path, item, addSubmodule, commitAll, ownerModules, expectOwnerFilesIntact } = createFixture();
  addSubmodule('lib');
  symlinkSync(ownerModules, join(path, 'lib/tracked'));
  for (const directory of [join(path, 'lib'), path]) commitAll(directory);
  const first = await item(1, { first: '' });
  await checkOutSubmodules(path, first.worktree);
  symlinkSync(ownerModules, join(first.worktree, 'lib/node_modules'));
  const result = await first.land('rm -rf lib/tracked/*; test -f lib/shared');
  expectOwnerFilesIntact();
  expect(result.result).toBe('landed');
});

test.each(['vendor', 'vendor/lib'])(
  'does not update the owner’s submodule through a symlink at %s',
  async (linkPath) => {
    const { path, git, item, repository, addSubmodule } = createFixture();
    addSubmodule('vendor/lib');
    const readOwnerState = () => [git('status', '--porcelain'), git('-C', 'vendor/lib', 'config', '--local', '--list')];
    const expectedState = readOwnerState();
    const first = await item(1, { first: '' });
    replaceWithSymlink(join(first.worktree, linkPath), join(path, linkPath));
    await mergeIntegrationBranch(repository, first.job);
    expect((await first.land(`rm -rf ${linkPath}; ln -s ${join(path, linkPath)} ${linkPath}`)).result).toBe('landed');
    expect((await (await item(2, { second: '' })).land('rm vendor/lib/shared')).result).toBe('landed');
    expect(readOwnerState()).toEqual(expectedState);
  },
);

test.each([into, 'watchbill/wb-2'])(
  'leaves the owner’s worktree intact when a symlink to it replaces that of %s',
  async (branch) => {
    const { git, item, repository } = createFixture();
    const ownerWorktree = join(scratchDirectory(), 'mine');
    git('worktree', 'add', '--quiet', '-b', 'mine', ownerWorktree);
    for (const name of ['shared', 'draft', 'notes.local']) writeFile(join(ownerWorktree, name), 'uncommitted');
    await (await item(1, { first: '' })).land();
    await item(2, {});
    replaceWithSymlink(repository.getWorktreePath(branch), ownerWorktree);
    expect((await (await item(2, { second: '' })).land()).result).toBe('landed');
    expect(git('-C', ownerWorktree, 'status', '--short', '--ignored', '--branch')).toBe(
      '## mine\n M shared\n?? draft\n!! notes.local',
    );
  },
);

test('reports a worktree replaced by a dangling symlink as lost, and recreates it', async () => {
  const { item, home } = createFixture();
  const first = await item(1, {});
  replaceWithSymlink(first.worktree, join(home, 'absent'));
  expect((await first.land()).why).toContain('worktree was lost');
  expect([(await (await item(1, { first: '' })).land()).result, existsSync(join(home, 'absent'))]).toEqual([
    'landed',
    false,
  ]);
});

test('refuses to use the worktrees’ parent directory once it is a symlink', async () => {
  const { item, prepareWorkspace } = createFixture();
  const first = await item(1, {});
  const ownerDirectory = scratchDirectory();
  writeFile(join(ownerDirectory, 'default/notes'), 'owner');
  replaceWithSymlink(dirname(first.worktree), ownerDirectory);
  await expect(first.land()).rejects.toThrow('is a symlink');
  await expect(prepareWorkspace(2)).rejects.toThrow('is a symlink');
  expect(readdirSync(ownerDirectory, { recursive: true })).toEqual(['default', 'default/notes']);
});

test('lands when the owner has moved the home’s worktrees directory behind a symlink', async () => {
  const { item, home } = createFixture();
  const destination = join(scratchDirectory(), 'worktrees');
  renameSync(join(home, 'worktrees'), destination);
  symlinkSync(destination, join(home, 'worktrees'));
  expect((await (await item(1, { first: '' })).land()).result).toBe('landed');
});

test('does not write through symlinks at a worktree’s ready marker', async () => {
  const { repository, item, prepareWorkspace, ownerModules, expectOwnerFilesIntact } = createFixture();
  const worktree = repository.getWorktreePath('watchbill/wb-1');
  symlinkSync(join(ownerModules, 'ready'), `${worktree}.ready`);
  await item(1, {});
  await prepareWorkspace(1, { check: 'true; true' });
  expectOwnerFilesIntact();
});

test('tidying moves or deletes ignored symlinks without touching their targets', async () => {
  const { item, repository, ownerModules, expectOwnerFilesIntact } = createFixture();
  const { worktree, job } = await item(1, {});
  for (const path of ['link.local', 'directory.local/link', 'node_modules/link'])
    replaceWithSymlink(join(worktree, path), ownerModules);
  expect([(await tidyWorktree(repository, job, true)).result, existsSync(worktree)]).toEqual(['tidied', false]);
  expectOwnerFilesIntact();
});

test('keeps an ignored file whose path exists only behind a symlink in the check’s worktree', async () => {
  const { item } = createFixture();
  const externalDirectory = scratchDirectory();
  writeFile(join(externalDirectory, 'notes.local'), 'owner');
  const first = await item(1, {});
  for (const name of ['tracked', 'notes.local']) writeFile(join(first.worktree, 'data', name), 'agent');
  expect((await first.land(`rm -r data; ln -s ${externalDirectory} data`)).why).toMatch(
    /kept in .*: data\/notes.local$/,
  );
});

test('grants no read or edit through a symlink that leaves cwd, and no edit through one into .git', () => {
  const { path, ownerModules } = createFixture();
  const cwd = join(scratchDirectory(), 'cwd');
  symlinkSync(scratchDirectory(), cwd);
  const links = { modules: ownerModules, dangling: join(path, 'absent'), hooks: '.git/hooks', alias: join(cwd, 'src') };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
  const paths = [
    'modules/library/index.js',
    'modules/../shared',
    'dangling',
    'hooks/pre-commit',
    'alias/new.ts',
    join(cwd, 'new.ts'),
  ];
  expect(paths.map((file) => isInside(file, cwd))).toEqual([false, false, false, true, true, true]);
  expect(paths.map((file) => getEditGrant([file], cwd))).toEqual([null, null, null, null, 'edit', 'edit']);
});
