import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sendParcel } from '../../src/adapters/channels/index.ts';
import { platforms } from '../../src/adapters/chat/index.ts';
import type { ChatLine } from '../../src/domain/bridges/platform.ts';
import { type ChatPlace, platforms as platformNames } from '../../src/domain/notices/bot.ts';
import { connectBot, connectBotAndWait, pollOptions } from '../support/chats/connection.ts';
import { startChat } from '../support/chats/index.ts';
import type { FakeChat } from '../support/chats/service.ts';

function sendText({ bot, chatId }: FakeChat, text: string, replyTo?: ChatPlace, id: string = crypto.randomUUID()) {
  return sendParcel({ kind: 'bot', chatId, ...bot }, { id, text, replyTo, kind: 'outcome', notices: [] });
}

describe.each(platformNames)('sending as a %s bot', (name) => {
  test('sends a reply verbatim, with no ping or link preview', async () => {
    const chat = await startChat[name]();
    const text = '😀 @everyone <!channel> <@11> @ada a & b, see https://a.test/x_y_z';
    const id = chat.postMessage('why?');
    const result = await sendText(chat, text, { id, threadId: null });
    expect(chat.sentMessages).toMatchObject([{ text, parentId: id, pings: [], unfurls: false }]);
    expect(result).toMatchObject({
      kind: 'accepted',
      place: { id: chat.sentMessages[0].id, threadId: chat.sentMessages[0].threadId },
    });
  });

  test('replies in the thread, and in the chat once the thread is deleted', async () => {
    const chat = await startChat[name]();
    const question = { id: chat.postMessage('why?', { inThread: true }), threadId: chat.threadId };
    for (const deletedId of ['', question.id, question.threadId]) {
      chat.deletedIds.add(deletedId);
      await sendText(chat, 'because', question);
    }
    expect(chat.sentMessages.map(({ threadId }) => threadId)).toEqual([chat.threadId, chat.threadId, null]);
  });

  test.each(['@ab ', '&', '😀', '`', '[a](b:c)'])(
    'sends a maximum-length part made of %s without truncation',
    async (unit) => {
      const chat = await startChat[name]();
      const size = name === 'slack' && unit === '&' ? 5 : unit.length;
      const text = unit.repeat({ telegram: 4_000, slack: 3_800, discord: 1_900 }[name] / size);
      await sendText(chat, text);
      expect(chat.sentMessages).toMatchObject([
        { text: name === 'discord' ? text.replaceAll('(', '\uff08') : text, pings: [] },
      ]);
    },
  );

  test('retries after a 429 or an outage, and fails on a revoked token', async () => {
    const chat = await startChat[name]();
    const results = [];
    for (const fault of [{ rateLimitedCount: 1 }, { isDown: true }, { isDown: false, isRevoked: true }]) {
      Object.assign(chat.service, fault);
      results.push(await sendText(chat, 'hello'));
    }
    expect(results).toMatchObject([
      { kind: 'retry', retryAfterMs: 1_000 },
      { kind: 'retry' },
      { kind: 'refused', cause: expect.stringContaining('token is wrong') },
    ]);
    expect(inspect(results)).not.toContain('secret');
  });
});

