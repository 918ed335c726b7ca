import { randomUUID } from 'node:crypto';
import type { Answer } from '../web.ts';
import { createMessageStore, type FakeChat, type PostOptions, type Press, startService } from './service.ts';

const [token, appToken] = ['xoxb-dummy-slack-secret', 'xapp-dummy-socket-secret'];
const users = { owner: 'U11', stranger: 'U12', bot: 'U13', self: 'U70' };
const [chatId, threadId] = ['C500', '1700000000.000005'];
const scopes = 'chat:write,channels:history,groups:history,im:history,mpim:history,commands';

const createErrorResponse = (code: string): Answer => ({ body: { ok: false, error: code } });

/** With `blocks`, a client displays those and not `text`. Returns undefined if a block exceeds a limit. */
function parseContent({ text, blocks = [] }) {
  const sections = blocks.filter(({ type }) => type === 'section').map((block) => block.text);
  const elements = blocks.filter(({ type }) => type === 'actions').flatMap((block) => block.elements);
  if (sections.some((section) => section.text.length > 3_000)) return undefined;
  if (new Set(elements.map(({ action_id }) => action_id)).size < elements.length) return undefined;
  const displayed = sections.length > 0 ? sections.map((section) => section.text).join('\n') : text;
  return {
    text: displayed.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&'),
    buttons: elements.map((element) => ({ label: element.text.text, value: element.value })),
    isLiteral: sections.length > 0 && sections.every(({ type, emoji }) => type === 'plain_text' && emoji === false),
  };
}

/** Fakes the Web API and socket mode. Unacknowledged events are resent on the next socket. */
export async function startSlack(): Promise<
  FakeChat & { sendSlashCommand(text: string): void; settings: { isInteractive: boolean } }
