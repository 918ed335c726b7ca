import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import { createSender } from '../adapters/channels/index.ts';
import { platforms } from '../adapters/chat/index.ts';
import { createGitHubClient } from '../adapters/github.ts';
import { createModelBrain } from '../adapters/model-brain.ts';
import { getErrorMessage } from '../common/errors.ts';
import type { Clock } from '../db/clock.ts';
import { Database } from '../db/database.ts';
import { toConnectionError } from '../db/faults.ts';
import { Listener } from '../db/listener.ts';
import { requireSchema } from '../db/schema.ts';
import { sql } from '../db/sql.ts';
import type { Brain } from '../domain/chief/prompt.ts';
import { handleEffect } from '../domain/handlers.ts';
import { getNotifierWorkflow } from '../domain/notices/channels.ts';
import { deliveryQueued } from '../domain/notices/deliveries.ts';
import type { HostChannel } from '../domain/notices/parcel.ts';
import { getOperation } from '../domain/operations.ts';
import { mailCommitted } from '../domain/requests/dispatch.ts';
import type { Router } from '../domain/routing/router.ts';
import { runTimerStepEarly } from '../domain/timer-steps.ts';
import type { Caller } from '../domain/tokens/queries.ts';
import { wakeForWebhook } from '../domain/turns/wakes.ts';
import { getHealth, type Health } from '../domain/waits/health.ts';
import type { GitHubSettings, ModelSettings } from '../settings/settings.ts';
import { BotConnections } from './bot-connections.ts';
import { Changes } from './changes.ts';
import { Dispatcher } from './dispatcher.ts';
import type { Context } from './operation.ts';
import { performOperation } from './perform.ts';
import { Streams } from './streams.ts';
import { Tasks } from './tasks.ts';
import { Temporal, type TemporalSettings } from './temporal.ts';
import { getTemporalTarget } from './temporal-target.ts';
import { Watchdog } from './watchdog.ts';
import { postWake } from './webhook-wakes.ts';

export interface EngineOptions extends TemporalSettings {
  readonly databaseUrl: string;
  readonly oneOfUs: boolean;
  readonly topicsOn?: boolean | undefined;
  /** Replaces the built-in router. */
  readonly router?: Router | undefined;
  /** What delivers to each channel of the kind `host`, by its name. */
  readonly channels?: Readonly<Record<string, HostChannel>> | undefined;
  readonly chiefModel?: ModelSettings | undefined;
  /** Replaces that model, for a chief whose brain is `model`. */
  readonly brain?: Brain | undefined;
  readonly github?: GitHubSettings | undefined;
  /** Replaces the database's clock. */
  readonly clock?: Clock | undefined;
  readonly temporalUiUrl?: string | undefined;
  readonly watchdogSeconds?: number | undefined;
  /** False for a process that agents cannot reach. Its uptime does not count towards their timeouts. */
  readonly servesAgents?: boolean;
  /** Whether this process may hold the connections of chat bridges. */
  readonly holdsBots?: boolean;
  /** Receives errors that were recovered from. */
  readonly warn: Context['warn'];
}

const healthMs = 3_000;

/** What every Watchbill process runs, whether it is a server, a worker or a host: operations and what follows their commits. */
export class Engine {
  readonly context: Context;
  readonly streams: Streams;
  readonly changes: Changes;
  readonly #temporal: Temporal;
  readonly #dispatcher: Dispatcher;
  readonly #watchdog: Watchdog;
  readonly #listener: Listener;
  readonly #tasks: Tasks;
  readonly #bots: BotConnections | undefined;
  #stopped: Promise<void> | undefined;
  /** Called as each operation starts. The server's metrics set it. */
  onOperation: ((name: string, result: Promise<object>) => void) | undefined;

  static async start(options: EngineOptions): Promise<Engine> {
    const engine = new Engine(options);
    try {
      await requireSchema(engine.context.database);
      await engine.#listener.start();
      await engine.#listener.verifyDelivery();
      await engine.#watchdog.start();
      return engine;
    } catch (error) {
      await engine.stop();
      throw error;
    }
  }

