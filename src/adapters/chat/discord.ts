import type { APIApplication, APIMessage, APIUser, GatewayDispatchPayload } from 'discord-api-types/v10';
import type { BotIdentity, ChatFilter } from '../../domain/bridges/platform.ts';
import type { Bot } from '../../domain/notices/bot.ts';
import { getDiscordInviteUrl } from '../../protocol/chat-setup.ts';
import type { LineHandler, PressHandler } from './connector.ts';
import { type Channel, getThreadParentId, SessionCache } from './discord-cache.ts';
import { missingIntentCause, runGateway } from './discord-gateway.ts';
import { fetchHistory } from './discord-history.ts';
import { isContentMessage, parseMessage } from './discord-message.ts';
import { acknowledgePress } from './discord-press.ts';
import { findResource, getResource } from './discord-rest.ts';
import { TaskQueue } from './task-queue.ts';

// GATEWAY_MESSAGE_CONTENT and GATEWAY_MESSAGE_CONTENT_LIMITED.
const messageContentFlags = (1 << 18) | (1 << 19);
// A guild in an outage sends no GUILD_CREATE.
const guildTimeoutMs = 15_000;

export async function checkBot(bot: Bot): Promise<BotIdentity> {
  const botUser = await getResource<APIUser>(bot, '/users/@me');
  const application = await getResource<APIApplication>(bot, '/applications/@me');
  const guilds = await getResource<unknown[]>(bot, '/users/@me/guilds');
  const warnings = [
    ...(application.flags & messageContentFlags ? [] : [`The bot cannot connect while ${missingIntentCause}.`]),
    ...(guilds.length > 0 ? [] : [`The bot is in no server. Invite it: ${getDiscordInviteUrl(application.id)}`]),
  ];
  return { id: botUser.id, name: botUser.username, warnings };
}

export async function receiveMessages(
  bot: Bot,
  onLine: LineHandler,
  onPress: PressHandler,
  stopSignal: AbortSignal,
  getInterest?: () => Promise<ChatFilter>,
): Promise<void> {
  // Aborted with the first error of the gateway or of a queued task.
  const failure = new AbortController();
  const signal = AbortSignal.any([stopSignal, failure.signal]);
  const queue = new TaskQueue((error) => failure.abort(error));
  let cache = new SessionCache('', []);

  const handleMessage = async (message: APIMessage & { guild_id?: string }): Promise<void> => {
    if (!isContentMessage(message)) return;
    let channel = cache.channels.get(message.channel_id);
    if (!channel && message.guild_id) {
      // A failed request must reject: without its parent, a thread's message would be dropped as an unbound chat's.
      channel = await findResource<Channel>(bot, `/channels/${message.channel_id}`, signal);
      if (channel) cache.setChannel(channel);
    }
    await onLine(parseMessage(message, getThreadParentId(channel), cache));
  };

  // A new session receives nothing from before its start.
  const replayHistory = async (): Promise<void> => {
    if (!getInterest) return;
    await cache.waitForGuilds(guildTimeoutMs, signal);
    const { chatIds, sinceMs } = await getInterest();
    for (const message of await fetchHistory(bot, [...chatIds, ...cache.getThreadIds(chatIds)], sinceMs, signal))
      if (!signal.aborted) await handleMessage(message);
  };

  const handleDispatch = (payload: GatewayDispatchPayload): void => {
    if (payload.t === 'READY') {
      cache = new SessionCache(
        payload.d.user.id,
        payload.d.guilds.map(({ id }) => id),
      );
      queue.addTask(replayHistory);
    }
    cache.applyDispatch(payload);
    if (payload.t === 'MESSAGE_CREATE') queue.addTask(() => handleMessage(payload.d));
    const applyPress = payload.t === 'INTERACTION_CREATE' && acknowledgePress(bot, payload.d, onPress);
    if (applyPress) queue.addTask(applyPress);
  };

  await runGateway(bot, handleDispatch, signal).catch((error: unknown) => failure.abort(error));
  await queue.waitUntilIdle();
  failure.signal.throwIfAborted();
}
