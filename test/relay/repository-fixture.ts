import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCheck } from '../../src/relay/git/check.ts';
import { runLanding } from '../../src/relay/git/land.ts';
import { Repository } from '../../src/relay/git/repository.ts';
import { prepareTurnWorkspace } from '../../src/relay/git/turn-workspace.ts';
import { scratchDirectory } from '../cli/local/support.ts';

export const into = 'watchbill/default';

/** The owner's repository with one commit, and a Watchbill home for its worktrees. */
export function createRepositoryFixture() {
  const [path, home] = [scratchDirectory(), scratchDirectory()];
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', ...args], {
      cwd: path,
      encoding: 'utf8',
    }).trim();
  git('init', '--quiet', '--initial-branch=main');
  writeFileSync(join(path, 'shared'), 'base\n');
  git('add', '.');
  git('commit', '--quiet', '--message=Begin');
  const repository = new Repository(path, home);

  /** Creates an item whose worktree contains `files`, uncommitted. */
  async function item(id: number, files: Record<string, string>, title = 'Work') {
    const branch = `watchbill/wb-${id}`;
    await repository.ensureBranch(branch, await repository.ensureBranch(into, 'HEAD'));
    const worktree = await repository.ensureWorktree(branch);
    const write = (overrides: Record<string, string>) => {
      for (const [name, text] of Object.entries(overrides)) writeFileSync(join(worktree, name), text);
    };
    write(files);
    const job = {
      id,
      action: 'land',
      agent: 'a',
      ref: `WB-${id}`,
      title,
      branch,
      into,
      checkMs: 20_000,
      isInTurn: false,
    } as const;
    return {
      job,
      worktree,
      write,
      land: (check = 'true', overrides = {}) =>
        runLanding(repository, { ...job, ...overrides }, (cwd) =>
          runCheck({ cwd, line: check, timeoutMs: { ...job, ...overrides }.checkMs }),
        ),
    };
  }
  return {
    path,
    home,
    git,
    repository,
    item,
    commit(name: string) {
      writeFileSync(join(path, name), 'mine\n');
      git('add', name);
      git('commit', '--quiet', `--message=${name}`);
    },
    prepareWorkspace(id: number, overrides = {}) {
      const command = {
        run: 'claude',
        cwd: path,
        repo: path,
        check: 'true',
        allow: 'edit',
        commands: [],
        env: [],
      } as const;
      const order = { item: { branch: `watchbill/wb-${id}`, into } } as never;
      return prepareTurnWorkspace({ ...command, ...overrides }, order, home, new AbortController().signal);
    },
    landings: () => git('log', '--first-parent', '--format=%s', `main..${into}`).split('\n').filter(Boolean),
  };
}
