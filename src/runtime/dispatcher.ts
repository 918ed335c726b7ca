import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from './operation.ts';
import { claimOutbox, isOutboxEmpty, type OutboxRow, outboxFilled, releaseOutbox } from './outbox.ts';
import type { Temporal } from './temporal.ts';

const batchSize = 16;
/** Under a burst a new election waits this long for its workflow, so that one answered at once never needs it. */
const lingerMs = 1_000;
/** Starts closer together than this are a burst. */
const burstMs = 1_000;
const restMs = 50;
const outageRestMs = 1_000;

/** Sends the workflow outbox to Temporal. It runs only while there are rows. */
export class Dispatcher {
  readonly #context: Context;
  readonly #temporal: Temporal;
  #draining: Promise<void> | undefined;
  #filledMeanwhile = false;
  #lastBusyAtMs = Number.NEGATIVE_INFINITY;
  readonly #stopping = new AbortController();

  constructor(context: Context, temporal: Temporal) {
    this.#context = context;
    this.#temporal = temporal;
    context.database.announcements.on(outboxFilled, () => this.drain());
  }

  drain(): void {
    this.#filledMeanwhile = true;
    if (this.#stopping.signal.aborted) return;
    this.#draining ??= this.#drainAll()
      .catch((error: unknown) => this.#context.warn(error, 'The workflow outbox is left to the watchdog'))
      .finally(() => {
        this.#draining = undefined;
      });
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#draining;
  }

  async #drainAll(): Promise<void> {
    let sent: OutboxRow[] = [];
    let isEmpty = false;
    // A commit's wakes and its reply go out first.
    await this.#rest(2);
    const ageMs = (): number => (performance.now() - this.#lastBusyAtMs < burstMs ? lingerMs : 0);
    while (!isEmpty || this.#filledMeanwhile) {
      this.#filledMeanwhile = false;
      const { aborted } = this.#stopping.signal;
      let rows: OutboxRow[];
      [rows, isEmpty] = await this.#context.database.transaction((tx) => {
        for (const row of sent) releaseOutbox(tx, row);
        return Promise.all([claimOutbox(tx, aborted ? 0 : batchSize, ageMs()), isOutboxEmpty(tx)]);
      });
      if (aborted) return;
      this.#lastBusyAtMs = isEmpty && sent.length === 0 ? this.#lastBusyAtMs : performance.now();
      sent = await this.#send(rows);
      if (sent.length === 0 && !isEmpty) await this.#rest(rows.length === 0 ? restMs : outageRestMs);
    }
  }

  /** A row that fails stays claimed for a few seconds, which is its backoff. */
  async #send(rows: readonly OutboxRow[]): Promise<OutboxRow[]> {
    const results = await Promise.allSettled(rows.map((row) => this.#temporal.signal(row)));
    const failure = results.find((result) => result.status === 'rejected');
    if (failure) this.#context.warn(failure.reason, 'A workflow could not be signalled, and stays in the outbox');
    return rows.filter((_, index) => results[index]?.status === 'fulfilled');
  }

  #rest(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#stopping.signal }).catch(() => undefined);
  }
}
