import type { Statement } from '../db/sql.ts';
import { mergeWrites } from '../db/sql.ts';
import type { Transaction } from '../db/transaction.ts';
import type { Identified, Table } from './table.ts';

// A transaction holds one object per locked row. Changes are made to that object, and are written together before the
// next statement or the commit.

interface Entry<Row extends Identified> {
  readonly table: Table<Row>;
  readonly row: Row;
  isStored: boolean;
  isDeleted: boolean;
}

type AnyEntry = Entry<Identified>;

interface UnitOfWork {
  readonly entriesByTable: Map<unknown, Map<unknown, AnyEntry>>;
  readonly unwritten: Set<AnyEntry>;
  readonly independentWrites: Statement<unknown>[];
  /** Each changed row as it was before, or undefined if it is new. */
  readonly originals: Map<AnyEntry, Identified | undefined>;
}

function getUnitOfWork(tx: Transaction): UnitOfWork {
  return tx.memo(getUnitOfWork, () => ({
    entriesByTable: new Map(),
    unwritten: new Set(),
    independentWrites: [],
    originals: new Map(),
  }));
}

function getEntries<Row extends Identified>(tx: Transaction, table: Table<Row>): Map<unknown, Entry<Row>> {
  return getUnitOfWork(tx).entriesByTable.getOrInsertComputed(table, () => new Map()) as Map<unknown, never>;
}

export function findTrackedRow<Row extends Identified>(
  tx: Transaction,
  table: Table<Row>,
  id: Row['id'],
): Row | undefined {
  return getEntries(tx, table).get(id)?.row;
}

/** Registers a row that was read under its lock. Returns the transaction's one object for it. */
export function trackRow<Row extends Identified>(tx: Transaction, table: Table<Row>, row: Row): Row {
  return getEntries(tx, table).getOrInsert(row.id, { table, row, isStored: true, isDeleted: false }).row;
}

export function trackRows<Row extends Identified>(tx: Transaction, table: Table<Row>, rows: readonly Row[]): Row[] {
  return rows.map((row) => trackRow(tx, table, row));
}

export function insertRow<Row extends Identified>(tx: Transaction, table: Table<Row>, row: Row): Row {
  const entry = { table, row, isStored: false, isDeleted: false };
  getEntries(tx, table).set(row.id, entry);
  recordChange(tx, entry, undefined);
  return row;
}

/** Inserts `row` now, to learn the id that the database generates in place of `row.id`. */
export async function insertRowWithGeneratedId<Row extends Identified>(
  tx: Transaction,
  table: Table<Row>,
  row: Row,
): Promise<Row> {
  const entry = { table, row: { ...row, ...(await tx.one(table.getCreate(row))) }, isStored: true, isDeleted: false };
  getEntries(tx, table).set(entry.row.id, entry);
  recordChange(tx, entry, undefined, { isWritten: true });
  return entry.row;
}

/** For a row that is no actor. An actor's row changes only through `sendEvent`. */
export function updateRow<Row extends Identified>(
  tx: Transaction,
  table: Table<Row>,
  row: NoInfer<Row>,
  changes: Partial<NoInfer<Row>>,
): void {
  const entry = getEntry(tx, table, row);
  recordChange(tx, entry, { ...row });
  Object.assign(row, changes);
  entry.isDeleted = table.options.isDeleted?.(row) === true;
}

export function deleteRow<Row extends Identified>(tx: Transaction, table: Table<Row>, row: Row): void {
  const entry = getEntry(tx, table, row);
  recordChange(tx, entry, row);
  entry.isDeleted = true;
}

/** For a write that reads no tracked row, so that it can share a statement with theirs. */
export function writeIndependently(tx: Transaction, write: Statement<unknown>): void {
  const { independentWrites } = getUnitOfWork(tx);
  // One statement cannot change a row twice.
  if (independentWrites.some(({ template }) => template === write.template)) flushChanges(tx);
  independentWrites.push(write);
  tx.beforeNextStatement(() => flushChanges(tx));
}

function getEntry<Row extends Identified>(tx: Transaction, table: Table<Row>, row: Row): Entry<Row> {
  const entry = getEntries(tx, table).get(row.id);
  if (entry?.row !== row) throw new Error(`Row ${row.id} of ${table.options.name} was not read under its lock.`);
  return entry;
}

function recordChange<Row extends Identified>(
  tx: Transaction,
  entry: Entry<Row>,
  original: Row | undefined,
  { isWritten = false } = {},
): void {
  const { unwritten, originals } = getUnitOfWork(tx);
  const anyEntry = entry as unknown as AnyEntry;
  originals.getOrInsert(anyEntry, original);
  tx.defer('timers', deriveTimers, () => deriveTimers(tx));
  const trigger = entry.table.options.getTrigger?.(entry.row);
  if (trigger) tx.defer(trigger.phase, trigger.key, () => tx.handleEffect(trigger.effect));
  if (isWritten) return;
  unwritten.add(anyEntry);
  tx.beforeNextStatement(() => flushChanges(tx));
}

async function deriveTimers(tx: Transaction): Promise<void> {
  const { originals } = getUnitOfWork(tx);
  const changes = [...originals];
  originals.clear();
  for (const [{ table, row, isDeleted }, original] of changes) {
    for (const rule of table.options.timers ?? []) await rule(tx, original, isDeleted ? undefined : row);
  }
}

/** Two statements at most. Updates go first, since a row that closes may free a unique key for a new one. */
function flushChanges(tx: Transaction): void {
  const { unwritten, independentWrites } = getUnitOfWork(tx);
  const updates: Statement<unknown>[] = [];
  const inserts: Statement<unknown>[] = [];
  for (const [table, entries] of Map.groupBy(unwritten, (entry) => entry.table)) {
    const { update, insert, remove } = Object.groupBy(entries, getWriteKind);
    if (update) updates.push(table.getUpdate(update.map(({ row }) => row)));
    if (remove) updates.push(table.getDelete(remove.map(({ row }) => row)));
    if (insert) inserts.push(table.getInsert(insert.map(({ row }) => row)));
    for (const entry of entries) entry.isStored = true;
  }
  unwritten.clear();
  (inserts.length > 0 ? inserts : updates).push(...independentWrites.splice(0));
  for (const writes of [updates, inserts]) {
    // Sorted, so that a set of writes is one prepared statement whatever their order.
    if (writes.length > 0) tx.write(mergeWrites(writes.sort((a, b) => (a.template.name < b.template.name ? -1 : 1))));
  }
}

function getWriteKind({ isStored, isDeleted }: AnyEntry): 'update' | 'insert' | 'remove' {
  if (isDeleted) return 'remove';
  return isStored ? 'update' : 'insert';
}