  private constructor(options: EngineOptions) {
    const { oneOfUs, router, workflowPrefix, warn, watchdogSeconds = 10, servesAgents = true } = options;
    this.#temporal = new Temporal(options);
    const database = new Database({ url: options.databaseUrl, clock: options.clock, handleEffect });
    this.changes = new Changes(database);
    this.context = {
      noteChange: () => this.changes.note(),
      temporalUi:
        options.temporalUiUrl &&
        `${options.temporalUiUrl.replace(/\/+$/, '')}/namespaces/${getTemporalTarget(options).namespace}`,
      database,
      oneOfUs,
      topicsOn: options.topicsOn ?? true,
      router,
      forge: options.github && createGitHubClient(options.github),
      brain: options.brain ?? (options.chiefModel && createModelBrain(options.chiefModel)),
      workflowPrefix,
      sendParcel: createSender(options.channels),
      platforms,
      warn,
      temporalFault: () => this.#watchdog.temporalFault,
    };
    this.streams = new Streams(this.context);
    this.#tasks = new Tasks(this.context);
    this.#dispatcher = new Dispatcher(this.context, this.#temporal);
    this.#bots = options.holdsBots ? new BotConnections(this.context) : undefined;
    this.#watchdog = new Watchdog(this.context, this.#temporal, this.#dispatcher, {
      intervalMs: watchdogSeconds * 1_000,
      servesAgents,
      bots: this.#bots,
      probeListener: () => this.#listener.probe(),
    });
    this.#listener = new Listener(database, () => {
      this.streams.resynchronise();
      this.#dispatcher.drain();
    });
    database.announcements.on(wakeForWebhook, (wakeId) =>
      this.#tasks.run('A webhook wake could not be recorded', () => postWake(database, wakeId)),
    );
    database.announcements.on(mailCommitted, (subject) =>
      this.#tasks.run('Committed mail is left to its workflow', async () => {
        await runTimerStepEarly(this.context, { kind: 'agent', subject });
      }),
    );
    database.announcements.on(deliveryQueued, (subject) =>
      this.#tasks.run('A notice is left to its workflow', async () => {
        const notifier = getNotifierWorkflow(subject);
        while (!this.#stopped && (await runTimerStepEarly(this.context, notifier)).delayMs === 0);
      }),
    );
  }

  async perform(name: string, caller: Caller, input: unknown, host?: pg.ClientBase): Promise<object> {
    const result = performOperation(this.context, { name, operation: getOperation(name), caller, input, host });
    this.onOperation?.(name, result);
    return result;
  }

  /** The queues of all projects, and why this process is not healthy if it is not. */
  async health(): Promise<Health> {
    const reading = this.context.database.transaction((tx) => getHealth(tx, this.context, null));
    return withHealthTimeout(reading).catch((error: unknown) => ({ faults: [getErrorMessage(error)], queues: [] }));
  }

  /** Throws unless this process reaches the database. */
  async ping(): Promise<void> {
    await withHealthTimeout(this.context.database.query(sql`select 1`));
  }

  stop(): Promise<void> {
    this.#stopped ??= this.#windDown();
    return this.#stopped;
  }

  async #windDown(): Promise<void> {
    this.changes.stop();
    await this.#bots?.stop();
    await Promise.all([this.#watchdog.stop(), this.#dispatcher.stop(), this.streams.stop(), this.#tasks.finish()]);
    await Promise.all([this.#listener.stop(), this.#temporal.close(), this.context.database.close()]);
  }
}

/** A frozen database gives no error until the query times out, and a probe will not wait that long. */
function withHealthTimeout<Result>(reading: Promise<Result>): Promise<Result> {
  const late = sleep(healthMs, undefined, { ref: false }).then((): never => {
    throw toConnectionError('no answer in time');
  });
  return Promise.race([reading, late]);
}
