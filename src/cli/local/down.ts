import { existsSync } from 'node:fs';
import { endDaemon } from './daemon.ts';
import { type Home, lockHome } from './home.ts';
import { getLockHolder } from './lock.ts';
import { endProcess } from './process-identity.ts';

// Exceeds the sum of `up`'s stop timeouts for the service and its backends.
const stopGraceMs = 30_000;

/** Stops the `up` process of `home` and any orphaned servers. Returns whether `up` was running. */
export async function stopServer(home: Home): Promise<boolean> {
  if (!existsSync(home.lock)) return false;
  const running = getLockHolder(home.lock);
  if (running) await endProcess(running, stopGraceMs);

  using _homeLock = lockHome(home);
  await Promise.all([endDaemon(home.postgres), endDaemon(home.temporal)]);
  return running !== undefined;
}
