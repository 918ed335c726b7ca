// Only a PID namespace holds a process that calls setsid. Without one, descendants are found by an inherited variable.
import { readdirSync, readFileSync } from 'node:fs';
import { execaSync } from 'execa';

/** Its value is unique to one turn or one job. */
export const markerVariable = 'WATCHBILL_PROCESS_MARKER';
/** A process may fork between the scan and the signal. */
const scanCountMax = 10;

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has already exited.
  }
}

function readEnvironment(pid: string): string {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'latin1');
  } catch {
    // It has exited, or belongs to another account.
    return '';
  }
}

function listMarkedPids(entry: string): number[] {
  if (process.platform === 'linux')
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name) && readEnvironment(name).includes(entry))
      .map(Number);
  const { stdout } = execaSync({ reject: false })`/bin/ps -xEww -o pid=,command=`;
  return stdout.split('\n').flatMap((line) => (line.includes(entry) ? [Number.parseInt(line, 10)] : []));
}

/** Kills every other process whose `markerVariable` is `marker`. */
export function killMarkedProcesses(marker: string): void {
  for (let scanCount = 0; scanCount < scanCountMax; scanCount++) {
    const pids = listMarkedPids(`${markerVariable}=${marker}`).filter((pid) => pid !== process.pid);
    if (pids.length === 0) return;
    for (const pid of pids) signalProcess(pid, 'SIGKILL');
  }
}
