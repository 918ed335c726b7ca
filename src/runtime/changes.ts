import { everyProcess, notifyChannel, Topic } from '../db/announcements.ts';
import type { Database } from '../db/database.ts';
import { sql } from '../db/sql.ts';

const changed = new Topic('changed');
const gapMs = 400;

/** Notifies the open dashboards of every process after a write, throttled to a few notifications a second. */
export class Changes {
  readonly #database: Database;
  readonly #listeners = new Set<() => void>();
  #timer: NodeJS.Timeout | undefined;
  #stopped = false;

  constructor(database: Database) {
    this.#database = database;
    database.announcements.on(changed, () => {
      for (const listener of this.#listeners) listener();
    });
  }

  note(): void {
    if (this.#stopped) return;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      // A page that misses one reads everything again within half a minute anyway.
      this.#database
        .query(sql`select pg_notify(${notifyChannel}, ${`${everyProcess} ${changed.name}`})`)
        .catch(() => undefined);
    }, gapMs);
  }

  /** Returns a function that unsubscribes. */
  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  stop(): void {
    this.#stopped = true;
    clearTimeout(this.#timer);
  }
}
