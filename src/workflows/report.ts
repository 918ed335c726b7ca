import { proxyLocalActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';
import { type Facts, runTimerLoop, timerStepOptions } from './timer-loop.ts';

const { composeReport } = proxyLocalActivities<TimerActivities>({
  ...timerStepOptions,
  summary: 'Compose the report if it is due',
});

/** Composes a reader's report once each interval, and ends when it has nothing live to watch. */
export function report(reader: string): Promise<Facts> {
  return runTimerLoop(reader, composeReport);
}
