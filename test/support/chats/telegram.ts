import { EventEmitter, once } from 'node:events';
import type { Answer } from '../web.ts';
import { createMessageStore, type FakeChat, type Press, startService } from './service.ts';

const token = '7001:dummy-telegram-secret';
const users = { owner: '11', stranger: '12', bot: '13', self: '7001' };
const [chatId, threadId] = ['-100500', '5'];

const createOkResponse = (result: unknown): Answer => ({ body: { ok: true, result } });
const createErrorResponse = (status: number, description: string, parameters?: object): Answer => ({
  status,
  body: { ok: false, error_code: status, description, parameters },
});

function parseContent({ text, entities = [], reply_markup = { inline_keyboard: [] } }) {
  return {
    text: text.trim(),
    buttons: reply_markup.inline_keyboard.flat().map((button) => ({ label: button.text, value: button.callback_data })),
    isLiteral: entities.some(({ type, offset, length }) => type === 'pre' && offset === 0 && length === text.length),
  };
}

/** The Bot API, for a supergroup with one topic. It starts with a webhook set. */
export async function startTelegram(): Promise<FakeChat> {
  const { sentMessages, addMessage, editMessage, getButtonValue } = createMessageStore();
  const privateResponses: FakeChat['privateResponses'] = [];
  const queries = new Map<string, { userId: string; press: Press }>();
  // Telegram keeps the last `allowed_updates`. This is what an earlier release left.
  let allowedUpdates = ['message'];
  const deletedIds = new Set<string>();
  const messages = new Map<string, object>();
  const changes = new EventEmitter();
  const polls = new Set<object>();
  let updates: { update_id: number; message?: object; callback_query?: object }[] = [];
  let lastId = 100;
  let hasWebhook = true;

  async function getUpdates({ offset = 0, timeout = 0, allowed_updates = allowedUpdates }, closeSignal: AbortSignal) {
    allowedUpdates = allowed_updates;
    if (hasWebhook) return createErrorResponse(409, "Conflict: can't use getUpdates method while webhook is active");
    updates = updates.filter(({ update_id }) => update_id >= offset);
    changes.emit('change', 'conflict');
    polls.add(closeSignal);
    const [reason] =
      updates.length === 0 && timeout > 0 ? await once(changes, 'change', { signal: closeSignal }).catch(() => []) : [];
    polls.delete(closeSignal);
    return reason === 'conflict'
      ? createErrorResponse(409, 'Conflict: terminated by other getUpdates request')
      : createOkResponse(updates);
  }

  function sendMessage({
    chat_id,
    text,
    entities = [],
    reply_parameters: reply,
    message_thread_id: topic,
    link_preview_options,
    reply_markup,
  }) {
    const content = parseContent({ text, entities, reply_markup });
    if (content.buttons.some(({ value }) => !value || Buffer.byteLength(value) > 64))
      return createErrorResponse(400, 'Bad Request: BUTTON_DATA_INVALID');
    if (service.rateLimitedCount > 0 && service.rateLimitedCount--)
      return createErrorResponse(429, 'Too Many Requests', { retry_after: 1 });
    if (![chatId, users.owner].includes(String(chat_id)))
      return createErrorResponse(400, 'Bad Request: chat not found');
    if (text.length > 4_096) return createErrorResponse(400, 'Bad Request: message is too long');
    if (topic && (String(topic) !== threadId || deletedIds.has(threadId)))
      return createErrorResponse(400, 'Bad Request: message thread not found');
    const parentId = reply && !deletedIds.has(String(reply.message_id)) ? String(reply.message_id) : null;
    if (reply && !parentId && !reply.allow_sending_without_reply)
      return createErrorResponse(400, 'Bad Request: message to be replied not found');
    const isCode = (index: number) =>
      entities.slice(0, 100).some(({ offset, length }) => offset <= index && index < offset + length);
    const pings = [...text.matchAll(/\B@\w+/g)].filter(({ index }) => !isCode(index)).map(([name]) => name);
    addMessage({
      id: String(++lastId),
      ...content,
      text,
      parentId,
      threadId: topic ? String(topic) : null,
      pings,
      unfurls: !link_preview_options?.is_disabled,
    });
    return createOkResponse({ message_id: lastId, date: 1, chat: { id: Number(chat_id), type: 'supergroup' }, text });
  }

  function answerCallbackQuery({ callback_query_id: id, text = '' }) {
    const query = queries.get(id);
    if (!query || query.press.isAcknowledged) return createErrorResponse(400, 'Bad Request: query is too old');
    if (text.length > 200) return createErrorResponse(400, 'Bad Request: MESSAGE_TOO_LONG');
    query.press.isAcknowledged = true;
    if (text) privateResponses.push({ userId: query.userId, text });
    return createOkResponse(true);
  }

  function editMessageText(parameters) {
    if (parameters.text.length > 4_096) return createErrorResponse(400, 'Bad Request: MESSAGE_TOO_LONG');
    const id = String(parameters.message_id);
    if (sentMessages.some((message) => message.id === id && message.text === parameters.text))
      return createErrorResponse(400, 'Bad Request: message is not modified');
    return editMessage(id, parseContent(parameters))
      ? createOkResponse(true)
      : createErrorResponse(400, 'Bad Request: message to edit not found');
  }

  const service = await startService(({ path, body }, closeSignal) => {
    const [, requestToken, method] = /^\/bot([^/]*)\/(\w+)$/.exec(path) ?? [];
    if (requestToken !== token || service.isRevoked) return createErrorResponse(401, `Unauthorized: ${requestToken}`);
    if (method === 'getMe')
      return createOkResponse({
        id: 7001,
        is_bot: true,
        first_name: 'Watchbill',
        username: 'watch_bot',
        can_read_all_group_messages: service.isSetUp,
      });
    if (method === 'getUpdates') return getUpdates(JSON.parse(body), closeSignal);
    if (method === 'sendMessage') return sendMessage(JSON.parse(body));
    if (method === 'answerCallbackQuery') return answerCallbackQuery(JSON.parse(body));
    if (method === 'editMessageText') return editMessageText(JSON.parse(body));
    if (method !== 'deleteWebhook') return createErrorResponse(404, 'Not Found');
    hasWebhook = false;
    if (JSON.parse(body).drop_pending_updates) updates = [];
    return createOkResponse(true);
  });

  function redeliverMessage(id: string) {
    updates.push({ update_id: ++lastId, message: messages.get(id) });
    changes.emit('change');
  }

  return {
    bot: { platform: 'telegram', token, apiUrl: service.url },
    ...{ chatId, threadId, users, sentMessages, deletedIds, service, redeliverMessage, mention: '@watch_bot' },
    postMessage(text, { from = 'owner', replyTo, inThread, inPrivate, raw } = {}) {
      const chat = inPrivate
        ? { id: Number(users[from]), type: 'private' }
        : { id: Number(chatId), type: 'supergroup' };
      const parent = Number(replyTo ?? (inThread ? threadId : 0));
      const id = String(++lastId);
      messages.set(id, {
        ...{ message_id: lastId, date: 1, chat, text },
        from: { id: Number(users[from]), is_bot: from === 'bot' || from === 'self', first_name: from },
        ...(text.startsWith('/') && {
          entities: [{ type: 'bot_command', offset: 0, length: text.split(' ')[0].length }],
        }),
        ...(parent && { reply_to_message: { message_id: parent, date: 1, chat }, message_thread_id: parent }),
        ...(inThread && { is_topic_message: true, message_thread_id: Number(threadId) }),
        ...raw,
      });
      redeliverMessage(id);
      return id;
    },
    privateResponses,
    pressButton(messageId, label, { from = 'owner', inPrivate, value = getButtonValue(messageId, label) } = {}) {
      const query = {
        id: String(++lastId),
        from: { id: Number(users[from]), is_bot: false, first_name: from },
        message: { message_id: Number(messageId), date: 1, chat: { id: Number(inPrivate ? users[from] : chatId) } },
        chat_instance: '1',
        data: value,
      };
      const press = {
        isAcknowledged: false,
        redeliver() {
          if (allowedUpdates.includes('callback_query')) updates.push({ update_id: ++lastId, callback_query: query });
          changes.emit('change');
        },
      };
      queries.set(query.id, { userId: users[from], press });
      press.redeliver();
      return press;
    },
    getUnacknowledgedCount: () => updates.length,
    getListenerCount: () => polls.size,
  };
}
