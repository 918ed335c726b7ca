import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiResponse, BotFullInfo, CallbackQuery, Update } from '@grammyjs/types';
import type { BotIdentity } from '../../domain/bridges/platform.ts';
import type { Bot } from '../../domain/notices/bot.ts';
import { getApiUrl } from '../channels/bot-api.ts';
import { formatTelegramApproval, invalidTokenCause } from '../channels/telegram.ts';
import type { LineHandler, PressHandler } from './connector.ts';
import { createOutageError, createRejectionError } from './errors.ts';
import { fetchJson, requestTimeoutMs } from './fetch-json.ts';
import { parseMessage } from './telegram-message.ts';

const pollTimeoutSeconds = 25;
const privacyModeWarning =
  'Privacy mode is on, so in a group the bot sees only commands and replies to itself. Send /setprivacy to @BotFather, choose Disable, and add the bot to the group again. A private chat needs no change.';
const conflictCause = 'another program takes its updates; stop that one, or make a bot for Watchbill alone';

/** With a `signal`, it retries after a 429's `retry_after`. Without one nothing could cancel that delay, so it throws. */
async function callMethod<Result>(
  bot: Bot,
  method: string,
  parameters: Record<string, unknown> & { timeout?: number } = {},
  signal?: AbortSignal,
): Promise<Result> {
  for (;;) {
    const { status, body } = await fetchJson<ApiResponse<Result>>(
      'Telegram',
      `${getApiUrl(bot)}/bot${bot.token}/${method}`,
      { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(parameters), signal },
      requestTimeoutMs + (parameters.timeout ?? 0) * 1_000,
    );
    if (body?.ok) return body.result;
    const errorCode = body?.error_code;
    if (errorCode === 401 || errorCode === 404) throw createRejectionError('Telegram', invalidTokenCause);
    if (errorCode === 409) throw createRejectionError('Telegram', conflictCause);
    const retryAfterSeconds = body?.parameters?.retry_after;
    if (retryAfterSeconds === undefined || !signal)
      throw createOutageError('Telegram', `HTTP ${errorCode ?? status} to ${method}`);
    await sleep(retryAfterSeconds * 1_000, undefined, { signal });
  }
}

export async function checkBot(bot: Bot): Promise<BotIdentity> {
  const botUser = await callMethod<BotFullInfo>(bot, 'getMe');
  return {
    id: String(botUser.id),
    name: botUser.username ?? botUser.first_name,
    warnings: botUser.can_read_all_group_messages ? [] : [privacyModeWarning],
  };
}

export async function receiveMessages(
  bot: Bot,
  onLine: LineHandler,
  onPress: PressHandler,
  signal: AbortSignal,
): Promise<void> {
  const botUser = await callMethod<BotFullInfo>(bot, 'getMe', {}, signal);
  // getUpdates fails with 409 while a webhook is set.
  await callMethod(bot, 'deleteWebhook', { drop_pending_updates: false }, signal);
  // A request with `offset` acknowledges every earlier update.
  let offset: number | undefined;
  while (!signal.aborted) {
    const parameters = { offset, timeout: pollTimeoutSeconds, allowed_updates: ['message', 'callback_query'] };
    for (const { update_id, message, callback_query: query } of await callMethod<Update[]>(
      bot,
      'getUpdates',
      parameters,
      signal,
    )) {
      if (message) await onLine(parseMessage(message, botUser.username ?? botUser.first_name));
      if (query) await handlePress(bot, query, onPress);
      offset = update_id + 1;
    }
  }
}

async function handlePress(
  bot: Bot,
  { id, from, message, data = '' }: CallbackQuery,
  onPress: PressHandler,
): Promise<void> {
  const chatId = String(message?.chat.id ?? '');
  const { editedText, warning } = await onPress({ chatId, userId: String(from.id), value: data });
  // Failures are ignored. Telegram rejects an answer to an old query, and an edit that changes nothing.
  await Promise.allSettled([
    callMethod(bot, 'answerCallbackQuery', { callback_query_id: id, text: warning, show_alert: warning !== undefined }),
    editedText !== undefined &&
      callMethod(bot, 'editMessageText', {
        chat_id: chatId,
        message_id: message?.message_id,
        ...formatTelegramApproval(editedText, []),
        link_preview_options: { is_disabled: true },
      }),
  ]);
}
