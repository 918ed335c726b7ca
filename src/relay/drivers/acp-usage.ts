import type { UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import { z } from 'zod';
import { maxReadingCount, type TokenCounts, type Usage, type UsageReading } from '../../protocol/turn.ts';
import { addTokens } from '../../protocol/usage-increase.ts';
import type { UsageProgress } from './driver.ts';

const tokenCount = z.number().min(0);
const optionalCount = tokenCount.catch(0);
const agentCounts = z.object({
  totalTokens: tokenCount.optional().catch(undefined),
  inputTokens: optionalCount,
  outputTokens: optionalCount,
  thoughtTokens: optionalCount,
  cachedReadTokens: optionalCount,
  cachedWriteTokens: optionalCount,
});
/** The schema has dropped `usage` from a prompt's response, but older agents still send it. */
const legacyResponse = z.object({ usage: agentCounts });
/** All that Gemini CLI 0.60 and earlier report. */
const geminiResponse = z.object({
  _meta: z.object({
    quota: z.object({ token_count: z.object({ input_tokens: tokenCount, output_tokens: tokenCount }) }),
  }),
});

/**
 * Derives the input count from `totalTokens`, the one count on which agents agree. `inputTokens` includes cached
 * tokens in the schema and in Gemini CLI, and excludes them in Claude's adapter.
 */
function normalizeCounts(counts: z.infer<typeof agentCounts>): TokenCounts {
  const { inputTokens, thoughtTokens, cachedReadTokens, cachedWriteTokens } = counts;
  const totalTokens = counts.totalTokens ?? inputTokens + counts.outputTokens + cachedReadTokens + cachedWriteTokens;
  // Gemini CLI adds `thoughtTokens` to the total. In the schema they are part of `outputTokens`.
  const isThoughtSeparate = totalTokens === inputTokens + counts.outputTokens + thoughtTokens;
  const outputTokens = counts.outputTokens + (isThoughtSeparate ? thoughtTokens : 0);
  return { inputTokens: Math.max(0, totalTokens - cachedReadTokens - outputTokens), outputTokens };
}

function parseResponseCounts(response: unknown): TokenCounts | undefined {
  const legacyCounts = legacyResponse.safeParse(response).data?.usage;
  if (legacyCounts) return normalizeCounts(legacyCounts);
  const geminiCounts = geminiResponse.safeParse(response).data?._meta.quota.token_count;
  return geminiCounts && { inputTokens: geminiCounts.input_tokens, outputTokens: geminiCounts.output_tokens };
}

/** The values of a running total that determine its increase: the first, the last, and those on either side of a reset. */
class TotalHistory<Value> {
  readonly values: Value[] = [];
  readonly #isReset: (previous: Value, next: Value) => boolean;

  constructor(isReset: (previous: Value, next: Value) => boolean) {
    this.#isReset = isReset;
  }

  add(value: Value): void {
    const [beforeLast, last] = [this.values.at(-2), this.values.at(-1)];
    const isLastRedundant =
      beforeLast !== undefined && last !== undefined && !this.#isReset(beforeLast, last) && !this.#isReset(last, value);
    if (isLastRedundant || this.values.length === maxReadingCount / 2) this.values.pop();
    this.values.push(value);
  }
}

/** Collects what an ACP agent reports of its usage during one turn. */
export class UsageTracker {
  readonly #tokenTotals = new TotalHistory<TokenCounts>(
    (previous, next) => next.inputTokens < previous.inputTokens || next.outputTokens < previous.outputTokens,
  );
  readonly #dollarTotals = new TotalHistory<number>((previous, next) => next < previous);
  #callTokens: TokenCounts | undefined;
  #responseTokens: TokenCounts | undefined;

  /** A null `cumulativeUsage` makes the total unknown, not zero, so the last known value remains the baseline. */
  recordTotals({ cumulativeUsage, cost }: UsageUpdate): void {
    if (cumulativeUsage) this.#tokenTotals.add(normalizeCounts(agentCounts.parse(cumulativeUsage)));
    if (cost?.currency === 'USD' && cost.amount >= 0) this.#dollarTotals.add(cost.amount);
  }

  /** Adds the counts of one `token_usage` update. */
  recordCall(usage: object): void {
    this.#callTokens = addTokens(normalizeCounts(agentCounts.parse(usage)), this.#callTokens);
  }

  recordResponse(response: unknown): void {
    const tokens = parseResponseCounts(response);
    if (tokens) this.#responseTokens = addTokens(tokens, this.#responseTokens);
  }

  /** ACP does not mark responses, so each new total stands for one. */
  getProgress(hasFinalText: boolean): UsageProgress {
    const usage = this.getUsage();
    const { inputTokens = 0, outputTokens = 0 } = this.#callTokens ?? usage ?? {};
    return {
      usage,
      model: undefined,
      responseId: String(inputTokens + outputTokens || usage?.dollars),
      mayBeFinal: hasFinalText,
    };
  }

  getUsage(): Usage | undefined {
    const [tokenTotal, dollarTotal] = [this.#tokenTotals.values.at(-1), this.#dollarTotals.values.at(-1)];
    const tokens = tokenTotal ?? this.#callTokens ?? this.#responseTokens;
    if (!tokens && dollarTotal === undefined) return undefined;
    const readings: UsageReading[] = [
      ...this.#tokenTotals.values,
      ...this.#dollarTotals.values.map((dollars) => ({ dollars })),
    ];
    return {
      inputTokens: tokens?.inputTokens ?? 0,
      outputTokens: tokens?.outputTokens ?? 0,
      dollars: dollarTotal ?? 0,
      cumulative: [
        ...(tokenTotal ? (['tokens'] as const) : []),
        ...(dollarTotal === undefined ? [] : (['dollars'] as const)),
      ],
      ...(readings.length > 0 && { readings }),
      ...(tokenTotal && this.#callTokens && { turnTokens: this.#callTokens }),
    };
  }
}
