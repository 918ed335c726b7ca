import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Bot, ChatPlace } from './bot.ts';

/** Maps a line in a bridged chat to its message or notice, so that replies are routed in both directions. */
export interface KnownLine extends ChatPlace {
  readonly messageId: string | null;
  readonly noticeIds: readonly number[];
}

/** Each limit leaves a margin for formatting. Slack needs three characters escaped as entities. */
const sizeMax: Readonly<Record<Bot['platform'], number>> = { telegram: 4_000, slack: 3_800, discord: 1_900 };

/** Parts that each fit one message, cut at a line's end or else a space where there is one nearby. */
export function splitFor(platform: Bot['platform'], text: string): string[] {
  const parts: string[] = [];
  for (let rest = text; rest.trim() !== '';) {
    let fits = 0;
    let size = 0;
    for (const character of rest) {
      size += platform === 'slack' && '&<>'.includes(character) ? 5 : character.length;
      if (size > sizeMax[platform]) break;
      fits += character.length;
    }
    const breaks = fits === rest.length ? [] : ['\n', ' '].map((mark) => rest.lastIndexOf(mark, fits - 1) + 1);
    const end = breaks.find((offset) => offset > fits / 2) ?? fits;
    parts.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return parts.filter((part) => part.trim() !== '');
}

/** Returns false for a line that is known already. */
export async function recordChatLine(
  tx: Transaction,
  channelId: string,
  { id, threadId, messageId, noticeIds }: KnownLine,
): Promise<boolean> {
  const row = await tx.first(sql`
    insert into watchbill.chat_lines values (${channelId}, ${id}, ${threadId}, ${messageId}, ${noticeIds}, ${toIsoTimestamp(tx.nowMs)})
    on conflict do nothing returning 1`);
  return row !== undefined;
}

export function linkLine(tx: Transaction, channelId: string, id: string, messageId: string): void {
  tx.write(
    sql`update watchbill.chat_lines set message_id = ${messageId} where channel_id = ${channelId} and id = ${id}`,
  );
}

export function findLine(tx: Transaction, channelId: string, id: string): Promise<KnownLine | undefined> {
  return tx.first(
    sql<KnownLine>`select id, thread_id, message_id, notice_ids from watchbill.chat_lines where channel_id = ${channelId} and id = ${id}`,
  );
}

export async function findChatLocation(
  tx: Transaction,
  channelId: string,
  messageId: string,
): Promise<ChatPlace | undefined> {
  const lines = await tx.all(sql<ChatPlace & { channelId: string }>`
    select id, thread_id, channel_id from watchbill.chat_lines where message_id = ${messageId}`);
  const line = lines.find((one) => one.channelId === channelId);
  return line && { id: line.id, threadId: line.threadId };
}
