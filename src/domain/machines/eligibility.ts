import type { Machine, Plan } from './queries.ts';

export const obstacles = ['unreachable', 'disabled', 'plan-exhausted', 'no-lane'] as const;

/**
 * Polling fallback: the end of a turn or session signals waiting agents, but an ended claim or withdrawn mail does not.
 */
const laneRetryMs = 60_000;

export interface Obstacle {
  readonly reason: (typeof obstacles)[number];
  /** The description, including the remedy. */
  readonly text: string;
  readonly untilMs?: number;
}

export interface MachineRoute {
  readonly machine: Machine;
  readonly plan: Plan;
  readonly connected: boolean;
  /** The number of occupied lanes that do not block this launch, such as those of idle sessions. */
  readonly spareLanes: number;
}

/**
 * Returns what blocks a launch or resume on this machine and surface, if anything. Shared by previews, launches and
 * reports.
 */
export function findLaunchBlocker(
  { machine, plan, connected, spareLanes }: MachineRoute,
  nowMs: number,
): Obstacle | undefined {
  const { name, readings, lanesUsed } = machine;
  if (!connected)
    return {
      reason: 'unreachable',
      text: `no relay on ${name} has a command of that kind for it; see \`watchbill doctor\` there`,
    };
  if (plan.disabledFor !== null) {
    const remedy = `\`watchbill machine enable ${name} ${plan.surface}\``;
    return {
      reason: 'disabled',
      text: `${plan.surface} is disabled on ${name} (${plan.disabledFor}); ${remedy} ends that`,
    };
  }
  const untilMs = plan.exhaustedUntilMs ?? 0;
  if (nowMs < untilMs) {
    return {
      reason: 'plan-exhausted',
      untilMs,
      text: `the ${plan.surface} plan on ${name} is spent until ${new Date(untilMs).toISOString()}`,
    };
  }
  const lanes = readings?.lanes ?? 0;
  if (lanesUsed - spareLanes >= lanes) {
    return {
      reason: 'no-lane',
      untilMs: nowMs + laneRetryMs,
      text: `${name} has ${lanesUsed} of ${lanes} lanes in use; raise WATCHBILL_LANES there, or end a session`,
    };
  }
  return undefined;
}
