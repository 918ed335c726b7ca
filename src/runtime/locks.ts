import { lockWaitMs } from '../db/database.ts';
import type { Statement } from '../db/sql.ts';
import { sql } from '../db/sql.ts';
import type { Transaction } from '../db/transaction.ts';

/**
 * Locks are taken in this order, and by ascending id within a kind. A board covers a project's items, landings, seats,
 * obligations, questions and chief; a room its members and elections; an agent its sessions, turns, requests and
 * launches; a machine its lanes and plans.
 */
const lockKinds = ['board', 'room', 'agent', 'machine'] as const;
export type LockKind = (typeof lockKinds)[number];

type LockSet = Readonly<Record<LockKind, Set<number>>>;

export const advisoryLockClasses = { board: 0x77_62_02, machine: 0x77_62_04 } as const;

function createLockSet(): LockSet {
  return { board: new Set(), room: new Set(), agent: new Set(), machine: new Set() };
}

function getLockStatement(kind: LockKind, ids: readonly number[]): Statement<never> {
  if (kind === 'room') return sql`select from watchbill.rooms where id = any(${ids}) order by id for no key update`;
  if (kind === 'agent') return sql`select from watchbill.agents where id = any(${ids}) order by id for no key update`;
  return sql`select pg_advisory_xact_lock(${advisoryLockClasses[kind]}, id) from unnest(${ids}::int[]) as id`;
}

/** Every lock that any attempt has requested. */
function getRequestedLocks(tx: Transaction): LockSet {
  return tx.memoAcrossAttempts(getRequestedLocks, createLockSet);
}

/** A retry starts by taking, in order, all the locks that the attempts before it requested. */
function getHeldLocks(tx: Transaction): LockSet {
  return tx.memo(getHeldLocks, () => {
    const held = createLockSet();
    for (const kind of lockKinds) {
      const ids = [...getRequestedLocks(tx)[kind]].sort((a, b) => a - b);
      if (ids.length > 0) tx.write(getLockStatement(kind, ids));
      for (const id of ids) held[kind].add(id);
    }
    return held;
  });
}

/**
 * Issues `lock`, a statement that locks `ids`. Waiting for a lock out of order could deadlock, so that wait fails at
 * once instead, and the transaction is retried with the lock in its place. Callers therefore need not know the order.
 */
export function withLockOrder<Result>(
  tx: Transaction,
  kind: LockKind,
  ids: readonly number[],
  lock: () => Result,
): Result {
  const held = getHeldLocks(tx);
  const newIds = ids.filter((id) => !held[kind].has(id));
  const lowestId = newIds.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
  const isOutOfOrder =
    newIds.length > 0 &&
    (held[kind].values().some((id) => id > lowestId) ||
      lockKinds.slice(lockKinds.indexOf(kind) + 1).some((laterKind) => held[laterKind].size > 0));
  recordLocks(tx, kind, newIds);
  // A host's settings are not Watchbill's to change. There, PostgreSQL's deadlock detection causes the retry.
  if (!isOutOfOrder || tx.isHosted) return lock();
  tx.write(sql`set local lock_timeout = '2ms'`);
  const result = lock();
  tx.write(sql`select set_config('lock_timeout', ${`${lockWaitMs}ms`}, true)`);
  return result;
}

/** For locks that a statement took by name or through another row, so that their ids are known only afterwards. */
export function recordLocks(tx: Transaction, kind: LockKind, ids: readonly number[]): void {
  for (const id of ids) {
    getHeldLocks(tx)[kind].add(id);
    getRequestedLocks(tx)[kind].add(id);
  }
}

export function acquireLocks(tx: Transaction, kind: LockKind, ids: readonly number[]): undefined {
  const newIds = ids.filter((id) => !getHeldLocks(tx)[kind].has(id)).sort((a, b) => a - b);
  if (newIds.length > 0) withLockOrder(tx, kind, newIds, () => tx.write(getLockStatement(kind, newIds)));
}

export function lockBoards(tx: Transaction, projectIds: readonly number[]): undefined {
  acquireLocks(tx, 'board', projectIds);
}

export function lockBoardOf(tx: Transaction, { projectId }: { readonly projectId: number }): undefined {
  lockBoards(tx, [projectId]);
}

export function holdsLock(tx: Transaction, kind: LockKind, id: number): boolean {
  return getHeldLocks(tx)[kind].has(id);
}
