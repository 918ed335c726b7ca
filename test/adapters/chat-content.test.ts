import { describe, expect, test } from 'vitest';
import { parseChatCommand } from '../../src/domain/bridges/commands.ts';
import { parsePairingCode } from '../../src/domain/bridges/queries.ts';
import { platforms as platformNames } from '../../src/domain/notices/bot.ts';
import { connectBotAndWait, pollOptions } from '../support/chats/connection.ts';
import { startChat } from '../support/chats/index.ts';

type Case = [title: string, raw: object, expectedText: string, expectedHasFiles?: boolean];

async function receiveMessage(platform: keyof typeof startChat, raw: object) {
  const chat = await startChat[platform]();
  const { lines } = await connectBotAndWait(chat);
  chat.postMessage('', { raw });
  await expect.poll(() => lines, pollOptions).toHaveLength(1);
  return lines[0];
}

const createParagraph = (text: unknown) => ({ type: 'paragraph', text });
const createRichMessage = (...blocks: object[]) => ({ text: undefined, rich_message: { blocks } });
const telegramCases: Case[] = [
  [
    'a rich message',
    createRichMessage(
      { type: 'heading', size: 1, text: 'Plan' },
      createParagraph(['see ', { type: 'bold', text: { type: 'url', text: 'docs', url: 'https://a.test' } }]),
      { type: 'list', items: [{ label: '1.', has_checkbox: true, is_checked: true, blocks: [createParagraph('a')] }] },
      { type: 'pre', text: '__init__.py' },
      { type: 'divider' },
      { type: 'table', cells: [[{ text: 'x' }, {}, { text: 'z' }]], caption: 'Sizes' },
      { type: 'details', summary: 'More', blocks: [{ type: 'mathematical_expression', expression: 'e^x' }] },
      { type: 'blockquote', blocks: [createParagraph('said')], credit: 'Ada' },
    ),
    'Plan\nsee docs (https://a.test)\n1. [x] a\n__init__.py\nSizes\nx |  | z\nMore\ne^x\nsaid\nAda',
  ],
  [
    'a nested photo in a rich message',
    createRichMessage({ type: 'collage', blocks: [{ type: 'photo', photo: [], caption: { text: 'graph' } }] }),
    'graph',
    true,
  ],
  [
    'the URLs of text links',
    {
      text: '😀 this and that',
      entities: [
        { type: 'text_link', offset: 3, length: 4, url: 'https://a.test' },
        { type: 'text_link', offset: 12, length: 4, url: 'https://b.test' },
      ],
    },
    '😀 this (https://a.test) and that (https://b.test)',
  ],
  [
    'a quote from another chat',
    { text: 'why?', external_reply: {}, quote: { text: 'down' } },
    'why?\nForwarded message:\n> down',
  ],
  ['a poll', { poll: { question: 'Ship?', options: [{ text: 'yes' }, { text: 'no' }] } }, 'Poll: Ship?\n- yes\n- no'],
  ['a checklist', { checklist: { title: 'Release', tasks: [{ text: 'tag' }] } }, 'Checklist: Release\n- tag'],
  [
    'a venue',
    { venue: { title: 'HQ', address: 'Main St' }, location: { latitude: 1, longitude: 2 } },
    'Venue: HQ, Main St\nLocation: 1, 2',
  ],
  ['a contact', { contact: { first_name: 'Ada', phone_number: '+100' } }, 'Contact: Ada, +100'],
  ['a dice roll', { dice: { emoji: '🎲', value: 4 } }, '🎲 4'],
  ...['sticker', 'animation', 'video_note', 'voice', 'story', 'paid_media'].map(
    (field): Case => [`the ${field} field as a file`, { [field]: {} }, '', true],
  ),
];

