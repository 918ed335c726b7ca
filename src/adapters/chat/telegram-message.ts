import type { Message, MessageEntity } from '@grammyjs/types';
import type { ChatLine } from '../../domain/bridges/platform.ts';
import { formatLink, formatPoll, joinLines, quoteForwardedText } from './message-text.ts';
import { formatLocation, formatRichBlocks, hasRichMedia } from './telegram-rich-text.ts';

const mediaFields: readonly (keyof Message)[] = [
  'animation',
  'audio',
  'document',
  'game',
  'live_photo',
  'paid_media',
  'photo',
  'sticker',
  'story',
  'video',
  'video_note',
  'voice',
  'widget',
];

export function parseMessage(message: Message, botUsername: string): ChatLine {
  // Outside a forum, `message_thread_id` identifies a reply chain, which sendMessage does not accept.
  const topicId = message.is_topic_message ? message.message_thread_id : undefined;
  // Every message in a topic is a reply to the topic's creation message.
  const parentId = message.reply_to_message?.message_id;
  const sender = message.sender_business_bot ?? message.from;
  const content = formatContent(message);
  const text = message.forward_origin
    ? quoteForwardedText(content)
    : content.replace(new RegExp(`^(/\\w+)?@${botUsername}\\b[,:]?`, 'i'), '$1');
  // A reply to a message in another chat has no `reply_to_message`, so `quote` is the only copy of that text.
  const externalQuote = message.external_reply && quoteForwardedText(message.quote?.text ?? '');
  return {
    id: String(message.message_id),
    chatId: String(message.chat.id),
    threadId: topicId === undefined ? null : String(topicId),
    replyToId: parentId === undefined || parentId === topicId ? null : String(parentId),
    userId: String((sender ?? message.sender_chat ?? message.chat).id),
    isBot: sender?.is_bot ?? true,
    text: joinLines([text, externalQuote]).trim(),
    hasFiles: mediaFields.some((field) => message[field]) || hasRichMedia(message.rich_message?.blocks ?? []),
  };
}

function formatContent(message: Message): string {
  const { rich_message: richMessage, poll, checklist, venue, location, contact, dice } = message;
  const plainText = expandLinks(message.text ?? message.caption ?? '', message.entities ?? message.caption_entities);
  return joinLines([
    plainText || formatRichBlocks(richMessage?.blocks ?? []),
    poll &&
      formatPoll(
        poll.question,
        poll.options.map(({ text }) => text),
      ),
    checklist && joinLines([`Checklist: ${checklist.title}`, ...checklist.tasks.map(({ text }) => `- ${text}`)]),
    venue && `Venue: ${venue.title}, ${venue.address}`,
    location && formatLocation(location),
    contact && `Contact: ${[contact.first_name, contact.last_name].filter(Boolean).join(' ')}, ${contact.phone_number}`,
    dice && `${dice.emoji} ${dice.value}`,
  ]);
}

/** A `text_link` entity holds a URL that `text` does not contain. Offsets are in UTF-16 units. */
function expandLinks(text: string, entities: readonly MessageEntity[] = []): string {
  return entities
    .filter((entity) => entity.type === 'text_link')
    .toSorted((left, right) => right.offset - left.offset)
    .reduce((result, { offset, length, url }) => {
      const end = offset + length;
      return result.slice(0, offset) + formatLink(result.slice(offset, end), url) + result.slice(end);
    }, text);
}
