import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../src/common/version.ts';
import { scratchDirectory } from '../cli/local/support.ts';
import { currentDirectory, isPrerelease, listReleaseDirectories, writeFixture } from './directories.ts';

test.skipIf(isPrerelease(version))('this version has a directory, which `npm run record` writes', () => {
  expect(listReleaseDirectories()).toContain(currentDirectory);
});

function createTrackedDirectory(name: string) {
  const cwd = scratchDirectory();
  execFileSync('git', ['init', '--quiet'], { cwd });
  writeFixture('cli.json', 'original', join(cwd, name));
  execFileSync('git', ['add', '.'], { cwd });
  return join(cwd, name);
}

test('writeFixture neither changes nor adds a file in a released directory', () => {
  const directory = createTrackedDirectory('1.2.0');
  for (const file of ['cli.json', 'home/files.json'])
    expect(() => writeFixture(file, 'changed', directory)).toThrow('is released');
  expect(readdirSync(directory)).toEqual(['cli.json']);
  expect(readFileSync(join(directory, 'cli.json'), 'utf8')).toBe('original');
});

test('writeFixture overwrites a file in the directory of a prerelease', () => {
  const directory = createTrackedDirectory('1.2.0-dev');
  writeFixture('cli.json', 'changed', directory);
  expect(readFileSync(join(directory, 'cli.json'), 'utf8')).toBe('changed');
});
