import { WatchbillError } from '../common/errors.ts';
import { lockAgent } from '../domain/agents/lock.ts';
import { dropStreamHosts, listHostedAgents, newsForRelay, streamsRevoked } from '../domain/agents/stream-hosts.ts';
import { findTurn } from '../domain/turns/actor.ts';
import type { Wake } from '../domain/turns/wakes.ts';
import { loadWakePayload, registerStream, wakeForStream } from '../domain/turns/wakes.ts';
import type { Context } from './operation.ts';
import { Tasks } from './tasks.ts';

/** One open stream: a server-sent event response, or a host's callback. */
export interface WakeSink {
  send(wake: Wake): void;
  end(): void;
  /** Makes a relay call `relay.sync`. */
  nudge?(): void;
}

const streamsPerAgentMax = 16;
const retryMs = 1_000;

/** The wake streams that are open in this process. */
export class Streams {
  readonly #context: Context;
  readonly #sinks = new Map<number, Set<WakeSink>>();
  readonly #tasks: Tasks;
  #stopped = false;
  #retry: NodeJS.Timeout | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#tasks = new Tasks(context);
    const { announcements } = context.database;
    announcements.on(wakeForStream, (wakeId, detail) => {
      if (detail) this.#send(detail.agentId, detail.wake);
      else this.#follow('A wake from another process could not be read', () => this.#fetchAndSend(wakeId));
    });
    announcements.on(newsForRelay, (agentId) => {
      for (const sink of this.#sinks.get(Number(agentId)) ?? []) sink.nudge?.();
    });
    announcements.on(streamsRevoked, (agentId) => {
      for (const sink of this.#sinks.get(Number(agentId)) ?? []) sink.end();
    });
  }

  /** Makes the agent reachable and sends it all that is pending. Call `close` when the sink has ended. */
  async open(agentId: number, sink: WakeSink): Promise<void> {
    if (this.#stopped) throw new WatchbillError('unhealthy', 'This server is shutting down. Connect again.');
    const sinks = this.#sinks.get(agentId) ?? new Set();
    if (sinks.size >= streamsPerAgentMax) {
      throw new WatchbillError(
        'rate_limited',
        `An agent may hold ${streamsPerAgentMax} wake streams. Close one first.`,
      );
    }
    this.#sinks.set(agentId, sinks.add(sink));
    await this.#register(agentId).catch((error: unknown): never => {
      this.close(agentId, sink);
      throw error;
    });
  }

  close(agentId: number, sink: WakeSink): void {
    const sinks = this.#sinks.get(agentId);
    if (!sinks?.delete(sink) || sinks.size > 0) return;
    this.#sinks.delete(agentId);
    if (!this.#stopped) this.#follow('A closed stream could not be recorded', () => this.#unregister(agentId));
  }

  /** After a lost database connection: announcements were missed, and other processes may have dropped these streams. */
  resynchronise(): void {
    const { database } = this.#context;
    this.#follow('The wake streams could not be registered again', async () => {
      const recorded = await database.transaction((tx) => listHostedAgents(tx, database.announcements.processId));
      for (const agentId of recorded) if (!this.#sinks.has(agentId)) await this.#unregister(agentId);
      for (const agentId of [...this.#sinks.keys()]) await this.#register(agentId);
    });
  }

  /** Keeps the streams registered, so that their agents count as reconnecting until another process drops them. */
  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#retry);
    for (const sinks of this.#sinks.values()) for (const sink of sinks) sink.end();
    await this.#tasks.finish();
  }

  /** No timer covers this work: an agent with a live stream would stay unreachable, or one that left stay listed. */
  #follow(failure: string, work: () => Promise<void>): void {
    this.#tasks.run(failure, () =>
      work().catch((error: unknown): never => {
        clearTimeout(this.#retry);
        if (!this.#stopped) this.#retry = setTimeout(() => this.resynchronise(), retryMs);
        throw error;
      }),
    );
  }

  // These two read `#sinks` only after the agent is locked, so a concurrent open and close cannot be reordered.
  #register(agentId: number): Promise<void> {
    const { database, noteChange } = this.#context;
    noteChange();
    return database.transaction(async (tx) => {
      const agent = await lockAgent(tx, agentId);
      if (this.#sinks.has(agentId)) await registerStream(tx, agent, database.announcements.processId);
    });
  }

  #unregister(agentId: number): Promise<void> {
    const { database, noteChange } = this.#context;
    noteChange();
    return database.transaction(async (tx) => {
      const agent = await lockAgent(tx, agentId);
      if (!this.#sinks.has(agentId)) dropStreamHosts(tx, agent, [database.announcements.processId]);
    });
  }

  #send(agentId: number, wake: Wake): void {
    for (const sink of this.#sinks.get(agentId) ?? []) sink.send(wake);
  }

  async #fetchAndSend(wakeId: string): Promise<void> {
    const found = await this.#context.database.transaction(async (tx) => {
      const row = await findTurn(tx, wakeId);
      return row && { agentId: row.agentId, wake: await loadWakePayload(tx, row) };
    });
    if (found) this.#send(found.agentId, found.wake);
  }
}
