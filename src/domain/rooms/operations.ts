import { z } from 'zod';
import { toNameKey } from '../../common/names.ts';
import type { Transaction } from '../../db/transaction.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { updateRow } from '../../runtime/unit-of-work.ts';
import { saveRoles } from '../agents/profile.ts';
import { getAgentsByName } from '../agents/queries.ts';
import { getNextCursor, label, newAgentName, next, pageInput, role } from '../fields.ts';
import { addMembers, removeMembers } from './members.ts';
import {
  createRoom,
  defaultSettings,
  getRoster,
  listRooms,
  lockOrCreateRoom,
  lockRoomByName,
  roomAgentsMax,
} from './queries.ts';
import type { Room } from './table.ts';
import { roomTable } from './table.ts';

const agentNames = z.array(label).max(roomAgentsMax);
const routing = z.enum(['one-of-us', 'each']).describe('`each` wakes every agent for a message that names nobody.');
const catchUp = z.enum(['backlog', 'wake']).describe('`wake` spends a turn to show the others an answered message.');
const roomOutput = z.object({ name: z.string(), agents: z.array(z.string()), routing, catchUp });

async function describeRoom(tx: Transaction, room: Room): Promise<z.output<typeof roomOutput>> {
  const agents = (await getRoster(tx, room.id)).map(({ name }) => name);
  return { name: room.name, agents, routing: room.routing, catchUp: room.catchUp };
}

async function addNamedMembers(tx: Transaction, room: Room, names: readonly string[]): Promise<void> {
  const agentIds = (await getAgentsByName(tx, names, room.projectId)).map(({ id }) => id);
  await addMembers(tx, room, agentIds);
}

/** Adds new members first if the room has capacity, so that elections held by removed members can pass to them. */
async function replaceMembers(
  tx: Transaction,
  room: Room,
  removedAgents: Parameters<typeof removeMembers>[2],
  names: readonly string[],
): Promise<void> {
  const combinedNameKeys = new Set(
    [...(await getRoster(tx, room.id)).map(({ name }) => name), ...names].map(toNameKey),
  );
  if (removedAgents.length > 0 && combinedNameKeys.size <= roomAgentsMax) await addNamedMembers(tx, room, names);
  await removeMembers(tx, room, removedAgents);
  await addNamedMembers(tx, room, names);
}

export const rooms = {
  create: defineOperation({
    summary: 'Create a room.',
    callers: ['owner', 'chat'],
    effect: 'write',
    input: {
      name: label,
      agents: agentNames.default([]),
      routing: routing.default(defaultSettings.routing),
      catchUp: catchUp.default(defaultSettings.catchUp),
    },
    output: roomOutput,
    async run(call, input) {
      const room = await createRoom(call.tx, await call.project(), input.name, input);
      await addNamedMembers(call.tx, room, input.agents);
      return describeRoom(call.tx, room);
    },
  }),

  update: defineOperation({
    summary: 'Change a room’s settings or members. An agent that leaves is told so.',
    callers: ['owner', 'chat'],
    effect: 'write',
    input: {
      name: label,
      add: agentNames.default([]),
      remove: agentNames.default([]),
      routing: routing.optional(),
      catchUp: catchUp.optional(),
    },
    output: roomOutput,
    async run(call, input) {
      const { tx } = call;
      const room = await lockRoomByName(tx, await call.project(), input.name);
      updateRow(tx, roomTable, room, {
        routing: input.routing ?? room.routing,
        catchUp: input.catchUp ?? room.catchUp,
      });
      await replaceMembers(tx, room, await getAgentsByName(tx, input.remove, room.projectId), input.add);
      return describeRoom(tx, room);
    },
  }),

  sync: defineOperation({
    summary: 'Make a room’s roster match yours. The room and its agents are created if they are new.',
    callers: ['owner'],
    effect: 'write',
    input: { name: label, agents: z.array(z.object({ name: newAgentName, role: role.optional() })).max(roomAgentsMax) },
    output: roomOutput,
    async run(call, input) {
      const { tx } = call;
      const project = await call.project();
      const room = await lockOrCreateRoom(tx, project, input.name);
      saveRoles(tx, project.id, input.agents);
      const names = input.agents.map(({ name }) => name);
      const requestedNameKeys = new Set(names.map(toNameKey));
      const removedAgents = (await getRoster(tx, room.id)).filter(
        ({ name }) => !requestedNameKeys.has(toNameKey(name)),
      );
      await replaceMembers(tx, room, removedAgents, names);
      return describeRoom(tx, room);
    },
  }),

  list: defineOperation({
    summary: 'List a project’s rooms. An agent sees those that it is in.',
    callers: ['owner', 'chat', 'agent'],
    effect: 'read',
    input: pageInput,
    output: z.object({ rooms: z.array(roomOutput), next }),
    async run(call, { after, limit }) {
      const memberId = call.caller.kind === 'agent' ? call.caller.agentId : null;
      const rows = await listRooms(call.tx, (await call.project()).id, memberId, after, limit);
      return { rooms: rows, next: getNextCursor(rows, limit, ({ name }) => toNameKey(name)) };
    },
  }),
};
