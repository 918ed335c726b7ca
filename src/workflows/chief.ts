import { proxyActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';
import { type Facts, runTimerLoop, timerStepOptions } from './timer-loop.ts';

// Not a local activity, because a model call may take minutes. A failed run is recorded in its row and is no
// failure of the activity, so these retries are for the database and for a lost worker.
const { stepChief } = proxyActivities<TimerActivities>({
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '15 seconds',
  retry: timerStepOptions.retry,
  summary: 'Start a run, or follow up the active one',
});

/** Waits for a project's next due obligation, budget slot or run deadline, for ever. */
export function chief(project: string): Promise<Facts> {
  return runTimerLoop(project, stepChief);
}
