// Removes the symlinks on disk that lead out of a worktree. branch-symlinks.ts does the same for commits.
import { type Dirent, readdirSync, readlinkSync, rmSync, unlinkSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { getPhysicalSegments, hasSymlinkComponent, isSymlink } from '../symlinks.ts';
import { runGit, tryGit } from './run-git.ts';
import { listCheckedOutSubmodules, listGitlinks } from './submodules.ts';

export interface Symlink {
  /** Relative to the worktree. */
  readonly path: string;
  readonly target: string;
}

async function listFiles(worktree: string, ...options: string[]): Promise<string[]> {
  return (await runGit(worktree, 'ls-files', '-z', ...options)).split('\0').filter(Boolean);
}

function filterExternalSymlinks(worktree: string, paths: readonly string[]): Symlink[] {
  return [...new Set(paths)]
    .filter((path) => isSymlink(join(worktree, path)) && !hasSymlinkComponent(worktree, join(path, '..')))
    .filter((path) => getPhysicalSegments(worktree, path)[0] === '..')
    .map((path) => ({ path, target: readlinkSync(join(worktree, path)) }));
}

/** Deletes the external symlinks that `git add --all` would stage, and restores the tracked paths that they replaced. */
export async function removeUnstagedSymlinks(worktree: string, directory = '.'): Promise<Symlink[]> {
  const cwd = join(worktree, directory);
  const removeSymlinks = async (paths: readonly string[]): Promise<Symlink[]> => {
    const removed = filterExternalSymlinks(
      worktree,
      paths.map((path) => join(directory, path)),
    );
    for (const { path } of removed) {
      unlinkSync(join(worktree, path));
      // Fails if the index has nothing at `path`, which is the usual case.
      await tryGit(cwd, 'checkout', '--', `:(literal)${relative(directory, path)}`);
    }
    return removed;
  };
  // Remove these first, since git refuses to list modified files while a submodule's path contains a symlink.
  const submodulePrefixes = (await listGitlinks(cwd)).flatMap((path) =>
    path.split('/').map((_, index, segments) => segments.slice(0, index + 1).join('/')),
  );
  const symlinks = await removeSymlinks(submodulePrefixes);
  symlinks.push(...(await removeSymlinks(await listFiles(cwd, '--others', '--modified', '--exclude-standard'))));
  for (const submodule of await listCheckedOutSubmodules(cwd))
    symlinks.push(...(await removeUnstagedSymlinks(worktree, join(directory, submodule))));
  return symlinks;
}

function readEntries(directory: string): Dirent[] {
  try {
    return readdirSync(directory, { withFileTypes: true });
  } catch (error) {
    // A check that runs a container may leave a directory that only another account can open.
    if (error instanceof Error && 'code' in error && error.code === 'EACCES') return [];
    throw error;
  }
}

function findSymlinks(worktree: string, directory = '.'): string[] {
  return readEntries(join(worktree, directory)).flatMap((entry) => {
    if (entry.isDirectory()) return findSymlinks(worktree, join(directory, entry.name));
    return entry.isSymbolicLink() ? [join(directory, entry.name)] : [];
  });
}

/**
 * Deletes every external symlink in the check's worktree `stage`, whether tracked, ignored or in a submodule, since
 * a check could write through any of them. Returns those that were not ignored.
 */
export async function removeStageSymlinks(stage: string): Promise<Symlink[]> {
  const paths = findSymlinks(stage);
  const externalSymlinks = filterExternalSymlinks(stage, paths);
  if (externalSymlinks.length === 0) return [];

  // Delete an ignored directory entirely: a check can rebuild a missing .venv, but not one that lacks only bin/python.
  for (const ignored of await listFiles(stage, '--others', '--ignored', '--exclude-standard', '--directory')) {
    if (ignored.endsWith('/') && externalSymlinks.some(({ path }) => path.startsWith(ignored)))
      rmSync(join(stage, ignored), { recursive: true, force: true });
    else if (externalSymlinks.some(({ path }) => path === ignored)) unlinkSync(join(stage, ignored));
  }
  // Resolved again, since a tracked symlink may have been external only by way of an ignored one.
  const symlinks = filterExternalSymlinks(stage, paths);
  for (const { path } of symlinks) {
    unlinkSync(join(stage, path));
    // The check's own git commands must neither report the deletion nor undo it. Fails if `path` is untracked.
    await tryGit(join(stage, path, '..'), 'update-index', '--skip-worktree', '--', basename(path));
  }
  return symlinks;
}

/** Clears the skip-worktree bits that `removeStageSymlinks` set, which would exempt those paths from a reset. */
export async function clearSkippedSymlinks(stage: string): Promise<void> {
  for (const entry of await listFiles(stage, '-t', '--stage')) {
    if (entry.startsWith('S 120000 '))
      await runGit(stage, 'update-index', '--no-skip-worktree', '--', entry.slice(entry.indexOf('\t') + 1));
  }
  for (const submodule of await listCheckedOutSubmodules(stage)) await clearSkippedSymlinks(join(stage, submodule));
}
