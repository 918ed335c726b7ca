import type { Command } from 'commander';
import type { Api, RoomSettings } from '../protocol/api.ts';
import { defineCommand, defineGroup, fetchAllPages, type Output, parseList, parseNumber } from './command.ts';
import { formatClockTime, formatMessage, formatTable } from './format.ts';

const settingOptions = [
  ['--routing <mode>', '"one-of-us" elects one agent for a message that names nobody; "each" wakes all'],
  ['--catch-up <mode>', '"backlog" shows the others an answered message for free; "wake" wakes them for it'],
] as const;

function describeRoom(room: Awaited<ReturnType<Api['rooms']['create']>>): Output {
  const members = room.agents.length > 0 ? room.agents.join(', ') : 'no agents';
  return { json: room, text: `${room.name}: ${members} (routing ${room.routing}, catch-up ${room.catchUp})` };
}

const parseNames = (words: readonly string[]): string[] => parseList(words.join(','));

export function register(program: Command): void {
  const example = 'room add lobby dba frontend';
  const room = defineGroup(program, 'room', 'Add, list, read and change rooms', example);

  defineCommand(room, 'list', {
    summary: 'List the rooms',
    example: 'room list',
    isDefault: true,
    async run(api) {
      const rooms = await fetchAllPages(api.rooms.list, (page) => page.rooms);
      const rows = rooms.map((one) => [one.name, one.routing, one.catchUp, one.agents.join(', ')]);
      return {
        json: { rooms },
        text: formatTable(['ROOM', 'ROUTING', 'CATCH-UP', 'AGENTS'], rows, `No rooms yet. Try: watchbill ${example}`),
      };
    },
  });

  defineCommand<[string, string[]], Partial<RoomSettings>>(room, 'add <name> [agents...]', {
    summary: 'Create a room',
    example,
    options: settingOptions,
    run: async (api, [name, agents], { routing, catchUp }) =>
      describeRoom(await api.rooms.create({ name, agents: parseNames(agents), routing, catchUp })),
  });

  defineCommand<[string], { last?: number }>(room, 'read <name>', {
    summary: 'Show a room’s last messages',
    example: 'room read lobby',
    options: [['-n, --last <count>', 'how many; 50 by default', parseNumber]],
    async run(api, [name], { last }) {
      const json = await api.messages.list({ room: name, limit: last });
      const lines = json.messages.map(
        (message) => `${formatClockTime(message.at)} ${message.id} ${formatMessage(message)}`,
      );
      return { json, text: lines.length > 0 ? lines : `Nothing has been said in ${name}.` };
    },
  });

  defineCommand<[string, string[]]>(room, 'join <name> <agents...>', {
    summary: 'Add agents to a room',
    example: 'room join lobby ops',
    run: async (api, [name, agents]) => describeRoom(await api.rooms.update({ name, add: parseNames(agents) })),
  });

  defineCommand<[string, string[]]>(room, 'leave <name> <agents...>', {
    summary: 'Take agents out of a room',
    example: 'room leave lobby ops',
    run: async (api, [name, agents]) => describeRoom(await api.rooms.update({ name, remove: parseNames(agents) })),
  });

  defineCommand<[string], Partial<RoomSettings>>(room, 'set <name>', {
    summary: 'Change a room’s settings',
    example: 'room set lobby --routing each',
    options: settingOptions,
    run: async (api, [name], { routing, catchUp }) => describeRoom(await api.rooms.update({ name, routing, catchUp })),
  });
}
