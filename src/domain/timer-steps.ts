import type { Transaction } from '../db/transaction.ts';
import type { Context } from '../runtime/operation.ts';
import type { WorkflowKind, WorkflowRef } from '../runtime/outbox.ts';
import { queueSignal, suppressSignals } from '../runtime/outbox.ts';
import type { TimerStepResult, Transact } from '../runtime/timer-step.ts';
import { processAgentTimers } from './agents/timer-step.ts';
import { processChiefTimers } from './chief/timer-step.ts';
import { processElectionTimer } from './elections/timer-step.ts';
import { processLandingTimer } from './landings/timer-step.ts';
import { processLaunchTimer } from './launches/timer-step.ts';
import { processChannelTimer } from './notices/timer-step.ts';
import { processReportTimer } from './reports/timer-step.ts';

type TimerStep = (
  transact: Transact,
  subject: string,
  context: Context,
  stopping?: AbortSignal,
) => Promise<TimerStepResult>;

/** Each sends the timeouts that are due for one subject, and says when to run again. */
const timerSteps: Readonly<Record<WorkflowKind, TimerStep>> = {
  election: (transact, id) => transact((tx) => processElectionTimer(tx, id)),
  agent: (transact, name) => transact((tx) => processAgentTimers(tx, name)),
  launch: (transact, id) => transact((tx) => processLaunchTimer(tx, id)),
  notifier: processChannelTimer,
  chief: processChiefTimers,
  landing: processLandingTimer,
  report: processReportTimer,
};

/** The workflow's own step, whose result tells it what changed. */
export function runTimerStep(
  context: Context,
  workflow: WorkflowRef,
  stopping?: AbortSignal,
): Promise<TimerStepResult> {
  return runStep(context, workflow, (tx) => suppressSignals(tx, workflow), stopping);
}

/** The same step on the workflow's behalf, while Temporal is unreachable. The workflow is signalled when it returns. */
export function runTimerStepAsFallback(context: Context, workflow: WorkflowRef): Promise<TimerStepResult> {
  return runStep(context, workflow, (tx) => queueSignal(tx, workflow, 'signal'));
}

/** A step that does not wait for the workflow, which is signalled only if the step brings a deadline forward. */
export function runTimerStepEarly(context: Context, workflow: WorkflowRef): Promise<TimerStepResult> {
  return runStep(context, workflow, () => undefined);
}

function runStep(
  context: Context,
  workflow: WorkflowRef,
  onBegin: (tx: Transaction) => void,
  stopping?: AbortSignal,
): Promise<TimerStepResult> {
  const transact: Transact = (work, { isSnapshot = false } = {}) =>
    context.database.transaction((tx) => {
      if (isSnapshot) tx.readSnapshot();
      else onBegin(tx);
      return work(tx);
    });
  return timerSteps[workflow.kind](transact, workflow.subject, context, stopping).finally(context.noteChange);
}
