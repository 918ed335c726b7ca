import { proxyLocalActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';
import { type Facts, runTimerLoop, timerStepOptions } from './timer-loop.ts';

const { tendAgent } = proxyLocalActivities<TimerActivities>({
  ...timerStepOptions,
  summary: 'Tend its mail, claims and invitations',
});

/** Waits for an agent's earliest deadline, and ends when it has none. */
export function agent(name: string): Promise<Facts> {
  return runTimerLoop(name, tendAgent);
}
