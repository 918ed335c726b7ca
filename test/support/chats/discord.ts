import type { WebSocket } from 'ws';
import type { Answer } from '../web.ts';
import {
  createMessageStore,
  type FakeChat,
  type PostOptions,
  type Press,
  type Service,
  startService,
} from './service.ts';

const token = 'NzAwMQ.dummy.discord-secret';
const createSnowflake = (count: number) => String(10n ** 17n + BigInt(count));
const users = {
  owner: createSnowflake(11),
  stranger: createSnowflake(12),
  bot: createSnowflake(13),
  self: createSnowflake(70),
};
const [guildId, chatId, threadId, privateId] = [1, 2, 5, 6].map(createSnowflake);
const botUser = { id: users.self, username: 'watch_bot', discriminator: '0', bot: true };
const guild = {
  ...{
    id: guildId,
    name: 'Guild',
    roles: [
      { id: createSnowflake(8), name: 'watch_bot', tags: { bot_id: botUser.id } },
      { id: createSnowflake(9), name: 'ops' },
    ],
    members: [],
    emojis: [],
    stickers: [],
  },
  channels: [{ id: chatId, type: 0, name: 'lobby' }],
  threads: [{ id: threadId, type: 11, name: 'thread', parent_id: chatId, guild_id: guildId }],
};
const messageContentIntent = 1 << 15;

const createErrorResponse = (status: number, code: number, extraFields = {}): Answer => ({
  status,
  body: { code, message: 'No', ...extraFields },
});

