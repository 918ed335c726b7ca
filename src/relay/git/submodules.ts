import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasSymlinkComponent, isSymlink } from '../symlinks.ts';
import { runGit, tryGit } from './run-git.ts';

const isRepository = (...path: string[]): boolean => existsSync(join(...path, '.git'));

function isNestedRepository(worktree: string, path: string): boolean {
  return !hasSymlinkComponent(worktree, join(path, '.git')) && isRepository(worktree, path);
}

/** The names of a worktree's submodules, by path. */
async function listSubmodules(worktree: string): Promise<Map<string, string>> {
  const file = join(worktree, '.gitmodules');
  if (isSymlink(file) || !existsSync(file)) return new Map();
  const { output } = await tryGit(worktree, 'config', '--null', '--list', '--file=.gitmodules');
  const entries = output.matchAll(/(?:^|\0)submodule\.([^\n\0]+)\.path\n([^\0]+)/g);
  return new Map([...entries].map(([, name, path]) => [path as string, name as string]));
}

/**
 * Checks out the submodules that `checkout` has, cloning from there. That needs no network or credentials, and unlike
 * `submodule init` it does not modify the repository's configuration. `discardChanges` resets them.
 */
export async function checkOutSubmodules(
  checkout: string,
  worktree: string,
  { discardChanges = false } = {},
): Promise<void> {
  for (const [path, name] of await listSubmodules(worktree)) {
    const [source, copy] = [join(checkout, path), join(worktree, path)];
    if (!isRepository(source) || !(await listGitlinks(worktree)).includes(path)) continue;
    // Through a symlink, the update and the deletion below could reach the owner's own copy.
    if (hasSymlinkComponent(worktree, join(path, '.git'))) continue;
    const settings = ['protocol.file.allow=always', `submodule.${name}.url=${source}`, `submodule.${name}.active=true`];
    const update = ['submodule', 'update', '--checkout', ...(discardChanges ? ['--force'] : []), '--', path];
    if ((await tryGit(worktree, ...settings.flatMap((setting) => ['-c', setting]), ...update)).ok) {
      if (!isRepository(copy)) continue;
      // Its origin is the user's copy, which a push must not modify.
      await runGit(copy, 'config', 'remote.origin.pushurl', '/dev/null');
      await checkOutSubmodules(source, copy, { discardChanges });
    } else if (discardChanges) {
      // For a check, an empty submodule is safer than one at the wrong commit.
      rmSync(copy, { recursive: true, force: true });
      mkdirSync(copy);
    }
  }
}

export async function listGitlinks(worktree: string): Promise<string[]> {
  const entries = (await runGit(worktree, 'ls-files', '--stage', '-z')).split('\0');
  return entries.filter((entry) => entry.startsWith('160000 ')).map((entry) => entry.slice(entry.indexOf('\t') + 1));
}

export async function listCheckedOutSubmodules(worktree: string): Promise<string[]> {
  return (await listGitlinks(worktree)).filter((path) => isNestedRepository(worktree, path));
}

/**
 * Returns an error message if a repository nested in `worktree` has work that no commit of the branch would preserve.
 */
export async function findSubmoduleChanges(checkout: string, worktree: string): Promise<string | undefined> {
  const submodules = await listSubmodules(worktree);
  const untracked = (await runGit(worktree, 'ls-files', '--others', '--exclude-standard', '-z')).split('\0');
  for (const path of [...untracked.filter((name) => name.endsWith('/')), ...(await listGitlinks(worktree))]) {
    if (!isNestedRepository(worktree, path)) continue;
    if (!submodules.has(path))
      return `${path} is a git repository of its own, so its files cannot be committed. Remove its .git or all of it, and unstage it.`;
    const [source, copy] = [join(checkout, path), join(worktree, path)];
    const commit = await runGit(copy, 'rev-parse', 'HEAD');
    const isCommitPreserved =
      (isRepository(source) && (await tryGit(source, 'cat-file', '-e', commit)).ok) ||
      (await runGit(copy, 'branch', '--remotes', '--contains', commit)) !== '';
    if (!isCommitPreserved || (await runGit(copy, 'status', '--porcelain', '--untracked-files=normal')) !== '')
      return `the submodule ${path} has changes, which cannot land from here. Undo them, or report that this blocks you.`;
  }
  return undefined;
}
