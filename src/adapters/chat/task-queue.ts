/** Runs tasks one at a time, in the order of `addTask` calls. */
export class TaskQueue {
  #tail: Promise<void> = Promise.resolve();
  readonly #onError: (error: unknown) => void;

  constructor(onError: (error: unknown) => void) {
    this.#onError = onError;
  }

  addTask(task: () => Promise<void>): void {
    this.#tail = this.#tail.then(task).catch(this.#onError);
  }

  waitUntilIdle(): Promise<void> {
    return this.#tail;
  }
}
