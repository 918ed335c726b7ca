import type { Topic } from '../db/announcements.ts';
import type { Transaction } from '../db/transaction.ts';
import type { WorkflowRef } from './outbox.ts';
import { queueSignal } from './outbox.ts';
import type { Identified, TimerRule } from './table.ts';

// Timers are derived. A table names its rules, and at commit each rule compares a changed row with what it was.

type WorkflowOf<Row> = (tx: Transaction, row: Row) => WorkflowRef | Promise<WorkflowRef>;

/** The row has a workflow of its own, which starts with its first deadline and ends with its last. */
export function defineOwnTimer<Row extends Identified>(
  getDeadlineMs: (row: Row) => number | null,
  getWorkflow: WorkflowOf<Row>,
): TimerRule<Row> {
  return async (tx, before, after) => {
    const [beforeMs, afterMs] = [before ? getDeadlineMs(before) : null, after ? getDeadlineMs(after) : null];
    const row = after ?? before;
    if (!row) return;
    if (afterMs === null) {
      if (beforeMs !== null) queueSignal(tx, await getWorkflow(tx, row), 'finish');
    } else if (beforeMs === null || afterMs < beforeMs) {
      // A later deadline needs no signal: the workflow wakes at the earlier one and reads the row again.
      const workflow = await getWorkflow(tx, row);
      queueSignal(tx, workflow, !before && workflow.subject === row.id ? 'start' : 'signal');
    }
  };
}

/** A workflow that serves many rows, and stores when it will next wake. */
export interface SharedTimer {
  readonly workflow: WorkflowRef;
  readonly wakesAtMs: number | null;
  storeWakeTime(atMs: number): void;
}

/** The row shares a workflow, which is signalled only if it would wake too late for the row's deadline. */
export function defineSharedTimer<Row>(
  getDeadlineMs: (row: Row) => number | null,
  getTimer: (tx: Transaction, row: Row) => Promise<SharedTimer>,
): TimerRule<Row> {
  return async (tx, _, after) => {
    const deadlineAtMs = after && getDeadlineMs(after);
    if (after && deadlineAtMs) advanceSharedTimer(tx, await getTimer(tx, after), deadlineAtMs);
  };
}

/** As `defineSharedTimer`, for a row that has a deadline in each of several workflows. */
export function defineSharedTimers<Row>(
  listDeadlines: (tx: Transaction, row: Row) => Promise<{ timer: SharedTimer; deadlineAtMs: number }[]>,
): TimerRule<Row> {
  return async (tx, _, after) => {
    for (const { timer, deadlineAtMs } of after ? await listDeadlines(tx, after) : [])
      advanceSharedTimer(tx, timer, deadlineAtMs);
  };
}

function advanceSharedTimer(tx: Transaction, timer: SharedTimer, deadlineAtMs: number): void {
  if (timer.wakesAtMs !== null && timer.wakesAtMs <= deadlineAtMs) return;
  timer.storeWakeTime(deadlineAtMs);
  queueSignal(tx, timer.workflow, 'signal');
}

/** The workflow computes its deadline from several rows, so it is signalled whenever `isRelevant` holds of a change. */
export function defineComputedTimer<Row>(
  isRelevant: (before: Row | undefined, after: Row | undefined) => boolean,
  getWorkflow: WorkflowOf<Row>,
  /** Announced at commit, for work that should not wait for Temporal. */
  topic?: Topic,
): TimerRule<Row> {
  return async (tx, before, after) => {
    const row = after ?? before;
    if (!row || !isRelevant(before, after)) return;
    const workflow = await getWorkflow(tx, row);
    queueSignal(tx, workflow, 'signal');
    if (topic) tx.memo(`${topic.name} ${workflow.subject}`, () => tx.announce(topic, workflow.subject));
  };
}
