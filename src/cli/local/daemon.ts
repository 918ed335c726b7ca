import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import { endProcess, getProcessIdentity, isRunning } from './process-identity.ts';

export interface DaemonOptions {
  /** The server's data directory. Only one server may use it at a time. */
  readonly directory: string;
  readonly cache: string;
  /** Receives user-facing messages, such as download progress and restarts. */
  readonly report: (message: string) => void;
  /** Receives each line that the server prints. */
  readonly output?: (line: string) => void;
  /** Aborts the start. */
  readonly signal?: AbortSignal;
}

export interface DaemonCommand {
  readonly name: string;
  readonly file: string;
  readonly args: readonly string[];
  readonly spawnOptions: SpawnOptions;
  /** Matches the output line that signals readiness. A port probe could reach a different server. */
  readonly readyLine: RegExp;
}

export interface Daemon {
  readonly ended: Promise<void>;
  stop(): Promise<void>;
}

const startTimeoutMs = 300_000;
const stopGraceMs = 10_000;
const tailLength = 12;

/** Spawns a server that exits with this process, and resolves once it is ready. */
export async function launchDaemon(command: DaemonCommand, options: DaemonOptions): Promise<Daemon> {
  options.signal?.throwIfAborted();
  // Detached, so that Ctrl-C reaches only this process, which controls the shutdown order.
  const child = spawn(command.file, command.args, { ...command.spawnOptions, detached: true });
  if (child.pid === undefined) throw createStartError(command, getErrorMessage((await once(child, 'error'))[0]));
  const ended = Promise.all([once(child, 'close'), killOnParentExit(child)]).then(() => {});
  writeFileSync(getIdentityPath(options.directory), getProcessIdentity(child.pid) ?? '');
  const stop = async (): Promise<void> => {
    await endDaemon(options.directory);
    await ended;
  };

  const tail: string[] = [];
  const isReady = await new Promise<boolean>((resolve) => {
    for (const input of [child.stdout, child.stderr].filter((stream) => stream !== null)) {
      createInterface({ input }).on('line', (line) => {
        options.output?.(line);
        if (tail.push(line) > tailLength) tail.shift();
        if (command.readyLine.test(line)) resolve(true);
      });
    }
    const resolveNotReady = (): void => resolve(false);
    setTimeout(resolveNotReady, startTimeoutMs).unref();
    options.signal?.addEventListener('abort', resolveNotReady);
    void ended.then(resolveNotReady).then(() => options.signal?.removeEventListener('abort', resolveNotReady));
  });
  if (isReady) return { ended, stop };

  await stop();
  options.signal?.throwIfAborted();
  throw createStartError(command, tail.join('\n'));
}

/** Terminates the server that any process last launched in `directory`, if it is still running. */
export async function endDaemon(directory: string): Promise<void> {
  const file = getIdentityPath(directory);
  if (!existsSync(file)) return;
  await endProcess(readFileSync(file, 'utf8'), stopGraceMs);
  rmSync(file, { force: true });
}

export function isDaemonRunning(directory: string): boolean {
  const file = getIdentityPath(directory);
  return existsSync(file) && isRunning(readFileSync(file, 'utf8'));
}

/** Spawns a shell that blocks on a pipe from this process and signals `child` when it closes, even after SIGKILL. */
async function killOnParentExit(child: ChildProcess): Promise<void> {
  const shell = spawn('/bin/sh', ['-c', `read _; kill -INT ${child.pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  child.once('exit', () => shell.kill());
  await once(shell, 'close');
}

function getIdentityPath(directory: string): string {
  return join(directory, 'process');
}

function createStartError(command: DaemonCommand, output: string): WatchbillError {
  return new WatchbillError('start_failed', `${command.name} (${command.file}) did not start:\n${output}`);
}
