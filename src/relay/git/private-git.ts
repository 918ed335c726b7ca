// A commit needs write access to the object store and to a directory of refs. So that an agent has that of neither the
// owner's, its worktree points to a private git directory during a turn, from which the item's branch is then imported.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { getErrorMessage } from '../../common/errors.ts';
import { readRegularFile, replaceFile } from '../regular-file.ts';
import { hasSymlinkComponent } from '../symlinks.ts';
import type { Checkout } from './checkout.ts';
import { runGit, runGitPlumbing, tryGit } from './run-git.ts';

/** What makes a merge that one side began visible to the other. */
const mergeStateNames = ['MERGE_HEAD', 'MERGE_MSG', 'MERGE_MODE'];
/** These decide what git runs and where it reads, so the agent must not write them. */
const protectedNames = ['config', 'commondir', 'info', 'objects/info'];

export function getPrivateGitPath(worktree: string): string {
  return `${worktree}.git`;
}

/** Holds the worktree's own `.git` file for as long as that is replaced. */
function getSavedPointerPath(worktree: string): string {
  return `${worktree}.gitfile`;
}

/** The worktree's directory under the owner's `.git/worktrees`. */
export function getLinkedGitDirectory(worktree: string): string {
  const pointerPath = [getSavedPointerPath(worktree), join(worktree, '.git')].find((path) => existsSync(path));
  const pointer = pointerPath && readRegularFile(pointerPath)?.toString();
  return resolve(worktree, pointer?.replace('gitdir: ', '').trimEnd() ?? '.git');
}

export function listProtectedGitPaths(worktree: string): string[] {
  return protectedNames.map((name) => join(getPrivateGitPath(worktree), name));
}

function copyFiles(names: readonly string[], from: string, to: string): void {
  for (const name of names) replaceFile(join(to, name), readRegularFile(join(from, name)));
}

function buildConfiguration(checkout: Checkout, linkedDirectory: string, isSha256: boolean): string {
  const quote = (text: string): string => JSON.stringify(text);
  return [
    // Git reads a repository's format from this file alone, and not from those that it includes.
    `[core]\nrepositoryformatversion = 1${isSha256 ? '\n[extensions]\nobjectformat = sha256' : ''}`,
    `[include]\npath = ${quote(join(checkout.commonDirectory, 'config'))}`,
    `path = ${quote(join(linkedDirectory, 'config.worktree'))}`,
    `[core]\nbare = false\nsplitIndex = false\nhooksPath = ${quote(checkout.hooksPath)}`,
    '[gc]\nauto = 0\n[maintenance]\nauto = false\n',
  ].join('\n');
}

