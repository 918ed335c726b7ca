import { setTimeout as sleep } from 'node:timers/promises';
import { WatchbillError } from '../../common/errors.ts';
import { toSingleLine } from '../../common/text.ts';

export interface Check {
  readonly scene: string;
  readonly claim: string;
  readonly ok: boolean;
}

export interface NarratorOptions {
  readonly signal: AbortSignal;
  /** Whether to delay lines for an interactive reader. */
  readonly isPaced: boolean;
  write(line: string): void;
}

const lineDelayMs = 600;
/** Lines are not delayed after this time, so that a slow machine does not prolong the demo further. */
const pacingDurationMs = 33_000;
const timeoutMs = 30_000;
const pollIntervalMs = 100;

/** Prints the demo's output, and verifies each claim before printing it. */
export class Narrator {
  readonly #options: NarratorOptions;
  readonly checks: Check[] = [];
  readonly #startedAtMs = Date.now();
  #lastWriteAtMs = 0;
  #scene = 'setup';

  constructor(options: NarratorOptions) {
    this.#options = options;
  }

  get seconds(): number {
    return Math.round((Date.now() - this.#startedAtMs) / 100) / 10;
  }

  /** Time spent waiting for the server counts towards `lineDelayMs`. */
  async printLines(...lines: string[]): Promise<void> {
    const { signal, isPaced, write } = this.#options;
    const shouldDelay = isPaced && Date.now() - this.#startedAtMs < pacingDurationMs;
    await sleep(shouldDelay ? Math.max(0, this.#lastWriteAtMs + lineDelayMs - Date.now()) : 0, undefined, { signal });
    for (const line of lines) write(line);
    this.#lastWriteAtMs = Date.now();
  }

  beginScenario(scene: string, heading: string): Promise<void> {
    this.#scene = scene;
    return this.printLines('', heading);
  }

  printStep(text: string): Promise<void> {
    return this.printLines(`   ${text}`);
  }

  printQuote(speaker: string, text: string): Promise<void> {
    return this.printLines(`     ${`${speaker}:`.padEnd(10)}${text}`);
  }

  /** Polls `read` until `predicate` is true. After `timeoutMs`, throws with the last value. */
  async waitUntil<Actual>(
    claim: string,
    read: () => Actual | Promise<Actual>,
    predicate: (actual: Actual) => unknown,
  ): Promise<Actual> {
    for (const deadlineMs = Date.now() + timeoutMs; ; await sleep(pollIntervalMs, undefined, this.#options)) {
      const actual = await read();
      if (predicate(actual)) return actual;
      if (Date.now() > deadlineMs) this.#fail(claim, actual);
    }
  }

  /** Checks `actual` once, without polling. */
  async check<Actual>(claim: string, actual: Actual, predicate: (actual: Actual) => unknown): Promise<void> {
    if (!predicate(actual)) this.#fail(claim, actual);
    this.checks.push({ scene: this.#scene, claim, ok: true });
    await this.printLines(`   ✓ ${claim}`);
  }

  async waitAndCheck<Actual>(
    claim: string,
    read: () => Actual | Promise<Actual>,
    predicate: (actual: Actual) => unknown,
  ): Promise<Actual> {
    const actual = await this.waitUntil(claim, read, predicate);
    await this.check(claim, actual, predicate);
    return actual;
  }

  #fail(claim: string, actual: unknown): never {
    this.checks.push({ scene: this.#scene, claim, ok: false });
    this.#options.write(`   ✗ ${claim}`);
    const actualJson = toSingleLine(JSON.stringify(actual ?? null), 1_000);
    throw new WatchbillError('internal', `This did not happen: "${claim}" The demo saw: ${actualJson}`);
  }
}
