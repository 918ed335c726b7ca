import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Button, Parcel, Target } from '../../domain/notices/parcel.ts';
import { type BotTarget, getApiUrl } from './bot-api.ts';
import { convertSecondsToMs, type Exchange, type HttpResponse, type ParsedResponse, parseBody } from './response.ts';
import { countUtf16Units, type Limit, truncateText } from './truncate.ts';

const contentLimit: Limit = { sizeMax: 2_000, getSize: countUtf16Units };
const limit: Limit = { sizeMax: contentLimit.sizeMax - formatCodeBlock('').length, getSize: countUtf16Units };
const suppressEmbedsFlag = 1 << 2;
const [actionRowType, buttonType, secondaryStyle] = [1, 2, 2];
const suppressionOptions = { allowed_mentions: { parse: [] }, flags: suppressEmbedsFlag };

const bodySchema = z.object({
  id: z.string().optional(),
  code: z.number().optional(),
  retry_after: z.number().optional(),
});

const rejectionCauses: ReadonlyMap<number | undefined, string> = new Map([
  [10_003, 'the thread or Discord channel is gone; check thread_id in the URL'],
  [10_015, 'the webhook was deleted; create another'],
  [50_027, "the webhook's token is wrong; copy its URL again"],
  [160_005, 'the thread is locked; unlock it or choose another'],
  [200_000, "blocked by AutoMod; review the server's rules"],
  [220_001, 'a forum channel needs a thread; add ?thread_id=ID to the URL'],
  [240_000, 'blocked by the harmful links filter; read the notice in the inbox'],
]);

export const invalidTokenCause =
  'the bot token is wrong or was reset; get a new one on the Bot page of the Developer Portal';
const botRejectionCauses: ReadonlyMap<number | undefined, string> = new Map([
  [10_003, 'the Discord channel is gone; connect another'],
  [50_001, 'the bot cannot see the channel; invite it, and let it view the channel'],
  [50_007, 'the person takes no direct messages from the bot; allow them, or connect a channel'],
  [50_013, 'the bot may not write in the channel; give it Send Messages there'],
]);

export function createDiscordWebhookRequest(target: Extract<Target, { kind: 'discord' }>, parcel: Parcel): Exchange {
  const url = new URL(target.url);
  // Without `wait`, Discord reports success even for a message that it fails to save.
  url.searchParams.set('wait', 'true');

  const body = JSON.stringify({ content: formatLiteralText(parcel.text), ...suppressionOptions });
  return { request: { url: url.href, body }, parseResponse: parseResponse };
}

export function createDiscordBotRequest(target: BotTarget, { id, text, replyTo, approval }: Parcel): Exchange {
  const threadId = replyTo?.threadId ?? null;
  const request = {
    url: `${getApiUrl(target)}/v10/channels/${threadId ?? target.chatId}/messages`,
    // Discord may block a bot whose user agent has another form.
    headers: { authorization: `Bot ${target.token}`, 'user-agent': 'DiscordBot (watchbill, 1)' },
    body: JSON.stringify({
      content: truncateText(escapeMaskedLinks(text), contentLimit),
      ...suppressionOptions,
      ...(approval && formatDiscordApproval(text, approval.buttons)),
      // For a few minutes, Discord returns the first message for a repeated `nonce`, which has at most 25 characters.
      nonce: hash('sha256', id, 'base64url').slice(0, 25),
      enforce_nonce: true,
      ...(replyTo && { message_reference: { message_id: replyTo.id, fail_if_not_exists: false } }),
    }),
  };
  return {
    request,
    parseResponse: (response: HttpResponse): ParsedResponse => {
      const body = parseBody(bodySchema, response);
      return {
        ...parseResponse(response),
        rejectionCause:
          response.status === 401
            ? invalidTokenCause
            : (botRejectionCauses.get(body?.code) ?? rejectionCauses.get(body?.code)),
        place: body?.id === undefined ? undefined : { id: body.id, threadId },
      };
    },
  };
}

/** Markdown could hide a part of the subject, so it is in a code block. An empty `components` removes the buttons. */
export function formatDiscordApproval(text: string, buttons: readonly Button[]): object {
  const components = buttons.map(({ label, value }) => ({
    type: buttonType,
    style: secondaryStyle,
    label,
    custom_id: value,
  }));
  return {
    content: formatLiteralText(text),
    components: components.length > 0 ? [{ type: actionRowType, components }] : [],
    ...suppressionOptions,
  };
}

/** A code block, because backslash escapes would corrupt URLs. Zero-width spaces keep `text` from closing it. */
function formatLiteralText(text: string): string {
  return formatCodeBlock(truncateText(text.replace(/`(?=`)/g, '`\u200b'), limit));
}

/** Markdown may render, except that `[words](address)` would hide where a link leads. */
function escapeMaskedLinks(text: string): string {
  const maskedLinkPattern = /\]\((?=[^)]*:)/g;
  const spaced = text.replace(maskedLinkPattern, '] (');
  // A full-width parenthesis also breaks the link, without adding length.
  return spaced.length <= contentLimit.sizeMax ? spaced : text.replace(maskedLinkPattern, ']\uff08');
}

function formatCodeBlock(text: string): string {
  return `\`\`\`\n${text}\n\`\`\``;
}

function parseResponse(response: HttpResponse): ParsedResponse {
  const body = parseBody(bodySchema, response);
  const isRateLimitExhausted = response.headers.get('x-ratelimit-remaining') === '0';
  return {
    isConfirmed: response.status === 204 || body?.id !== undefined,
    restMs: isRateLimitExhausted ? (convertSecondsToMs(response.headers.get('x-ratelimit-reset-after')) ?? 0) : 0,
    retryAfterMs: convertSecondsToMs(body?.retry_after),
    rejectionCause: rejectionCauses.get(body?.code),
  };
}
