import { lstatSync, mkdirSync, readdirSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { toSingleLine } from '../../common/text.ts';
import type { LandingResult } from '../../protocol/landing.ts';
import { hasSymlinkComponent } from '../symlinks.ts';
import type { Repository } from './repository.ts';
import { runGit } from './run-git.ts';
import { findSubmoduleChanges } from './submodules.ts';

interface Branches {
  readonly branch: string;
  readonly into: string;
}

/** Returns an error message if the worktree has work that a commit would not add to `branch`. */
export async function findUnsavedWork(repository: Repository, branch: string): Promise<string | undefined> {
  const worktree = repository.getWorktreePath(branch);
  if ((await runGit(worktree, 'branch', '--show-current')) !== branch)
    return `the worktree is not on its branch. Switch back to ${branch}, with your work.`;
  return findSubmoduleChanges(repository.path, worktree);
}

/** Lists the paths at or under `path` in `worktree` that neither an install nor the check in `stage` recreates. */
function listIrreproduciblePaths(worktree: string, stage: string, path: string): string[] {
  if (basename(path) === 'node_modules') return [];
  if (hasSymlinkComponent(stage, dirname(path))) return [path];
  const stageStats = lstatSync(join(stage, path), { throwIfNoEntry: false });
  if (!stageStats) return [path];
  if (!lstatSync(join(worktree, path)).isDirectory()) return stageStats.isDirectory() ? [path] : [];
  if (!stageStats.isDirectory()) return [path];
  return readdirSync(join(worktree, path)).flatMap((name) =>
    listIrreproduciblePaths(worktree, stage, join(path, name)),
  );
}

/**
 * Removes a worktree after backing up its irreproducible ignored files. Returns a message with their location, or ''.
 */
export async function removeWorktree(repository: Repository, { branch, into }: Branches): Promise<string> {
  const worktree = repository.getWorktreePath(branch);
  const status = ['status', '--porcelain', '-z', '--untracked-files=normal', '--ignored=matching'];
  const ignored = (repository.hasWorktree(branch) ? await runGit(worktree, ...status) : '')
    .split('\0')
    .flatMap((entry) => (entry.startsWith('!! ') ? entry.slice(3).replace(/\/$/, '') : []))
    .flatMap((path) => listIrreproduciblePaths(worktree, repository.getWorktreePath(into), path));
  const backupDirectory = ignored.length > 0 ? repository.createBackupDirectory(branch) : '';
  for (const path of ignored) {
    mkdirSync(dirname(join(backupDirectory, path)), { recursive: true });
    renameSync(join(worktree, path), join(backupDirectory, path));
  }
  await repository.removeWorktree(branch);
  return (
    backupDirectory &&
    `Files that git ignores did not land, and are kept in ${backupDirectory}: ${toSingleLine(ignored.join(', '), 300)}`
  );
}

/** Removes the worktree of an item that has landed, unless it holds work that has not. */
export async function tidyWorktree(
  repository: Repository,
  job: Branches,
  landsLocally: boolean,
): Promise<LandingResult> {
  const { branch, into } = job;
  const createResult = (result: LandingResult['result'], why: string): LandingResult => ({
    result,
    why,
    output: '',
    commit: null,
  });
  using _itemLock = await repository.lockItem(branch);
  if (!repository.hasWorktree(branch)) return createResult('tidied', '');
  const worktree = repository.getWorktreePath(branch);
  // In this order, since `git status` would run in a nested repository of the agent's.
  if (
    (await findUnsavedWork(repository, branch)) ||
    (await runGit(worktree, 'status', '--porcelain', '--untracked-files=normal')) !== ''
  )
    return createResult('stranded', `there is uncommitted work in ${worktree}, which is kept.`);
  const isAhead = landsLocally && !(await repository.isAncestor(`refs/heads/${branch}`, `refs/heads/${into}`));
  const remark = await removeWorktree(repository, job);
  return isAhead
    ? createResult('stranded', `${branch} has later commits. ${remark}`.trim())
    : createResult('tidied', remark);
}
