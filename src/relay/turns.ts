import { getErrorMessage } from '../common/errors.ts';
import type { Api, Wake } from '../protocol/api.ts';
import { type AgentCommand, parseRun, readCommand } from './commands.ts';
import { buildTurnEnvironment } from './environment.ts';
import { getRelayPaths, type RelayOptions } from './relay-options.ts';
import { retryWithBackoff } from './retry.ts';
import { type Preload, TurnProcessPool } from './turn-process-pool.ts';
import {
  adoptTurns,
  createEmptyReport,
  type Order,
  type Report,
  startTurn,
  type TurnProcess,
} from './turn-process-store.ts';

/** Runs this machine's turns, one at a time per session. */
export class Turns {
  readonly #api: Api;
  readonly #options: RelayOptions;
  readonly #queueTailBySession = new Map<string, Promise<void>>();
  /** Every queued or running wake. The value is undefined until its process has started. */
  readonly #processByWake = new Map<string, TurnProcess | undefined>();
  readonly #pool: TurnProcessPool;
  readonly #stopController = new AbortController();

  constructor(api: Api, options: RelayOptions) {
    this.#api = api;
    this.#options = options;
    this.#pool = new TurnProcessPool(getRelayPaths(options));
    for (const turnProcess of adoptTurns(options.home))
      this.#enqueue(turnProcess.session, turnProcess.wake, () => this.#reportOnExit(turnProcess), turnProcess);
  }

  /** Keeps a process ready for the next turn of any of `commands`. */
  prepareFor(commands: readonly AgentCommand[]): void {
    const sandboxed = commands.filter(({ sandbox }) => sandbox !== 'off');
    const preloads: Preload[] = [];
    if (sandboxed.length > 0) preloads.push('sandbox');
    if (sandboxed.some(({ run }) => parseRun(run).surface !== 'exec')) preloads.push('proxy');
    this.#pool.setPreloads(commands.length > 0 ? preloads : undefined);
  }

  enqueueWake(agent: string, wake: Wake): void {
    if (!this.#processByWake.has(wake.id)) this.#enqueue(wake.session, wake.id, () => this.#runTurn(agent, wake.id));
  }

  listProcesses(): TurnProcess[] {
    return [...this.#processByWake.values()].filter((turnProcess) => turnProcess !== undefined);
  }

  /**
   * `startedTurns` must be read before `serverTurns` is requested, or a turn that started in between would be stopped.
   */
  reconcile(startedTurns: readonly TurnProcess[], serverTurns: readonly { wake: string; halt: boolean }[]): void {
    for (const turnProcess of startedTurns)
      if (!serverTurns.some(({ wake }) => wake === turnProcess.wake)) turnProcess.end('stopped');
    for (const { wake, halt } of serverTurns) {
      if (halt) this.#processByWake.get(wake)?.end('stopped');
      else this.#processByWake.get(wake)?.notify();
      if (this.#processByWake.has(wake)) continue;
      this.#enqueue(wake, wake, () =>
        this.#reportTurn(createEmptyReport(wake, 'interrupted', 'The relay has no process for this turn.')),
      );
    }
  }

  async stop(): Promise<void> {
    this.#stopController.abort();
    for (const turnProcess of this.listProcesses()) turnProcess.end('interrupted');
    await Promise.all(this.#queueTailBySession.values());
  }

  #enqueue(session: string, wake: string, task: () => Promise<void>, turnProcess?: TurnProcess): void {
    this.#processByWake.set(wake, turnProcess);
    const tail = (this.#queueTailBySession.get(session) ?? Promise.resolve())
      .then(task)
      .catch((error: unknown) => this.#options.warn(error, `The turn of ${wake} is left for later`))
      .finally(() => {
        this.#processByWake.delete(wake);
        if (this.#queueTailBySession.get(session) === tail) this.#queueTailBySession.delete(session);
      });
    this.#queueTailBySession.set(session, tail);
  }

  async #runTurn(agent: string, wake: string): Promise<void> {
    const { signal } = this.#stopController;
    if (signal.aborted) return;
    const { order } = await retryWithBackoff(() => this.#api.relay.begin({ wake }), signal);
    if (!order) return;
    let turnProcess: TurnProcess;
    try {
      turnProcess = await this.#startProcess(agent, order);
    } catch (error) {
      return this.#reportTurn(createEmptyReport(wake, 'exited', getErrorMessage(error)));
    }
    this.#processByWake.set(wake, turnProcess);
    if (signal.aborted) turnProcess.end('interrupted');
    await this.#reportOnExit(turnProcess);
  }

  #startProcess(agent: string, order: Order): Promise<TurnProcess> {
    const { home, connection, isLocal = false } = this.#options;
    const command = readCommand(home, agent);
    const extraVariableNames = command.allow === 'push' ? [...command.env, 'SSH_AUTH_SOCK'] : command.env;
    return startTurn(this.#pool, {
      agent,
      order,
      command,
      isLocal,
      env: buildTurnEnvironment(parseRun(command.run).surface, extraVariableNames),
      url: connection.url,
      relayPaths: getRelayPaths(this.#options),
    });
  }

  async #reportOnExit(turnProcess: TurnProcess): Promise<void> {
    await this.#reportTurn(await turnProcess.ended);
    turnProcess.removeDirectory();
  }

  async #reportTurn(report: Report): Promise<void> {
    const sendReport = (body: Report): Promise<unknown> =>
      retryWithBackoff(() => this.#api.relay.finish(body), this.#stopController.signal);
    await sendReport(report).catch((error: { code?: string }) => {
      if (error.code === 'not_found') return;
      if (error.code !== 'invalid_input' && error.code !== 'too_large') throw error;
      // The turn must end even if the harness's output fails the server's validation.
      return sendReport(createEmptyReport(report.wake, 'lost', getErrorMessage(error)));
    });
  }
}
