import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';

export interface Launch {
  /** The program and its arguments. Never parsed by a shell. */
  readonly command: readonly [string, ...string[]];
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

export interface StartedProcess {
  readonly stdin: Writable;
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Its exit code, or null after a signal. */
  readonly exited: Promise<number | null>;
  /** Sends SIGTERM. */
  terminate(): void;
  kill(): void;
}

/** Starts a program that may run an agent's code: in its sandbox, or with `launchUnconfined`. */
export type Launcher = (launch: Launch) => Promise<StartedProcess>;

export const launchUnconfined: Launcher = async ({ command: [file, ...args], cwd, env }) => {
  const child = spawn(file, args, { cwd, env });
  await once(child, 'spawn').catch((cause: NodeJS.ErrnoException) => {
    throw new Error(`${file} cannot be started in ${cwd} (${cause.code}). Check that both exist.`, { cause });
  });
  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    exited: new Promise((resolve) => child.once('exit', resolve)),
    terminate: () => void child.kill('SIGTERM'),
    kill: () => void child.kill('SIGKILL'),
  };
};
