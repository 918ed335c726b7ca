import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Message } from '../messages/queries.ts';
import type { Bot } from '../notices/bot.ts';
import { queueLine } from '../notices/deliveries.ts';

export interface Mirror {
  readonly channelId: string;
  readonly platform: Bot['platform'];
}

/**
 * Gets or sets the transaction's source channel. `mirrorMessage` skips it, as it already shows the person's message.
 */
export function getPostSource(tx: Transaction, channelId?: string): { channelId?: string } {
  const origin = tx.memo(getPostSource, (): { channelId?: string } => ({}));
  return Object.assign(origin, channelId && { channelId });
}

/** Queues a room message for each bound chat, prefixed with its author. */
export function mirrorMessage(
  tx: Transaction,
  mirrors: readonly Mirror[],
  { id, author, authorKind, text, replyTo }: Message,
): void {
  for (const mirror of mirrors) {
    if (authorKind === 'person' && mirror.channelId === getPostSource(tx).channelId) continue;
    queueLine(tx, mirror, {
      text: `${authorKind === 'system' ? 'Watchbill' : author}: ${text}`,
      messageId: id,
      answers: replyTo,
      replyTo: null,
    });
  }
}

/** Denormalizes the bound chats into `rooms.mirrors`, so that posting needs no extra query. */
export function refreshMirrors(tx: Transaction, roomId: number): void {
  tx.write(sql`
    update watchbill.rooms set mirrors = (
      select coalesce(jsonb_agg(jsonb_build_object('channelId', channel_id, 'platform', platform)), '[]')
      from watchbill.bridges join watchbill.bots on bots.id = bot_id where room_id = ${roomId}
    ) where id = ${roomId}`);
}
