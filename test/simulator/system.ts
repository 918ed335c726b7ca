// The only simulator file that imports from src/ or runs SQL.
import crypto from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import pg from 'pg';
import { startPostgres } from '../../src/cli/local/postgres.ts';
import { statusOfCode, WatchbillError } from '../../src/common/errors.ts';
import { restoreLines, streamBackupLines } from '../../src/db/backup.ts';
import { applyMigrations } from '../../src/db/migrator.ts';
import { getOperation } from '../../src/domain/operations.ts';
import { recordHeartbeat } from '../../src/domain/projects/uptime.ts';
import { runTimerStep } from '../../src/domain/timer-steps.ts';
import { authenticate, type Caller } from '../../src/domain/tokens/queries.ts';
import { listDueWorkflows } from '../../src/domain/waits/queries.ts';
import type { Wake } from '../../src/protocol/api.ts';
import { Dispatcher } from '../../src/runtime/dispatcher.ts';
import { Engine, type EngineOptions } from '../../src/runtime/engine.ts';
import type { WorkflowRef } from '../../src/runtime/outbox.ts';
import { Tasks } from '../../src/runtime/tasks.ts';
import { Watchdog } from '../../src/runtime/watchdog.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { Random } from './random.ts';

export { type Api, type Mail, type Wake, withOperations } from '../../src/protocol/api.ts';

export type Outcome =
  | { readonly isSuccess: true; readonly result: object }
  | { readonly isSuccess: false; readonly status: number; readonly code: string; readonly message: string };

export interface SystemOptions {
  /** Of a superuser. The system creates its own database on that server. */
  readonly postgresUrl: string;
  readonly githubUrl: string;
  readonly brain: NonNullable<EngineOptions['brain']>;
  /** Receives each failure of a timer step or of a background task. */
  onError(description: string): void;
}

const startAtMs = Date.UTC(2030, 0, 1, 9);
const heartbeatIntervalMs = 10_000;
const getWorkflowId = ({ kind, subject }: WorkflowRef): string => `${kind}/${subject}`;

export const isWriteOperation = (name: string): boolean => getOperation(name).effect === 'write';

/** Starts a PostgreSQL server without durability in a temporary directory. */
export async function startScratchPostgres(): Promise<{ url: string } & AsyncDisposable> {
  const directory = mkdtempSync(join(tmpdir(), 'watchbill-simulator-'));
  const { cache } = loadSettings();
  const server = await startPostgres({ cache, report: console.warn, directory: join(directory, 'postgres') });
  for (const setting of ['fsync', 'synchronous_commit', 'full_page_writes', 'autovacuum'])
    await runStatement(server.url, `alter system set ${setting} = off`);
  await runStatement(server.url, 'select pg_reload_conf()');
  return {
    url: server.url,
    async [Symbol.asyncDispose]() {
      await server.stop();
      rmSync(directory, { recursive: true, force: true });
    },
  };
}

