import type { Transaction } from '../../db/transaction.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { Table } from '../../runtime/table.ts';
import { defineComputedTimer } from '../../runtime/timers.ts';
import { findTrackedRow, insertRow, trackRow, updateRow } from '../../runtime/unit-of-work.ts';
import type { Power } from './decisions.ts';
import { powers } from './decisions.ts';
import { getChiefWorkflow } from './workflow.ts';

export const brains = ['rules', 'model', 'agent', 'off'] as const;

/** A project's reviewer role. */
export interface Chief {
  /** Equal to the project id. */
  readonly id: number;
  readonly brain: (typeof brains)[number];
  readonly agentId: number | null;
  readonly authority: readonly Power[];
  /** Incremented on each rotation and each change of `brain` or `authority`. */
  readonly generation: number;
  /** The number of runs in this generation. */
  readonly wakes: number;
  /** The session of an agent brain. */
  readonly sessionId: string | null;
  /** Counts of consecutive failed runs, and of consecutive successful runs with no effect. */
  readonly failedRuns: number;
  readonly idleRuns: number;
  /** Due obligations are delayed until this time by the active run, the hourly budget or the batching window. */
  readonly heldUntilMs: number | null;
}

const chiefTable = new Table<Chief>({
  name: 'chiefs',
  immutable: [],
  mutable: [
    'brain',
    'agentId',
    'authority',
    'generation',
    'wakes',
    'sessionId',
    'failedRuns',
    'idleRuns',
    'heldUntilMs',
  ],
  timers: [
    defineComputedTimer<Chief>(
      () => true,
      (tx, { id }) => getChiefWorkflow(tx, { projectId: id }),
    ),
  ],
});

const defaultChief: Omit<Chief, 'id'> = {
  brain: 'rules',
  agentId: null,
  authority: powers.filter((power) => power !== 'abandon' && power !== 'assign-any'),
  generation: 1,
  wakes: 0,
  sessionId: null,
  failedRuns: 0,
  idleRuns: 0,
  heldUntilMs: null,
};

export async function getChief(tx: Transaction, projectId: number): Promise<Chief> {
  return (
    findTrackedRow(tx, chiefTable, projectId) ??
    (await tx.first(chiefTable.getSelect(projectId))) ?? { id: projectId, ...defaultChief }
  );
}

/** Acquires the project's board lock, then applies `getChanges` to the current row. */
export async function updateChief(
  tx: Transaction,
  projectId: number,
  getChanges: (chief: Chief) => Partial<Chief>,
): Promise<Chief> {
  lockBoards(tx, [projectId]);
  const stored = findTrackedRow(tx, chiefTable, projectId) ?? (await tx.first(chiefTable.getSelect(projectId)));
  const chief = stored
    ? trackRow(tx, chiefTable, stored)
    : insertRow(tx, chiefTable, { id: projectId, ...defaultChief });
  updateRow(tx, chiefTable, chief, getChanges(chief));
  return chief;
}

/** True for the brains that can usefully review an obligation already reported to the owner. */
export function usesModel({ brain }: Pick<Chief, 'brain'>): boolean {
  return brain === 'model' || brain === 'agent';
}
