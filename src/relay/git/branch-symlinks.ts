// Removes external symlinks from every commit of an item's branch. Deleting them in a last commit is not enough: when
// the owner rebases or bisects over a commit that has one, git replaces an ignored directory at that path with it.
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { resolveSymlinks } from '../symlinks.ts';
import { runGit, runGitPlumbing } from './run-git.ts';
import type { Symlink } from './worktree-symlinks.ts';

const symlinkMode = '120000';

/** Reads and writes git objects. Paths, targets and commits are latin1 strings, which preserve any bytes. */
class ObjectStore {
  readonly #cwd: string;
  readonly #targetsByBlob = new Map<string, string>();

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  /** Each entry is `MODE TYPE OBJECT\tPATH`. */
  async listEntries(commit: string): Promise<string[]> {
    return (await runGitPlumbing(this.#cwd, ['ls-tree', '-r', '-z', '--full-tree', commit]))
      .split('\0')
      .filter(Boolean);
  }

  /** Returns the targets by path. */
  async readSymlinks(commit: string): Promise<Map<string, string>> {
    const targets = new Map<string, string>();
    for (const entry of await this.listEntries(commit)) {
      if (!entry.startsWith(symlinkMode)) continue;
      const blob = entry.slice(`${symlinkMode} blob `.length, entry.indexOf('\t'));
      const target = this.#targetsByBlob.get(blob) ?? (await runGitPlumbing(this.#cwd, ['cat-file', 'blob', blob]));
      this.#targetsByBlob.set(blob, target);
      targets.set(getEntryPath(entry), target);
    }
    return targets;
  }

  /** Writes the tree of `commit` with each of `paths` as it is in `source`, or absent if `source` lacks it. */
  async revertPaths(commit: string, paths: readonly string[], source: string): Promise<string> {
    const restoredEntries = (await this.listEntries(source)).filter((entry) =>
      paths.some((path) => `${getEntryPath(entry)}/`.startsWith(`${path}/`)),
    );
    const deletions = paths.map((path) => `0 ${'0'.repeat(commit.length)}\t${path}`);
    const input = [...deletions, ...restoredEntries].map((entry) => `${entry}\0`).join('');
    using directory = mkdtempDisposableSync(join(tmpdir(), 'watchbill-index-'));
    const env = { GIT_INDEX_FILE: join(directory.path, 'index') };
    await runGitPlumbing(this.#cwd, ['read-tree', commit], { env });
    await runGitPlumbing(this.#cwd, ['update-index', '-z', '--index-info'], { env, input });
    return (await runGitPlumbing(this.#cwd, ['write-tree'], { env })).trim();
  }

  /** Keeps the author, committer, dates and message. Signatures are dropped, since they would no longer verify. */
  async copyCommit(commit: string, tree: string, parents: readonly string[]): Promise<string> {
    const original = await runGitPlumbing(this.#cwd, ['cat-file', 'commit', commit]);
    const headerLength = original.indexOf('\n\n');
    const headers = original.slice(0, headerLength).match(/^(?:author|committer|encoding) [^\n]*/gm) ?? [];
    const input =
      [`tree ${tree}`, ...parents.map((parent) => `parent ${parent}`), ...headers].join('\n') +
      original.slice(headerLength);
    return (await runGitPlumbing(this.#cwd, ['hash-object', '-t', 'commit', '-w', '--stdin'], { input })).trim();
  }
}

function getEntryPath(entry: string): string {
  return entry.slice(entry.indexOf('\t') + 1);
}

function decodeUtf8(latin1: string): string {
  return Buffer.from(latin1, 'latin1').toString();
}

/** Lists the agent's commits, parents first: those of `tip` that are not in `base`, the owner's branch or a remote's. */
async function listAgentCommits(cwd: string, base: string, tip: string): Promise<Map<string, string[]>> {
  const currentBranch = await runGit(cwd, 'branch', '--show-current');
  const ownerRefs =
    currentBranch === '' || currentBranch.startsWith('watchbill/') ? [] : [`refs/heads/${currentBranch}`];
  const range = [tip, '--not', base, ...ownerRefs, '--exclude=*/watchbill/*', '--remotes'];
  const output = await runGit(
    cwd,
    'rev-list',
    '--ignore-missing',
    '--topo-order',
    '--reverse',
    '--parents',
    ...range,
    '--',
  );
  const lines = output.split('\n').filter(Boolean);
  return new Map(lines.map((line) => line.split(' ')).map(([commit = '', ...parents]) => [commit, parents]));
}

/**
 * Copies the agent's commits without the external symlinks that they introduce, and returns the new tip. It moves no
 * ref. Commits before the first such symlink keep their ids, so `tip` is returned as it is if there is none.
 */
export async function rewriteWithoutSymlinks(
  cwd: string,
  base: string,
  tip: string,
): Promise<{ tip: string; symlinks: Symlink[] }> {
  const store = new ObjectStore(cwd);
  const parentsByCommit = await listAgentCommits(cwd, base, tip);
  const baseTargets = await store.readSymlinks(base);
  const ownerTargets = [baseTargets];
  for (const commit of new Set([...parentsByCommit.values()].flat()))
    if (commit !== base && !parentsByCommit.has(commit)) ownerTargets.push(await store.readSymlinks(commit));

  const copies = new Map<string, string>();
  const removedTargets = new Map<string, string>();
  for (const [commit, parents] of parentsByCommit) {
    const targets = await store.readSymlinks(commit);
    // The second reader finds a chain that leaves the tree only after the merge with `base`.
    const readers = [(path: string) => targets.get(path), (path: string) => targets.get(path) ?? baseTargets.get(path)];
    const externalSymlinks = [...targets]
      .filter(([path, target]) => !ownerTargets.some((owned) => owned.get(path) === target))
      .filter(([path]) => readers.some((readTarget) => resolveSymlinks(path, readTarget).leavesRoot));
    if (externalSymlinks.length === 0 && !parents.some((parent) => copies.has(parent))) continue;

    const newParents = parents.map((parent) => copies.get(parent) ?? parent);
    const paths = externalSymlinks.map(([path]) => path);
    copies.set(
      commit,
      await store.copyCommit(commit, await store.revertPaths(commit, paths, newParents[0] ?? base), newParents),
    );
    for (const [path, target] of externalSymlinks) removedTargets.set(path, target);
  }
  return {
    tip: copies.get(tip) ?? tip,
    symlinks: [...removedTargets].map(([path, target]) => ({ path: decodeUtf8(path), target: decodeUtf8(target) })),
  };
}
