import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { version } from '../../src/common/version.ts';

const rootDirectory = 'test/releases';

export const currentDirectory = join(rootDirectory, version);

export const isPrerelease = (name: string) => /^\d+\.\d+\.\d+-/.test(name);

export const listReleaseDirectories = () =>
  readdirSync(rootDirectory)
    .filter((name) => /^\d+\.\d+\.\d+/.test(name))
    .map((name) => join(rootDirectory, name));

export const readJsonFixture = (directory: string, file: string) =>
  JSON.parse(readFileSync(join(directory, file), 'utf8'));

/** Throws if `directory` belongs to a release: git tracks files in it, and its name is not a prerelease version. */
export function assertUnreleased(directory: string) {
  if (isPrerelease(basename(directory))) return;
  const trackedFiles = execFileSync('git', ['ls-files', '.'], { cwd: directory, encoding: 'utf8' });
  if (trackedFiles !== '')
    throw new Error(`"${directory}" is released and read-only. Change the version in package.json before recording.`);
}

/** Every recorder writes through this function, so that none can change a released directory. */
export function writeFixture(
  file: string,
  content: string | Buffer,
  directory = process.env.RECORD_DIRECTORY ?? currentDirectory,
) {
  mkdirSync(directory, { recursive: true });
  assertUnreleased(directory);
  mkdirSync(dirname(join(directory, file)), { recursive: true });
  writeFileSync(join(directory, file), content);
}

/** Serialises `value` with one line per entry down to `depth`, which keeps large fixtures small and diffable. */
export function formatJson(value: unknown, depth: number): string {
  if (depth === 0 || typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[\n${value.map((item) => formatJson(item, depth - 1)).join(',\n')}\n]`;
  const lines = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${formatJson(item, depth - 1)}`);
  return `{\n${lines.join(',\n')}\n}`;
}
