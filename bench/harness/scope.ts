import { setMaxListeners } from 'node:events';

type Stop = () => unknown;

/** Collects cleanup functions, and runs them in reverse order whether the work succeeds or fails. */
export class Scope {
  readonly #controller = new AbortController();
  readonly #cleanups: Stop[] = [];
  /** Aborted once the work has ended or failed. */
  readonly signal: AbortSignal = this.#controller.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  defer(stop: Stop): void {
    this.#cleanups.push(stop);
  }

  /** Registers a service that is still starting, so that a concurrent failure cannot leak it. */
  manage<Service extends { stop: Stop }>(starting: Promise<Service>): Promise<Service> {
    this.defer(async () => (await starting.catch(() => undefined))?.stop());
    return starting;
  }

  /** Aborts the work. Only the first `reason` is kept. */
  fail(reason: unknown): void {
    this.#controller.abort(reason);
  }

  async run<Value>(work: () => Promise<Value>): Promise<Value> {
    const failure = new Promise<never>((_, reject) => {
      this.signal.addEventListener('abort', () => reject(this.signal.reason));
    });
    try {
      return await Promise.race([work(), failure]);
    } finally {
      this.#controller.abort();
      await this.#stopAll();
    }
  }

  async #stopAll(): Promise<void> {
    for (let stop = this.#cleanups.pop(); stop; stop = this.#cleanups.pop()) {
      try {
        await stop();
      } catch (error) {
        // A leaked resource may have slowed later rows.
        console.error('Could not clean up.\n', error);
        process.exitCode = 1;
      }
    }
  }
}
