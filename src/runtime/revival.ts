import type { Transaction } from '../db/transaction.ts';
import { listDueWorkflows } from '../domain/waits/queries.ts';
import { queueSignal } from './outbox.ts';

/** Signals every workflow that has a deadline before `beforeMs`, which starts any that is missing. */
export async function reviveWorkflows(tx: Transaction, beforeMs: number): Promise<void> {
  for (const workflow of await listDueWorkflows(tx, beforeMs)) queueSignal(tx, workflow, 'signal');
}
