import { z } from 'zod';
import type { Button, Parcel, Target } from '../../domain/notices/parcel.ts';
import type { PostRequest } from '../post.ts';
import { type BotTarget, getApiUrl } from './bot-api.ts';
import { convertSecondsToMs, type Exchange, type HttpResponse, type ParsedResponse, parseBody } from './response.ts';
import { countUtf16Units, type Limit, truncateText } from './truncate.ts';

const limit: Limit = { sizeMax: 4_096, getSize: countUtf16Units };

const bodySchema = z.object({
  ok: z.boolean(),
  error_code: z.number().optional(),
  parameters: z.object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() }).optional(),
});
const sentSchema = z.object({ result: z.object({ message_id: z.number() }) });

export const invalidTokenCause = 'the bot token is wrong or revoked; get the current one from BotFather';
const rejectionCauses: ReadonlyMap<number | undefined, string> = new Map([
  [400, 'the bot cannot find the chat or write in it; check the chat id and its rights there'],
  [401, invalidTokenCause],
  [403, 'the bot is blocked or not in the chat; start it or add it again'],
  [404, invalidTokenCause],
]);

// Even in plain text, Telegram turns @name into a mention and /command into a link, except in code or a preformatted block.
const autoLinkPattern = /(?<!\w)@\w+|(?<![\w/<>])\/\w+(?:@\w+)?/g;
// Telegram ignores entities beyond this count.
const entityCountMax = 100;

export function createTelegramRequest(target: Extract<Target, { kind: 'telegram' }>, parcel: Parcel): Exchange {
  const text = truncateText(parcel.text, limit);
  return {
    request: createSendMessageRequest(target, { text, entities: formatBlock(text) }),
    parseResponse: (response: HttpResponse): ParsedResponse => parseResponse(response, target.chatId),
  };
}

export function createTelegramBotRequest(target: BotTarget, { text: fullText, replyTo, approval }: Parcel): Exchange {
  const text = truncateText(fullText, limit);
  const spans = Array.from(text.matchAll(autoLinkPattern), (match) => ({
    type: 'code',
    offset: match.index,
    length: match[0].length,
  }));
  const threadId = replyTo?.threadId ?? null;
  return {
    request: createSendMessageRequest(target, {
      text,
      entities: spans.length > entityCountMax ? formatBlock(text) : spans,
      ...(approval && formatTelegramApproval(text, approval.buttons)),
      ...(threadId !== null && { message_thread_id: Number(threadId) }),
      ...(replyTo && { reply_parameters: { message_id: Number(replyTo.id), allow_sending_without_reply: true } }),
    }),
    parseResponse: (response: HttpResponse): ParsedResponse => {
      const id = parseBody(sentSchema, response)?.result.message_id;
      return {
        ...parseResponse(response, target.chatId),
        place: id === undefined ? undefined : { id: String(id), threadId },
      };
    },
  };
}

/** An edit without `reply_markup` removes the message's keyboard. */
export function formatTelegramApproval(text: string, buttons: readonly Button[]): object {
  const row = buttons.map(({ label, value }) => ({ text: label, callback_data: value }));
  return { text, entities: formatBlock(text), ...(row.length > 0 && { reply_markup: { inline_keyboard: [row] } }) };
}

function formatBlock(text: string): object[] {
  return [{ type: 'pre', offset: 0, length: text.length }];
}

function createSendMessageRequest(
  { token, chatId, apiUrl }: Pick<BotTarget, 'token' | 'chatId' | 'apiUrl'>,
  message: object,
): PostRequest {
  return {
    url: `${getApiUrl({ platform: 'telegram', apiUrl })}/bot${token}/sendMessage`,
    body: JSON.stringify({ chat_id: chatId, ...message, link_preview_options: { is_disabled: true } }),
  };
}

function parseResponse(response: HttpResponse, chatId: string): ParsedResponse {
  const body = parseBody(bodySchema, response);
  const newChatId = body?.parameters?.migrate_to_chat_id;
  return {
    isConfirmed: body?.ok === true,
    // A group (a negative id, or @name) allows 20 messages per minute, and a private chat one per second.
    restMs: /^[-@]/.test(chatId) ? 3_000 : 1_000,
    status: body?.error_code,
    retryAfterMs: convertSecondsToMs(body?.parameters?.retry_after),
    rejectionCause:
      newChatId === undefined
        ? rejectionCauses.get(body?.error_code)
        : `the group became a supergroup; add the channel again with chat id ${newChatId}`,
  };
}
