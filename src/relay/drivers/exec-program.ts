import type { Readable, Writable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { readLines } from '../line-reader.ts';
import type { Turn } from './driver.ts';

const killTimeoutMs = 3_000;
/** How long a descendant process may hold the pipes open after the program has exited. */
const drainTimeoutMs = 500;

export interface Program {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Its exit code, or null after a signal, once its output has been read. */
  readonly ended: Promise<number | null>;
  /** Sends SIGTERM, then SIGKILL after `killTimeoutMs`. */
  terminate(): void;
}

/** Starts a turn's command, logs its standard error, and ends it when the turn is aborted. */
export async function spawnProgram(
  turn: Pick<Turn, 'command' | 'cwd' | 'signal' | 'log' | 'launch'> & { env: NodeJS.ProcessEnv },
  env: Readonly<Record<string, string>> = {},
): Promise<Program> {
  turn.signal.throwIfAborted();
  const child = await turn.launch({ command: turn.command, cwd: turn.cwd, env: { ...turn.env, ...env } });
  // Ignore EPIPE, since a program need not read stdin.
  child.stdin.on('error', () => undefined);

  const stderrReader = readLines(child.stderr, turn.log);

  const terminate = (): void => {
    child.terminate();
    setTimeout(child.kill, killTimeoutMs).unref();
  };
  turn.signal.addEventListener('abort', terminate);
  if (turn.signal.aborted) terminate();
  const ended = child.exited.then(async (exitCode) => {
    // `setImmediate` allows one more read of the pipes if this process was starved of CPU during the timeout.
    const destroyPipes = (): void => void [child.stdout.destroy(), child.stderr.destroy()];
    using _drainTimer = setTimeout(() => setImmediate(destroyPipes), drainTimeoutMs);
    await Promise.allSettled([finished(child.stdout), finished(child.stderr)]);
    turn.signal.removeEventListener('abort', terminate);
    stderrReader.flush();
    return exitCode;
  });
  return { stdin: child.stdin, stdout: child.stdout, ended, terminate };
}
