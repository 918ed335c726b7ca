import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { WatchbillError } from '../common/errors.ts';
import type { Api } from '../protocol/api.ts';
import { setupSteps } from '../protocol/chat-setup.ts';
import { loadSettings } from '../settings/settings.ts';
import { defineCommand, defineGroup, parseNumber, printLines } from './command.ts';
import { formatTable } from './format.ts';

type Platform = keyof typeof setupSteps;
type Bridge = Awaited<ReturnType<Api['bridges']['list']>>['bridges'][number];

interface ConnectOptions {
  room?: string;
  token?: string;
  appToken?: string;
  apiUrl?: string;
  notices: boolean;
  wait?: number;
}

async function resolveRoomToBind(api: Api, requestedRoom: string | undefined): Promise<string> {
  if (requestedRoom !== undefined) return requestedRoom;
  const names = (await api.rooms.list({ limit: 20 })).rooms.map(({ name }) => name);
  if (names[0] && names.length === 1) return names[0];
  throw new WatchbillError(
    'invalid_input',
    names.length === 0
      ? 'There is no room yet. Add one with `watchbill room add`.'
      : `Name one with --room: ${names.join(', ')}.`,
  );
}

async function waitForPairing(
  api: Api,
  isNew: (bridge: Bridge) => boolean,
  seconds: number,
): Promise<Bridge | undefined> {
  for (const deadlineMs = Date.now() + seconds * 1_000; Date.now() < deadlineMs; await sleep(500)) {
    const bridge = (await api.bridges.list()).bridges.find(isNew);
    if (bridge) return bridge;
  }
  return undefined;
}

export function defineChatCommand(connect: Command, platform: Platform): void {
  const variable = `${platform.toUpperCase()}_BOT_TOKEN`;
  defineCommand<[], ConnectOptions>(connect, platform, {
    summary: `Bind a ${platform[0]?.toUpperCase()}${platform.slice(1)} chat to a room; without a token, say how to get one`,
    example: `connect ${platform} --room lobby`,
    options: [
      ['--room <name>', 'by default the only one'],
      ['--token <token>', `the bot’s; by default ${variable}, which keeps it out of your shell’s history`],
      ...(platform === 'slack'
        ? [['--app-token <token>', 'the app-level token; by default SLACK_APP_TOKEN'] as const]
        : []),
      ['--api-url <url>', 'in place of the platform’s own API'],
      ['--no-notices', 'keep the project’s notices out of this chat'],
      ['--wait <seconds>', 'how long to wait for the pairing; 300 by default, and 0 with --json', parseNumber],
    ],
    async run(api, _, options) {
      const { chatTokens } = loadSettings();
      const {
        token = chatTokens[variable],
        appToken = platform === 'slack' ? chatTokens.SLACK_APP_TOKEN : undefined,
        apiUrl,
        notices,
      } = options;
      if (token === undefined)
        return {
          json: { steps: setupSteps[platform] },
          text: [
            ...setupSteps[platform],
            '',
            `Then set ${variable}${platform === 'slack' ? ' and SLACK_APP_TOKEN' : ''}, and run this again. In .env, prefix each name with WATCHBILL_.`,
          ],
          failed: true,
        };

      const room = await resolveRoomToBind(api, options.room);
      const existingBridges = (await api.bridges.list()).bridges;
      const json = await api.bridges.connect({ platform, token, appToken, apiUrl, room, notices });
      const steps = [
        `Connected as ${json.bot}.`,
        ...json.warnings,
        `Within 15 minutes, send this in the chat that is to be ${room}:`,
        `  ${platform === 'telegram' ? '/' : '!'}pair ${json.code}`,
      ];
      if (!options.json) printLines(steps);
      const isNew = (bridge: Bridge): boolean =>
        bridge.platform === platform &&
        !existingBridges.some(
          ({ id, project, room }) => id === bridge.id && project === bridge.project && room === bridge.room,
        );
      const bridge = await waitForPairing(api, isNew, options.wait ?? (options.json ? 0 : 300));
      return {
        json: { ...json, bridge },
        text: bridge
          ? `Paired. That chat is the room ${bridge.room}.`
          : 'Not paired yet. `watchbill bridge list` shows it once it is.',
      };
    },
  });
}

export function register(program: Command): void {
  const bridge = defineGroup(
    program,
    'bridge',
    'List the bound chats, and choose who may write in them',
    'bridge allow telegram sam',
  );

  defineCommand(bridge, 'list', {
    summary: 'List the bound chats',
    example: 'bridge list',
    isDefault: true,
    async run(api) {
      const json = await api.bridges.list();
      const rows = json.bridges.map(({ id, platform, chat, project, room, people, held, lastError }) => [
        id,
        platform,
        chat,
        project === 'default' ? room : `${project}/${room}`,
        people.join(', '),
        lastError ?? (held ? 'connected' : 'no server holds it'),
      ]);
      return {
        json,
        text: formatTable(
          ['BRIDGE', 'PLATFORM', 'CHAT', 'ROOM', 'PEOPLE', 'STATE'],
          rows,
          'No chat is bound. Try: watchbill connect telegram',
        ),
      };
    },
  });

  defineCommand<[string, string], { userId?: string }>(bridge, 'allow <bridge> <name>', {
    summary: 'Let another person wake agents and answer notices',
    example: 'bridge allow telegram sam',
    options: [['--user-id <id>', 'their id on the platform, in place of a code']],
    async run(api, [bridgeId, name], { userId }) {
      const json = await api.bridges.allow({ bridge: bridgeId, name, userId });
      return {
        json,
        text: json.code ? `Within 15 minutes, have ${name} send the bot: !pair ${json.code}` : `Allowed ${name}.`,
      };
    },
  });

  defineCommand<[string, string]>(bridge, 'disallow <bridge> <name>', {
    summary: 'Drop a person’s lines from now on',
    example: 'bridge disallow telegram sam',
    run: async (api, [bridgeId, name]) => ({
      json: await api.bridges.disallow({ bridge: bridgeId, name }),
      text: `Disallowed ${name}.`,
    }),
  });

  defineCommand<[string]>(bridge, 'remove <id>', {
    summary: 'Unbind a chat. A bot with no chat left is forgotten, with its tokens',
    example: 'bridge remove chn_mxf3k2a91q7zr4c0b',
    run: async (api, [id]) => ({ json: await api.channels.remove({ id }), text: `Removed ${id}.` }),
  });
}
