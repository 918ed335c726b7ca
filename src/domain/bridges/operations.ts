import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { createNameConflictError } from '../../common/names.ts';
import type { Transaction } from '../../db/transaction.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { findAgent } from '../agents/queries.ts';
import { id, label, newAgentName, nothing, secret, webhookUrl } from '../fields.ts';
import { platforms } from '../notices/bot.ts';
import { listProjects } from '../projects/queries.ts';
import { getRoomByName } from '../rooms/queries.ts';
import { saveBot } from './bots.ts';
import { allowPerson, type Bridge, createPairing, listBridges, removePerson } from './queries.ts';

const code = z.string().describe('To be sent in the chat as "pair CODE" within fifteen minutes. Shown only now.');

/** Resolves `name` as a channel id, or as a platform name if all that platform's bridges use one bot. */
async function getBridgeByName(tx: Transaction, name: string): Promise<Bridge> {
  const [bridge, ...others] = (await listBridges(tx)).filter(
    ({ channelId, platform }) => name === channelId || name.toLowerCase() === platform,
  );
  if (bridge && others.every(({ botId }) => botId === bridge.botId)) return bridge;
  throw new WatchbillError(
    'not_found',
    `${bridge ? 'There are several bridges' : 'There is no bridge'} "${name}". See \`watchbill bridge list\`.`,
  );
}

export const bridges = {
  connect: defineOperation({
    summary:
      'Check a bot’s tokens, have a server listen as it, and make the code that pairs the owner and binds a chat to a room.',
    callers: ['owner'],
    effect: 'write',
    input: {
      platform: z.enum(platforms),
      token: secret,
      appToken: secret.optional().describe('For slack: the app-level token.'),
      apiUrl: webhookUrl.optional(),
      room: label,
      notices: z.boolean().default(true).describe('Send this project’s notices to the chat too.'),
    },
    output: z.object({ bot: z.string(), warnings: z.array(z.string()), code: code.optional() }),
    async prepare({ context, read }, { platform, token, appToken, apiUrl, room }) {
      if (platform === 'slack' && !appToken)
        throw new WatchbillError('invalid_input', 'Slack also needs "appToken", which begins with xapp-.');
      if (!(await read(async (call) => getRoomByName(call.tx, await call.project(), room)))) return undefined;
      const identity = await context.platforms.check({ platform, token, appToken, apiUrl });
      if (identity.id && identity.name) return identity;
      throw new WatchbillError('invalid_input', `What answered named no ${platform} bot. Check "apiUrl".`);
    },
    async run(call, { platform, token, appToken, apiUrl, room, notices }, identity) {
      if (!identity) throw new Error('A first request is always checked.');
      const { tx } = call;
      const [bot, { id: roomId }] = [
        await saveBot(tx, { platform, token, appToken, apiUrl }, identity),
        await getRoomByName(tx, await call.project(), room),
      ];
      return {
        bot: bot.name,
        warnings: [...identity.warnings],
        code: createPairing(tx, { botId: bot.id, person: 'owner', roomId, withNotices: notices }),
      };
    },
    secrets: { fields: ['code'], reissue: async () => ({}) },
  }),

  list: defineOperation({
    summary: 'List the bound chats and who may write in them, without any token. channels.remove ends one.',
    callers: ['owner'],
    effect: 'read',
    input: {},
    output: z.object({
      bridges: z.array(
        z.object({
          id,
          platform: z.enum(platforms),
          bot: z.string(),
          chat: z.string(),
          project: z.string(),
          room: z.string(),
          people: z.array(z.string()),
          held: z.boolean().describe('Whether a server holds its connection.'),
          lastError: z.string().nullable(),
        }),
      ),
    }),
    async run({ tx }) {
      const [rows, projects] = await Promise.all([listBridges(tx), listProjects(tx)]);
      return {
        bridges: rows.map(({ channelId, platform, bot, chatId, projectId, room, people, heldUntilMs, lastError }) => ({
          id: channelId,
          platform,
          bot,
          chat: chatId,
          project: projects.find((project) => project.id === projectId)?.name ?? '',
          room,
          people,
          held: tx.nowMs < (heldUntilMs ?? 0),
          lastError,
        })),
      };
    },
  }),

  allow: defineOperation({
    summary:
      'Let another person wake agents and answer notices in a bot’s chats: by their user id, or by a code that they send.',
    callers: ['owner'],
    effect: 'write',
    input: {
      bridge: label.describe('Its id, or its platform.'),
      name: newAgentName.describe('What agents will call them.'),
      userId: label.optional(),
    },
    output: z.object({ code: code.optional() }),
    async run({ tx }, { bridge, name, userId }) {
      const { botId } = await getBridgeByName(tx, bridge);
      if (await findAgent(tx, name)) throw createNameConflictError('agent', name);
      if (userId === undefined)
        return { code: createPairing(tx, { botId, person: name, roomId: null, withNotices: false }) };
      allowPerson(tx, botId, userId, name);
      return {};
    },
    secrets: { fields: ['code'], reissue: async () => ({}) },
  }),

  disallow: defineOperation({
    summary: 'Drop a person’s lines from now on.',
    callers: ['owner'],
    effect: 'write',
    input: { bridge: label, name: label },
    output: nothing,
    async run({ tx }, { bridge, name }) {
      if (await removePerson(tx, (await getBridgeByName(tx, bridge)).botId, name)) return {};
      throw new WatchbillError('not_found', `Nobody there is called "${name}". See \`watchbill bridge list\`.`);
    },
  }),
};
