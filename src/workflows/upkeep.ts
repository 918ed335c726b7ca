import { proxyActivities } from '@temporalio/workflow';
import type { TimerActivities } from '../activities/timers.ts';

const { keepUp } = proxyActivities<TimerActivities>({
  startToCloseTimeout: '1 minute',
  // The Schedule runs it again within a minute.
  retry: { maximumAttempts: 3 },
  summary: 'Delete old rows and revive lost workflows',
});

const batchesMax = 100;

export async function upkeep(): Promise<void> {
  for (let batch = 0; batch < batchesMax; batch++) {
    if (!(await keepUp())) return;
  }
}
