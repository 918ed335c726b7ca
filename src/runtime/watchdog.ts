import { getErrorMessage } from '../common/errors.ts';
import { findDeadListeners } from '../db/listener.ts';
import { dropDeadStreams } from '../domain/agents/stream-hosts.ts';
import { recordHeartbeat } from '../domain/projects/uptime.ts';
import { runTimerStepAsFallback } from '../domain/timer-steps.ts';
import { listDueWorkflows } from '../domain/waits/queries.ts';
import type { BotConnections } from './bot-connections.ts';
import type { Dispatcher } from './dispatcher.ts';
import type { Context } from './operation.ts';
import { getWorkflowId, isOutboxEmpty } from './outbox.ts';
import { reviveWorkflows } from './revival.ts';
import { Tasks } from './tasks.ts';
import type { Temporal } from './temporal.ts';

const everyDeadlineMs = Date.UTC(9999, 0);

/** The only poll. It recovers from crashes and outages, and costs an idle fleet one transaction per interval. */
export class Watchdog {
  readonly #context: Context;
  readonly #temporal: Temporal;
  readonly #dispatcher: Dispatcher;
  readonly #options: {
    readonly intervalMs: number;
    readonly servesAgents: boolean;
    readonly bots: BotConnections | undefined;
    /** Called when this process may have stopped receiving announcements. */
    readonly probeListener: () => void;
  };
  /** Why Temporal did not answer in the last round, if it did not. */
  temporalFault: string | undefined;
  #timer: NodeJS.Timeout | undefined;
  #round: Promise<void> | undefined;
  #stopped = false;
  readonly #tasks: Tasks;

  constructor(
    context: Context,
    temporal: Temporal,
    dispatcher: Dispatcher,
    options: {
      readonly intervalMs: number;
      readonly servesAgents: boolean;
      readonly bots: BotConnections | undefined;
      /** Called when this process may have stopped receiving announcements. */
      readonly probeListener: () => void;
    },
  ) {
    this.#context = context;
    this.#temporal = temporal;
    this.#dispatcher = dispatcher;
    this.#options = options;
    this.#tasks = new Tasks(context);
  }

  /** Resolves after the first round. */
  start(): Promise<void> {
    this.#round = this.#check()
      .catch((error: unknown) => {
        this.#context.warn(error, 'The watchdog could not finish its round');
        this.#options.probeListener();
      })
      .finally(() => {
        if (!this.#stopped) this.#timer = setTimeout(() => this.start(), this.#options.intervalMs);
      });
    return this.#round;
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#round;
    await this.#tasks.finish();
  }

  async #check(): Promise<void> {
    const { database } = this.#context;
    const { bots } = this.#options;
    const [, , isEmpty, held = [], takenForDead] = await database.transaction((tx) => {
      if (this.#options.servesAgents) tx.beforeCommit(() => recordHeartbeat(tx));
      return Promise.all([
        database.synchroniseClock(tx),
        dropDeadStreams(tx),
        isOutboxEmpty(tx),
        bots?.claim(tx),
        findDeadListeners(tx, [database.announcements.processId]),
      ]);
    });
    bots?.keep(held);
    if (takenForDead.length > 0) this.#options.probeListener();
    await this.#checkTemporal();
    if (!isEmpty) this.#dispatcher.drain();
    if (this.temporalFault === undefined) return;

    for (const workflow of await database.transaction((tx) => listDueWorkflows(tx, tx.nowMs))) {
      // Notifiers and landings call external servers, so they run in the background. Chief runs wait for Temporal.
      if (this.#stopped || workflow.kind === 'chief') continue;
      const look = async (): Promise<void> => void (await runTimerStepAsFallback(this.#context, workflow));
      if (workflow.kind === 'notifier' || workflow.kind === 'landing')
        this.#tasks.run(`A ${workflow.kind} is left to its workflow`, look);
      // One step that fails must not keep the later deadlines from firing.
      else
        await look().catch((error: unknown) =>
          this.#context.warn(error, `The step of ${getWorkflowId(workflow)} failed`),
        );
    }
  }

  async #checkTemporal(): Promise<void> {
    try {
      if (!(await this.#temporal.hasUpkeep())) {
        // In this order, so that a crash in between repeats both steps.
        await this.#context.database.transaction((tx) => reviveWorkflows(tx, everyDeadlineMs));
        await this.#temporal.createUpkeep();
      }
      this.temporalFault = undefined;
    } catch (error) {
      this.temporalFault = `Temporal is unreachable (${getErrorMessage((error as Error).cause ?? error)}).`;
      this.#context.warn(error, 'Temporal is unreachable, so the watchdog keeps the deadlines');
    }
  }
}
