// The parts of a writable directory that a program outside the sandbox would later run.
import { globSync, lstatSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { runGit } from '../git/run-git.ts';
import { readRegularFile } from '../regular-file.ts';
import type { Placeholder } from './placeholders.ts';
import { isWithin } from './rules.ts';

export interface WriteAccess {
  readonly writablePaths: readonly string[];
  /** Each is created for as long as it is missing, so that the agent cannot. */
  readonly placeholders: readonly Placeholder[];
  /** Protected only if they exist. */
  readonly existingPaths: readonly string[];
}

const harnessSettingsNames = ['.claude', '.codex', '.gemini', '.opencode', '.mcp.json'];
const editorSettingsNames = ['.vscode', '.idea', '.cursor'];
/** An empty file would hide the next one that bash looks for, so each that is missing sources that. */
const shellStartupFiles: Readonly<Record<string, string>> = {
  '.bash_profile': '. ~/.bash_login\n',
  '.bash_login': '. ~/.profile\n',
  ...Object.fromEntries(
    [
      '.profile',
      '.bashrc',
      '.bash_aliases',
      '.bash_logout',
      '.zshenv',
      '.zprofile',
      '.zshrc',
      '.zlogin',
      '.gitconfig',
    ].map((name) => [name, '']),
  ),
};

/** Whether a write to `path` could never be approved, wherever it is. */
export function isSettingsPath(path: string): boolean {
  const names = ['.git', ...harnessSettingsNames, ...editorSettingsNames, ...Object.keys(shellStartupFiles)];
  return path.split('/').some((name) => names.includes(name.toLowerCase()));
}

function toPlaceholders(directory: string, names: readonly string[]): Placeholder[] {
  return names.map((name) => ({ path: join(directory, name) }));
}

function toIgnoredPlaceholders(directory: string, names: readonly string[]): Placeholder[] {
  return toPlaceholders(directory, names).map((placeholder) => ({ ...placeholder, isInWorkingTree: true }));
}

/** In the first two levels of subdirectories. A deeper scan would delay every turn. */
function findNestedPaths(directory: string, names: readonly string[]): string[] {
  const exclude = (path: string): boolean => path.endsWith('node_modules');
  return globSync(`{*,*/*}/{${names.join(',')},.git}`, { cwd: directory, exclude })
    .map((path) => join(directory, path))
    .filter((path) => !lstatSync(path).isSymbolicLink());
}

/** For a worktree of Watchbill's. Its files reach the owner only as commits, but its harness reads them at once. */
export function getWorktreeAccess(worktree: string, { protectsSettings }: { protectsSettings: boolean }): WriteAccess {
  return {
    writablePaths: [worktree],
    placeholders: protectsSettings ? toIgnoredPlaceholders(worktree, harnessSettingsNames) : [],
    existingPaths: [join(worktree, '.git')],
  };
}

/** For a directory of the owner's. Its `.git` is protected unless `isGitWritable`. */
export function getOwnerDirectoryAccess(
  directory: string,
  { checkout, userHome, isGitWritable }: { checkout: Checkout | undefined; userHome: string; isGitWritable: boolean },
): WriteAccess {
  const names = [...harnessSettingsNames, ...editorSettingsNames];
  const isOwnGitDirectory = isGitWritable && join(directory, '.git') === checkout?.commonDirectory;
  // husky's `core.hooksPath` is `.husky/_`, whose scripts run those in `.husky`.
  const hooksPaths = checkout ? [resolve(checkout.topLevel, checkout.hooksPath.replace(/\/_$/, ''))] : [];
  const holdsHome = isWithin(userHome, directory);
  const startupFiles = Object.entries(shellStartupFiles).map(([name, content]) => ({
    path: join(userHome, name),
    content,
  }));
  return {
    writablePaths: [directory],
    placeholders: [
      ...toIgnoredPlaceholders(directory, names),
      ...toPlaceholders(directory, isOwnGitDirectory ? [] : ['.git']),
      ...hooksPaths.filter((path) => isWithin(path, directory)).map((path) => ({ path })),
      ...(holdsHome ? [...startupFiles, ...toPlaceholders(userHome, ['.config', '.local', '.ssh', 'bin'])] : []),
    ],
    existingPaths: [
      ...findNestedPaths(directory, names),
      ...(holdsHome ? globSync('.*', { cwd: userHome }).map((name) => join(userHome, name)) : []),
    ],
  };
}

/** The file or directory under `.git` that covers `ref` and not `currentRef`. */
function getDistinctPrefix(ref: string, currentRef: string): string {
  const [segments, currentSegments] = [ref.split('/'), currentRef.split('/')];
  return segments.slice(0, segments.findIndex((name, index) => name !== currentSegments[index]) + 1).join('/');
}

/** Lets an agent commit on the branch that is checked out in one of the owner's checkouts, and move no other. */
export async function getCheckoutGitAccess({
  topLevel,
  gitDirectory,
  commonDirectory,
}: Checkout): Promise<WriteAccess> {
  const currentRef = readRegularFile(join(gitDirectory, 'HEAD'))?.toString().replace('ref: ', '').trim() ?? '';
  const branchRefs = (await runGit(topLevel, 'for-each-ref', '--format=%(refname)', 'refs/heads')).split('\n');
  const otherRefs = branchRefs.filter((ref) => ref !== '' && ref !== currentRef);
  const inCommon = (names: readonly string[]): string[] => names.map((name) => join(commonDirectory, name));
  const isLinked = gitDirectory !== commonDirectory;
  return {
    writablePaths: [gitDirectory, ...(isLinked ? inCommon(['objects', 'refs', 'logs', 'reftable', 'lfs']) : [])],
    placeholders: [
      // With this file, git would take its configuration from another directory.
      { path: join(gitDirectory, 'commondir'), content: '.\n' },
      { path: join(gitDirectory, 'config.worktree'), content: '' },
      ...toPlaceholders(gitDirectory, isLinked ? ['modules'] : ['modules', 'hooks', 'info', 'worktrees']),
      // Git takes an empty directory for a ref that is only packed.
      ...toPlaceholders(commonDirectory, [
        ...new Set(otherRefs.map((ref) => getDistinctPrefix(ref, currentRef))),
        'refs/tags',
        'refs/replace',
        'objects/info',
      ]),
    ],
    existingPaths: [join(gitDirectory, 'gitdir'), ...inCommon(['config', 'packed-refs', 'objects/pack'])],
  };
}

/** For a remote that is a directory of this machine. */
export function getLocalRemoteAccess(path: string): WriteAccess {
  const gitDirectory = lstatSync(join(path, '.git'), { throwIfNoEntry: false }) ? join(path, '.git') : path;
  return {
    writablePaths: ['objects', 'refs', 'logs', 'reftable'].map((name) => join(gitDirectory, name)),
    placeholders: [],
    existingPaths: [join(gitDirectory, 'objects', 'info')],
  };
}
