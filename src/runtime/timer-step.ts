import type { Transaction } from '../db/transaction.ts';
import type { WorkflowLabels } from './outbox.ts';

/** What a workflow learns from one step. It reaches Temporal, so it holds names and times, never anyone's text. */
export interface TimerStepResult {
  /** A delay rather than a deadline, because Temporal keeps its own clock. Null when nothing is left to wait for. */
  readonly delayMs: number | null;
  /** What the timer is for, in a few words. */
  readonly waitingFor: string;
  readonly labels: WorkflowLabels;
  /** Shown in the Temporal UI and returned by the `status` query. */
  readonly facts: Readonly<Record<string, string>>;
}

export const noPendingTimer: TimerStepResult = { delayMs: null, waitingFor: 'nothing', labels: {}, facts: {} };

export type Transact = <Result>(
  work: (tx: Transaction) => Promise<Result>,
  options?: { isSnapshot?: boolean },
) => Promise<Result>;
