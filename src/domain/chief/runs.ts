import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { lockActor, sendEvent } from '../../runtime/actor.ts';
import { lockBoardOf } from '../../runtime/locks.ts';
import { Table } from '../../runtime/table.ts';
import { defineComputedTimer } from '../../runtime/timers.ts';
import type { Project } from '../projects/queries.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import type { Run, RunEvent } from './state.ts';
import { transitionRun } from './state.ts';
import { getChiefWorkflow } from './workflow.ts';

export const runTable: Table<Run> = new Table<Run>({
  name: 'chief_runs',
  immutable: ['projectId', 'generation', 'brain', 'offers', 'targets', 'startedAtMs'],
  mutable: ['status', 'deadlineAtMs', 'endedAtMs', 'verdicts', 'effect', 'wasUncertain', 'error', 'messageId'],
  timers: [defineComputedTimer<Run>(() => true, getChiefWorkflow)],
});

const runActor: Actor<Run, RunEvent> = {
  table: runTable,
  transition: transitionRun,
  lock: lockBoardOf,
  getPolicy: getProjectPolicy,
};

const hourMs = 3_600_000;

export function sendRunEvent(tx: Transaction, run: Run, event: RunEvent): Promise<void> {
  return sendEvent(tx, runActor, run, event);
}

export function lockRun(tx: Transaction, run: Run): Promise<Run> {
  return lockActor(tx, runActor, run);
}

export function findActiveRun(tx: Transaction, projectId: number): Promise<Run | undefined> {
  return tx.first(sql<Run>`
    select ${runTable.columns} from watchbill.chief_runs where project_id = ${projectId} and ended_at is null and brain <> 'owner'`);
}

/** Newest first. */
export function listRuns(tx: Transaction, projectId: number, beforeId: number, limit: number): Promise<Run[]> {
  return tx.all(sql<Run>`
    select ${runTable.columns} from watchbill.chief_runs where project_id = ${projectId} and id < ${beforeId} order by id desc limit ${limit}`);
}

/**
 * Returns the earliest start of the next run: just over an hour after the oldest of the last `chief.runsPerHour` runs.
 */
export async function getBudgetResetTime(tx: Transaction, { id, policy }: Project): Promise<number> {
  const oldest = await tx.first(sql<Pick<Run, 'startedAtMs'>>`
    select started_at from watchbill.chief_runs where project_id = ${id} and brain <> 'owner'
    order by started_at desc offset ${policy['chief.runsPerHour'] - 1} limit 1`);
  return oldest ? oldest.startedAtMs + hourMs + 1 : 0;
}
