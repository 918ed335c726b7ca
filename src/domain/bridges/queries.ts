import { randomInt } from 'node:crypto';
import { toIsoTimestamp } from '../../common/time.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Bot } from '../notices/bot.ts';
import { insertChannel } from '../notices/channels.ts';
import { queueDelivery } from '../notices/deliveries.ts';
import { openNotices } from '../notices/queries.ts';
import { refreshMirrors } from '../rooms/mirror.ts';
import type { Room } from '../rooms/table.ts';
import { lockRooms } from '../rooms/table.ts';
import { hashSecret } from '../tokens/queries.ts';
import type { ChatFilter } from './platform.ts';

/** A chat bound to a room. It is also a notice channel, and is identified by `channelId`. */
export interface Bridge {
  readonly channelId: string;
  readonly botId: number;
  readonly platform: Bot['platform'];
  readonly bot: string;
  readonly chatId: string;
  readonly roomId: number;
  readonly room: string;
  readonly projectId: number;
  readonly people: string[];
  readonly heldUntilMs: number | null;
  readonly lastError: string | null;
}

const selectBridges = new Fragment(`
  select channel_id, bot_id, platform, bots.name as bot, chat_id, room_id, rooms.name as room, project_id, held_until, last_error,
    array(select name from watchbill.chat_people where bot_id = bots.id order by name) as people
  from watchbill.bridges join watchbill.bots on bots.id = bot_id join watchbill.rooms on rooms.id = room_id`);

export function listBridges(tx: Transaction): Promise<Bridge[]> {
  return tx.all(sql<Bridge>`${selectBridges} order by channel_id`);
}

export function getBridge(tx: Transaction, botId: number, chatId: string): Promise<Bridge | undefined> {
  return tx.first(sql<Bridge>`${selectBridges} where bot_id = ${botId} and chat_id = ${chatId}`);
}

export async function findPerson(tx: Transaction, botId: number, userId: string): Promise<string | undefined> {
  return (
    await tx.first(
      sql<{ name: string }>`select name from watchbill.chat_people where bot_id = ${botId} and user_id = ${userId}`,
    )
  )?.name;
}

const backfillWindowMs = 86_400_000;

export function allowPerson(tx: Transaction, botId: number, userId: string, name: string): void {
  tx.write(sql`update watchbill.bots set paired_at = ${toIsoTimestamp(tx.nowMs)} where id = ${botId}`);
  // Keep the name 'owner' if the owner redeems a guest's code.
  tx.write(sql`
    insert into watchbill.chat_people as old values (${botId}, ${userId}, ${name})
    on conflict (bot_id, user_id) do update set name = case when old.name = 'owner' then old.name else excluded.name end`);
}

export async function removePerson(tx: Transaction, botId: number, name: string): Promise<boolean> {
  tx.write(sql`delete from watchbill.pairings where bot_id = ${botId} and person = ${name}`);
  return (
    (await tx.all(sql`delete from watchbill.chat_people where bot_id = ${botId} and name = ${name} returning 1`))
      .length > 0
  );
}

export interface Pairing {
  readonly botId: number;
  /** The name assigned to the user who redeems the code. */
  readonly person: string;
  /** For an owner pairing, the room to bind to the chat in which the code is redeemed. */
  readonly roomId: number | null;
  readonly withNotices: boolean;
}

const pairingTtlMs = 15 * 60_000;
/** Omits visually ambiguous letters and digits. */
const alphabet = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';

export function createPairing(tx: Transaction, { botId, person, roomId, withNotices }: Pairing): string {
  const code = Array.from({ length: 10 }, () => alphabet[randomInt(alphabet.length)]).join('');
  tx.write(
    sql`insert into watchbill.pairings values (${hashSecret(code)}, ${botId}, ${person}, ${roomId}, ${withNotices}, ${toIsoTimestamp(tx.nowMs + pairingTtlMs)})`,
  );
  return `${code.slice(0, 5)}-${code.slice(5)}`;
}

/** Extracts the code from text such as "/pair abcde-fghjk", ignoring case and surrounding punctuation. */
export function parsePairingCode(text: string): string | undefined {
  return /^\W*(?:pair|start)(?:@\w+)?\s+\W*([a-z0-9]{5})[-– ]?([a-z0-9]{5})\W*$/i
    .exec(text)
    ?.slice(1)
    .join('')
    .toUpperCase();
}

export function redeemPairing(tx: Transaction, botId: number, code: string): Promise<Pairing | undefined> {
  return tx.first(sql<Pairing>`
    delete from watchbill.pairings where hash = ${hashSecret(code)} and bot_id = ${botId} and expires_at > ${toIsoTimestamp(tx.nowMs)}
    returning bot_id, person, room_id, with_notices`);
}

/** Binds `chatId` to `roomId`. An already bound chat moves to that room and keeps its pending deliveries. */
export async function bindChat(
  tx: Transaction,
  { botId, withNotices }: Pairing,
  roomId: number,
  chatId: string,
): Promise<void> {
  const old = await getBridge(tx, botId, chatId);
  const rooms = await lockRooms(tx, [roomId, old?.roomId ?? roomId]);
  const { projectId } = rooms.find(({ id }) => id === roomId) as Room;
  const { credentials } = await tx.one(
    sql<{ credentials: Bot }>`select credentials from watchbill.bots where id = ${botId} for share`,
  );
  const kinds = withNotices ? (['outcome', 'attention'] as const) : [];
  const target = { ...credentials, kind: 'bot', chatId } as const;
  const channelId =
    old?.channelId ?? (await insertChannel(tx, { projectId, target, kinds, quietHours: null, timeZone: 'UTC' })).id;
  tx.write(sql`update watchbill.channels set project_id = ${projectId}, kinds = ${kinds} where id = ${channelId}`);
  tx.write(sql`
    insert into watchbill.bridges values (${channelId}, ${botId}, ${chatId}, ${roomId})
    on conflict (channel_id) do update set room_id = excluded.room_id`);
  for (const room of rooms) refreshMirrors(tx, room.id);
  const pendingNotices = old ? [] : await openNotices(tx, projectId, kinds);
  if (pendingNotices.length > 0) queueDelivery(tx, channelId, pendingNotices);
}

/** Call before deleting the channel. No-op if `channelId` is not a bridge. */
export async function unbindChat(tx: Transaction, channelId: string): Promise<void> {
  const bridge = (await listBridges(tx)).find((candidate) => candidate.channelId === channelId);
  if (!bridge) return;
  await lockRooms(tx, [bridge.roomId]);
  tx.write(sql`delete from watchbill.bridges where channel_id = ${channelId}`);
  refreshMirrors(tx, bridge.roomId);
}

/**
 * Returns the agent message that a reply to `messageId` targets: `messageId` if an agent wrote it, otherwise its
 * `answer_id`.
 */
export async function findReplyTarget(tx: Transaction, messageId: string, roomId: number): Promise<string | undefined> {
  const row = await tx.first(sql<{ id: string | null }>`
    select case when author_kind = 'agent' then id else answer_id end as id from watchbill.messages where id = ${messageId} and room_id = ${roomId}`);
  return row?.id ?? undefined;
}

/** Excludes messages older than the last pairing, because their author may have been unauthorized at that time. */
export function getChatFilter(tx: Transaction, botId: number): Promise<ChatFilter> {
  return tx.one(sql<ChatFilter>`
    select array(select chat_id from watchbill.bridges where bot_id = ${botId}) as chat_ids,
      greatest((select paired_at from watchbill.bots where id = ${botId}), ${toIsoTimestamp(tx.nowMs - backfillWindowMs)}) as since`);
}
