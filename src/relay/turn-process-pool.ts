import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { getBuiltPath } from '../hook/command.ts';
import { buildTurnEnvironment } from './environment.ts';
import type { RelayPaths } from './sandbox/agent-rules.ts';

export type IdleProcess = ChildProcessByStdio<Writable, null, null>;

/** What a process loads before it has a turn. */
export type Preload = 'sandbox' | 'proxy';

/** Lets the turn that took the idle process start first, on a machine with few cores. */
const replaceDelayMs = 200;

/** An empty directory that no sandbox can write to. See `SandboxRuntime.create`. */
export function getProcessDirectory(home: string): string {
  const directory = join(home, 'processes');
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  return directory;
}

/**
 * Keeps one turn process idle, since loading the sandbox and starting its proxy takes half a second. The proxy cannot
 * be the relay's own: a turn outlives its relay.
 */
export class TurnProcessPool {
  readonly #relayPaths: RelayPaths;
  /** Undefined while the relay has no agent. */
  #preloads: readonly Preload[] | undefined;
  #idleProcess: IdleProcess | undefined;
  #replaceTimer: NodeJS.Timeout | undefined;

  constructor(relayPaths: RelayPaths) {
    this.#relayPaths = relayPaths;
  }

  setPreloads(preloads: readonly Preload[] | undefined): void {
    if (this.#preloads?.join() === preloads?.join()) return;
    this.#preloads = preloads;
    this.#idleProcess?.stdin.end();
    clearTimeout(this.#replaceTimer);
    this.#idleProcess = preloads && this.#spawn(preloads);
  }

  async take(): Promise<IdleProcess> {
    const idleProcess = this.#idleProcess;
    this.#idleProcess = undefined;
    clearTimeout(this.#replaceTimer);
    this.#replaceTimer = setTimeout(() => {
      this.#idleProcess ??= this.#preloads && this.#spawn(this.#preloads);
    }, replaceDelayMs).unref();
    if (idleProcess?.pid !== undefined && idleProcess.exitCode === null && idleProcess.signalCode === null)
      return idleProcess;
    const newProcess = this.#spawn([]);
    await once(newProcess, 'spawn');
    return newProcess;
  }

  #spawn(preloads: readonly Preload[]): IdleProcess {
    const { home, cache } = this.#relayPaths;
    const child = spawn(process.execPath, [getBuiltPath('relay/turn-main.js'), cache, ...preloads], {
      cwd: getProcessDirectory(home),
      env: buildTurnEnvironment(undefined, []),
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    child.on('error', () => undefined).stdin?.on('error', () => undefined);
    return child;
  }
}
