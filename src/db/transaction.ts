import type { Announcements, Topic } from './announcements.ts';
import { notifyChannel } from './announcements.ts';
import type { Executor } from './execute.ts';
import { isOutage, wasCancelled } from './faults.ts';
import type { Statement } from './sql.ts';
import { sql } from './sql.ts';

/** A consequence of a state change, as data. Its handler runs in the same transaction. */
export interface Effect {
  readonly type: string;
}

export interface TransactionOptions {
  readonly execute: Executor;
  readonly announcements: Announcements;
  readonly handleEffect: (tx: Transaction, effect: Effect) => Promise<void>;
  readonly isHosted: boolean;
  readonly nowMs: number;
  readonly retryState: Map<unknown, unknown>;
}

/** The order of deferred work. Each phase sees the final result of those before it. */
export const phases = ['notification', 'dispatch', 'assignment', 'timers'] as const;
export type Phase = (typeof phases)[number];

/**
 * One attempt at a transaction. Statements run in the order they are issued. Writes are sent with the next read or
 * the commit, and reads issued together are sent together, so an operation costs one round trip per decision.
 */
export class Transaction {
  readonly nowMs: number;
  /** Whether this is a savepoint in a host's transaction, whose commit Watchbill never sees. */
  readonly isHosted: boolean;
  readonly #options: TransactionOptions;
  readonly #memos = new Map<unknown, unknown>();
  readonly #deferredTasks = phases.map(() => new Map<unknown, () => Promise<void>>());
  readonly #beforeCommit: (() => void)[] = [];
  readonly #afterCommit: (() => void)[] = [];
  #flush: (() => void) | undefined;
  #queued: Statement<unknown>[] = [];
  /** The results of `#queued`, once a read is waiting for them. */
  #nextBatch: Promise<object[][]> | undefined;
  /** Once one batch has failed, every later one fails with its error and is never sent. */
  #lastBatch: Promise<unknown> = Promise.resolve();
  #hasBegun = false;
  #isFinished = false;
  /** From here on, a lost connection leaves the outcome unknown. */
  isCommitSent = false;

  constructor(options: TransactionOptions) {
    this.#options = options;
    this.nowMs = options.nowMs;
    this.isHosted = options.isHosted;
  }

  async all<Row>(statement: Statement<Row>): Promise<Row[]> {
    this.write(statement);
    const index = this.#queued.length - 1;
    if (!this.#nextBatch) {
      this.#nextBatch = this.#lastBatch.then(waitForNextTick).then(() => this.#send());
      this.#lastBatch = this.#nextBatch;
    }
    return (await this.#nextBatch)[index] as Row[];
  }

  async first<Row>(statement: Statement<Row>): Promise<Row | undefined> {
    return (await this.all(statement))[0];
  }

  /** For a statement that always returns a row. */
  async one<Row>(statement: Statement<Row>): Promise<Row> {
    const row = await this.first(statement);
    if (row === undefined) throw new Error(`No row from: ${statement.template.text}`);
    return row;
  }

  /** For a statement whose result is not needed. If it fails, so does the transaction. */
  write(statement: Statement<unknown>): void {
    const flush = this.#flush;
    this.#flush = undefined;
    flush?.();
    this.#queued.push(statement);
  }

  /** Runs `flush` once before the next statement, so that the statement sees rows that were changed in memory. */
  beforeNextStatement(flush: () => void): void {
    this.#flush = flush;
  }

  /** Call it first: all reads then use one snapshot. A host's transaction keeps its own isolation level. */
  readSnapshot(): void {
    if (!this.isHosted) this.write(sql`set transaction isolation level repeatable read read only`);
  }

  /** One value per attempt and key. */
  memo<Value>(key: unknown, create: () => Value): Value {
    return this.#memos.getOrInsertComputed(key, create) as Value;
  }

  /** One value per key for all attempts at this transaction. */
  memoAcrossAttempts<Value>(key: unknown, create: () => Value): Value {
    return this.#options.retryState.getOrInsertComputed(key, create) as Value;
  }

  handleEffect(effect: Effect): Promise<void> {
    return this.#options.handleEffect(this, effect);
  }

  /** Runs `task` before the commit. Deferring a `key` that is still pending changes nothing. */
  defer(phase: Phase, key: unknown, task: () => Promise<void>): void {
    this.#deferredTasks[phases.indexOf(phase)]?.getOrInsert(key, task);
  }

  cancelDeferred(phase: Phase, key: unknown): void {
    this.#deferredTasks[phases.indexOf(phase)]?.delete(key);
  }

  /** Runs deferred tasks, and those that they defer, until none is left up to `lastPhase`. */
  async runDeferred(lastPhase: Phase = 'assignment'): Promise<void> {
    const queues = this.#deferredTasks.slice(0, phases.indexOf(lastPhase) + 1);
    for (;;) {
      const queue = queues.find(({ size }) => size > 0);
      const [next] = queue ?? [];
      if (!next) return;
      queue?.delete(next[0]);
      await next[1]();
    }
  }

  /** For a write to a row that many transactions contend for: sent with the commit, its lock is held only that long. */
  beforeCommit(write: () => void): void {
    this.#beforeCommit.push(write);
  }

  /** Notifies a process (by default this one) at commit. `key` must not contain a space. */
  announce<Detail>(topic: Topic<Detail>, key: string, options: { processId?: number; detail?: Detail } = {}): void {
    const { announcements } = this.#options;
    const { processId = announcements.processId, detail } = options;
    if (this.isHosted || processId !== announcements.processId) {
      this.write(sql`select pg_notify(${notifyChannel}, ${`${processId} ${topic.name} ${key}`})`);
    } else {
      this.#afterCommit.push(() => announcements.deliver(topic.name, key, detail));
    }
  }

  async run<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    let result: Result;
    try {
      this.write(this.isHosted ? sql`savepoint watchbill` : sql`begin`);
      result = await work(this);
      await this.runDeferred('timers');
      for (const write of this.#beforeCommit) write();
      this.isCommitSent = true;
      await this.all(this.isHosted ? sql`release savepoint watchbill` : sql`commit`);
    } catch (error) {
      await this.#rollBack(error);
      throw error;
    }
    this.#isFinished = true;
    for (const announce of this.#afterCommit) announce();
    return result;
  }

  async #rollBack(cause: unknown): Promise<void> {
    this.#isFinished = true;
    await this.#lastBatch.catch(() => undefined);
    const isConnectionUsable = !isOutage(cause) || (this.isHosted && wasCancelled(cause));
    if (!this.#hasBegun || !isConnectionUsable) return;
    const statements = this.isHosted
      ? [sql`rollback to savepoint watchbill`, sql`release savepoint watchbill`]
      : [sql`rollback`];
    // If the rollback fails too, the connection is broken, and `cause` says why.
    await this.#options.execute(statements).catch(() => undefined);
  }

  #send(): Promise<object[][]> {
    // A branch of a failed `Promise.all` may still be running after the connection has returned to the pool.
    if (this.#isFinished) throw new Error('The transaction has ended.');
    const statements = this.#queued;
    this.#queued = [];
    this.#nextBatch = undefined;
    this.#hasBegun = true;
    return this.#options.execute(statements);
  }
}

/** Resolves once every promise that can make progress has, so that all the reads they issue share a batch. */
function waitForNextTick(): Promise<void> {
  return new Promise((resolve) => process.nextTick(resolve));
}