/** Requires the branch's lock. Stashes, other branches and a rebase of earlier turns stay in the private directory. */
export async function attachPrivateGit(worktree: string, branch: string, checkout: Checkout): Promise<void> {
  const [privateDirectory, linkedDirectory] = [getPrivateGitPath(worktree), getLinkedGitDirectory(worktree)];
  const { commonDirectory, topLevel } = checkout;
  const [refs, head] = await Promise.all([
    runGitPlumbing(topLevel, [
      'for-each-ref',
      '--format=%(objectname) %(refname)',
      'refs/heads',
      'refs/remotes',
      'refs/tags',
    ]),
    runGit(worktree, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
  ]);
  const [headCommit = '', headRef = ''] = head.split('\n');

  const branchRef = `refs/heads/${branch}`;
  if (hasSymlinkComponent(privateDirectory, branchRef)) replaceFile(join(privateDirectory, 'refs'), undefined);
  for (const name of ['objects/info', 'info', 'refs']) {
    if (!existsSync(join(privateDirectory, name))) mkdirSync(join(privateDirectory, name), { recursive: true });
  }
  // A loose ref would hide the packed one, and any lock is stale.
  for (const name of [branchRef, `${branchRef}.lock`, 'index.lock', 'HEAD.lock'])
    replaceFile(join(privateDirectory, name), undefined);
  const contentByName = {
    'packed-refs': Buffer.from(refs, 'latin1'),
    config: buildConfiguration(checkout, linkedDirectory, headCommit.length === 64),
    commondir: '.\n',
    'objects/info/alternates': `${join(commonDirectory, 'objects')}\n`,
  };
  for (const [name, content] of Object.entries(contentByName)) replaceFile(join(privateDirectory, name), content);
  if (headRef === branchRef || !readRegularFile(join(privateDirectory, 'HEAD')))
    replaceFile(join(privateDirectory, 'HEAD'), headRef === branchRef ? `ref: ${branchRef}\n` : `${headCommit}\n`);
  copyFiles(['info/exclude', 'info/attributes', 'shallow'], commonDirectory, privateDirectory);
  copyFiles(['index', 'info/sparse-checkout', ...mergeStateNames], linkedDirectory, privateDirectory);

  writeFileSync(`${getSavedPointerPath(worktree)}.new`, readFileSync(join(worktree, '.git')));
  renameSync(`${getSavedPointerPath(worktree)}.new`, getSavedPointerPath(worktree));
  replaceFile(join(worktree, '.git'), `gitdir: ${privateDirectory}\n`);
}

/** Requires the branch's lock. Does nothing unless a private directory is attached, so it also recovers from a crash. */
export async function detachPrivateGit(worktree: string, branch: string): Promise<void> {
  const savedPointerPath = getSavedPointerPath(worktree);
  if (!existsSync(savedPointerPath)) return;
  if (existsSync(worktree)) {
    replaceFile(join(worktree, '.git'), readFileSync(savedPointerPath));
    if ([getLinkedGitDirectory(worktree), getPrivateGitPath(worktree)].every((path) => existsSync(path)))
      await importPrivateState(worktree, branch);
  }
  rmSync(savedPointerPath);
}

async function importPrivateState(worktree: string, branch: string): Promise<void> {
  const [privateDirectory, linkedDirectory] = [getPrivateGitPath(worktree), getLinkedGitDirectory(worktree)];
  const branchRef = `refs/heads/${branch}`;
  const env = { GIT_DIR: privateDirectory };
  const queryPrivate = (args: readonly string[], input = ''): Promise<string> =>
    runGitPlumbing(worktree, args, { env, input }).catch(() => '');

  const names = [branchRef, 'HEAD', 'MERGE_HEAD'];
  const lines = await queryPrivate(['cat-file', '--batch-check'], names.map((name) => `${name}^{commit}\n`).join(''));
  const [tip, head, mergeHead] = lines.split('\n').map((line) => /^(\w+) commit /.exec(line)?.[1]);
  if (!tip && !head) return;
  // Git does not validate the paths of an index that it reads.
  const paths = await queryPrivate(['ls-files', '-z']);
  const isIndexValid = paths !== '' && !/(^|\0)\/|(^|[\0/])(\.\.|\.git)[\0/]/i.test(paths);

  const oldTip = await runGit(worktree, 'rev-parse', branchRef);
  const revisions = [...new Set([tip, head, mergeHead])].filter(Boolean).concat(`^${oldTip}`);
  const packArgs = [
    'pack-objects',
    '--stdout',
    '--quiet',
    '--revs',
    '--local',
    ...(isIndexValid ? ['--indexed-objects'] : []),
  ];
  try {
    const pack = await runGitPlumbing(worktree, packArgs, { env, input: `${revisions.join('\n')}\n` });
    // Unlike a copy of the files, this computes each object's id from its content.
    await runGitPlumbing(worktree, ['unpack-objects', '-q'], { input: pack });
  } catch (cause) {
    // Otherwise every later turn and landing of the item would fail the same way.
    const backupPath = mkdtempSync(`${worktree}.kept-`);
    renameSync(privateDirectory, backupPath);
    throw new Error(
      `The agent’s commits cannot be imported. Its files remain, and its git directory is kept in ${backupPath}. ${getErrorMessage(cause)}`,
      { cause },
    );
  }

  if (tip && tip !== oldTip) await runGit(worktree, 'update-ref', '-m', 'Import the agent’s commits', branchRef, tip);
  const isOnBranch = readRegularFile(join(privateDirectory, 'HEAD'))?.toString().trim() === `ref: ${branchRef}`;
  if (isOnBranch || !head) await runGit(worktree, 'symbolic-ref', 'HEAD', branchRef);
  else await runGit(worktree, 'update-ref', '--no-deref', 'HEAD', head);
  copyFiles(mergeStateNames, privateDirectory, linkedDirectory);
  if (isIndexValid) copyFiles(['index'], privateDirectory, linkedDirectory);
  else await tryGit(worktree, 'read-tree', 'HEAD');
}

export function removePrivateGit(worktree: string): void {
  for (const path of [getPrivateGitPath(worktree), getSavedPointerPath(worktree)]) replaceFile(path, undefined);
}
