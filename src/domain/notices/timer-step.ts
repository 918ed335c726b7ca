import type { Context } from '../../runtime/operation.ts';
import type { TimerStepResult } from '../../runtime/timer-step.ts';
import { noPendingTimer, type Transact } from '../../runtime/timer-step.ts';
import { dayMs } from '../projects/queries.ts';
import { beginAttempt, finishAttempt } from './notifier.ts';

/** Makes one attempt, if one is due. No transaction is open while the channel is being called. */
export async function processChannelTimer(
  transact: Transact,
  channelId: string,
  { sendParcel }: Context,
): Promise<TimerStepResult> {
  let step = await transact((tx) => beginAttempt(tx, channelId));
  if (step.kind === 'send') {
    const attempt = step;
    const result = await sendParcel(attempt.target, attempt.parcel);
    step = await transact((tx) => finishAttempt(tx, attempt, result));
  }
  switch (step.kind) {
    case 'removed':
      return noPendingTimer;
    case 'idle':
      return { delayMs: dayMs, waitingFor: 'a notice', labels: {}, facts: { state: 'idle' } };
    case 'wait':
      return {
        delayMs: step.delayMs,
        waitingFor: 'the next attempt',
        labels: {},
        facts: { state: 'waiting', failures: String(step.failures) },
      };
  }
}
