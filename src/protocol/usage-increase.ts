import type { TokenCounts, Usage } from './turn.ts';

/** What `sessions.usage` holds: the harness's running totals as of the session's last turn. */
export interface UsageTotals extends UsageAmounts {
  /**
   * The part that was added from per-turn usage since the last cumulative reading. If that turn died, the harness may or
   * may not have kept it in its own totals.
   */
  unconfirmed?: UsageAmounts | undefined;
}

type UsageAmounts = Pick<Usage, 'inputTokens' | 'outputTokens' | 'dollars'>;

const zeroTokens: TokenCounts = { inputTokens: 0, outputTokens: 0 };

export function addTokens(first: TokenCounts = zeroTokens, second: TokenCounts = zeroTokens, sign = 1): TokenCounts {
  return {
    inputTokens: first.inputTokens + sign * second.inputTokens,
    outputTokens: first.outputTokens + sign * second.outputTokens,
  };
}

function sumTokens({ inputTokens, outputTokens }: TokenCounts): number {
  return inputTokens + outputTokens;
}

function isBelow(reading: TokenCounts, total: TokenCounts): boolean {
  // The two counts reset together, so a fall in either makes both new.
  return reading.inputTokens < total.inputTokens || reading.outputTokens < total.outputTokens;
}

function computeTokenIncrease(
  baseline: TokenCounts,
  unconfirmed: TokenCounts,
  usage: Usage,
): { increase: TokenCounts; total: TokenCounts } {
  if (!usage.cumulative.includes('tokens'))
    return { increase: addTokens(zeroTokens, usage), total: addTokens(baseline, usage) };
  // Without `readings`, zero comes from a turn that failed at once. As a baseline it would book the conversation again.
  const readings =
    usage.readings?.filter((reading) => 'inputTokens' in reading) ?? (sumTokens(usage) > 0 ? [usage] : []);
  const isUnconfirmedLost = readings[0] !== undefined && isBelow(readings[0], baseline);
  let [increase, total] = [zeroTokens, isUnconfirmedLost ? addTokens(baseline, unconfirmed, -1) : baseline];
  for (const reading of readings) {
    increase = addTokens(increase, isBelow(reading, total) ? reading : addTokens(reading, total, -1));
    total = reading;
  }
  // A total that restarts with each process and then passes `baseline` shows no reset, but `turnTokens` reveals it.
  const { turnTokens = zeroTokens } = usage;
  return { increase: sumTokens(turnTokens) > sumTokens(increase) ? turnTokens : increase, total };
}

function computeDollarIncrease(
  baseline: number,
  unconfirmed: number,
  usage: Usage,
): { increase: number; total: number } {
  if (!usage.cumulative.includes('dollars')) return { increase: usage.dollars, total: baseline + usage.dollars };
  const readings = usage.readings?.filter((reading) => 'dollars' in reading) ?? (usage.dollars > 0 ? [usage] : []);
  let [increase, total] = [0, (readings[0]?.dollars ?? baseline) < baseline ? baseline - unconfirmed : baseline];
  for (const { dollars } of readings) {
    increase += dollars < total ? dollars : dollars - total;
    total = dollars;
  }
  return { increase, total };
}

/** Returns what a turn added to the session's totals `baseline`, and the totals to store for the next turn. */
export function computeUsageIncrease(
  baseline: UsageTotals | null,
  usage: Usage,
): { increase: UsageTotals; totals: UsageTotals } {
  const earlier = baseline?.unconfirmed ?? { ...zeroTokens, dollars: 0 };
  const tokens = computeTokenIncrease(baseline ?? zeroTokens, earlier, usage);
  const dollars = computeDollarIncrease(baseline?.dollars ?? 0, earlier.dollars, usage);
  // A cumulative metric without a reading returns `baseline` unchanged, and confirms nothing.
  const keptTokens = tokens.total === baseline ? addTokens(zeroTokens, earlier) : zeroTokens;
  const keptDollars = dollars.total === baseline?.dollars ? earlier.dollars : 0;
  const unconfirmed = {
    ...(usage.cumulative.includes('tokens') ? keptTokens : addTokens(earlier, usage)),
    dollars: usage.cumulative.includes('dollars') ? keptDollars : earlier.dollars + usage.dollars,
  };
  return {
    increase: {
      inputTokens: Math.round(tokens.increase.inputTokens),
      outputTokens: Math.round(tokens.increase.outputTokens),
      dollars: dollars.increase,
    },
    totals: {
      inputTokens: tokens.total.inputTokens,
      outputTokens: tokens.total.outputTokens,
      dollars: dollars.total,
      ...(sumTokens(unconfirmed) + unconfirmed.dollars > 0 && { unconfirmed }),
    },
  };
}