> {
  const { sentMessages, addMessage, editMessage, getButtonValue } = createMessageStore();
  const privateResponses: FakeChat['privateResponses'] = [];
  const presses = new Map<string, Press>();
  const settings = { isInteractive: true };
  const deletedIds = new Set<string>();
  const events = new Map<string, object>();
  const pending = new Map<string, string>();
  let lastId = 100_000;

  function sendEnvelope(type: string, payload: object) {
    const envelope_id = randomUUID();
    pending.set(envelope_id, JSON.stringify({ envelope_id, type, payload, accepts_response_payload: false }));
    [...service.sockets].at(-1)?.send(pending.get(envelope_id) ?? '');
    return envelope_id;
  }
  const redeliverMessage = (id: string) =>
    sendEnvelope('events_api', { type: 'event_callback', team_id: 'T1', event_id: `Ev${id}`, event: events.get(id) });

  function postMessage(text: string, { from = 'owner', replyTo, inThread, inPrivate, raw }: PostOptions = {}) {
    const ts = `1700000001.${++lastId}`;
    // Slack threads do not nest: a reply to a threaded message joins the same thread.
    const parent = events.get(replyTo ?? '') as { thread_ts?: string } | undefined;
    events.set(ts, {
      ...{
        type: 'message',
        ts,
        user: users[from],
        text,
        thread_ts: inThread ? threadId : (parent?.thread_ts ?? replyTo),
      },
      ...(inPrivate ? { channel: 'D11', channel_type: 'im' } : { channel: chatId, channel_type: 'channel' }),
      ...((from === 'bot' || from === 'self') && { bot_id: `B${users[from]}` }),
      ...raw,
    });
    redeliverMessage(ts);
    return ts;
  }

  function handlePostMessage({ channel, text, blocks, thread_ts, link_names, unfurl_links, unfurl_media }): Answer {
    if (service.rateLimitedCount > 0 && service.rateLimitedCount--)
      return { ...createErrorResponse('ratelimited'), status: 429, headers: { 'retry-after': '1' } };
    if (![chatId, 'D11'].includes(channel)) return createErrorResponse('channel_not_found');
    if (thread_ts && !/^\d+\.\d+$/.test(thread_ts)) return createErrorResponse('invalid_thread_ts');
    if (deletedIds.has(thread_ts)) return createErrorResponse('cannot_reply_to_message');
    const content = parseContent({ text, blocks });
    if (!content) return createErrorResponse('invalid_blocks');
    const ts = postMessage(text, { from: 'self', replyTo: thread_ts, inPrivate: channel !== chatId });
    addMessage({
      id: ts,
      ...content,
      parentId: thread_ts ?? null,
      threadId: thread_ts ?? null,
      pings: text.match(link_names ? /<[!@][^>]*>|@\w+/g : /<[!@][^>]*>/g) ?? [],
      unfurls: unfurl_links !== false || unfurl_media !== false,
    });
    return { body: { ok: true, channel, ts } };
  }

  function handleUpdate({ ts, text, blocks }): Answer {
    const content = parseContent({ text, blocks });
    if (!content) return createErrorResponse('invalid_blocks');
    if (text.length > 4_000) return createErrorResponse('msg_too_long');
    return editMessage(ts, content) ? { body: { ok: true, ts } } : createErrorResponse('message_not_found');
  }

  function handlePostEphemeral({ user, text }): Answer {
    privateResponses.push({ userId: user, text });
    return { body: { ok: true, message_ts: `1700000001.${++lastId}` } };
  }

  const service = await startService(
    ({ path, headers, body }) => {
      const expectedToken = path === '/apps.connections.open' ? appToken : token;
      if (headers.authorization !== `Bearer ${expectedToken}` || service.isRevoked)
        return createErrorResponse('invalid_auth');
      if (path === '/apps.connections.open') return { body: { ok: true, url: `${service.socketUrl}/link` } };
      if (path === '/chat.postMessage') return handlePostMessage(JSON.parse(body));
      if (path === '/chat.update') return handleUpdate(JSON.parse(body));
      if (path === '/chat.postEphemeral') return handlePostEphemeral(JSON.parse(body));
      if (path !== '/auth.test') return createErrorResponse('unknown_method');
      return {
        headers: { 'x-oauth-scopes': service.isSetUp ? scopes : 'chat:write' },
        body: { ok: true, user: 'watch_bot', user_id: users.self, bot_id: `B${users.self}`, team_id: 'T1' },
      };
    },
    (socket) => {
      socket.on('message', (data) => {
        const { envelope_id } = JSON.parse(String(data));
        pending.delete(envelope_id);
        const press = presses.get(envelope_id);
        if (press) press.isAcknowledged = true;
      });
      for (const frame of [JSON.stringify({ type: 'hello', num_connections: 1 }), ...pending.values()])
        socket.send(frame);
    },
  );

  return {
    bot: { platform: 'slack', token, appToken, apiUrl: service.url },
    ...{
      chatId,
      threadId,
      users,
      sentMessages,
      deletedIds,
      service,
      postMessage,
      redeliverMessage,
      mention: `<@${users.self}>`,
    },
    sendSlashCommand: (text) =>
      sendEnvelope('slash_commands', {
        command: '/watchbill',
        text,
        channel_id: chatId,
        user_id: users.owner,
        trigger_id: `1.${++lastId}.ab`,
      }),
    settings,
    privateResponses,
    pressButton(messageId, label, { from = 'owner', inPrivate, value = getButtonValue(messageId, label) } = {}) {
      const channelId = inPrivate ? 'D11' : chatId;
      const payload = {
        type: 'block_actions',
        user: { id: users[from], team_id: 'T1' },
        channel: { id: channelId },
        container: { type: 'message', message_ts: messageId, channel_id: channelId, is_ephemeral: false },
        actions: [{ type: 'button', action_id: label, value, action_ts: `1700000002.${++lastId}` }],
      };
      const press: Press = {
        isAcknowledged: false,
        redeliver() {
          if (settings.isInteractive) presses.set(sendEnvelope('interactive', payload), press);
        },
      };
      press.redeliver();
      return press;
    },
    getUnacknowledgedCount: () => pending.size,
    getListenerCount: () => service.sockets.size,
  };
}
