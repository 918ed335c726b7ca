import type { AgentCommand } from '../commands.ts';
import type { Turn } from '../drivers/driver.ts';
import type { Order } from '../turn-process-store.ts';
import { listCheckCommands } from './check.ts';
import { mergeIntegrationBranch } from './land.ts';
import { Repository } from './repository.ts';
import { runGit, tryGit } from './run-git.ts';
import { checkOutSubmodules } from './submodules.ts';

const symlinkAdvice =
  'Do not symlink anything outside your worktree, such as node_modules: an install would delete the files behind the symlink, and it does not land.';

export interface Workspace extends Pick<Turn, 'cwd' | 'allow' | 'commands' | 'exactCommands'> {
  /** Whether `cwd` is the worktree of the session's item. */
  readonly isWorktree: boolean;
  readonly instructions?: string;
  readonly prompt?: string;
}

/**
 * Returns a turn's working directory and permissions. With `command.repo`, an item gets its worktree, which stays
 * locked until this process exits. A session without an item gets read-only access to the user's checkout.
 */
export async function prepareTurnWorkspace(
  command: AgentCommand,
  { item, instructions, prompt }: Order,
  home: string,
  signal: AbortSignal,
): Promise<Workspace> {
  const { cwd, allow, commands } = command;
  if (command.repo === undefined) return { cwd, allow, commands, isWorktree: false };
  if (!item) return { cwd: command.repo, allow: 'read', commands: [], isWorktree: false };
  const repository = new Repository(command.repo, home);
  await repository.lockItem(item.branch, signal);
  if (!(await repository.resolveCommit(`refs/heads/${item.branch}`)))
    await repository.ensureBranch(item.branch, await resolveStartCommit(repository, command, item.into));
  const worktree = await repository.ensureWorktree(item.branch, {
    prepare: (path) => checkOutSubmodules(repository.path, path),
  });
  const workspace = { allow, commands, cwd: worktree, isWorktree: true };
  if (command.check === undefined) return workspace;
  return {
    ...workspace,
    exactCommands: listCheckCommands(command.check),
    prompt: [prompt, await mergeLandedWork(repository, item)].filter(Boolean).join('\n\n'),
    instructions: `${instructions}\n${symlinkAdvice}\nYour work must pass this check. You may run it, exactly as written: ${command.check}`,
  };
}

/** Merges the work that landed since `branch` was created, which it may depend on. Returns a note for the prompt. */
async function mergeLandedWork(repository: Repository, { branch, into }: NonNullable<Order['item']>): Promise<string> {
  const worktree = repository.getWorktreePath(branch);
  const tip = await repository.resolveCommit(`refs/heads/${into}`);
  if (!tip || (await repository.isAncestor(tip, `refs/heads/${branch}`))) return '';
  if ((await repository.isMerging(branch)) || (await runGit(worktree, 'branch', '--show-current')) !== branch)
    return '';
  if ((await mergeIntegrationBranch(repository, { branch, into })).ok)
    return `Work that has landed on ${into} was merged into your branch.`;
  if (await repository.isMerging(branch)) await runGit(worktree, 'merge', '--abort');
  await checkOutSubmodules(repository.path, worktree);
  return `${into} has work that your branch lacks, and git could not merge it with your changes. If you cannot go on without it, commit and merge it, or report that you are blocked.`;
}

/** Returns the start point of a new item's branch, which includes previously landed work. */
async function resolveStartCommit(
  repository: Repository,
  { check, allow }: AgentCommand,
  into: string,
): Promise<string> {
  if (check !== undefined) {
    await updateIntegrationBranch(repository, into);
    return repository.ensureBranch(into, 'HEAD');
  }
  const { path } = repository;
  if (allow !== 'push' || !(await tryGit(path, 'remote', 'get-url', 'origin')).ok) return 'HEAD';
  using _fetchLock = await repository.lock('watchbill/_fetching');
  const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--refmap='];
  const fetchRef = (ref: string) => tryGit(path, 'fetch', ...flags, 'origin', `+${ref}:refs/watchbill/origin`);
  let fetchResult = await fetchRef('HEAD');
  // A bare repository's HEAD may name a branch that was never pushed.
  if (!fetchResult.ok && fetchResult.output.includes("couldn't find remote ref"))
    fetchResult = await fetchRef(`refs/heads/${await runGit(path, 'branch', '--show-current')}`);
  if (!fetchResult.ok)
    throw new Error(`origin cannot be fetched, so the work would start from an old commit: ${fetchResult.output}`);
  return 'refs/watchbill/origin';
}

/**
 * Moves `into` to the user's current branch once that contains all of its changes, so that later items do not start
 * from a stale commit.
 */
async function updateIntegrationBranch(repository: Repository, into: string): Promise<void> {
  using _updateLock = await repository.lock('watchbill/_catching-up');
  const branch = await runGit(repository.path, 'branch', '--show-current');
  // A detached HEAD or an item's unchecked branch means that the user is only inspecting it.
  if (branch === '' || branch.startsWith('watchbill/')) return;
  const [tip, head] = await Promise.all([into, branch].map((name) => repository.resolveCommit(`refs/heads/${name}`)));
  if (!tip || !head || (await repository.isAncestor(head, tip)) || !(await containsChanges(repository, head, tip)))
    return;
  // If `into` is locked, a running landing is about to add a commit to it.
  using integrationLock = repository.tryLock(into);
  if (integrationLock && !(await repository.isCheckedOut(into)))
    await tryGit(repository.path, 'update-ref', '-m', `Catch up with ${branch}`, `refs/heads/${into}`, head, tip);
}

/** Whether `tip` was merged, squashed or rebased into `head`. */
async function containsChanges(repository: Repository, head: string, tip: string): Promise<boolean> {
  if (await repository.isAncestor(tip, head)) return true;
  const { path } = repository;
  const trees = (await runGit(path, 'rev-list', '--no-commit-header', '--format=%T', `${tip}..${head}`)).split('\n');
  if (trees.includes(await runGit(path, 'rev-parse', `${tip}^{tree}`))) return true;
  // Git before 2.38 lacks `--write-tree`, in which case the branch is not moved.
  const merged = await tryGit(path, 'merge-tree', '--write-tree', head, tip);
  return merged.ok && merged.output === (await runGit(path, 'rev-parse', `${head}^{tree}`));
}
