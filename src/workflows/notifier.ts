import { proxyActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';
import { type Facts, runTimerLoop, timerStepOptions } from './timer-loop.ts';

// Not a local activity, because it calls an external server. These retries are for the database: a channel's
// own failures are recorded in its row, and their backoff is this workflow's timer.
const { deliverNotice } = proxyActivities<TimerActivities>({
  startToCloseTimeout: '15 seconds',
  retry: timerStepOptions.retry,
  summary: 'Send the next notice if it is due',
});

/** Sends a channel's notices in order, and waits out its backoff and quiet hours, until it is removed. */
export function notifier(channelId: string): Promise<Facts> {
  return runTimerLoop(channelId, deliverNotice);
}
