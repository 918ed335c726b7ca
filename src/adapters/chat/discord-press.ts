import type { APIInteraction } from 'discord-api-types/v10';
import type { Bot } from '../../domain/notices/bot.ts';
import { getApiUrl } from '../channels/bot-api.ts';
import { formatDiscordApproval } from '../channels/discord.ts';
import type { PressHandler } from './connector.ts';
import { fetchJson } from './fetch-json.ts';

const messageComponentType = 3;
const deferredUpdateType = 6;
const ephemeralFlag = 1 << 6;

/** Ignores a failure: the decision does not depend on the response, and another press repeats the edit. */
async function sendRequest(bot: Bot, method: string, path: string, body: object): Promise<void> {
  const headers = {
    authorization: `Bot ${bot.token}`,
    'user-agent': 'DiscordBot (watchbill, 1)',
    'content-type': 'application/json',
  };
  await fetchJson('Discord', `${getApiUrl(bot)}/v10${path}`, { method, headers, body: JSON.stringify(body) }).catch(
    () => undefined,
  );
}

/**
 * Acknowledges a button press immediately, since Discord invalidates its token after 3 s without a response. Returns
 * the task that applies the press, or undefined for another type of interaction.
 */
export function acknowledgePress(
  bot: Bot,
  interaction: APIInteraction,
  onPress: PressHandler,
): (() => Promise<void>) | undefined {
  if (interaction.type !== messageComponentType) return undefined;
  const { id, token, application_id: applicationId, message, member, user, data } = interaction;
  const acknowledged = sendRequest(bot, 'POST', `/interactions/${id}/${token}/callback`, { type: deferredUpdateType });
  return async () => {
    const userId = (member?.user ?? user)?.id ?? '';
    const { editedText, warning } = await onPress({ chatId: message.channel_id, userId, value: data.custom_id });
    await acknowledged;
    // The channel's endpoint, unlike the interaction's, also works for a press that a resumed session replays late.
    if (editedText !== undefined)
      await sendRequest(
        bot,
        'PATCH',
        `/channels/${message.channel_id}/messages/${message.id}`,
        formatDiscordApproval(editedText, []),
      );
    if (warning !== undefined)
      await sendRequest(bot, 'POST', `/webhooks/${applicationId}/${token}`, { content: warning, flags: ephemeralFlag });
  };
}