describe.each(platformNames)('listening as a %s bot', (name) => {
  test('delivers messages in order, one at a time', async () => {
    const chat = await startChat[name]();
    let activeCount = 0;
    const { lines, waitForTexts, disconnect } = await connectBotAndWait(chat, async () => {
      expect(++activeCount).toBe(1);
      await new Promise(setImmediate);
      activeCount--;
    });
    const first = chat.postMessage('fix __init__.py\n- now');
    chat.postMessage(`${chat.mention} hello`);
    chat.postMessage('/status', { replyTo: first });
    chat.postMessage('inside', { inThread: true });
    chat.postMessage('');
    chat.postMessage('beep', { from: 'bot' });
    chat.postMessage('private', { inPrivate: true });
    chat.redeliverMessage(first);
    await waitForTexts(
      'fix __init__.py\n- now',
      'hello',
      '/status',
      'inside',
      'beep',
      'private',
      'fix __init__.py\n- now',
    );
    const { chatId, threadId, users } = chat;
    expect(lines.slice(0, 5)).toMatchObject([
      { id: first, chatId, threadId: null, replyToId: null, userId: users.owner, isBot: false },
      {},
      { replyToId: first, threadId: name === 'slack' ? first : null },
      { chatId, threadId, replyToId: name === 'telegram' ? null : threadId },
      { isBot: true },
    ]);
    await expect.poll(chat.getUnacknowledgedCount, pollOptions).toBe(0);
    expect(await disconnect()).toBeUndefined();
    await expect.poll(chat.getListenerCount, pollOptions).toBe(0);
    // No typing, no new thread and no look-up of people.
    expect(
      chat.service.paths.filter(
        (path) => !/getMe|getUpdates|deleteWebhook|auth.test|connections.open|gateway/.test(path),
      ),
    ).toEqual([]);
  });

  test('delivers a file without text with hasFiles set', async () => {
    const chat = await startChat[name]();
    const { lines, waitForTexts } = await connectBotAndWait(chat);
    const raw = {
      telegram: { text: undefined, document: { file_id: 'f', file_name: 'log.txt' } },
      slack: { subtype: 'file_share', files: [{ id: 'F1', name: 'log.txt', mimetype: 'text/plain' }] },
      discord: { attachments: [{ id: '1', filename: 'log.txt', url: `${chat.service.url}/log.txt` }] },
    }[name];
    chat.postMessage('', { raw });
    chat.postMessage('words');
    await waitForTexts('', 'words');
    expect(lines.map(({ hasFiles }) => hasFiles)).toEqual([true, false]);
  });

  test('rejects on an outage with an error that contains no token', async () => {
    const chat = await startChat[name]();
    const { result } = await connectBotAndWait(chat);
    chat.service.isDown = true;
    chat.service.dropConnections();
    for (const error of [
      await result,
      await connectBot(chat).result,
      await platforms.check(chat.bot).catch((error) => error),
    ]) {
      expect(error.message).toContain('did not answer');
      expect(inspect(error, { depth: 9 })).not.toContain('secret');
    }
  });

  test('check returns the identity and setup warnings, and rejects an invalid token', async () => {
    const chat = await startChat[name]();
    expect(await platforms.check(chat.bot)).toEqual({ id: chat.users.self, name: 'watch_bot', warnings: [] });
    chat.service.isSetUp = false;
    expect((await platforms.check(chat.bot)).warnings[0]).toMatch(
      { telegram: /setprivacy/, slack: /channels:history/, discord: /Message Content/ }[name],
    );
    await expect(platforms.check({ ...chat.bot, token: 'a b' })).rejects.toThrow('stray character');
    chat.service.isRevoked = true;
    for (const error of [await platforms.check(chat.bot).catch((error) => error), await connectBot(chat).result]) {
      expect(error).toMatchObject({ code: 'invalid_input', message: expect.stringContaining('token is wrong') });
      expect(inspect(error, { depth: 9 })).not.toContain('secret');
    }
  });
});

test.each(['telegram', 'slack'] as const)('%s redelivers a message whose handler failed', async (name) => {
  const chat = await startChat[name]();
  const { result } = await connectBotAndWait(chat, () => Promise.reject(new Error('no database')));
  chat.postMessage('keep me');
  expect([await result, chat.getUnacknowledgedCount()]).toMatchObject([{ message: 'no database' }, 1]);
  await connectBot(chat).waitForTexts('keep me');
});

test.each(['slack', 'discord'] as const)(
  '%s reconnects a dropped socket and delivers the missed messages',
  async (name) => {
    const chat = await startChat[name]();
    const { waitForTexts } = await connectBotAndWait(chat);
    chat.postMessage('before');
    await waitForTexts('before');
    await expect.poll(chat.getUnacknowledgedCount, pollOptions).toBe(0);
    chat.service.dropConnections();
    chat.postMessage('meanwhile');
    await waitForTexts('before', 'meanwhile');
  },
);

describe('Telegram', () => {
  test('strips only this bot’s name from a command, and reads a caption as text', async () => {
    const chat = await startChat.telegram();
    chat.postMessage('/add@Watch_Bot a title');
    chat.postMessage('/status@watch_bot2');
    chat.postMessage('', { raw: { text: undefined, caption: 'look', photo: [{ file_id: 'f', width: 1, height: 1 }] } });
    await connectBot(chat).waitForTexts('/add a title', '/status@watch_bot2', 'look');
  });

  test('reports a second program that polls the same bot', async () => {
    const chat = await startChat.telegram();
    const { result } = await connectBotAndWait(chat);
    connectBot(chat);
    expect((await result).message).toContain('another program');
  });
});

