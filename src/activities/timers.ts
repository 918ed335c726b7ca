import { Context as Activity } from '@temporalio/activity';
import { runTimerStep } from '../domain/timer-steps.ts';
import { runUpkeep } from '../domain/upkeep/upkeep.ts';
import type { Context } from '../runtime/operation.ts';
import type { TimerStepResult } from '../runtime/timer-step.ts';

export type { WorkflowLabels } from '../runtime/outbox.ts';
export type { TimerStepResult };

export interface TimerActivities {
  /** Safe to retry: a step commits with its new deadline, so a second attempt finds nothing due. */
  advanceElection(messageId: string): Promise<TimerStepResult>;
  /** Safe to retry: an attempt or an expiry commits with the state that stops it from being due again. */
  tendAgent(name: string): Promise<TimerStepResult>;
  /** Safe to retry: an attempt holds its channel, and a repeat after a crash carries the same delivery id. */
  deliverNotice(channelId: string): Promise<TimerStepResult>;
  /** Safe to retry: a run is recorded before its brain is called, so a second attempt waits for it and calls nothing. */
  stepChief(project: string): Promise<TimerStepResult>;
  /** Safe to retry: a launch closes once. */
  watchLaunch(id: string): Promise<TimerStepResult>;
  /** Safe to retry: it only reads from GitHub, and a landing ends once. */
  followLanding(ref: string): Promise<TimerStepResult>;
  /** Safe to retry: a finding has one obligation, and a digest replaces the last. */
  composeReport(reader: string): Promise<TimerStepResult>;
  /** Safe to retry: it deletes expired rows and signals overdue workflows, and both are idempotent. */
  keepUp(): Promise<boolean>;
}

const heartbeatMs = 3_000;

export function createTimerActivities(context: Context): TimerActivities {
  return {
    advanceElection: (subject) => runTimerStep(context, { kind: 'election', subject }),
    tendAgent: (subject) => runTimerStep(context, { kind: 'agent', subject }),
    deliverNotice: (subject) => runTimerStep(context, { kind: 'notifier', subject }),
    watchLaunch: (subject) => runTimerStep(context, { kind: 'launch', subject }),
    followLanding: (subject) => runTimerStep(context, { kind: 'landing', subject }),
    composeReport: (subject) => runTimerStep(context, { kind: 'report', subject }),
    async stepChief(subject) {
      const activity = Activity.current();
      const beating = setInterval(() => activity.heartbeat(), heartbeatMs);
      return runTimerStep(context, { kind: 'chief', subject }, activity.cancellationSignal).finally(() =>
        clearInterval(beating),
      );
    },
    keepUp: () => runUpkeep(context.database),
  };
}
