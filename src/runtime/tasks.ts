import type { Context } from './operation.ts';

/** Work that follows a commit and that no caller waits for. A timer covers any that fails; a shutdown waits for all. */
export class Tasks {
  readonly #context: Pick<Context, 'warn'>;
  readonly #running = new Set<Promise<void>>();

  constructor(context: Pick<Context, 'warn'>) {
    this.#context = context;
  }

  run(failure: string, work: () => Promise<void>): void {
    const task = work()
      .catch((error: unknown) => this.#context.warn(error, failure))
      .finally(() => this.#running.delete(task));
    this.#running.add(task);
  }

  async finish(): Promise<void> {
    while (this.#running.size > 0) await Promise.all(this.#running);
  }
}
