import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { isAbsolute, join, relative, resolve, sep } from 'node:path';

/** Linux fails with ELOOP after 40 symlinks and macOS after 32, so a longer chain cannot be resolved. */
const maxSymlinkCount = 40;

/**
 * Resolves `path` from a root as the kernel does, except that a missing component counts as a directory, since a
 * program may create it later. `leavesRoot` is true if any step was an absolute target or a `..` at the root.
 */
export function resolveSymlinks(
  path: string,
  readTarget: (path: string) => string | undefined,
): { path: string; leavesRoot: boolean } {
  const pending = path.split('/');
  let resolved: string[] = [];
  let leavesRoot = false;
  let symlinkCount = 0;
  for (let name = pending.shift(); name !== undefined && symlinkCount <= maxSymlinkCount; name = pending.shift()) {
    if (name === '' || name === '.') continue;
    if (name === '..') {
      if (resolved.pop() === undefined) leavesRoot = true;
      continue;
    }
    const target = readTarget([...resolved, name].join('/'));
    if (target === undefined) {
      resolved.push(name);
      continue;
    }
    symlinkCount++;
    pending.unshift(...target.split('/'));
    if (isAbsolute(target)) [resolved, leavesRoot] = [[], true];
  }
  return { path: resolved.join('/'), leavesRoot };
}

/** False for a path that cannot be examined, since no other process of this account could traverse it either. */
export function isSymlink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  } catch {
    return false;
  }
}

/** Like `realpath`, for a path that need not exist. */
export function resolvePhysicalPath(absolutePath: string): string {
  if (existsSync(absolutePath)) return realpathSync.native(absolutePath);
  const readTarget = (path: string): string | undefined =>
    isSymlink(`/${path}`) ? readlinkSync(`/${path}`) : undefined;
  return `/${resolveSymlinks(absolutePath, readTarget).path}`;
}

/** The segments from `directory` to where `path` physically leads. The first is `..` if that is outside `directory`. */
export function getPhysicalSegments(directory: string, path: string): string[] {
  const root = resolvePhysicalPath(resolve(directory));
  // Not join(), which would collapse `symlink/..` lexically.
  return relative(root, resolvePhysicalPath(isAbsolute(path) ? path : `${root}/${path}`)).split(sep);
}

/** Whether `directory`, or any component of `path` below it, is a symlink. */
export function hasSymlinkComponent(directory: string, path: string): boolean {
  const segments = path.split('/');
  return (
    isSymlink(directory) || segments.some((_, index) => isSymlink(join(directory, ...segments.slice(0, index + 1))))
  );
}
