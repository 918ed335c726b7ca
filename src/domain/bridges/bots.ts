import { toIsoTimestamp } from '../../common/time.ts';
import { Topic } from '../../db/announcements.ts';
import { findDeadListeners } from '../../db/listener.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Bot } from '../notices/bot.ts';
import type { BotIdentity } from './platform.ts';

export interface BotRow {
  readonly id: number;
  readonly name: string;
  readonly credentials: Bot;
}

/** Tells the receiving process to recompute which bots it should lease. */
export const botsChanged: Topic = new Topic('bots-changed');

/** Duration of a bot lease: three watchdog intervals. */
export const holdMs = 30_000;

/** Upserts a bot. An existing bot keeps its allowed users and bound chats, and its credentials are replaced. */
export async function saveBot(tx: Transaction, bot: Bot, { id, name }: BotIdentity): Promise<BotRow> {
  const row = await tx.one(sql<BotRow>`
    insert into watchbill.bots (platform, user_id, name, credentials) values (${bot.platform}, ${id}, ${name}, ${bot})
    on conflict (platform, user_id) do update set name = excluded.name, credentials = excluded.credentials, last_error = null
    returning id, name, credentials`);
  tx.write(sql`
    update watchbill.channels c set target = ${bot}::jsonb || jsonb_build_object('kind', 'bot', 'chatId', chat_id)
    from watchbill.bridges where bot_id = ${row.id} and c.id = channel_id`);
  tx.announce(botsChanged, '');
  return row;
}

/**
 * Renews the bot leases of `processId`, and takes over those that expired or whose holder is dead. Deletes bots with no
 * bridge and no pending pairing.
 */
export async function leaseBots(tx: Transaction, processId: number): Promise<BotRow[]> {
  const hosts = await tx.all(sql<{ host: number | null }>`select host from watchbill.bots order by id`);
  if (hosts.length === 0) return [];
  const dead = await findDeadListeners(
    tx,
    hosts.flatMap(({ host }) => (host === null || host === processId ? [] : host)),
  );
  tx.write(sql`delete from watchbill.pairings where expires_at < ${toIsoTimestamp(tx.nowMs)}`);
  tx.write(sql`
    delete from watchbill.bots b where not exists (select from watchbill.bridges where bot_id = b.id)
      and not exists (select from watchbill.pairings where bot_id = b.id)`);
  return tx.all(sql<BotRow>`
    update watchbill.bots set host = ${processId}, held_until = ${toIsoTimestamp(tx.nowMs + holdMs)}
    where host is null or host = ${processId} or host = any(${dead}) or held_until < ${toIsoTimestamp(tx.nowMs)}
    returning id, name, credentials`);
}

export function recordBotError(tx: Transaction, id: number, error: string | null): void {
  tx.write(
    sql`update watchbill.bots set last_error = ${error} where id = ${id} and last_error is distinct from ${error}`,
  );
}
