import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { getErrorMessage } from '../common/errors.ts';
import { Announcements } from './announcements.ts';
import { type Clock, DatabaseClock } from './clock.ts';
import { connectWithFallback, getConnectionConfigs } from './connection.ts';
import { createPipelinedExecutor, createSequentialExecutor, type Executor } from './execute.ts';
import {
  isLockTimeout,
  isOutage,
  isPoolerFault,
  isRefusedWrite,
  isRetryableConflict,
  toCommitError,
  toConnectionError,
  toLockError,
  toPoolerError,
} from './faults.ts';
import { type Statement, sql } from './sql.ts';
import type { Effect, TransactionOptions } from './transaction.ts';
import { Transaction } from './transaction.ts';

export interface DatabaseOptions {
  readonly url: string;
  /** Defaults to the database server's clock. */
  readonly clock?: Clock | undefined;
  readonly connections?: number | undefined;
  /** Required for transactions that send events. */
  readonly handleEffect?: TransactionOptions['handleEffect'];
}

const raceAttemptsMax = 10;
/** A longer wait for a lock gives the connection back and retries, so that one held lock cannot occupy the whole pool. */
export const lockWaitMs = 500;
const totalLockWaitMs = 10_000;
/** On a full disk, reads and some updates still succeed, so a later success does not show that it has recovered. */
const writeFaultTtlMs = 60_000;

// Statements are planned once, often while their tables are nearly empty, and all are written for an index.
// A plan for the largest project serves the smallest too, which would wait 9 ms for parallel workers to start.
// The timeout frees the locks of a frozen process.
const sessionSettings = `
  set plan_cache_mode = force_generic_plan; set enable_seqscan = off; set jit = off; set max_parallel_workers_per_gather = 0;
  set default_transaction_isolation = 'read committed'; set idle_in_transaction_session_timeout = '30s';
  set datestyle = iso; set lock_timeout = ${lockWaitMs}`;

function createPool(config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({
    ...config,
    pipeline: true,
    query_timeout: 10_000,
    // A new connection has to prepare every statement again.
    idleTimeoutMillis: 600_000,
    onConnect: (connection) => connection.query(sessionSettings),
  });
  // A broken connection also fails the query that is using it, which reports the error.
  const ignoreError = (): void => undefined;
  return pool.on('error', ignoreError).on('connect', (connection) => connection.on('error', ignoreError));
}

async function refuseEffect(_: Transaction, { type }: Effect): Promise<void> {
  throw new Error(`The effect "${type}" needs a Database with handleEffect.`);
}

export class Database {
  readonly url: string;
  readonly clock: Clock;
  readonly announcements: Announcements = new Announcements();
  /** One per TLS choice that `url` allows. The one that last connected is first. */
  #pools: pg.Pool[];
  readonly #handleEffect: TransactionOptions['handleEffect'];
  #refusedWrite: { readonly message: string; readonly atMs: number } | undefined;

  constructor({ url, clock = new DatabaseClock(), connections = 10, handleEffect = refuseEffect }: DatabaseOptions) {
    this.#handleEffect = handleEffect;
    this.url = url;
    this.clock = clock;
    this.#pools = getConnectionConfigs(url).map((config) => createPool({ ...config, max: connections }));
  }

  /** Runs `work` atomically, and retries it after a conflict. With `host`, it joins that connection's open transaction. */
  async transaction<Result>(work: (tx: Transaction) => Promise<Result>, host?: pg.ClientBase): Promise<Result> {
    const options = {
      announcements: this.announcements,
      handleEffect: this.#handleEffect,
      isHosted: host !== undefined,
      retryState: new Map(),
    };
    let tx: Transaction | undefined;
    const run = (execute: Executor): Promise<Result> => {
      tx = new Transaction({ ...options, execute, nowMs: this.clock.nowMs() });
      return tx.run(work);
    };
    const startedAtMs = performance.now();
    for (let raceCount = 0; ;) {
      try {
        return await (host ? run(createSequentialExecutor(host)) : this.#withConnection(run));
      } catch (error) {
        const elapsedMs = performance.now() - startedAtMs;
        if (isLockTimeout(error) && !host) {
          if (elapsedMs >= totalLockWaitMs) throw toLockError(error, totalLockWaitMs);
          await sleep((Math.random() * elapsedMs) / 2);
        } else if (isRetryableConflict(error) && ++raceCount < raceAttemptsMax) {
          await sleep(Math.random() * 5 * raceCount);
        } else {
          throw tx?.isCommitSent ? toCommitError(error) : error;
        }
        tx = undefined;
      }
    }
  }

  /** One statement outside any transaction. */
  query<Row>(statement: Statement<Row>): Promise<Row[]> {
    return this.#withConnection(async (execute) => (await execute([statement]))[0] as Row[]);
  }

  async synchroniseClock(tx: Transaction): Promise<void> {
    const askedAtMs = Date.now();
    const { nowMs } = await tx.one(sql<{ nowMs: number }>`select clock_timestamp() as now`);
    if (this.clock instanceof DatabaseClock) this.clock.adjust(nowMs, askedAtMs, Date.now());
  }

  /** Describes a write of this process that PostgreSQL refused in the last `writeFaultTtlMs`, if there was one. */
  getWriteFault(): string | undefined {
    const refused = this.#refusedWrite;
    if (!refused || this.clock.nowMs() - refused.atMs >= writeFaultTtlMs) return undefined;
    return `PostgreSQL is refusing writes (${refused.message}). Check its disk space, and that it is not read-only.`;
  }

  async close(): Promise<void> {
    await Promise.all(this.#pools.map((pool) => pool.end()));
  }

  async #withConnection<Result>(use: (execute: Executor) => Promise<Result>): Promise<Result> {
    const connection = await connectWithFallback(this.#pools, async (pool) => {
      const connected = await pool.connect();
      if (pool !== this.#pools[0]) this.#pools = this.#pools.toReversed();
      return connected;
    });
    try {
      const result = await use(createPipelinedExecutor(connection));
      connection.release();
      return result;
    } catch (error) {
      const broken = isOutage(error);
      connection.release(broken);
      if (isRefusedWrite(error)) this.#refusedWrite = { message: getErrorMessage(error), atMs: this.clock.nowMs() };
      if (isPoolerFault(error)) throw toPoolerError(`PostgreSQL reported: ${getErrorMessage(error)}`);
      throw broken ? toConnectionError(error) : error;
    }
  }
}
