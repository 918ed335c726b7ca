/** A timeout that does not count the time during which it is paused. Pauses may overlap. */
export class PausableTimeout {
  readonly #onTimeout: () => void;
  #remainingMs: number;
  #resumedAtMs = 0;
  #pauseCount = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(durationMs: number, onTimeout: () => void) {
    this.#remainingMs = Math.min(durationMs, 2 ** 31 - 1);
    this.#onTimeout = onTimeout;
    this.#resume();
  }

  /** Pauses until the result is disposed. */
  pause(): Disposable {
    if (this.#pauseCount++ === 0) {
      clearTimeout(this.#timer);
      this.#remainingMs -= performance.now() - this.#resumedAtMs;
    }
    return { [Symbol.dispose]: () => void (--this.#pauseCount === 0 && this.#resume()) };
  }

  #resume(): void {
    this.#resumedAtMs = performance.now();
    this.#timer = setTimeout(this.#onTimeout, Math.max(0, this.#remainingMs));
  }
}
