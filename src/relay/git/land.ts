import { toSingleLine } from '../../common/text.ts';
import type { Api } from '../../protocol/api.ts';
import type { LandingResult } from '../../protocol/landing.ts';
import { rewriteWithoutSymlinks } from './branch-symlinks.ts';
import type { CheckFailure } from './check.ts';
import type { Repository } from './repository.ts';
import { runGit, tryGit } from './run-git.ts';
import { checkOutSubmodules } from './submodules.ts';
import { findUnsavedWork, removeWorktree } from './tidy.ts';
import {
  clearSkippedSymlinks,
  removeStageSymlinks,
  removeUnstagedSymlinks,
  type Symlink,
} from './worktree-symlinks.ts';

// Every step is idempotent, so an item lands exactly once even if the job is repeated after a crash.

export type Job = Awaited<ReturnType<Api['relay']['sync']>>['jobs'][number];

type CheckRunner = (cwd: string) => Promise<CheckFailure | undefined>;

function createFailure(why: string, output = ''): LandingResult {
  return { result: 'failed', why, output, commit: null };
}

/** Appends `label` and the symlinks, if there are any, to `result.why`. */
function appendSymlinks(result: LandingResult, label: string, symlinks: readonly Symlink[]): LandingResult {
  if (symlinks.length === 0) return result;
  const list = toSingleLine(symlinks.map(({ path, target }) => `${path} -> ${target}`).join(', '), 300);
  return { ...result, why: `${result.why} ${label}: ${list}`.trim() };
}

/** Merges an item's branch into the integration branch, if the merge result passes the check. */
export async function runLanding(repository: Repository, job: Job, runCheck: CheckRunner): Promise<LandingResult> {
  const { branch } = job;
  // The agent's turn holds this lock until its process exits.
  using _itemLock = await repository.lockItem(branch);
  if (repository.hasLostWorktree(branch))
    return createFailure(
      'its worktree was lost, with whatever was not committed. Redo what is missing, and report again.',
    );
  const removedSymlinks = repository.hasWorktree(branch)
    ? await removeUnstagedSymlinks(repository.getWorktreePath(branch))
    : [];
  const result = await landBranch(repository, job, runCheck, removedSymlinks);
  return appendSymlinks(result, 'Symlinks that lead out of the worktree were removed', removedSymlinks);
}

/** Requires the item's lock. Appends the symlinks that it removes from the branch's commits to `removedSymlinks`. */
async function landBranch(
  repository: Repository,
  job: Job,
  runCheck: CheckRunner,
  removedSymlinks: Symlink[],
): Promise<LandingResult> {
  const { branch, into } = job;
  const commitFailure = repository.hasWorktree(branch) ? await commitPendingChanges(repository, job) : undefined;
  if (commitFailure) return commitFailure;
  const originalTip = await repository.resolveCommit(`refs/heads/${branch}`);
  if (!originalTip) return createFailure(`its branch ${branch} does not exist.`);

  using _integrationLock = await repository.lock(into);
  let commit = await repository.ensureBranch(into, 'HEAD');
  const { tip, symlinks } = await rewriteWithoutSymlinks(repository.path, commit, originalTip);
  if (tip !== originalTip) {
    const checkoutConflict = await moveBranch(repository, branch, originalTip, tip);
    if (checkoutConflict) return checkoutConflict;
    removedSymlinks.push(...symlinks);
  }
  if (!(await repository.isAncestor(tip, commit))) {
    const merged = await mergeAndCheck(repository, job, runCheck, commit, tip);
    if (typeof merged !== 'string') return merged;
    commit = merged;
  }
  const merges = await runGit(repository.path, 'rev-list', '--merges', '--parents', `${tip}..${commit}`);
  const isEmpty = !merges.split('\n').some((line) => line.endsWith(tip));
  const remarks = [isEmpty && 'Its branch had no changes, so no check was run.', await removeWorktree(repository, job)];
  return { result: 'landed', why: remarks.filter(Boolean).join(' '), output: '', commit };
}

/** Moves `branch` to `newTip`, along with its worktree, whose changes must all be committed. */
async function moveBranch(
  repository: Repository,
  branch: string,
  oldTip: string,
  newTip: string,
): Promise<LandingResult | undefined> {
  if (repository.hasWorktree(branch)) {
    await runGit(repository.getWorktreePath(branch), 'reset', '--quiet', '--hard', '--no-recurse-submodules', newTip);
    return undefined;
  }
  const checkoutConflict = await findBlockingCheckout(repository, branch);
  if (!checkoutConflict)
    await runGit(
      repository.path,
      'update-ref',
      '-m',
      'Remove external symlinks',
      `refs/heads/${branch}`,
      newTip,
      oldTip,
    );
  return checkoutConflict;
}