async function runStatement(url: string, statement: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The product on a virtual clock, with an in-memory replacement for Temporal. One per process: it patches globals. */
export class System {
  nowMs = startAtMs;
  timerStepCount = 0;
  readonly #options: SystemOptions;
  readonly #databaseName = `simulator_${process.pid}`;
  readonly #databaseUrl: string;
  readonly #client: pg.Client;
  /** The running workflows by id, each with the time of its next timer step. */
  readonly #workflows = new Map<string, { workflow: WorkflowRef; wakeAtMs: number }>();
  readonly #streamClosers = new Map<string, () => void>();
  readonly #callerCache = new Map<string, Caller>();
  readonly #taskQueues = new Set<Tasks>();
  #engine!: Engine;
  #random = new Random(0);
  #heartbeatAtMs = 0;
  #resetCount = 0;

  constructor(options: SystemOptions) {
    this.#options = options;
    this.#databaseUrl = Object.assign(new URL(options.postgresUrl), { pathname: this.#databaseName }).href;
    this.#client = new pg.Client(this.#databaseUrl);
  }

  async start(): Promise<void> {
    await runStatement(this.#options.postgresUrl, `create database ${this.#databaseName}`);
    await applyMigrations(this.#databaseUrl);
    await this.#client.connect();
    // Both would call Temporal, and the watchdog's fallback would fire timers that nobody armed.
    Dispatcher.prototype.drain = () => undefined;
    Watchdog.prototype.start = async () => undefined;
    const taskQueues = this.#taskQueues;
    const runTask = Tasks.prototype.run;
    Tasks.prototype.run = function (...parameters) {
      taskQueues.add(this);
      runTask.apply(this, parameters);
    };
    // Ids and backoff jitter must repeat with the seed, because rows are ordered by id.
    Math.random = () => this.#random.nextFloat();
    Object.assign(crypto, { randomInt: (limit: number) => this.#random.nextInteger(limit) });
    syncBuiltinESMExports();
    await this.#startEngine();
  }

  async stop(): Promise<void> {
    await this.#engine.stop();
    await this.#client.end();
    await runStatement(this.#options.postgresUrl, `drop database ${this.#databaseName} with (force)`);
  }

  /** Returns the database, the clock and the workflows to their state after a migration. */
  async reset(seed: number): Promise<void> {
    await this.#closeStreams();
    const { rows } = await this.#client.query(`
      select string_agg(format('delete from watchbill.%I;', tablename), '') as deletes
      from pg_tables where schemaname = 'watchbill' and tablename !~ '^migration'`);
    await this.#client.query(`
      set local session_replication_role = replica; ${rows[0].deletes}
      select setval(oid, 1, false) from pg_class where relkind = 'S' and relnamespace = 'watchbill'::regnamespace;
      insert into watchbill.projects (name, name_key) values ('default', 'default')`);
    if (++this.#resetCount % 50 === 0) await this.#client.query('vacuum');
    this.#workflows.clear();
    this.#callerCache.clear();
    this.#random = new Random(seed);
    this.nowMs = startAtMs;
    this.timerStepCount = 0;
    await this.#recordHeartbeat();
  }

  /** Calls an operation with `token`, or as the owner if that is null. */
  async perform(token: string | null, name: string, input: object): Promise<Outcome> {
    try {
      const result = await this.#engine.perform(name, await this.#getCaller(token), input);
      getOperation(name).output.parse(result);
      return { isSuccess: true, result };
    } catch (error) {
      const code = error instanceof WatchbillError ? error.code : 'internal';
      return { isSuccess: false, status: statusOfCode[code], code, message: String(error) };
    } finally {
      if (/^(agents|tokens|machines)\./.test(name)) this.#callerCache.clear();
    }
  }

  async openStream(token: string, onWake: (wake: Wake) => void): Promise<void> {
    const caller = await authenticate(this.#engine.context.database, token);
    if (caller?.kind !== 'agent' || this.#streamClosers.has(token)) return;
    const sink = { send: onWake, end: () => this.closeStream(token) };
    this.#streamClosers.set(token, () => this.#engine.streams.close(caller.agentId, sink));
    await this.#engine.streams.open(caller.agentId, sink);
  }

  closeStream(token: string): void {
    this.#streamClosers.get(token)?.();
    this.#streamClosers.delete(token);
  }

  /** Resolves when the work that follows commits, such as webhook requests, has ended. */
  async waitForTasks(): Promise<void> {
    for (const tasks of this.#taskQueues) {
      this.#taskQueues.delete(tasks);
      await tasks.finish();
    }
  }

  /** Delivers the outbox's signals and runs each timer step that is due, until neither is left. */
  async runDueTimers(): Promise<void> {
    for (let stepCount = 0; ; stepCount++) {
      await this.#drainOutbox();
      const [due] = [...this.#workflows.values()]
        .filter(({ wakeAtMs }) => wakeAtMs <= this.nowMs)
        .sort((left, right) => left.wakeAtMs - right.wakeAtMs);
      if (!due) return;
      const workflowId = getWorkflowId(due.workflow);
      if (stepCount === 200) throw new Error(`Workflow ${workflowId} is still due after 200 timer steps at one time.`);
      this.timerStepCount++;
      const { delayMs } = await runTimerStep(this.#engine.context, due.workflow).catch((error: unknown) => {
        this.#options.onError(`The timer step of ${workflowId} threw ${error}`);
        return { delayMs: 3_600_000 };
      });
      if (delayMs === null) this.#workflows.delete(workflowId);
      else due.wakeAtMs = this.nowMs + Math.max(1, Math.ceil(delayMs));
    }
  }

  getNextTimerMs(): number {
    return Math.min(...this.#workflows.values().map(({ wakeAtMs }) => wakeAtMs));
  }

  /** Sets the clock as if the server had been up until `timeMs`. It runs no timer. */
  async setClock(timeMs: number): Promise<void> {
    this.nowMs = timeMs;
    if (timeMs - this.#heartbeatAtMs < heartbeatIntervalMs) return;
    this.#heartbeatAtMs = timeMs;
    await this.#client.query({ name: 'uptime', text: 'update watchbill.uptime set seen_at = $1' }, [new Date(timeMs)]);
  }

  /** Describes each stored deadline whose workflow is not running or wakes after it. Call it after `runDueTimers`. */
  async findUnarmedDeadlines(): Promise<string[]> {
    const deadlines = await this.#engine.context.database.transaction((tx) => listDueWorkflows(tx, Date.UTC(9999, 0)));
    return deadlines.flatMap((deadline) => {
      const wakeAtMs = this.#workflows.get(getWorkflowId(deadline))?.wakeAtMs;
      const lateMs = (wakeAtMs ?? Number.POSITIVE_INFINITY) - Math.max(deadline.dueAtMs, this.nowMs);
      if (lateMs <= 1) return [];
      const state = wakeAtMs === undefined ? 'is not running' : `wakes ${lateMs} ms later`;
      return `${getWorkflowId(deadline)} is due at ${new Date(deadline.dueAtMs).toISOString()}, and its workflow ${state}`;
    });
  }

  /** Closes every stream, and lets `durationMs` pass with no heartbeat and no timer step. */
  async simulateDowntime(durationMs: number): Promise<void> {
    await this.#closeStreams();
    this.nowMs += durationMs;
    await this.#recordHeartbeat();
  }

  createBackup(): Promise<string[]> {
    return Array.fromAsync(streamBackupLines(this.#databaseUrl, () => undefined));
  }

  /** Closes every stream. The workflows stay as they are, since a backup does not contain Temporal's data. */
  async restoreBackup(lines: readonly string[]): Promise<void> {
    await this.#closeStreams();
    await this.#engine.stop();
    // A backend leaves pg_stat_activity some time after its socket closes, and restoreLines refuses until then.
    await this.#client.query(`
      select pg_terminate_backend(pid, 5000) from pg_stat_activity
      where datname = current_database() and application_name = 'watchbill'`);
    try {
      await restoreLines(this.#databaseUrl, Readable.from(lines), true);
    } finally {
      await this.#startEngine();
    }
    this.#callerCache.clear();
    await this.#recordHeartbeat();
  }

  async #startEngine(): Promise<void> {
    this.#engine = await Engine.start({
      databaseUrl: this.#databaseUrl,
      // Never connected: see start().
      temporal: { TEMPORAL_ADDRESS: '127.0.0.1:1' },
      taskQueue: 'simulator',
      workflowPrefix: '',
      oneOfUs: true,
      clock: { nowMs: () => this.nowMs },
      brain: this.#options.brain,
      github: { token: 'dummy-github-token', apiUrl: this.#options.githubUrl },
      warn: (error, message) => this.#options.onError(`${message}: ${error}`),
    });
  }

  async #getCaller(token: string | null): Promise<Caller> {
    if (token === null) return { kind: 'owner' };
    const caller = this.#callerCache.get(token) ?? (await authenticate(this.#engine.context.database, token));
    if (!caller) throw new WatchbillError('unauthenticated', 'The token is not valid.');
    // A turn's token is deleted by timer steps too, so it is never cached.
    if (caller.kind !== 'agent' || !caller.sessionId) this.#callerCache.set(token, caller);
    return caller;
  }

  async #drainOutbox(): Promise<void> {
    await this.waitForTasks();
    const { rows } = await this.#client.query<WorkflowRef & { finished: boolean }>({
      name: 'outbox',
      text: `with sent as (delete from watchbill.workflow_outbox returning kind, subject, finished)
        select * from sent order by kind, subject`,
    });
    for (const { finished, ...workflow } of rows) {
      const workflowId = getWorkflowId(workflow);
      if (!finished || this.#workflows.has(workflowId))
        this.#workflows.set(workflowId, { workflow, wakeAtMs: this.nowMs });
    }
  }

  async #closeStreams(): Promise<void> {
    for (const token of this.#streamClosers.keys()) {
      this.closeStream(token);
      await this.waitForTasks();
    }
    await this.waitForTasks();
  }

  async #recordHeartbeat(): Promise<void> {
    this.#heartbeatAtMs = this.nowMs;
    await this.#engine.context.database.transaction(async (tx) => recordHeartbeat(tx));
  }
}