const createRichText = (...elements: object[]) => ({
  type: 'rich_text',
  elements: [{ type: 'rich_text_section', elements }],
});
const slackCases: Case[] = [
  [
    'a forward with a comment and a file',
    { text: 'look', attachments: [{ is_share: true, from_url: 'https://a.test', text: 'a &amp; b', files: [{}] }] },
    'look\nForwarded message:\n> a & b',
    true,
  ],
  [
    'a forward that has only blocks',
    {
      attachments: [
        {
          is_share: true,
          message_blocks: [{ message: { blocks: [{ type: 'section', text: { type: 'mrkdwn', text: 'alert' } }] } }],
        },
      ],
    },
    'Forwarded message:\n> alert',
  ],
  [
    'a pasted table',
    {
      text: 'sizes',
      attachments: [
        {
          blocks: [
            {
              type: 'table',
              rows: [[{ type: 'raw_text', text: 'a' }, null, createRichText({ type: 'text', text: 'c' })]],
            },
          ],
        },
      ],
    },
    'sizes\na |  | c',
  ],
  [
    'blocks without text',
    { blocks: [createRichText({ type: 'text', text: 'see ' }, { type: 'link', url: 'https://a.test' })] },
    'see https://a.test',
  ],
  [
    'text once, without its blocks or link preview',
    {
      text: 'hi',
      blocks: [createRichText({ type: 'text', text: 'hi' })],
      attachments: [{ from_url: 'https://a.test', text: 'preview' }],
    },
    'hi',
  ],
];

const createForward = (message: object) => ({
  message_reference: { type: 1, message_id: '1' },
  message_snapshots: [{ message }],
});
const discordCases: Case[] = [
  ['a forwarded file', createForward({ content: '', attachments: [{ id: '1' }] }), '', true],
  [
    'a forwarded embed',
    createForward({
      embeds: [{ type: 'rich', title: 'Alert', description: 'down', fields: [{ name: 'host', value: 'db' }] }],
    }),
    'Forwarded message:\n> Alert\n> down\n> host: db',
  ],
  [
    'forwarded components',
    createForward({ components: [{ type: 17, components: [{ type: 10, content: 'failed' }, { type: 13 }] }] }),
    'Forwarded message:\n> failed',
    true,
  ],
  [
    'a poll',
    { poll: { question: { text: 'Ship?' }, answers: [{ poll_media: { text: 'yes' } }] } },
    'Poll: Ship?\n- yes',
  ],
  ['a sticker as a file', { sticker_items: [{ id: '1', name: 'wave' }] }, '', true],
  [
    'a link without its preview',
    { content: 'https://a.test', embeds: [{ type: 'link', title: 'preview' }] },
    'https://a.test',
  ],
  [
    'references as names, without a leading mention of the bot’s role',
    {
      content: '<@&100000000000000008> <@!5> <@&100000000000000009> <#100000000000000002> <a:wave:7> </run:7> <@6>',
      mentions: [{ id: '5', username: 'ada' }],
    },
    '@ada @ops #lobby :wave: /run <@6>',
  ],
];

describe.each([
  ['telegram', telegramCases],
  ['slack', slackCases],
  ['discord', discordCases],
] as const)('%s message parsing', (platform, cases) => {
  test.for(cases)('delivers %s', async ([, raw, text, hasFiles = false]) => {
    expect(await receiveMessage(platform, raw)).toMatchObject({ text, hasFiles, isBot: false });
  });
});

describe.each(platformNames)('a %s forward', (platform) => {
  test.each(['/pause\nnow', '/pair ABCDE-FGHJK'])('quotes %j, so it is no command or pairing code', async (text) => {
    const raw = {
      telegram: { text, forward_origin: { type: 'hidden_user', sender_user_name: 'Ada', date: 1 } },
      slack: { attachments: [{ is_share: true, is_msg_unfurl: true, text }] },
      discord: createForward({ content: text }),
    }[platform];
    const line = await receiveMessage(platform, raw);
    expect(line).toMatchObject({ text: `Forwarded message:\n> ${text.replace('\n', '\n> ')}`, replyToId: null });
    expect([parseChatCommand(line.text), parsePairingCode(line.text)]).toEqual([undefined, undefined]);
  });
});