/** An agent with `--allow edit` cannot commit, and any other agent may have omitted to. */
async function commitPendingChanges(
  repository: Repository,
  { branch, ref, title }: Job,
): Promise<LandingResult | undefined> {
  const worktree = await repository.ensureWorktree(branch);
  const unsavedWork = await findUnsavedWork(repository, branch);
  if (unsavedWork) return createFailure(unsavedWork);
  if (
    (await repository.isMerging(branch)) ||
    (await runGit(worktree, 'status', '--porcelain', '--untracked-files=normal')) !== ''
  ) {
    await runGit(worktree, 'add', '--all');
    await runGit(worktree, 'commit', '--quiet', '--allow-empty', `--message=${ref}: ${toSingleLine(title, 200)}`);
  }
  return undefined;
}

/** Runs the check on the exact merge result, in a separate worktree. Returns the merge commit, or the failure. */
async function mergeAndCheck(
  repository: Repository,
  job: Job,
  runCheck: CheckRunner,
  base: string,
  tip: string,
): Promise<string | LandingResult> {
  const { ref, title, into } = job;
  const checkoutConflict = await findBlockingCheckout(repository, into);
  if (checkoutConflict) return checkoutConflict;
  const stage = await repository.ensureWorktree(into, { detached: true });
  // The previous check may have left symlinks where git is about to write.
  await removeStageSymlinks(stage);
  await clearSkippedSymlinks(stage);
  await runGit(stage, 'reset', '--quiet', '--hard', base);
  // Keep ignored files, so that dependencies which the check installs are reused.
  await runGit(stage, 'clean', '-ffdq');

  const merge = await tryGit(stage, 'merge', '--no-ff', `--message=Land ${ref}: ${toSingleLine(title, 200)}`, tip);
  if (!merge.ok) {
    const worktreeMerge = await mergeIntegrationBranch(repository, job);
    return createFailure(
      `it conflicts with ${into}. That merge is begun in your worktree: resolve the marked files, and report again.`,
      worktreeMerge.ok ? merge.output : worktreeMerge.output,
    );
  }
  const commit = await runGit(stage, 'rev-parse', 'HEAD');
  const markers = (await tryGit(stage, 'diff', '--check', base, commit)).output
    .split('\n')
    .filter((line) => line.endsWith('leftover conflict marker'));
  // A single marker is more likely a heading's underline.
  const hasConflictMarkers =
    markers.length >= 3 && (await tryGit(stage, 'diff', '--quiet', '-G^<<<<<<< ', base, commit)).ok === false;
  if (hasConflictMarkers) return createFailure('conflict markers are left in it.', markers.slice(0, 40).join('\n'));

  await checkOutSubmodules(repository.path, stage, { discardChanges: true });
  const hiddenSymlinks = await removeStageSymlinks(stage);
  const failure = await runCheck(stage);
  if (failure) {
    // Lets the agent reproduce the failure, which may be caused by work that landed after its branch was created.
    await mergeIntegrationBranch(repository, job);
    return appendSymlinks(
      createFailure(failure.why, failure.output),
      'It ran without these symlinks, which lead out of the worktree',
      hiddenSymlinks,
    );
  }
  const lateCheckoutConflict = await findBlockingCheckout(repository, into);
  if (lateCheckoutConflict) return lateCheckoutConflict;
  await runGit(repository.path, 'update-ref', '-m', `Land ${ref}`, `refs/heads/${into}`, commit, base);
  return commit;
}

/** Merges the integration branch into the item's worktree, and leaves any conflict there. */
export async function mergeIntegrationBranch(
  repository: Repository,
  { branch, into }: Pick<Job, 'branch' | 'into'>,
): ReturnType<typeof tryGit> {
  const worktree = await repository.ensureWorktree(branch);
  // `--ff` overrides a user's `merge.ff = only`.
  const merge = await tryGit(worktree, 'merge', '--ff', '--no-edit', `refs/heads/${into}`);
  // A submodule left at its old commit would be committed as a revert.
  await checkOutSubmodules(repository.path, worktree);
  return merge;
}

async function findBlockingCheckout(repository: Repository, branch: string): Promise<LandingResult | undefined> {
  if (!(await repository.isCheckedOut(branch))) return undefined;
  return {
    ...createFailure(
      `${branch} is checked out in ${repository.path} or a worktree of it. Switch away, or use \`git switch --detach\`.`,
    ),
    result: 'held',
  };
}
