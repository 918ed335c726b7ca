import type { APIEmbed, APIMessage, APIMessageSnapshotFields, APIUser } from 'discord-api-types/v10';
import type { ChatLine } from '../../domain/bridges/platform.ts';
import type { SessionCache } from './discord-cache.ts';
import { formatLink, formatPoll, joinLines, quoteForwardedText } from './message-text.ts';

/** Discord omits empty fields from a forward's snapshot. */
type Content = Partial<APIMessageSnapshotFields & Pick<APIMessage, 'poll'>>;

interface Component {
  readonly type: number;
  readonly content?: string;
  readonly components?: readonly Component[];
}

// DEFAULT and REPLY. The other types are system messages and application responses.
const contentMessageTypes: ReadonlySet<number> = new Set([0, 19]);
// MEDIA_GALLERY and FILE.
const mediaComponentTypes: ReadonlySet<number> = new Set([12, 13]);
const forwardReferenceType = 1;

export function isContentMessage({ type }: APIMessage): boolean {
  return contentMessageTypes.has(type);
}

/** `threadParentId` is null unless the message is in a thread. */
export function parseMessage(message: APIMessage, threadParentId: string | null, cache: SessionCache): ChatLine {
  const { id, channel_id: channelId, message_reference: reference, author } = message;
  const threadId = threadParentId === null ? null : channelId;
  const repliedToId = reference?.type === forwardReferenceType ? undefined : reference?.message_id;
  const forwards = (message.message_snapshots ?? []).map((snapshot) => snapshot.message);
  return {
    id,
    chatId: threadParentId ?? channelId,
    threadId,
    // A thread that was started from a message has that message's id.
    replyToId: repliedToId ?? threadId,
    userId: author.id,
    isBot: author.bot === true || author.system === true,
    text: joinLines([
      formatContent({ ...message, content: stripBotMention(message.content, cache) }, cache),
      ...forwards.map((forward) => quoteForwardedText(formatContent(forward, cache))),
    ]).trim(),
    hasFiles: [message, ...forwards].some(hasMedia),
  };
}

/** Autocomplete offers the bot's managed role under the bot's name, so that role counts as a mention of the bot. */
function stripBotMention(text: string, { botUserId, roles }: SessionCache): string {
  return text.replace(/^\s*<@[!&]?(\d+)>[,:]?/, (match, id: string) =>
    id === botUserId || roles.get(id)?.tags?.bot_id === botUserId ? '' : match,
  );
}

function hasMedia({ attachments = [], sticker_items: stickers = [], embeds = [], components }: Content): boolean {
  return (
    attachments.length + stickers.length > 0 ||
    embeds.some((embed) => isAuthoredEmbed(embed) && embed.image) ||
    flattenComponents(components).some(({ type }) => mediaComponentTypes.has(type))
  );
}

function formatContent(
  { content, embeds = [], components, poll, mentions = [] }: Content,
  cache: SessionCache,
): string {
  const text = joinLines([
    content,
    ...embeds.filter(isAuthoredEmbed).map(formatEmbed),
    ...flattenComponents(components).map((component) => component.content),
    poll &&
      formatPoll(
        poll.question.text ?? '',
        poll.answers.map(({ poll_media }) => poll_media.text ?? ''),
      ),
  ]);
  return resolveMarkup(text, mentions, cache);
}

/** The other embed types are link previews, whose URL is already in `content`. */
function isAuthoredEmbed({ type }: APIEmbed): boolean {
  return type === undefined || type === 'rich';
}

function formatEmbed({ author, title = '', url, description, fields = [], footer }: APIEmbed): string {
  const fieldLines = fields.map(({ name, value }) => `${name}: ${value}`);
  return joinLines([author?.name, url ? formatLink(title, url) : title, description, ...fieldLines, footer?.text]);
}

function flattenComponents(components: readonly Component[] = []): Component[] {
  return components.flatMap((component) => [component, ...flattenComponents(component.components)]);
}

/** Replaces user, role, channel, command and custom emoji references with their names. An unknown id is kept. */
function resolveMarkup(text: string, users: readonly APIUser[], { roles, channels }: SessionCache): string {
  return text
    .replace(/<(@!?|@&|#)(\d+)>/g, (match, prefix: string, id: string) => {
      const entity = prefix === '#' ? channels.get(id) : roles.get(id);
      const name = entity?.name ?? users.find((user) => user.id === id)?.username;
      return name ? `${prefix[0]}${name}` : match;
    })
    .replace(/<a?(:\w+:)\d+>/g, '$1')
    .replace(/<(\/[^:<>]+):\d+>/g, '$1');
}