/** Returns undefined if a field exceeds a limit. */
function parseContent({ content, components = [] }) {
  const buttons = components.flatMap((row) => (row.type === 1 ? row.components : []));
  if (
    content.length > 2_000 ||
    buttons.some(({ type, style, custom_id }) => type !== 2 || !style || custom_id.length > 100)
  )
    return undefined;
  const [, code] = /^```\n((?:(?!```).)*)\n```$/s.exec(content) ?? [];
  return {
    text: code?.replaceAll('\u200b', '') ?? content,
    buttons: buttons.map(({ label, custom_id }) => ({ label, value: custom_id })),
    isLiteral: code !== undefined,
  };
}

/** The fake gateway replays missed events to a resumed session, but not to a new one. */
function createGateway(service: () => Service) {
  const ready = new Set<WebSocket>();
  let frames: string[] = [];
  const state = {
    heartbeatIntervalMs: 41_250,
    acknowledgesHeartbeats: true,
    receivedFrames: [] as { op: number; d: unknown }[],
  };
  const dispatch = (t: string, d: unknown) => {
    frames.push(JSON.stringify({ op: 0, t, d, s: frames.length + 1 }));
    for (const socket of ready) socket.send(frames.at(-1) ?? '');
  };
  const accept = (socket: WebSocket) => {
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: state.heartbeatIntervalMs } }));
    socket.on('close', () => ready.delete(socket));
    socket.on('message', (data) => {
      const { op, d } = JSON.parse(String(data));
      state.receivedFrames.push({ op, d });
      if (op === 1 && state.acknowledgesHeartbeats) return socket.send(JSON.stringify({ op: 11 }));
      if (op !== 2 && op !== 6) return;
      if (d.token !== token || service().isRevoked) return socket.close(4004);
      if (d.intents & messageContentIntent && !service().isSetUp) return socket.close(4014);
      ready.add(socket);
      if (op === 6) {
        for (const frame of frames.slice(d.seq)) socket.send(frame);
        return dispatch('RESUMED', {});
      }
      frames = [];
      const session = { session_id: 'session', resume_gateway_url: service().socketUrl };
      dispatch('READY', {
        v: 10,
        user: botUser,
        guilds: [{ id: guildId, unavailable: true }],
        application: { id: botUser.id, flags: 0 },
        ...session,
      });
      dispatch('GUILD_CREATE', guild);
    });
  };
  return { ready, dispatch, accept, state };
}

/** The HTTP API and the gateway, for a server with one channel and one thread. */
export async function startDiscord(): Promise<
  FakeChat & { gateway: ReturnType<typeof createGateway>['state']; dispatchEvent(type: string, data: unknown): void }
> {
  const { sentMessages, addMessage, editMessage, getButtonValue } = createMessageStore();
  const privateResponses: FakeChat['privateResponses'] = [];
  const interactions = new Map<string, { userId: string; press: Press; createdAtMs: number }>();
  const deletedIds = new Set<string>();
  const messages = new Map<string, object>();
  const nonces = new Map<string, string>();
  const { ready, dispatch, accept, state } = createGateway(() => service);
  const redeliverMessage = (id: string) => dispatch('MESSAGE_CREATE', messages.get(id));

  function postMessage(content: string, { from = 'owner', replyTo, inThread, inPrivate, raw }: PostOptions = {}) {
    const id = createSnowflake(100 + messages.size);
    const channel_id = inPrivate ? privateId : inThread ? threadId : chatId;
    messages.set(id, {
      ...{
        id,
        channel_id,
        content,
        type: replyTo ? 19 : 0,
        timestamp: new Date().toISOString(),
        edited_timestamp: null,
      },
      ...{ mentions: content.includes(botUser.id) ? [botUser] : [], mention_roles: [], attachments: [], embeds: [] },
      author: {
        id: users[from],
        username: from,
        discriminator: '0',
        ...((from === 'bot' || from === 'self') && { bot: true }),
      },
      ...(!inPrivate && { guild_id: guildId }),
      ...(replyTo && { message_reference: { type: 0, message_id: replyTo, channel_id } }),
      ...raw,
    });
    redeliverMessage(id);
    return id;
  }

  function createMessage(
    channel: string,
    { content, components, nonce, enforce_nonce, message_reference: reply, allowed_mentions, flags },
  ): Answer {
    if (service.rateLimitedCount > 0 && service.rateLimitedCount--)
      return createErrorResponse(429, 0, { retry_after: 1, global: false });
    if (![chatId, threadId, privateId].includes(channel) || deletedIds.has(channel))
      return createErrorResponse(404, 10_003);
    const parentId = reply && !deletedIds.has(reply.message_id) ? reply.message_id : null;
    const displayed = parseContent({ content, components });
    if (!displayed || nonce?.length > 25 || (reply && !parentId && reply.fail_if_not_exists !== false))
      return createErrorResponse(400, 50_035);
    if (enforce_nonce && nonces.has(nonce)) return { body: messages.get(nonces.get(nonce) ?? '') };
    const id = postMessage(content, {
      from: 'self',
      replyTo: parentId,
      inThread: channel === threadId,
      inPrivate: channel === privateId,
    });
    nonces.set(nonce, id);
    const pings = allowed_mentions?.parse?.length === 0 ? [] : (content.match(/@everyone|@here|<@[!&]?\d+>/g) ?? []);
    addMessage({
      id,
      ...displayed,
      parentId,
      threadId: channel === threadId ? threadId : null,
      pings,
      unfurls: !(flags & 4),
    });
    return { body: messages.get(id) };
  }

  function listMessages(channel: string, query: URLSearchParams): Answer {
    const newestFirst = [...messages.values()].reverse() as { id: string; channel_id: string }[];
    const page = newestFirst.filter(
      ({ id, channel_id }) => channel_id === channel && id < (query.get('before') ?? '~'),
    );
    return { body: page.slice(0, Number(query.get('limit'))).map((message) => ({ ...message, guild_id: undefined })) };
  }

  /** An edit leaves an omitted field unchanged. */
  function patchMessage(id: string, fields): Answer {
    const displayed = parseContent(fields);
    if (!displayed) return createErrorResponse(400, 50_035);
    const { buttons, ...changes } = displayed;
    return editMessage(id, { ...changes, ...(fields.components && { buttons }) })
      ? { body: messages.get(id) }
      : createErrorResponse(404, 10_008);
  }

  /** An interaction takes one callback, within 3 s. Follow-up messages need that callback first. */
  function respondToInteraction(interactionToken: string, isCallback: boolean, { type, content, flags }): Answer {
    const interaction = interactions.get(interactionToken);
    if (!interaction) return createErrorResponse(404, 10_062);
    const { userId, press, createdAtMs } = interaction;
    if (!isCallback) {
      if (!press.isAcknowledged) return createErrorResponse(404, 10_015);
      if (flags & 64) privateResponses.push({ userId, text: content });
      return { body: { id: createSnowflake(99), content } };
    }
    if (press.isAcknowledged) return createErrorResponse(400, 40_060);
    if (Date.now() - createdAtMs > 3_000) return createErrorResponse(404, 10_062);
    if (![4, 5, 6, 7].includes(type)) return createErrorResponse(400, 50_035);
    press.isAcknowledged = true;
    return { status: 204 };
  }

  const service: Service = await startService(({ method, path, headers, body }) => {
    if (!headers['user-agent']?.startsWith('DiscordBot (')) return { status: 403, body: 'Blocked' };
    if (headers.authorization !== `Bot ${token}` || service.isRevoked) return createErrorResponse(401, 0);
    const [, channel] = /^\/v10\/channels\/(\d+)\/messages$/.exec(path) ?? [];
    if (channel) return createMessage(channel, JSON.parse(body));
    const [, editedId] = /^\/v10\/channels\/\d+\/messages\/(\d+)$/.exec(path) ?? [];
    if (editedId && method === 'PATCH') return patchMessage(editedId, JSON.parse(body));
    const [, callbackToken] = /^\/v10\/interactions\/\d+\/([\w-]+)\/callback$/.exec(path) ?? [];
    const [, followUpToken] = new RegExp(`^/v10/webhooks/${botUser.id}/([\\w-]+)$`).exec(path) ?? [];
    if (callbackToken || followUpToken)
      return respondToInteraction(callbackToken ?? followUpToken, callbackToken !== undefined, JSON.parse(body));
    const [, historyChannel, query] = /^\/v10\/channels\/(\d+)\/messages\?(.*)$/.exec(path) ?? [];
    if (historyChannel)
      return deletedIds.has(historyChannel)
        ? createErrorResponse(404, 10_003)
        : listMessages(historyChannel, new URLSearchParams(query));
    const limit = { total: 1_000, remaining: 999, reset_after: 60_000, max_concurrency: 1 };
    const found = {
      '/v10/gateway/bot': { url: service.socketUrl, shards: 1, session_start_limit: limit },
      '/v10/users/@me': botUser,
      '/v10/users/@me/guilds': service.isSetUp ? [{ id: guildId }] : [],
      '/v10/applications/@me': { id: botUser.id, flags: service.isSetUp ? 1 << 19 : 0 },
    }[decodeURIComponent(path)];
    return found ? { body: found } : createErrorResponse(404, 0);
  }, accept);

  return {
    bot: { platform: 'discord', token, apiUrl: service.url },
    ...{
      chatId,
      threadId,
      users,
      sentMessages,
      deletedIds,
      service,
      postMessage,
      redeliverMessage,
      mention: `<@${botUser.id}>`,
    },
    privateResponses,
    pressButton(messageId, label, { from = 'owner', inPrivate, value = getButtonValue(messageId, label) } = {}) {
      const id = createSnowflake(10_000 + interactions.size);
      const user = { id: users[from], username: from, discriminator: '0' };
      const channel_id = inPrivate ? privateId : chatId;
      const interaction = {
        ...{ id, application_id: botUser.id, type: 3, token: `token-${id}`, version: 1, channel_id },
        ...(inPrivate ? { user } : { guild_id: guildId, member: { user } }),
        message: { ...messages.get(messageId), channel_id },
        data: { component_type: 2, custom_id: value },
      };
      const press = { isAcknowledged: false, redeliver: () => dispatch('INTERACTION_CREATE', interaction) };
      interactions.set(interaction.token, { userId: user.id, press, createdAtMs: Date.now() });
      press.redeliver();
      return press;
    },
    gateway: state,
    dispatchEvent: dispatch,
    getUnacknowledgedCount: () => 0,
    getListenerCount: () => ready.size,
  };
}
