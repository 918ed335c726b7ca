import { randomInt } from 'node:crypto';

/** An id such as `msg_mxf3k2a91q7zr4c0b`. It starts with a timestamp, so new rows are adjacent in an index. */
export function createId(prefix: string, nowMs: number): string {
  return `${prefix}_${nowMs.toString(36)}${randomInt(36 ** 9)
    .toString(36)
    .padStart(9, '0')}`;
}

/** Every id that was made at `ms` or later sorts at or after this. */
export function getFirstIdAt(prefix: string, ms: number): string {
  return `${prefix}_${getIdTimeMs(ms)}`;
}

export function getIdTimeMs(ms: number): string {
  return Math.max(0, Math.floor(ms)).toString(36).padStart(8, '0');
}

/** An item's id as people and agents see it. */
export function formatItemRef(itemId: number): string;
export function formatItemRef(itemId: number | null): string | null;
export function formatItemRef(itemId: number | null): string | null {
  return itemId === null ? null : `WB-${itemId}`;
}
