import { once } from 'node:events';
import type pg from 'pg';
import { notifyChannel } from './announcements.ts';
import { openConnection } from './connection.ts';
import type { Database } from './database.ts';
import { toConnectionError, toPoolerError } from './faults.ts';
import { sql } from './sql.ts';
import type { Transaction } from './transaction.ts';

const livenessLocks = 0x77_62_01;
const reconnectMs = 500;
const quietMs = 60_000;
const notificationTimeoutMs = 5_000;

/**
 * The connection on which a process receives announcements. It also holds an advisory lock as a liveness marker,
 * which PostgreSQL releases when the process dies.
 */
export class Listener {
  readonly #database: Database;
  readonly #onReconnect: () => void;
  #connection: pg.Client | undefined;
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  /** `onReconnect` must reload whatever was announced while the connection was down. */
  constructor(database: Database, onReconnect: () => void) {
    this.#database = database;
    this.#onReconnect = onReconnect;
  }

  async start(): Promise<void> {
    const { announcements, url } = this.#database;
    const connection = await openConnection(url, { query_timeout: 10_000 });
    connection.on('error', () => this.#replace(connection));
    connection.on('notification', ({ payload = '' }) => announcements.receive(payload));
    try {
      // Shared, because a half-open predecessor may still hold it.
      await connection.query(
        `listen ${notifyChannel}; select pg_advisory_lock_shared(${livenessLocks}, ${announcements.processId})`,
      );
    } catch (error) {
      void connection.end();
      throw toConnectionError(error);
    }
    this.#connection = connection;
    if (this.#stopped) return this.stop();
    this.#timer = setInterval(() => this.probe(), quietMs);
  }

  /** Throws unless a NOTIFY from the pool arrives. Behind a pooler in transaction mode it is lost without an error. */
  async verifyDelivery(): Promise<void> {
    // A broken connection is an outage, which `#replace` handles.
    if (!this.#connection) return;
    const timeout = new AbortController();
    const notification = once(this.#connection, 'notification', { signal: timeout.signal }).catch(() => undefined);
    await this.#database.query(sql`select pg_notify(${notifyChannel}, '')`);
    const timer = setTimeout(() => timeout.abort(), notificationTimeoutMs);
    await notification;
    clearTimeout(timer);
    if (!timeout.signal.aborted) return;
    throw toPoolerError(`A NOTIFY did not reach the LISTEN connection within ${notificationTimeoutMs} ms`);
  }

  /** A half-open connection reports no error until it is written to. */
  probe(): void {
    const connection = this.#connection;
    connection?.query('').catch(() => this.#replace(connection));
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    await this.#connection?.end();
  }

  #replace(broken: pg.Client): void {
    if (this.#connection !== broken) return;
    this.#connection = undefined;
    clearTimeout(this.#timer);
    void broken.end();
    this.#reconnectSoon();
  }

  #reconnectSoon(): void {
    if (this.#stopped) return;
    this.#timer = setTimeout(() => this.start().then(this.#onReconnect, () => this.#reconnectSoon()), reconnectMs);
  }
}

export async function findDeadListeners(tx: Transaction, processIds: readonly number[]): Promise<number[]> {
  const dead = await tx.all(sql<{ id: number }>`
    select id from unnest(${processIds}::int[]) as id where pg_try_advisory_xact_lock(${livenessLocks}, id)`);
  return dead.map(({ id }) => id);
}
