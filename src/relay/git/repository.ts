import { hash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLock } from '../../cli/local/lock.ts';
import { isSymlink } from '../symlinks.ts';
import { detachPrivateGit, getLinkedGitDirectory, removePrivateGit } from './private-git.ts';
import { runGit, tryGit } from './run-git.ts';

function isLinkedWorktree(worktree: string): boolean {
  const gitFile = join(worktree, '.git');
  // Through a symlink, git would operate on another worktree, which may be the owner's.
  if (isSymlink(worktree) || !lstatSync(gitFile, { throwIfNoEntry: false })?.isFile()) return false;
  return existsSync(join(getLinkedGitDirectory(worktree), 'HEAD'));
}

/** The user's repository, and Watchbill's worktrees of it. Of its branches, only those under `watchbill/` are written. */
export class Repository {
  readonly path: string;
  readonly #worktreesDirectory: string;

  constructor(path: string, home: string) {
    this.path = path;
    this.#worktreesDirectory = join(home, 'worktrees', hash('sha256', path).slice(0, 12));
    this.#assertRealDirectory();
    mkdirSync(this.#worktreesDirectory, { recursive: true, mode: 0o700 });
  }

  /** Worktrees are deleted by name under this directory. A symlink higher up is safe, since the hash is in the path. */
  #assertRealDirectory(): void {
    if (isSymlink(this.#worktreesDirectory))
      throw new Error(
        `The worktree directory ${this.#worktreesDirectory} is a symlink, which Watchbill does not follow. Delete the symlink, or move the directory back.`,
      );
  }

  /** Validates `branch`, which comes from the server and must never name one of the user's branches. */
  getWorktreePath(branch: string): string {
    const name = /^watchbill\/([\p{L}\p{N}_-]+)$/u.exec(branch)?.[1];
    if (!name) throw new Error(`"${branch}" is not a Watchbill branch: expected watchbill/NAME.`);
    this.#assertRealDirectory();
    return join(this.#worktreesDirectory, name);
  }

  /** Waits for an exclusive lock on the worktree of `branch`, across all processes of this home. */
  async lock(branch: string, signal?: AbortSignal): Promise<Disposable> {
    for (;;) {
      const lock = this.tryLock(branch);
      if (lock) return lock;
      await sleep(50, undefined, { signal });
    }
  }

  /** As `lock`. It also imports the commits of a turn that was killed. */
  async lockItem(branch: string, signal?: AbortSignal): Promise<Disposable> {
    using stack = new DisposableStack();
    stack.use(await this.lock(branch, signal));
    if (!isSymlink(this.getWorktreePath(branch))) await detachPrivateGit(this.getWorktreePath(branch), branch);
    return stack.move();
  }

  tryLock(branch: string): Disposable | undefined {
    const lock = tryLock(`${this.getWorktreePath(branch)}.lock`);
    return lock.kind === 'acquired' ? { [Symbol.dispose]: lock.release } : undefined;
  }

  async isAncestor(commit: string, descendant: string): Promise<boolean> {
    return (await tryGit(this.path, 'merge-base', '--is-ancestor', commit, descendant)).ok;
  }

  /** Moving a branch that is checked out would make the files of that checkout appear modified. */
  async isCheckedOut(branch: string): Promise<boolean> {
    return (await runGit(this.path, 'worktree', 'list', '--porcelain'))
      .split('\n')
      .includes(`branch refs/heads/${branch}`);
  }

  async isMerging(branch: string): Promise<boolean> {
    return (await tryGit(this.getWorktreePath(branch), 'rev-parse', '--verify', '--quiet', 'MERGE_HEAD')).ok;
  }

  async resolveCommit(ref: string): Promise<string | undefined> {
    const { ok, output } = await tryGit(this.path, 'rev-parse', '--verify', '--quiet', `${ref}^{commit}`);
    return ok ? output : undefined;
  }

  /** Creates `branch` at `start` unless it exists, tolerating concurrent creation. Returns its tip. */
  async ensureBranch(branch: string, start: string): Promise<string> {
    this.getWorktreePath(branch);
    const ref = `refs/heads/${branch}`;
    const creation = (await this.resolveCommit(ref))
      ? undefined
      : await tryGit(this.path, 'update-ref', ref, start, '');
    const tip = await this.resolveCommit(ref);
    if (!tip)
      throw new Error(`${branch} cannot be made in ${this.path}, which needs a first commit: ${creation?.output}`);
    return tip;
  }

  /** Whether the checkout completed. In a partial checkout left by a crash, missing files would count as deleted. */
  hasWorktree(branch: string): boolean {
    return existsSync(`${this.getWorktreePath(branch)}.ready`) && isLinkedWorktree(this.getWorktreePath(branch));
  }

  /** Whether the worktree or git's record of it was deleted externally, for example by a fresh clone. */
  hasLostWorktree(branch: string): boolean {
    return existsSync(`${this.getWorktreePath(branch)}.ready`) && !isLinkedWorktree(this.getWorktreePath(branch));
  }

  /** Creates a directory next to the worktree, for files that are in no commit. */
  createBackupDirectory(branch: string): string {
    return mkdtempSync(`${this.getWorktreePath(branch)}.kept-`);
  }

  /** Requires the branch's lock. With `detached`, `branch` can still be moved and checked out elsewhere. */
  async ensureWorktree(
    branch: string,
    { detached = false, prepare }: { detached?: boolean; prepare?: (path: string) => Promise<void> } = {},
  ): Promise<string> {
    const path = this.getWorktreePath(branch);
    if (this.hasWorktree(branch)) {
      // These git locks are stale, since this process holds the branch's lock.
      const staleLockArgs = ['index.lock', 'HEAD.lock', `refs/heads/${branch}.lock`]
        .slice(0, detached ? 2 : 3)
        .flatMap((name) => ['--git-path', name]);
      for (const file of (await runGit(path, 'rev-parse', '--path-format=absolute', ...staleLockArgs)).split('\n'))
        rmSync(file, { force: true });
      return path;
    }
    await this.removeWorktree(branch);
    {
      // `git worktree add` reads every worktree's record, and fails on a partially written one.
      using _addLock = await this.lock('watchbill/_adding');
      const options = ['--quiet', '--no-checkout', ...(detached ? ['--detach'] : [])];
      await runGit(this.path, 'worktree', 'add', ...options, path, branch);
    }
    await this.#fetchMissingBlobs(branch);
    // A step of its own, which runs in the worktree and so in the sandbox: a filter may be a script on `branch`.
    await runGit(path, 'reset', '--quiet', '--hard', '--no-recurse-submodules');
    await prepare?.(path);
    writeFileSync(`${path}.ready`, '', { flag: 'wx' });
    return path;
  }

  /** A partial clone downloads a blob when it is first read, and git in a worktree has no network. */
  async #fetchMissingBlobs(branch: string): Promise<void> {
    if (!(await tryGit(this.path, 'config', '--get-regexp', '^remote\\..*\\.promisor$')).ok) return;
    const emptyTree = await runGit(this.path, 'hash-object', '-t', 'tree', '/dev/null');
    await runGit(this.path, 'diff', '--shortstat', '--no-ext-diff', '--no-textconv', emptyTree, `refs/heads/${branch}`);
  }

  async removeWorktree(branch: string): Promise<void> {
    const path = this.getWorktreePath(branch);
    // `git worktree remove` would resolve a symlink, and delete the worktree that it leads to.
    if (isSymlink(path)) unlinkSync(path);
    if (this.hasLostWorktree(branch) && existsSync(path)) renameSync(path, this.createBackupDirectory(branch));
    for (const file of [`${path}.ready`, `${path}.check`]) rmSync(file, { force: true });
    rmSync(path, { recursive: true, force: true });
    removePrivateGit(path);
    // Not `git worktree prune`, which would also unregister the user's worktrees on an unmounted disk.
    await tryGit(this.path, 'worktree', 'remove', '--force', '--force', path);
  }
}
