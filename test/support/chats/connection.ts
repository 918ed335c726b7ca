import { expect, onTestFinished } from 'vitest';
import { platforms } from '../../../src/adapters/chat/index.ts';
import type { ChatFilter, ChatLine } from '../../../src/domain/bridges/platform.ts';
import type { FakeChat } from './service.ts';

export const pollOptions = { timeout: 20_000, interval: 20 };

type StoreLine = (line: ChatLine) => unknown;

/** `result` resolves with the connection's error, or with undefined after `disconnect`. */
export function connectBot(chat: FakeChat, storeLine?: StoreLine, getInterest?: () => Promise<ChatFilter>) {
  const lines: ChatLine[] = [];
  const controller = new AbortController();
  const onLine = async (line: ChatLine) => {
    await storeLine?.(line);
    lines.push(line);
  };
  const result = platforms.listen(chat.bot, onLine, controller.signal, getInterest).catch((error) => error);
  const disconnect = () => {
    controller.abort();
    return result;
  };
  onTestFinished(disconnect);
  const waitForTexts = (...texts: string[]) =>
    expect.poll(() => lines.map(({ text }) => text), pollOptions).toEqual(texts);
  return { lines, result, disconnect, waitForTexts };
}

export async function connectBotAndWait(
  chat: FakeChat,
  storeLine?: StoreLine,
  getInterest?: () => Promise<ChatFilter>,
) {
  const connection = connectBot(chat, storeLine, getInterest);
  await expect.poll(chat.getListenerCount, pollOptions).toBe(1);
  return connection;
}
