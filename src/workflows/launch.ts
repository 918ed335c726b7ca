import { proxyLocalActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';
import { type Facts, runTimerLoop, timerStepOptions } from './timer-loop.ts';

const { watchLaunch } = proxyLocalActivities<TimerActivities>({
  ...timerStepOptions,
  summary: 'Close the launch if it is late',
});

/** Waits for a launch's registration deadline, and ends when the launch closes. */
export function launch(id: string): Promise<Facts> {
  return runTimerLoop(id, watchLaunch);
}
