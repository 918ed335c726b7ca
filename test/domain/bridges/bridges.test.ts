import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { ChatLine } from '../../../src/domain/bridges/platform.ts';
import { receiveLine } from '../../../src/domain/bridges/receive.ts';
import { splitFor } from '../../../src/domain/notices/chat-lines.ts';
import { startTelegram } from '../../support/chats/telegram.ts';
import { minute, pollOptions, second, useFleet } from '../../support/fleet.ts';

const startFleet = useFleet();

/** Calls receiveLine directly, with no chat connection. test/bridges.test.ts covers the connections. */
async function start() {
  const [chat, fleet] = await Promise.all([startTelegram(), startFleet()]);
  const sent = chat.sentMessages;
  const [a, b] = await fleet.lobby('a', 'b');
  const { code } = await fleet.owner.bridges.connect({ ...chat.bot, room: 'lobby' });
  const [{ id: botId }] = await fleet.sql('select id from watchbill.bots');
  let count = 1_000;
  const write = (text: string, more: Partial<ChatLine> = {}) =>
    receiveLine(fleet.engine.context, botId, {
      chatId: chat.chatId,
      id: String(++count),
      threadId: null,
      replyToId: null,
      userId: 'me',
      isBot: false,
      hasFiles: false,
      text,
      ...more,
    });
  const lastSent = async () => {
    // Advance the clock past the minimum interval between Telegram messages.
    const waiting = () => fleet.advanceClock(5 * second).then(() => fleet.sql('select from watchbill.deliveries'));
    await expect.poll(waiting, pollOptions).toEqual([]);
    return sent.at(-1);
  };
  return {
    fleet,
    a,
    b,
    code,
    write,
    sent,
    lastSent,
    chat,
    pair: () => write(`/pair@bot ${code?.toLowerCase()}`),
  };
}

describe('pairing', () => {
  test('accepts a code once, expires it after 15 minutes, and ignores unpaired users', async () => {
    const { fleet, chat, write, pair, code, lastSent, sent } = await start();
    await write('/pair AAAAA-AAAAA');
    await pair();
    await write(`/pair ${code}`, { userId: 'thief', chatId: 'other' });
    const late = await fleet.owner.bridges.allow({ bridge: 'telegram', name: 'late' });
    await fleet.advanceClock(15 * minute);
    await write(`!pair ${late.code}`, { userId: 'late' });
    for (const userId of ['thief', 'late']) await write('/status', { userId });
    expect([(await lastSent()).text, sent.length]).toEqual([expect.stringMatching(/^Paired as owner/), 1]);
    expect((await fleet.owner.bridges.list()).bridges).toMatchObject([{ chat: chat.chatId, people: ['owner'] }]);
  });

  test('lets a guest post and add items but not accept them, until bridges.disallow', async () => {
    const { fleet, a, write, pair, lastSent } = await start();
    await pair();
    await write(`!pair ${(await fleet.owner.bridges.allow({ bridge: 'telegram', name: 'guest' })).code}`, {
      userId: 'g',
    });
    await write('!add Fix the login\nIt loops.', { userId: 'g' });
    const [{ ref }] = (await fleet.owner.items.list()).items;
    await write(`/accept ${ref}`, { userId: 'g' });
    expect([(await lastSent()).text, await fleet.getItemStatus(ref)]).toEqual(['Only the owner may do that.', 'open']);
    await write('why?', { userId: 'g' });
    await fleet.owner.bridges.disallow({ bridge: 'telegram', name: 'guest' });
    await write('and why?', { userId: 'g' });
    expect([a.lastWake().messages, (await fleet.lines()).length]).toMatchObject([[{ author: 'guest' }], 1]);
  });
});

