import { proxyActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';
import { type Facts, runTimerLoop, timerStepOptions } from './timer-loop.ts';

// Not a local activity, because it waits on GitHub. A failed read is recorded in the row, and is no failure here.
const { followLanding } = proxyActivities<TimerActivities>({
  startToCloseTimeout: '30 seconds',
  retry: timerStepOptions.retry,
  summary: 'Read the pull request, or see whether the relay is late',
});

/** Waits for each read of an item's pull request, or for its relay's check, until it is merged or closed. */
export function landing(ref: string): Promise<Facts> {
  return runTimerLoop(ref, followLanding);
}
