import { setTimeout as sleep } from 'node:timers/promises';

/** A longer wait is treated as a failure, not as a slow sample. */
export const timeoutMs: number = 60_000;

export async function waitUntil(description: string, isDone: () => Promise<boolean>, intervalMs = 25): Promise<void> {
  const deadlineMs = performance.now() + timeoutMs;
  while (!(await isDone())) {
    if (performance.now() > deadlineMs) throw new Error(`Timed out after ${timeoutMs} ms waiting for ${description}.`);
    await sleep(intervalMs);
  }
}

/** Resolves the waiter that is registered for each event's key. */
export class EventWaiters<Value> {
  readonly #description: string;
  readonly #expected = new Map<string, (value: Value) => void>();

  constructor(description: string) {
    this.#description = description;
  }

  get keys(): string[] {
    return [...this.#expected.keys()];
  }

  expect(key: string): Promise<Value> {
    return new Promise((resolve, reject) => {
      const onTimeout = (): void =>
        reject(new Error(`Timed out after ${timeoutMs} ms waiting for ${this.#description} "${key}".`));
      const timer = setTimeout(onTimeout, timeoutMs);
      this.#expected.set(key, (value) => {
        clearTimeout(timer);
        this.#expected.delete(key);
        resolve(value);
      });
    });
  }

  emit(key: string, value: Value): void {
    const resolveWaiter = this.#expected.get(key);
    if (!resolveWaiter) throw new Error(`No waiter is registered for ${this.#description} "${key}".`);
    resolveWaiter(value);
  }
}