describe('a bound chat', () => {
  test('routes a thread reply to the agent that answered in that thread', async () => {
    const { fleet, b, write, pair, lastSent } = await start();
    await pair();
    await write('b, why?', { id: '7' });
    await b.reply(b.lastWake().messages[0].id, 'Because.');
    expect(await lastSent()).toMatchObject({ text: 'b: Because.', parentId: '7' });
    await fleet.advanceClock(60 * minute);
    await write('and then?', { replyToId: '7', threadId: '7' });
    expect(b.getWakeTexts().at(-1)).toEqual(['and then?']);
  });

  test('posts ordinary text that resembles a pairing command', async () => {
    const { fleet, write, pair } = await start();
    await pair();
    for (const text of ['start deployment', 'Start phase three.', '/pair AAAAA-AAAAA']) await write(text);
    expect((await fleet.lines()).map(({ text }) => text)).toEqual(['start deployment', 'Start phase three.']);
  });

  test('sends already open questions to a newly paired chat', async () => {
    const { fleet, a, pair, lastSent, sent } = await start();
    await a.report(await fleet.item('deploy'), 'blocked', 'Which region?');
    await pair();
    await lastSent();
    expect(sent.filter(({ text }) => text.includes('Which region?'))).toHaveLength(1);
  });

  test('answers a notice once when the reply to it is received twice', async () => {
    const { fleet, a, write, pair, lastSent } = await start();
    await pair();
    await a.report(await fleet.item('deploy'), 'blocked', 'Which region?');
    const { id: place } = await lastSent();
    for (const _ of [1, 2]) await write('eu-1', { id: '7', replyToId: place });
    expect([a.getWakeTexts(), (await lastSent()).text]).toEqual([
      [['eu-1']],
      expect.stringMatching(/unblocked\. a gets your answer\.$/),
    ]);
  });

  test('runs commands, reports invalid input, and rejects another project’s item', async () => {
    const { fleet, write, pair, lastSent } = await start();
    await pair();
    await fleet.owner.projects.create({ name: 'other' });
    const [own, foreign] = [await fleet.item('own'), await fleet.item('foreign', { project: 'other' })];
    const answerTo = async (text: string) => write(text).then(async () => (await lastSent()).text);
    expect(await answerTo('/PAUSE')).toMatch(/^Paused/);
    expect(await answerTo('/status')).toMatch(/^default is paused: nothing needs you.*Items: 1 open/s);
    expect(await answerTo('/add')).toMatch(/must not be empty.*add TITLE$/);
    expect(await answerTo(`/accept ${foreign}`)).toMatch(/^There is no item/);
    expect(await answerTo(`/accept ${own}`)).toBe(`${own} is done.`);
  });

  test('/status lists a question that follows 200 unread notices', async () => {
    const { fleet, a, write, pair, lastSent } = await start();
    for (let count = 0; count < 200; count++) await fleet.owner.notices.create({ text: 'news' });
    await a.report(await fleet.item('deploy'), 'blocked', 'Which region?');
    await pair();
    await write('/status');
    expect((await lastSent()).text).toMatch(/1 thing for you.*Which region/s);
  });

  test('/status counts a finding and its question once', async () => {
    const { fleet, write, pair, lastSent } = await start();
    await pair();
    await fleet.owner.policy.set({ values: { 'report.intervalMinutes': 2 } });
    await fleet.item('work');
    await fleet.advanceClock(30 * minute);
    await lastSent();
    await write('/status');
    expect((await lastSent()).text).toMatch(/1 thing for you.*answer \d+/s);
  });

  test('reports a dropped attachment once to its sender, and to the agent', async () => {
    const { fleet, a, write, pair, lastSent, sent } = await start();
    await pair();
    await write('', { hasFiles: true, userId: 'stranger' });
    for (const _ of [1, 2]) await write('', { id: '7', hasFiles: true });
    const told = { text: expect.stringMatching(/^Your file was left out/) };
    expect([await lastSent(), sent.length, await fleet.lines()]).toMatchObject([told, 2, []]);

    await write('a, what is this?', { id: '8', hasFiles: true });
    expect(await lastSent()).toMatchObject({ ...told, parentId: '8' });
    expect(a.getWakeTexts()).toEqual([['a, what is this?\n(A file was left out.)']]);
  });

  test('relays no message in either direction after channels.remove', async () => {
    const { fleet, write, pair, lastSent, sent } = await start();
    await pair();
    await lastSent();
    await fleet.owner.channels.remove({ id: (await fleet.owner.bridges.list()).bridges[0].id });
    await write('anyone?');
    await fleet.say('from here');
    expect([(await fleet.lines()).length, await fleet.sql('select from watchbill.deliveries'), sent.length]).toEqual([
      1,
      [],
      1,
    ]);
  });
});

test('one server polls a bot, and another takes over when it stops', async () => {
  const { fleet, chat } = await start();
  const servers = [];
  for (const _ of [1, 2]) servers.push(await fleet.startEngine({ holdsBots: true, watchdogSeconds: 0.05 }));
  const holder = async () => (await fleet.sql('select host from watchbill.bots'))[0].host;
  await expect.poll(chat.getListenerCount, pollOptions).toBe(1);
  const first = await holder();
  const idOf = ({ context }) => context.database.announcements.processId;
  await servers.find((server) => idOf(server) === first).stop();
  const other = idOf(servers.find((server) => idOf(server) !== first));
  await expect.poll(async () => [await holder(), chat.getListenerCount()], pollOptions).toEqual([other, 1]);
  // Telegram returns 409 on concurrent polls, so a null last_error shows that the servers never overlapped.
  expect(await fleet.sql('select last_error from watchbill.bots')).toEqual([{ last_error: null }]);
});

test('splitFor preserves all non-whitespace text and keeps each part within the length limit', async () => {
  const text = fc
    .array(fc.constantFrom('word ', '\n', '😀', '<', 'x'.repeat(700)), { maxLength: 400, size: 'max' })
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.property(text, (whole) => {
      const parts = splitFor('slack', whole);
      expect(parts.join('').replace(/\s/g, '')).toBe(whole.replace(/\s/g, ''));
      for (const part of parts)
        expect([part.isWellFormed(), part.replaceAll('<', '&lt;').length <= 3_800]).toEqual([true, true]);
    }),
    { seed: 1 },
  );
});
