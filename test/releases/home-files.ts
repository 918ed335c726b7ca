import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { mkdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Replacements } from './placeholders.ts';

/** The files of an installation, by path relative to the directory that contains its home. */
export type HomeFiles = Record<string, { mode: string; text: string }>;

/** The machine-specific strings of an installation in `rootDirectory`. File names include hashes of two paths. */
export function getPathPlaceholders(rootDirectory: string): Replacements {
  const realDirectory = realpathSync(rootDirectory);
  return [
    [hash('sha256', join(realDirectory, 'repository')).slice(0, 12), '{{repositoryHash}}'],
    [hash('sha256', join(realDirectory, 'claude')).slice(0, 8), '{{configHash}}'],
    [realDirectory, '{{root}}'],
    [rootDirectory, '{{root}}'],
    [process.execPath, '{{node}}'],
    [resolve('dist'), '{{dist}}'],
  ];
}

/** Creates `rootDirectory/repository` with one commit, and returns a function that runs git in it. */
export function createRepository(rootDirectory: string) {
  const cwd = join(rootDirectory, 'repository');
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid', '-c', 'commit.gpgSign=false'];
  const runGit = (...args: string[]) => execFileSync('git', [...identity, ...args], { cwd, encoding: 'utf8' }).trim();
  mkdirSync(cwd);
  runGit('init', '--quiet', '--initial-branch=main');
  runGit('commit', '--quiet', '--allow-empty', '--message=Initial commit');
  return runGit;
}
