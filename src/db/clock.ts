export interface Clock {
  nowMs(): number;
}

/** The database's time without a round trip, so that every process in a fleet reads deadlines on one clock. */
export class DatabaseClock implements Clock {
  #offsetMs = 0;

  nowMs(): number {
    return Date.now() + this.#offsetMs;
  }

  /** `databaseMs` was read between two local readings. Adjusts the offset by the minimum that is consistent with them. */
  adjust(databaseMs: number, askedAtMs: number, answeredAtMs: number): void {
    this.#offsetMs = Math.min(Math.max(this.#offsetMs, databaseMs - answeredAtMs), databaseMs - askedAtMs);
  }
}
