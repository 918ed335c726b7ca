import type { TokenCounts, Usage, UsageReading } from '../../protocol/turn.ts';
import { maxReadingCount } from '../../protocol/turn.ts';
import { addTokens, computeUsageIncrease } from '../../protocol/usage-increase.ts';
import type { UsageProgress } from '../drivers/driver.ts';
import type { Order } from '../turn-process-store.ts';

function listReadings({ readings, cumulative, inputTokens, outputTokens, dollars }: Usage): UsageReading[] {
  return readings ?? cumulative.map((metric) => (metric === 'tokens' ? { inputTokens, outputTokens } : { dollars }));
}

/** The usage of a turn whose harness ran twice. */
export function mergeUsage(earlier: Usage | undefined, later: Usage | undefined): Usage | undefined {
  if (!earlier || !later) return earlier ?? later;
  const getOwnTokens = (usage: Usage): TokenCounts | undefined =>
    usage.cumulative.includes('tokens') ? usage.turnTokens : usage;
  const ownTokens = addTokens(getOwnTokens(earlier), getOwnTokens(later));
  return {
    ...later,
    ...(later.cumulative.includes('tokens') ? { turnTokens: ownTokens } : ownTokens),
    readings: [...listReadings(earlier), ...listReadings(later)].slice(-maxReadingCount),
  };
}

/** Books a turn's usage as it streams, and stops the harness before it calls the model again over a cap. */
export class UsageMeter {
  /** Of the whole turn so far. */
  usage: Usage | undefined;
  readonly #budget: Order['budget'];
  readonly #send: (usage: Usage, model: string | undefined) => Promise<{ halt: boolean } | undefined>;
  readonly #stop: () => void;
  #earlierUsage: Usage | undefined;
  #latest: UsageProgress | undefined;
  /** The response during which the cap was reached. */
  #lastAllowedResponse: string | undefined;

  constructor(
    budget: Order['budget'],
    send: (usage: Usage, model: string | undefined) => Promise<{ halt: boolean } | undefined>,
    stop: () => void,
  ) {
    this.#budget = budget;
    this.#send = send;
    this.#stop = stop;
  }

  record(progress: UsageProgress): void {
    const usage = mergeUsage(this.#earlierUsage, progress.usage);
    const hasChanged = JSON.stringify(usage) !== JSON.stringify(this.usage);
    [this.#latest, this.usage] = [progress, usage];
    // The local test covers an outage of the server, and the server's covers the other turns under the same cap.
    if (usage && hasChanged) void this.#send(usage, progress.model).then((reply) => reply?.halt && this.halt());
    if (this.#lastAllowedResponse !== undefined || (usage && this.#isOverBudget(usage))) this.halt();
  }

  /** A response that needs no further model call is allowed to finish, so that its answer is not lost. */
  halt(): void {
    this.#lastAllowedResponse ??= this.#latest?.responseId ?? '';
    if (!this.#latest?.mayBeFinal || this.#latest.responseId !== this.#lastAllowedResponse) this.#stop();
  }

  /** Call when the harness has exited, with what it reported then. */
  endRun(finalUsage: Usage | undefined): void {
    if (finalUsage) this.usage = mergeUsage(this.#earlierUsage, finalUsage);
    this.#earlierUsage = this.usage;
  }

  #isOverBudget(usage: Usage): boolean {
    const { tokens, dollars, baseline } = this.#budget;
    const { increase } = computeUsageIncrease(baseline, usage);
    return (
      (tokens !== null && increase.inputTokens + increase.outputTokens >= tokens) ||
      (dollars !== null && increase.dollars >= dollars)
    );
  }
}
