import type { Policy, PolicyKey } from '../projects/policy.ts';

export const metrics = ['tokens', 'dollars'] as const;
export type Metric = (typeof metrics)[number];
export type Amounts = Readonly<Record<Metric, number>>;
export type LimitScope = keyof typeof capKeys;

/** One cap on tokens or dollars, and what is left of it. */
export interface Limit {
  readonly scope: LimitScope;
  readonly metric: Metric;
  readonly key: (typeof capKeys)[LimitScope][Metric];
  readonly cap: number;
  readonly remaining: number;
}

const projectKeys = { tokens: 'budget.projectTokensPerDay', dollars: 'budget.projectDollarsPerDay' } as const;

const capKeys = {
  project: projectKeys,
  agent: { tokens: 'budget.agentTokensPerDay', dollars: 'budget.agentDollarsPerDay' },
  item: { tokens: 'budget.itemTokens', dollars: 'budget.itemDollars' },
  message: projectKeys,
} as const satisfies Record<string, Record<Metric, PolicyKey>>;

export const noUsage: Amounts = { tokens: 0, dollars: 0 };

/** The caps that `policy` sets for `scope`, less `used`. */
export function listLimits(policy: Policy, scope: LimitScope, used: Amounts): Limit[] {
  const share = scope === 'message' ? policy['budget.messageSharePercent'] / 100 : 1;
  return metrics.flatMap((metric) => {
    const key = capKeys[scope][metric];
    const value = policy[key];
    // A share of everything is the project's own cap.
    if (value === 'none' || (scope === 'message' && (share >= 1 || value === 0))) return [];
    return [{ scope, metric, key, cap: value * share, remaining: Math.max(0, value * share - used[metric]) }];
  });
}

export function hasLimit(policy: Policy, scope: LimitScope): boolean {
  return listLimits(policy, scope, noUsage).length > 0;
}

export function isReached({ remaining }: Limit): boolean {
  return remaining === 0;
}

/** What is left of `metric` under the tightest of `limits`, or null if none caps it. */
export function getRemaining(limits: readonly Limit[], metric: Metric): number | null {
  const amounts = limits.filter((limit) => limit.metric === metric).map(({ remaining }) => remaining);
  return amounts.length > 0 ? Math.min(...amounts) : null;
}
