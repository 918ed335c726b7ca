import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import { createSecret } from '../../domain/tokens/queries.ts';
import { type LockAttempt, tryLock } from './lock.ts';
import { writePrivateFile } from './private-file.ts';
import { getIdentityPid } from './process-identity.ts';

/** The paths under `WATCHBILL_HOME`. */
export type Home = Readonly<
  Record<'root' | 'lock' | 'upFile' | 'tokenFile' | 'logFile' | 'postgres' | 'temporal', string>
>;

export function getHomePaths(root: string): Home {
  return {
    root,
    lock: join(root, 'up.lock'),
    upFile: join(root, 'up.json'),
    tokenFile: join(root, 'owner.token'),
    logFile: join(root, 'watchbill.log'),
    postgres: join(root, 'postgres'),
    temporal: join(root, 'temporal'),
  };
}

/** Creates the home if it is missing, and holds its exclusive lock until the result is disposed. */
export function lockHome(home: Home): Disposable {
  let lock: LockAttempt;
  try {
    mkdirSync(home.root, { recursive: true, mode: 0o700 });
    lock = tryLock(home.lock);
  } catch (cause) {
    const message = `Cannot use ${home.root} (${getErrorMessage(cause)}). Set WATCHBILL_HOME to a directory you can write to.`;
    throw new WatchbillError('start_failed', message, { cause });
  }
  if (lock.kind === 'held') {
    throw new WatchbillError(
      'conflict',
      `Watchbill is already running in ${home.root} (pid ${getIdentityPid(lock.holder)}). Stop it with \`watchbill down\`, or choose another WATCHBILL_HOME.`,
    );
  }
  // Remove `upFile` on acquisition as well as on release, because a killed process leaves it behind.
  rmSync(home.upFile, { force: true });
  const { release } = lock;
  return {
    [Symbol.dispose](): void {
      rmSync(home.upFile, { force: true });
      release();
    },
  };
}

export function ensureOwnerToken(home: Home): string {
  const existingToken = existsSync(home.tokenFile) ? readFileSync(home.tokenFile, 'utf8').trim() : '';
  const token = existingToken || createSecret();
  // Rewrite an existing token too, which resets the mode of a file copied from a backup to 0600.
  writePrivateFile(home.tokenFile, token);
  return token;
}
