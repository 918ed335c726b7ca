import {
  condition,
  continueAsNew,
  defineQuery,
  defineSignal,
  type LocalActivityOptions,
  setCurrentDetails,
  setHandler,
  upsertMemo,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type { TimerStepResult } from '../activities/timers.ts';
import { deadlineAttribute, toDeadlineAttributes, toKeywordAttributes } from './labels.ts';

export type Facts = TimerStepResult['facts'];

/** It has no payload and means "read the row again", so a repeated or late signal is harmless. */
const changedSignal = defineSignal('changed');
const statusQuery = defineQuery<Facts>('status');

// A step is one short transaction, so it runs as a local activity, without a round trip through the server.
// Attempts are unlimited: a database outage may delay a deadline, but never drop it.
export const timerStepOptions: LocalActivityOptions = {
  startToCloseTimeout: '30 seconds',
  retry: { initialInterval: '250 milliseconds', maximumInterval: '5 seconds' },
};

// A worker's native memory grows with the history of each run that it has cached, and Temporal suggests a new run
// only at 4,096 events. Under light traffic that came to 7 MiB a minute.
const eventsPerRun = 250;

/** Runs `runStep`, sleeps until its deadline or a signal, and repeats. Returns the last step's facts for the UI. */
export async function runTimerLoop(
  subject: string,
  runStep: (subject: string) => Promise<TimerStepResult>,
): Promise<Facts> {
  let isChanged = false;
  let facts: Facts = {};
  setHandler(changedSignal, () => {
    isChanged = true;
  });
  setHandler(statusQuery, () => facts);

  while (workflowInfo().historyLength < eventsPerRun && !workflowInfo().continueAsNewSuggested) {
    // Cleared before the step, so that a signal that arrives during it causes another step.
    isChanged = false;
    const result = await runStep(subject);
    facts = result.facts;
    publishFacts(result);
    publishLabels(result);
    if (isChanged) continue;
    if (result.delayMs === null) return facts;
    await condition(() => isChanged, Math.max(1, result.delayMs), { summary: `Waiting for ${result.waitingFor}` });
  }
  return continueAsNew(subject);
}

function publishFacts({ facts }: TimerStepResult): void {
  const formatCode = (value: string): string => `\`${value.replaceAll('`', "'")}\``;
  setCurrentDetails(
    Object.entries(facts)
      .map(([name, value]) => `- ${name}: ${formatCode(value)}`)
      .join('\n'),
  );

  // The details need a worker, and the memo does not. Only a run that started with a memo updates it.
  const { memo } = workflowInfo();
  const holders = facts.holders ?? '';
  if (memo?.lineup !== undefined && memo.holders !== holders) upsertMemo({ holders });
}

/** A workflow is started with only the search attributes that its namespace has, and adds no others. */
function publishLabels({ labels }: TimerStepResult): void {
  const current = workflowInfo().typedSearchAttributes;
  if (!current.getAll().some(({ key }) => key.name.startsWith('Watchbill'))) return;
  const updates = [
    ...toKeywordAttributes(labels),
    ...(current.get(deadlineAttribute) ? toDeadlineAttributes(labels) : []),
  ].filter(({ key, value }) => current.get(key)?.valueOf() !== value?.valueOf());
  if (updates.length > 0) upsertSearchAttributes(updates);
}