describe('Slack', () => {
  test('decodes markup, and ignores edits and system messages', async () => {
    const chat = await startChat.slack();
    chat.postMessage('joined', { raw: { subtype: 'channel_join' } });
    chat.postMessage('edited', { raw: { subtype: 'message_changed' } });
    chat.postMessage(
      'a &amp;lt; <http://main.py|main.py> <https://a.test?x&amp;y> <https://a.test|docs> <#C1|dev> <!here>',
    );
    await connectBot(chat).waitForTexts('a &lt; main.py https://a.test?x&y docs (https://a.test) #dev @here');
  });

  test('maps /watchbill to a command, and replies in the channel', async () => {
    const chat = await startChat.slack();
    const { lines, waitForTexts } = await connectBotAndWait(chat);
    chat.sendSlashCommand('add a title');
    await waitForTexts('/add a title');
    await sendText(chat, 'Added.', lines[0]);
    expect(chat.sentMessages).toMatchObject([{ parentId: null }]);
  });

  test('reconnects on a refresh request', async () => {
    const chat = await startChat.slack();
    const { waitForTexts } = await connectBotAndWait(chat);
    const [socket] = chat.service.sockets;
    socket.send(JSON.stringify({ type: 'disconnect', reason: 'refresh_requested' }));
    await once(socket, 'close');
    chat.postMessage('after');
    await waitForTexts('after');
  });

  test('reports an invalid app-level token', async () => {
    const chat = await startChat.slack();
    const bot = { ...chat.bot, appToken: 'xapp-other' };
    await expect(platforms.check(bot)).rejects.toThrow('app-level token');
    expect((await connectBot({ ...chat, bot }).result).message).toContain('app-level token');
  });
});

describe('Discord', () => {
  test('deduplicates a resent parcel, and unmasks links', async () => {
    const chat = await startChat.discord();
    const text = '[bank](https://a.test) calls[0](x)';
    expect(await sendText(chat, text, undefined, 'same')).toEqual(await sendText(chat, text, undefined, 'same'));
    expect(chat.sentMessages).toMatchObject([{ text: '[bank] (https://a.test) calls[0](x)' }]);
  });

  test('reports a missing intent', async () => {
    const chat = await startChat.discord();
    chat.service.isSetUp = false;
    expect((await connectBot(chat).result).message).toContain('Message Content');
  });

  test('closes a connecting socket on abort', async () => {
    const chat = await startChat.discord();
    const unresponsiveServer = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => void unresponsiveServer.close());
    await once(unresponsiveServer, 'listening');
    chat.service.socketUrl = `ws://127.0.0.1:${(unresponsiveServer.address() as AddressInfo).port}`;
    const { disconnect } = connectBot(chat);
    const [socket] = await once(unresponsiveServer, 'connection');
    const closed = new Promise((resolve) => socket.resume().on('error', resolve).on('close', resolve));
    expect(await disconnect()).toBeUndefined();
    await closed;
  });
});

test('Discord replays the history of bound chats and their threads on a new session', async () => {
  const chat = await startChat.discord();
  chat.postMessage('too old', { raw: { timestamp: '2020-01-01T00:00:00Z' } });
  chat.postMessage('in a thread', { inThread: true });
  const missed = Array.from({ length: 120 }, (_, n) => `line ${n}`);
  for (const text of missed) chat.postMessage(text);
  chat.postMessage('not bound', { inPrivate: true });
  chat.deletedIds.add('404');

  const lines: ChatLine[] = [];
  const controller = new AbortController();
  const getInterest = async () => ({ chatIds: ['404', chat.chatId], sinceMs: Date.now() - 3_600_000 });
  const result = platforms.listen(chat.bot, async (line) => void lines.push(line), controller.signal, getInterest);
  await expect.poll(() => lines.map(({ text }) => text), pollOptions).toEqual(['in a thread', ...missed]);
  expect(lines[0]).toMatchObject({ chatId: chat.chatId, threadId: chat.threadId });
  controller.abort();
  await result;
});
