import { existsSync, readdirSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Returns every path of `executable` on PATH, then in `directories`. */
export function findExecutables(executable: string, directories: readonly string[] = []): string[] {
  return [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), ...directories.flatMap(expandPattern)]
    .map((directory) => join(directory, executable))
    .filter((file) => existsSync(file));
}

/** The directories on PATH but for a project's own, which npm and npx put first and an agent may be able to write to. */
export function listTrustedDirectories(): string[] {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((directory) => isAbsolute(directory) && !isProjectPath(directory));
}

export function isProjectPath(path: string): boolean {
  return path.includes('/node_modules/');
}

function expandPattern(pattern: string): string[] {
  const [parent = '', rest] = pattern.split('*');
  if (rest === undefined) return [pattern];
  return existsSync(parent) ? readdirSync(parent).map((entry) => join(parent, entry, rest)) : [];
}
