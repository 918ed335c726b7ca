import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { readRegularFile } from '../regular-file.ts';
import { tryGit } from './run-git.ts';

/** A checkout of the owner's, as git describes it. All paths are absolute. */
export interface Checkout {
  readonly topLevel: string;
  readonly gitDirectory: string;
  /** Differs from `gitDirectory` in a linked worktree. */
  readonly commonDirectory: string;
  /** `core.hooksPath`, which is relative to the top level of each worktree, or else the default directory. */
  readonly hooksPath: string;
  readonly remoteUrls: readonly string[];
  /** The repository's own data elsewhere: object stores that it borrows from. */
  readonly alternatePaths: readonly string[];
}

export interface GitSettings {
  /** The configuration files, and the files that they name. */
  readonly paths: readonly string[];
  /** Undefined outside a repository. */
  readonly checkout: Checkout | undefined;
}

function expandHome(path: string): string {
  return path.replace(/^~(?=\/)/, homedir);
}

function isInRepository(directory: string): boolean {
  return (
    existsSync(join(directory, '.git')) || (dirname(directory) !== directory && isInRepository(dirname(directory)))
  );
}

async function readConfiguration(cwd: string): Promise<{ origin: string; key: string; value: string }[]> {
  const { output } = await tryGit(cwd, 'config', '--list', '--show-origin', '--null');
  return [...output.matchAll(/([^\0]*)\0([^\0\n]*)\n?([^\0]*)\0/g)]
    .filter(([, origin]) => origin?.startsWith('file:'))
    .map(([, origin = '', key = '', value = '']) => ({ origin: origin.slice('file:'.length), key, value }));
}

/** `cwd` must be a directory of the owner's, whose git configuration no agent can write. */
export async function readGitSettings(cwd: string): Promise<GitSettings> {
  const pathOptions = ['--path-format=absolute', '--show-toplevel', '--git-dir', '--git-common-dir'];
  const [entries, layout] = await Promise.all([
    readConfiguration(cwd),
    isInRepository(cwd) ? tryGit(cwd, 'rev-parse', ...pathOptions) : undefined,
  ]);
  const listValues = (pattern: RegExp): string[] =>
    entries.flatMap(({ key, value }) => (pattern.test(key) ? value : []));
  const [topLevel = cwd, gitDirectory = '', commonDirectory = ''] = layout?.ok ? layout.output.split('\n') : [];
  const paths = [
    ...entries.map(({ origin }) => origin),
    ...listValues(/^(core\.(excludesfile|attributesfile|hookspath)|commit\.template)$/).map(expandHome),
    ...['ignore', 'attributes'].map((name) => join(homedir(), '.config', 'git', name)),
  ].map((path) => resolve(topLevel, path));
  if (!layout?.ok) return { paths, checkout: undefined };

  const objectsDirectory = join(commonDirectory, 'objects');
  const alternates = readRegularFile(join(objectsDirectory, 'info', 'alternates'))?.toString() ?? '';
  const checkout = {
    topLevel,
    gitDirectory,
    commonDirectory,
    hooksPath: expandHome(listValues(/^core\.hookspath$/).at(-1) ?? join(commonDirectory, 'hooks')),
    remoteUrls: listValues(/^remote\..+\.(push)?url$/),
    alternatePaths: alternates.split('\n').flatMap((line) => (line ? resolve(objectsDirectory, line) : [])),
  };
  return { paths, checkout };
}
