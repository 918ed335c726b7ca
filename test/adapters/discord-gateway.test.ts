import { expect, test } from 'vitest';
import { connectBot, connectBotAndWait, pollOptions } from '../support/chats/connection.ts';
import { startDiscord } from '../support/chats/discord.ts';

type FakeDiscord = Awaited<ReturnType<typeof startDiscord>>;

const [heartbeat, identify, resume] = [1, 2, 6];

const getHandshakes = ({ gateway }: FakeDiscord) =>
  gateway.receivedFrames.map(({ op }) => op).filter((op) => op !== heartbeat);
const createGetInterest =
  ({ chatId }: FakeDiscord) =>
  async () => ({ chatIds: [chatId], sinceMs: 0 });

test('sends heartbeats with the last sequence, and resumes when one is not acknowledged', async () => {
  const chat = await startDiscord();
  chat.gateway.heartbeatIntervalMs = 500;
  await connectBotAndWait(chat);
  await expect
    .poll(() => chat.gateway.receivedFrames.slice(-3), pollOptions)
    .toEqual(Array(3).fill({ op: heartbeat, d: 2 }));
  expect(getHandshakes(chat)).toEqual([identify]);
  chat.gateway.acknowledgesHeartbeats = false;
  await expect.poll(() => getHandshakes(chat).slice(0, 2), pollOptions).toEqual([identify, resume]);
});

test.each([
  ['resumes after a reconnect request', { op: 7 }, resume],
  ['resumes after a resumable invalid session', { op: 9, d: true }, resume],
  ['resumes after close code 4000', 4000, resume],
  ['identifies again after an invalid session', { op: 9, d: false }, identify],
  ['identifies again after close code 4009', 4009, identify],
])('%s, and delivers the missed message', async (_title, event, expectedOpcode) => {
  const chat = await startDiscord();
  const { lines } = await connectBotAndWait(chat, undefined, createGetInterest(chat));
  await expect.poll(() => chat.service.paths.join(), pollOptions).toContain(`${chat.threadId}/messages`);
  const [socket] = chat.service.sockets;
  if (typeof event === 'number') socket.close(event);
  else socket.send(JSON.stringify(event));
  chat.postMessage('missed');
  await expect.poll(() => lines.map(({ text }) => text), pollOptions).toEqual(['missed']);
  expect(getHandshakes(chat)).toEqual([identify, expectedOpcode]);
});

test('does not identify when the daily session limit is used up', async () => {
  const chat = await startDiscord();
  const body = { url: chat.service.socketUrl, session_start_limit: { remaining: 0, reset_after: 120_000 } };
  chat.service.responseOverrides.set('/v10/gateway/bot', { body });
  expect((await connectBot(chat).result).message).toContain('resets in 2 min');
  expect(getHandshakes(chat)).toEqual([]);
});

test('retries a history request after a 429', async () => {
  const chat = await startDiscord();
  chat.postMessage('missed');
  const path = `/v10/channels/${chat.chatId}/messages?limit=100`;
  chat.service.responseOverrides.set(path, { status: 429, body: { retry_after: 0.01 } });
  await connectBot(chat, undefined, createGetInterest(chat)).waitForTexts('missed');
  expect(chat.service.paths.filter((requestPath) => requestPath === path)).toHaveLength(2);
});

test('maps a new or uncached thread to its parent, and rejects if the lookup fails', async () => {
  const chat = await startDiscord();
  const { lines, result } = await connectBotAndWait(chat);
  chat.dispatchEvent('THREAD_CREATE', { id: '31', type: 11, parent_id: chat.chatId });
  chat.service.responseOverrides.set('/v10/channels/32', { body: { id: '32', type: 11, parent_id: chat.chatId } });
  chat.service.responseOverrides.set('/v10/channels/33', { status: 500, body: {} });
  for (const channelId of ['31', '32', '33']) chat.postMessage('hello', { raw: { channel_id: channelId } });
  expect((await result).message).toContain('HTTP 500');
  expect(lines).toMatchObject(['31', '32'].map((threadId) => ({ chatId: chat.chatId, threadId })));
});
