import { projectNames } from '../fleet.ts';
import type { World } from '../world.ts';
import type { Oracle } from './oracle.ts';

const dayMs = 86_400_000;

function listDailyKeys(oracle: Oracle, wakeId: string): Record<string, string> {
  const { agent, project } = oracle.ledger.wakes.get(wakeId) ?? {};
  const day = Math.floor(oracle.getNowMs() / dayMs);
  return {
    'budget.agentTokensPerDay': `${day} agent ${agent}`,
    'budget.projectTokensPerDay': `${day} project ${project}`,
  };
}

/** `tokenCount` is the turn's total so far. A concurrent report may have lost to the turn's end, and not be booked. */
export function recordUsage(oracle: Oracle, wakeId: string, tokenCount: number, isConcurrent: boolean): void {
  const { turnTokens, dailyTokens } = oracle.ledger;
  const booked = turnTokens.getOrInsert(wakeId, { min: 0, max: 0, isFinal: false });
  if (!isConcurrent && !booked.isFinal) {
    for (const key of Object.values(listDailyKeys(oracle, wakeId)))
      dailyTokens.set(key, (dailyTokens.get(key) ?? 0) + Math.max(0, tokenCount - booked.max));
    booked.min = Math.max(booked.min, tokenCount);
  }
  if (isConcurrent || !booked.isFinal) booked.max = Math.max(booked.max, tokenCount);
}

/** The key of a daily token cap that the wake's agent or project has certainly reached. */
export function findReachedCap(oracle: Oracle, wakeId: string): string | undefined {
  const { wakes, chiefAgents, turnLimits, dailyTokens } = oracle.ledger;
  const wake = wakes.get(wakeId);
  if (!wake || chiefAgents.has(wake.agent)) return undefined;
  return Object.entries(listDailyKeys(oracle, wakeId)).find(
    ([policyKey, key]) =>
      (dailyTokens.get(key) ?? 0) >= (turnLimits.get(`${wake.project} ${policyKey}`) ?? Number.POSITIVE_INFINITY),
  )?.[0];
}

export async function checkBookedUsage({ owner, oracle }: World): Promise<void> {
  let bookedCount = 0;
  for (const project of projectNames) {
    const { modelUsage } = await owner.recap.get({
      project,
      since: new Date(oracle.getNowMs() - 60 * dayMs).toISOString(),
    });
    for (const { purpose, inputTokens, outputTokens } of modelUsage)
      if (purpose.startsWith('agent/')) bookedCount += inputTokens + outputTokens;
  }
  const reports = [...oracle.ledger.turnTokens.values()];
  const [min = 0, max = 0] = (['min', 'max'] as const).map((bound) =>
    reports.reduce((sum, report) => sum + report[bound], 0),
  );
  if (bookedCount < min || bookedCount > max)
    oracle.report('usage-booked', `${bookedCount} tokens are booked, and ${min} to ${max} were reported`);
}
