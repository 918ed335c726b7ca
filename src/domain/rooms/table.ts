import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { withLockOrder } from '../../runtime/locks.ts';
import { Table } from '../../runtime/table.ts';
import { findTrackedRow, trackRows } from '../../runtime/unit-of-work.ts';
import type { Mirror } from './mirror.ts';

export interface RoomSettings {
  readonly routing: 'one-of-us' | 'each';
  readonly catchUp: 'backlog' | 'wake';
}

/** The row lock serializes the room's messages, and also protects its members and elections. */
export interface Room extends RoomSettings {
  readonly id: number;
  readonly projectId: number;
  readonly name: string;
  /** Recent human authors. A message addressed only to one of them wakes no agent. */
  readonly people: readonly string[];
  readonly lastSeq: number;
  readonly mirrors: readonly Mirror[];
}

export const roomTable: Table<Room> = new Table<Room>({
  name: 'rooms',
  immutable: ['projectId', 'name', 'mirrors'],
  mutable: ['routing', 'catchUp', 'people', 'lastSeq'],
});

export async function lockRooms(tx: Transaction, ids: readonly number[]): Promise<Room[]> {
  const unlockedIds = ids.filter((id) => !findTrackedRow(tx, roomTable, id));
  if (unlockedIds.length > 0) {
    const rooms = await withLockOrder(tx, 'room', unlockedIds, () =>
      tx.all(
        sql<Room>`select ${roomTable.columns} from watchbill.rooms where id = any(${unlockedIds}) order by id for no key update`,
      ),
    );
    trackRows(tx, roomTable, rooms);
  }
  return ids.flatMap((id) => findTrackedRow(tx, roomTable, id) ?? []);
}

export async function lockRoom(tx: Transaction, id: number): Promise<Room> {
  const [room] = await lockRooms(tx, [id]);
  if (!room) throw new Error(`Room ${id} has no row.`);
  return room;
}
