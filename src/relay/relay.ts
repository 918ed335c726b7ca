import { type FSWatcher, watch } from 'node:fs';
import { availableParallelism, freemem, loadavg, totalmem } from 'node:os';
import { join } from 'node:path';
import { tryLock } from '../cli/local/lock.ts';
import { WatchbillError } from '../common/errors.ts';
import { callOperation } from '../http/call.ts';
import { type Listening, listenForWakes } from '../http/wake-stream.ts';
import { type Api, withOperations } from '../protocol/api.ts';
import { findCommandMismatch, getCommandsDirectory, hasCommand, readCommands } from './commands.ts';
import { Jobs } from './jobs.ts';
import type { RelayOptions } from './relay-options.ts';
import { pruneItemHomes } from './sandbox/private-home.ts';
import { Turns } from './turns.ts';

const syncIntervalMs = 60_000;
const pruneIntervalMs = 86_400_000;
const retryDelayMs = 2_000;

/**
 * A machine's daemon. It opens an outbound wake stream for each agent that has a command here, and runs their turns.
 */
export class Relay {
  readonly #options: RelayOptions;
  readonly #unlock: () => void;
  machine = '';
  readonly #api: Api;
  readonly #turns: Turns;
  readonly #jobs: Jobs;
  readonly #streams = new Map<string, Listening>();
  readonly #watcher: FSWatcher;
  #syncQueue: Promise<void> = Promise.resolve();
  #isSyncQueued = false;
  #syncTimer: NodeJS.Timeout | undefined;
  #pruneAtMs = 0;
  #isStopped = false;

  /** Throws if the server rejects the token, or another relay holds the lock on `options.home`. */
  static async start(options: RelayOptions): Promise<Relay> {
    getCommandsDirectory(options.home);
    const lock = tryLock(join(options.home, 'relay.lock'));
    if (lock.kind === 'held')
      throw new WatchbillError('conflict', `A relay is running in ${options.home} already. \`watchbill up\` has one.`);
    const relay = new Relay(options, lock.release);
    await relay.#sync().catch(async (error: unknown) => {
      await relay.stop({ keepsTurns: true });
      throw error;
    });
    return relay;
  }

  private constructor(options: RelayOptions, unlock: () => void) {
    this.#options = options;
    this.#unlock = unlock;
    this.#api = withOperations({}, (name, input) => callOperation(options.connection, fetch, name, input));
    this.#turns = new Turns(this.#api, options);
    this.#jobs = new Jobs(this.#api, options, () => this.#queueSync());
    this.#watcher = watch(getCommandsDirectory(options.home), () => this.#queueSync()).on('error', () => undefined);
  }

  /** Unless `keepsTurns` is set, interrupts the running turns, which the next relay resumes. */
  async stop({ keepsTurns = false } = {}): Promise<void> {
    this.#isStopped = true;
    this.#watcher.close();
    await this.#syncQueue;
    clearTimeout(this.#syncTimer);
    await Promise.allSettled([...this.#streams.values()].map((stream) => stream.close()));
    this.#turns.prepareFor([]);
    await Promise.all([this.#jobs.stop(), keepsTurns || this.#turns.stop()]);
    this.#unlock();
  }

  #queueSync(): void {
    if (this.#isSyncQueued || this.#isStopped) return;
    this.#isSyncQueued = true;
    this.#syncQueue = this.#syncQueue.then(async () => {
      this.#isSyncQueued = false;
      await this.#sync().catch((error: unknown) => {
        const isRefused = error instanceof WatchbillError && error.code === 'unauthenticated';
        this.#options.warn(
          error,
          isRefused
            ? 'The server refuses the relay’s token, so it runs nothing'
            : 'The relay could not reach the server, and keeps trying',
        );
        if (isRefused) this.#turns.reconcile(this.#turns.listProcesses(), []);
        this.#scheduleSync(isRefused ? syncIntervalMs : retryDelayMs);
      });
    });
  }

  #scheduleSync(delayMs: number): void {
    clearTimeout(this.#syncTimer);
    this.#syncTimer = setTimeout(() => this.#queueSync(), delayMs);
  }

  async #sync(): Promise<void> {
    const { home, lanes = Math.min(12, Math.max(2, Math.floor(totalmem() / 2 ** 31))) } = this.#options;
    const readings = { lanes, freeBytes: freemem(), load: loadavg()[0] ?? 0, cores: availableParallelism() };
    const startedTurns = this.#turns.listProcesses();
    const commands = readCommands(home);
    const unsandboxedAgents = [...commands].flatMap(([name, { sandbox }]) => (sandbox === 'off' ? name : []));
    const { machine, agents, turns, jobs } = await this.#api.relay.sync({ readings, unsandboxedAgents });
    this.machine = machine;
    this.#turns.reconcile(startedTurns, turns);
    this.#jobs.reconcile(jobs);

    const runnableAgents: string[] = [];
    for (const agent of agents.filter(({ name }) => hasCommand(home, name))) {
      const mismatchedOption = findCommandMismatch(home, agent);
      const remedy = `Give the server the same with: watchbill agent set ${agent.name} --machine ${machine} …`;
      if (mismatchedOption)
        this.#options.warn(
          new Error(remedy),
          `${agent.name} is not run, since its ${mismatchedOption} differs from the server’s`,
        );
      else runnableAgents.push(agent.name);
    }
    if (!this.#isStopped) this.#turns.prepareFor(runnableAgents.length > 0 ? [...commands.values()] : []);
    for (const [name, stream] of this.#streams) if (!runnableAgents.includes(name)) await stream.close();
    for (const name of runnableAgents)
      if (!this.#streams.has(name) && !this.#isStopped) await this.#openWakeStream(name);
    if (Date.now() >= this.#pruneAtMs) {
      this.#pruneAtMs = Date.now() + pruneIntervalMs;
      await pruneItemHomes(home);
    }
    this.#scheduleSync(syncIntervalMs);
  }

  async #openWakeStream(agent: string): Promise<void> {
    const stream = await listenForWakes(this.#options.connection, (wake) => this.#turns.enqueueWake(agent, wake), {
      agent,
      onNews: () => this.#queueSync(),
    });
    this.#streams.set(agent, stream);
    // The server rejects the stream once `agent` is removed or moved. The sync then terminates its processes.
    void stream.done.catch(() => this.#queueSync()).finally(() => this.#streams.delete(agent));
  }
}
