import { randomInt } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Connection } from '../../http/call.ts';
import { loadSettings } from '../../settings/settings.ts';
import { type Daemon, launchDaemon } from '../local/daemon.ts';
import { stopServer } from '../local/down.ts';
import { getHomePaths } from '../local/home.ts';
import { claimFreePort } from '../local/ports.ts';
import type { UpSummary } from '../local/summary.ts';

const cli = fileURLToPath(new URL('../main.js', import.meta.url));
const isolatedVariablePattern = /^(WATCHBILL_|TEMPORAL_|GITHUB_|PG[A-Z]|DATABASE_URL$|ROUTING_ONE_OF_US$)/;
const summaryLine = /^\{.*"tokenFile":/;

/** `watchbill up` as a child process, on a home that disposal removes. */
export class ScratchServer implements AsyncDisposable {
  readonly #signal: AbortSignal;
  readonly #warn: (text: string) => void;
  readonly home: string = mkdtempSync(join(tmpdir(), 'watchbill-demo-'));
  #port: number | undefined;
  #daemon: Daemon | undefined;
  #summary: UpSummary | undefined;

  constructor(signal: AbortSignal, warn: (text: string) => void) {
    this.#signal = signal;
    this.#warn = warn;
  }

  get summary(): UpSummary {
    return this.#summary as UpSummary;
  }

  get connection(): Connection {
    return { url: this.summary.url, token: readFileSync(this.summary.tokenFile, 'utf8').trim() };
  }

  get ended(): Promise<void> {
    return this.#daemon?.ended ?? Promise.resolve();
  }

  /** Reuses the port on a restart, so that agents can reconnect. */
  async start(): Promise<void> {
    this.#port ??= await findFreePort();
    const cache = getProgramCache(this.home);
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isolatedVariablePattern.test(name))),
      WATCHBILL_HOME: this.home,
      WATCHBILL_PORT: String(this.#port),
      WATCHBILL_CACHE: cache,
    };
    const output = (line: string): void => {
      if (summaryLine.test(line)) this.#summary = JSON.parse(line);
      else if (!line.startsWith('{')) this.#warn(line);
    };
    // Run in the home, which has no .env file.
    const spawnOptions = { cwd: this.home, env };
    this.#daemon = await launchDaemon(
      { name: 'Watchbill', file: process.execPath, args: [cli, 'up', '--json'], spawnOptions, readyLine: summaryLine },
      { directory: this.home, cache, signal: this.#signal, report: this.#warn, output },
    );
  }

  async kill(): Promise<void> {
    process.kill(this.summary.pid, 'SIGKILL');
    await this.ended;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#daemon?.stop();
    // After `kill`, PostgreSQL and Temporal may still be shutting down.
    await stopServer(getHomePaths(this.home));
    rmSync(this.home, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Starts at a random port, because the port is unreserved while `up` starts and a concurrent demo could take it. */
async function findFreePort(): Promise<number> {
  const claim = await claimFreePort(randomInt(17_000, 19_000));
  claim.release();
  return claim.port;
}

/** The only user setting that the demo inherits, so that PostgreSQL and Temporal are downloaded once. */
function getProgramCache(emptyDirectory: string): string {
  const environment = { WATCHBILL_CACHE: process.env.WATCHBILL_CACHE };
  try {
    return loadSettings(environment).cache;
  } catch {
    // An invalid .env file probably belongs to another program, so ignore it.
    return loadSettings(environment, emptyDirectory).cache;
  }
}
