import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';

export const noteKinds = ['note', 'outcome', 'blocked', 'answer', 'event'] as const;

export interface Note {
  readonly kind: (typeof noteKinds)[number];
  readonly author: string;
  readonly text: string;
}

export function addNote(tx: Transaction, itemId: number, { kind, author, text }: Note): void {
  tx.write(sql`
    insert into watchbill.notes (item_id, kind, author, text, created_at)
    values (${itemId}, ${kind}, ${author}, ${text}, ${toIsoTimestamp(tx.nowMs)})`);
}

/** Adds a system-authored entry to the item's history. */
export function noteEvent(tx: Transaction, itemId: number, text: string): void {
  addNote(tx, itemId, { kind: 'event', author: 'watchbill', text });
}

/** Oldest first. */
export async function getLatestNotes(
  tx: Transaction,
  itemId: number,
  limit: number,
): Promise<(Note & { createdAtMs: number })[]> {
  const notes = await tx.all(sql<Note & { createdAtMs: number }>`
    select kind, author, text, created_at from watchbill.notes where item_id = ${itemId} order by id desc limit ${limit}`);
  return notes.reverse();
}

export async function findLastOutcome(tx: Transaction, itemId: number): Promise<string | undefined> {
  const note = await tx.first(
    sql<{
      text: string;
    }>`select text from watchbill.notes where item_id = ${itemId} and kind = 'outcome' order by id desc limit 1`,
  );
  return note?.text;
}
