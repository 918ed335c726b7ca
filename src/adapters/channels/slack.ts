import { z } from 'zod';
import type { Bot } from '../../domain/notices/bot.ts';
import type { Button, Parcel, Target } from '../../domain/notices/parcel.ts';
import type { PostRequest } from '../post.ts';
import { type BotTarget, getApiUrl } from './bot-api.ts';
import { type Exchange, type HttpResponse, type ParsedResponse, parseBody } from './response.ts';
import { countUtf16Units, type Limit, truncateText } from './truncate.ts';

const limit: Limit = { sizeMax: 4_000, getSize: countUtf16Units };

// Every mention and masked link in Slack is written between angle brackets.
const entities: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

const revokedCause = 'the webhook is disabled or removed; create another';
const noWorkspaceCause = 'the workspace is gone or disabled; create a webhook in another';
const rejectionCauses: ReadonlyMap<string, string> = new Map([
  ['channel_is_archived', 'the Slack channel is archived; unarchive it or create a webhook for another'],
  ['channel_not_found', 'the Slack channel is gone; create a webhook for another'],
  ['user_not_found', 'the Slack user is gone; create another webhook'],
  ['action_prohibited', 'an admin has restricted posting; ask them to allow this webhook'],
  ['posting_to_general_channel_denied', 'posting to #general is restricted; create a webhook for another channel'],
  ['invalid_token', revokedCause],
  ['no_active_hooks', revokedCause],
  ['no_service', revokedCause],
  ['no_service_id', revokedCause],
  ['no_team', noWorkspaceCause],
  ['team_disabled', noWorkspaceCause],
]);

const bodySchema = z.object({
  ok: z.boolean(),
  ts: z.string().optional(),
  error: z
    .string()
    .regex(/^[a-z_]{1,60}$/)
    .optional(),
});

export const invalidTokenCause = 'the bot token is wrong or revoked; copy the xoxb- token from OAuth & Permissions';
const notInChannelCause = 'the bot is not in the Slack channel; /invite it there';
const botRejectionCauses: ReadonlyMap<string | undefined, string> = new Map([
  ['invalid_auth', invalidTokenCause],
  ['not_authed', invalidTokenCause],
  ['token_revoked', invalidTokenCause],
  ['token_expired', invalidTokenCause],
  ['account_inactive', invalidTokenCause],
  ['channel_not_found', notInChannelCause],
  ['not_in_channel', notInChannelCause],
  ['is_archived', 'the Slack channel is archived; unarchive it or connect another'],
  ['missing_scope', 'the app lacks the chat:write scope; add it and reinstall the app'],
  ['restricted_action', 'an admin has restricted posting; ask them to allow this app'],
]);

// The Web API reports these errors with HTTP 200. Each maps to the equivalent status.
export const transientErrorStatuses: ReadonlyMap<string | undefined, number> = new Map([
  ['ratelimited', 429],
  ['rate_limited', 429],
  ['request_timeout', 408],
  ['internal_error', 500],
  ['fatal_error', 500],
  ['service_unavailable', 503],
]);

export function createSlackWebhookRequest({ url }: Extract<Target, { kind: 'slack' }>, parcel: Parcel): Exchange {
  return { request: { url, body: JSON.stringify(formatSlackMessage(parcel)) }, parseResponse: parseResponse };
}

export function createSlackBotRequest(target: BotTarget, parcel: Parcel): Exchange {
  const first = parcel.replyTo?.threadId ?? parcel.replyTo?.id ?? '';
  // A slash command creates no message to start a thread from, and its id is not a timestamp.
  const threadId = /^\d+\.\d+$/.test(first) ? first : null;
  return {
    request: createSlackApiRequest(target, 'chat.postMessage', {
      channel: target.chatId,
      thread_ts: threadId ?? undefined,
      ...formatSlackMessage(parcel),
    }),
    parseResponse: (response: HttpResponse): ParsedResponse => {
      const { ok = false, ts, error } = parseBody(bodySchema, response) ?? {};
      return {
        isConfirmed: ok,
        restMs: 1_000,
        status: transientErrorStatuses.get(error),
        rejectionCause:
          botRejectionCauses.get(error) ?? (error && `Slack answered ${error}; look it up under chat.postMessage`),
        place: ts === undefined ? undefined : { id: ts, threadId },
      };
    },
  };
}

export function createSlackApiRequest(bot: Bot, method: string, input: object = {}): PostRequest {
  return {
    url: `${getApiUrl(bot)}/${method}`,
    headers: { authorization: `Bearer ${bot.token}`, 'content-type': 'application/json; charset=utf-8' },
    body: JSON.stringify(input),
  };
}

/** A `plain_text` section, because `text` alone would turn `:name:` into an emoji. `text` is then only the notification. */
export function formatSlackApproval(text: string, buttons: readonly Button[]): object {
  const escaped = escapeText(text);
  const elements = buttons.map(({ label, value }) => ({
    type: 'button',
    action_id: label,
    text: { type: 'plain_text', text: label },
    value,
  }));
  const section = { type: 'section', expand: true, text: { type: 'plain_text', text: escaped, emoji: false } };
  return { text: escaped, blocks: [section, ...(elements.length > 0 ? [{ type: 'actions', elements }] : [])] };
}

function escapeText(text: string): string {
  return truncateText(text, limit, (character) => entities[character] ?? character);
}

function formatSlackMessage(parcel: Parcel): object {
  return {
    ...(parcel.approval
      ? formatSlackApproval(parcel.text, parcel.approval.buttons)
      : { text: escapeText(parcel.text) }),
    mrkdwn: false,
    link_names: false,
    unfurl_links: false,
    unfurl_media: false,
  };
}

function parseResponse({ body }: HttpResponse): ParsedResponse {
  const code = body.trim();
  return { isConfirmed: code === 'ok', restMs: 1_000, rejectionCause: rejectionCauses.get(code) };
}
