import { expect, test } from 'vitest';
import { receiveLine } from '../../../src/domain/bridges/receive.ts';
import { startTelegram } from '../../support/chats/telegram.ts';
import { useFleet } from '../../support/fleet.ts';

const start = useFleet();

test('/answer from an allowed guest is delivered with the guest as its author', async () => {
  const [chat, fleet] = await Promise.all([startTelegram(), start()]);
  const [agent] = await fleet.lobby('a');
  const { code } = await fleet.owner.bridges.connect({ ...chat.bot, room: 'lobby' });
  const [{ id: botId }] = await fleet.sql('select id from watchbill.bots');
  const line = { chatId: chat.chatId, threadId: null, replyToId: null, isBot: false, hasFiles: false };
  await receiveLine(fleet.engine.context, botId, { ...line, id: '1', userId: 'me', text: `/pair ${code}` });
  const guest = await fleet.owner.bridges.allow({ bridge: 'telegram', name: 'guest' });
  await receiveLine(fleet.engine.context, botId, { ...line, id: '2', userId: 'g', text: `/pair ${guest.code}` });
  const ref = await fleet.item('Migrate');
  await agent.report(ref, 'blocked', 'May I read staging?');
  const [{ id }] = await fleet.notices();
  await receiveLine(fleet.engine.context, botId, { ...line, id: '3', userId: 'g', text: `/answer ${id} Go ahead` });

  expect(agent.lastWake().messages).toMatchObject([{ author: 'guest', text: expect.stringContaining('Go ahead') }]);
  expect((await fleet.owner.items.get({ ref })).notes.map(({ author }) => author)).not.toContain('owner');
});
