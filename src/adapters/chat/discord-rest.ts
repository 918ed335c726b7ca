import { setTimeout as sleep } from 'node:timers/promises';
import type { Bot } from '../../domain/notices/bot.ts';
import { getApiUrl } from '../channels/bot-api.ts';
import { invalidTokenCause } from '../channels/discord.ts';
import { createOutageError, createRejectionError } from './errors.ts';
import { fetchJson } from './fetch-json.ts';

/**
 * Returns undefined for a resource that is deleted (404) or hidden from the bot (403). With a `signal`, it retries after
 * a 429's `retry_after`. Without one nothing could cancel that delay, so it throws.
 */
export async function findResource<Resource>(
  bot: Bot,
  path: string,
  signal?: AbortSignal,
): Promise<Resource | undefined> {
  // Discord may block a user agent of any other format.
  const headers = { authorization: `Bot ${bot.token}`, 'user-agent': 'DiscordBot (watchbill, 1)' };
  for (;;) {
    const { status, body } = await fetchJson<Resource & { retry_after?: number }>(
      'Discord',
      `${getApiUrl(bot)}/v10${path}`,
      { headers, signal },
    );
    // A non-JSON 403 or 404 comes from a proxy, and says nothing about the resource.
    if (body === undefined) throw createOutageError('Discord', `HTTP ${status}`);
    if (status === 200) return body;
    if (status === 403 || status === 404) return undefined;
    if (status === 401) throw createRejectionError('Discord', invalidTokenCause);
    if (status !== 429 || !signal) throw createOutageError('Discord', `HTTP ${status}`);
    await sleep((body.retry_after ?? 1) * 1_000, undefined, { signal });
  }
}

export async function getResource<Resource>(bot: Bot, path: string, signal?: AbortSignal): Promise<Resource> {
  const resource = await findResource<Resource>(bot, path, signal);
  if (resource === undefined) throw createOutageError('Discord', `${path} is forbidden or not found`);
  return resource;
}
