import type { APIMessage } from 'discord-api-types/v10';
import type { Bot } from '../../domain/notices/bot.ts';
import { findResource } from './discord-rest.ts';

const pageSize = 100;
const pageCountMax = 10;

/** Returns the messages of `channelIds` that are newer than `sinceMs`, oldest first. */
export async function fetchHistory(
  bot: Bot,
  channelIds: readonly string[],
  sinceMs: number,
  signal: AbortSignal,
): Promise<APIMessage[]> {
  const messages: APIMessage[] = [];
  for (const channelId of channelIds) messages.push(...(await fetchChannelHistory(bot, channelId, sinceMs, signal)));
  return messages.sort((left, right) => Number(BigInt(left.id) - BigInt(right.id)));
}

async function fetchChannelHistory(
  bot: Bot,
  channelId: string,
  sinceMs: number,
  signal: AbortSignal,
): Promise<APIMessage[]> {
  const messages: APIMessage[] = [];
  for (let pageCount = 0; pageCount < pageCountMax && messages.length === pageCount * pageSize; pageCount++) {
    const before = messages.at(-1)?.id;
    const query = new URLSearchParams({ limit: `${pageSize}`, ...(before && { before }) });
    // A deleted or hidden channel must not block the other channels.
    const page = (await findResource<APIMessage[]>(bot, `/channels/${channelId}/messages?${query}`, signal)) ?? [];
    messages.push(...page.filter(({ timestamp }) => Date.parse(timestamp) > sinceMs));
  }
  return messages;
}
