import { setGlobalProxyFromEnv } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sendParcel } from '../../src/adapters/channels/index.ts';
import { platforms } from '../../src/adapters/chat/index.ts';
import { platforms as platformNames } from '../../src/domain/notices/bot.ts';
import { connectBotAndWait, pollOptions } from '../support/chats/connection.ts';
import { startChat } from '../support/chats/index.ts';
import { startProxy } from '../support/chats/proxy.ts';
import type { FakeChat } from '../support/chats/service.ts';

const hostnames = ['api.chat.test', 'socket.chat.test'];

async function expectRoundTrip(chat: FakeChat) {
  const { bot, chatId } = chat;
  expect(await platforms.check(bot)).toMatchObject({ name: 'watch_bot' });
  const { waitForTexts, disconnect } = await connectBotAndWait(chat);
  chat.postMessage('question');
  await waitForTexts('question');
  await sendParcel({ kind: 'bot', chatId, ...bot }, { id: '1', text: 'answer', kind: 'outcome', notices: [] });
  expect(chat.sentMessages).toMatchObject([{ text: 'answer' }]);
  expect(await disconnect()).toBeUndefined();
  await expect.poll(chat.getListenerCount, pollOptions).toBe(0);
}

describe.each(platformNames)('a %s bot behind a proxy', (platform) => {
  test.each(['HTTPS_PROXY', 'https_proxy'])('sends its requests and its socket through %s', async (variable) => {
    const chat = await startChat[platform]();
    const proxy = await startProxy(chat.service, hostnames);
    onTestFinished(setGlobalProxyFromEnv({ [variable]: proxy.url }));
    chat.service.socketUrl = 'wss://socket.chat.test';
    await expectRoundTrip({ ...chat, bot: { ...chat.bot, apiUrl: 'https://api.chat.test' } });
    const expectedHostnames = platform === 'telegram' ? ['api.chat.test'] : hostnames;
    expect([...proxy.targets]).toEqual(expectedHostnames.map((hostname) => `${hostname}:443`));
  });

  test('connects directly to a host in NO_PROXY', async () => {
    const chat = await startChat[platform]();
    const proxy = await startProxy(chat.service, hostnames);
    onTestFinished(setGlobalProxyFromEnv({ HTTP_PROXY: proxy.url, HTTPS_PROXY: proxy.url, NO_PROXY: '127.0.0.1' }));
    await expectRoundTrip(chat);
    expect([...proxy.targets]).toEqual([]);
  });
});
