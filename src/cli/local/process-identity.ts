import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';

/** `<pid>@<start time>`, which stays unique when a pid is reused. */
export type ProcessIdentity = string;

/** Undefined if the process has exited, including a zombie. */
export function getProcessIdentity(pid: number): ProcessIdentity | undefined {
  const startedAt = process.platform === 'linux' ? readStartTimeFromProc(pid) : readStartTimeFromPs(pid);
  return startedAt && `${pid}@${startedAt}`;
}

export function getIdentityPid(identity: ProcessIdentity): number {
  return Number.parseInt(identity, 10);
}

export function isRunning(identity: ProcessIdentity): boolean {
  return getProcessIdentity(getIdentityPid(identity)) === identity;
}

/** Sends SIGINT, then SIGKILL after `graceMs`, and waits for the process to exit. */
export async function endProcess(identity: ProcessIdentity, graceMs: number): Promise<void> {
  // PostgreSQL does a fast shutdown on SIGINT. On SIGTERM it waits for every client to disconnect.
  for (const signal of ['SIGINT', 'SIGKILL']) {
    if (!isRunning(identity)) return;
    try {
      process.kill(getIdentityPid(identity), signal);
    } catch (error) {
      if (isRunning(identity)) throw error;
    }
    const deadlineMs = Date.now() + graceMs;
    while (isRunning(identity) && Date.now() < deadlineMs) await sleep(20);
  }
}

function readStartTimeFromProc(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // Fields 3 and 22 of proc(5), counted from the end of the program's name, which may hold spaces.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const bootId = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return fields[0] === 'Z' ? undefined : `${fields[19]}-${bootId}`;
  } catch {
    return undefined;
  }
}

function readStartTimeFromPs(pid: number): string | undefined {
  const ps = execaSync({ reject: false, env: { LC_ALL: 'C', TZ: 'UTC' } })`/bin/ps -o state=,lstart= -p ${pid}`;
  const [state, ...start] = ps.stdout.trim().split(/\s+/);
  return !state || state.startsWith('Z') ? undefined : start.join('-');
}
