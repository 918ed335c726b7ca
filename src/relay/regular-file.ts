import { closeSync, constants, fstatSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

// For directories that an agent can write to, where any name may be a symlink to one of the owner's files, or a FIFO.

/** Returns undefined unless `path` itself is a regular file of at most `sizeMax` bytes. */
export function readRegularFile(path: string, sizeMax = 2 ** 30): Buffer | undefined {
  let descriptor: number;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  } catch {
    return undefined;
  }
  try {
    const stats = fstatSync(descriptor);
    return stats.isFile() && stats.size <= sizeMax ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

/** Replaces whatever is at `path` with `content`, or with nothing. It never writes through a symlink. */
export function replaceFile(path: string, content: string | Buffer | undefined): void {
  rmSync(path, { recursive: true, force: true });
  if (content !== undefined) writeFileSync(path, content, { flag: 'wx', mode: 0o600 });
}
