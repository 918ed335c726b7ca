import { mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getProcessIdentity, isRunning, type ProcessIdentity } from './process-identity.ts';

export type LockAttempt =
  { readonly kind: 'acquired'; release(): void } | { readonly kind: 'held'; readonly holder: ProcessIdentity };

/**
 * A lock is a directory with one file, named for its holder. A rename replaces a directory only if that is empty, and
 * a dead holder is removed by name, so of any number of contenders exactly one wins. Lock libraries instead wait for
 * a timestamp to expire, which delays recovery after SIGKILL and breaks a live lock after a system suspend.
 */
export function tryLock(path: string): LockAttempt {
  const self = getProcessIdentity(process.pid);
  if (!self) throw new Error('Cannot read the start time of this process, which needs /proc or ps.');
  const candidate = mkdtempSync(`${path}-`);
  try {
    writeFileSync(join(candidate, self), '');
    while (!replaceIfEmpty(candidate, path)) {
      for (const holder of readdirSync(path)) {
        if (isRunning(holder)) return { kind: 'held', holder };
        rmSync(join(path, holder), { force: true });
      }
    }
    return { kind: 'acquired', release: () => rmSync(join(path, self), { force: true }) };
  } finally {
    rmSync(candidate, { recursive: true, force: true });
  }
}

export function getLockHolder(path: string): ProcessIdentity | undefined {
  return readdirSync(path).find(isRunning);
}

function replaceIfEmpty(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTEMPTY') return false;
    throw error;
  }
}
