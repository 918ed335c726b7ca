import { toIsoTimestamp } from '../../common/time.ts';
import type { Statement } from '../../db/sql.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockActor } from '../../runtime/actor.ts';
import { lockBoardOf, lockBoards } from '../../runtime/locks.ts';
import { Table } from '../../runtime/table.ts';
import { defineComputedTimer } from '../../runtime/timers.ts';
import { findTrackedRow, trackRows } from '../../runtime/unit-of-work.ts';
import { getChiefWorkflow } from '../chief/workflow.ts';
import type { Item } from '../items/state.ts';
import type { ObligationKind } from './kinds.ts';
import type { Obligation } from './state.ts';

export const obligationTable: Table<Obligation> = new Table<Obligation>({
  name: 'obligations',
  immutable: ['projectId', 'kind', 'subject', 'createdAtMs'],
  mutable: [
    'status',
    'deadlineAtMs',
    'resolvedAtMs',
    'resolution',
    'revision',
    'evidence',
    'history',
    'heard',
    'reason',
    'finding',
    'itemIds',
    'agentId',
    'sessionId',
  ],
  timers: [defineComputedTimer<Obligation>((_, after) => after?.status === 'pending', getChiefWorkflow)],
});

const { columns } = obligationTable;

async function lockObligations(
  tx: Transaction,
  projectId: number,
  statement: Statement<Obligation>,
): Promise<Obligation[]> {
  lockBoards(tx, [projectId]);
  return trackRows(tx, obligationTable, await tx.all(statement));
}

/** The earliest deadline among all that are pending, and among those that the owner has not heard of. */
export function getEarliestDeadline(
  tx: Transaction,
  projectId: number,
): Promise<{ anyMs: number | null; unheardMs: number | null }> {
  return tx.one(sql<{ anyMs: number | null; unheardMs: number | null }>`
    select (
      select deadline_at from watchbill.obligations where project_id = ${projectId} and status = 'pending' order by deadline_at, id limit 1
    ) as any, (
      select deadline_at from watchbill.obligations where project_id = ${projectId} and status = 'pending' and heard = 'nothing'
      order by deadline_at, id limit 1
    ) as unheard`);
}

/** Most overdue first. */
export function lockDueObligations(
  tx: Transaction,
  projectId: number,
  isUnheardOnly: boolean,
  limit: number,
): Promise<Obligation[]> {
  const statement = isUnheardOnly
    ? sql<Obligation>`
        select ${columns} from watchbill.obligations
        where project_id = ${projectId} and status = 'pending' and heard = 'nothing' and deadline_at <= ${toIsoTimestamp(tx.nowMs)}
        order by deadline_at, id limit ${limit}`
    : sql<Obligation>`
        select ${columns} from watchbill.obligations
        where project_id = ${projectId} and status = 'pending' and deadline_at <= ${toIsoTimestamp(tx.nowMs)} order by deadline_at, id limit ${limit}`;
  return lockObligations(tx, projectId, statement);
}

export function lockItemObligations(
  tx: Transaction,
  { id, projectId }: Pick<Item, 'id' | 'projectId'>,
): Promise<Obligation[]> {
  return lockObligations(
    tx,
    projectId,
    sql<Obligation>`
    select ${columns} from watchbill.obligations where status = 'pending' and item_ids @> array[${id}::int]`,
  );
}

export function lockFindingObligations(tx: Transaction, projectId: number): Promise<Obligation[]> {
  return lockObligations(
    tx,
    projectId,
    sql<Obligation>`
    select ${columns} from watchbill.obligations where project_id = ${projectId} and status = 'pending' and finding is not null`,
  );
}

async function lockIfPending(tx: Transaction, unlockedRow: Obligation | undefined): Promise<Obligation | undefined> {
  const obligation = unlockedRow && (await lockActor(tx, { table: obligationTable, lock: lockBoardOf }, unlockedRow));
  return obligation?.status === 'pending' ? obligation : undefined;
}

export async function findPendingById(tx: Transaction, id: number): Promise<Obligation | undefined> {
  return lockIfPending(tx, findTrackedRow(tx, obligationTable, id) ?? (await tx.first(obligationTable.getSelect(id))));
}

export async function findPendingObligation(
  tx: Transaction,
  kind: ObligationKind,
  subject: string,
): Promise<Obligation | undefined> {
  const statement = sql<Obligation>`select ${columns} from watchbill.obligations where status = 'pending' and kind = ${kind} and subject = ${subject}`;
  return lockIfPending(tx, await tx.first(statement));
}

/** Newest first. */
export function listObligations(
  tx: Transaction,
  projectId: number,
  isPendingOnly: boolean,
  beforeId: number,
  limit: number,
): Promise<Obligation[]> {
  return tx.all(
    isPendingOnly
      ? sql<Obligation>`
          select ${columns} from watchbill.obligations
          where project_id = ${projectId} and status = 'pending' and id < ${beforeId} order by id desc limit ${limit}`
      : sql<Obligation>`
          select ${columns} from watchbill.obligations where project_id = ${projectId} and id < ${beforeId} order by id desc limit ${limit}`,
  );
}

export async function isPending(tx: Transaction, kind: ObligationKind, subject: string): Promise<boolean> {
  return (
    (await tx.first(
      sql`select from watchbill.obligations where status = 'pending' and kind = ${kind} and subject = ${subject}`,
    )) !== undefined
  );
}
