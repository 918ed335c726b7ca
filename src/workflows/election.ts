import { proxyLocalActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';
import { type Facts, runTimerLoop, timerStepOptions } from './timer-loop.ts';

const { advanceElection } = proxyLocalActivities<TimerActivities>({
  ...timerStepOptions,
  summary: 'Advance the lease if it is due',
});

/** Waits out each lease, then the whole room's, until the message is answered or the owner is told. */
export function election(messageId: string): Promise<Facts> {
  return runTimerLoop(messageId, advanceElection);
}
