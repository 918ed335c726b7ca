import { z } from 'zod';
import { toNameKey } from '../../common/names.ts';
import type { Transaction } from '../../db/transaction.ts';
import { surfaces } from '../../protocol/surfaces.ts';
import { type Call, defineOperation, type SecretHashes } from '../../runtime/operation.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { computeSecretHash, createRevokedSecretError } from '../../runtime/replay.ts';
import { getNextCursor, label, newAgentName, next, pageInput, role, webhookUrl } from '../fields.ts';
import { clearFailedInvitations } from '../items/benching.ts';
import { getSandboxModes, sandboxMode } from '../machines/sandbox.ts';
import { getProjectByName } from '../projects/queries.ts';
import { countQueuedRequests } from '../requests/queries.ts';
import { addMembers } from '../rooms/members.ts';
import { lockOrCreateRoom } from '../rooms/queries.ts';
import { recordSessionFacts, sendSessionEvent } from '../sessions/actor.ts';
import { issueToken, revokeTokensOf } from '../tokens/queries.ts';
import { reissueToken } from '../tokens/reissue.ts';
import { availabilities, getAvailability, listPresence } from './availability.ts';
import { countTurnsToday } from './budget.ts';
import { harness, lockWithRooms, restrictAgentToProjects, setAgentPlacement } from './placement.ts';
import { setWebhook, toWebhook } from './profile.ts';
import { createAgent, getAgentByName } from './queries.ts';
import { clearAgentStop, resumeAgent, stopAgent } from './stop.ts';
import { revokeStreams } from './stream-hosts.ts';
import { updateAgent } from './table.ts';

const projects = z.array(label).min(1).max(100).describe('Where it may work. The first is its default.');
const takesWork = z.boolean().describe('Invite it to the best runnable item whenever it is idle.');
const webhook = webhookUrl.describe('Where to POST its wakes while it has no stream open.');
const webhookSecret = z.string().optional().describe('Verifies its webhook’s Standard Webhooks signatures.');

async function resolveProjectIds(tx: Transaction, names: readonly string[]): Promise<number[]> {
  const found = await Promise.all(names.map((name) => getProjectByName(tx, name)));
  return [...new Set(found.map(({ id }) => id))];
}

async function getSigningSecret({ tx }: Call, { name }: { name: string }): Promise<{ webhookSecret?: string }> {
  const found = await toWebhook(tx, (await getAgentByName(tx, name)).id);
  return found ? { webhookSecret: found.secret } : {};
}

async function reissueSigningSecret(
  call: Call,
  stored: { name: string },
  hashes: SecretHashes,
): Promise<{ webhookSecret: string }> {
  const { webhookSecret } = await getSigningSecret(call, stored);
  if (webhookSecret !== undefined && hashes.webhookSecret?.includes(computeSecretHash(webhookSecret)))
    return { webhookSecret };
  throw createRevokedSecretError('webhook secret');
}

async function createCredentials(
  call: Call,
  { name }: { name: string },
): Promise<{ token: string; webhookSecret?: string }> {
  const agent = await getAgentByName(call.tx, name);
  const { token } = issueToken(call.tx, { kind: 'agent', label: agent.name, agentId: agent.id });
  return { token, ...(await getSigningSecret(call, agent)) };
}

export const agents = {
  create: defineOperation({
    summary: 'Register an agent and make its token.',
    callers: ['owner'],
    effect: 'write',
    input: {
      name: newAgentName,
      role,
      projects: projects.optional(),
      rooms: z
        .array(label)
        .max(100)
        .default([])
        .describe('Rooms to join, in its default project. New ones are created.'),
      webhook: webhook.optional(),
      takesWork: takesWork.default(false),
      ...harness,
    },
    output: z.object({ name: z.string(), token: z.string().describe('Shown only now.'), webhookSecret }),
    async run(call, input) {
      const { tx } = call;
      const home = input.projects?.[0] ? await getProjectByName(tx, input.projects[0]) : await call.project();
      const agent = await createAgent(
        tx,
        input.name,
        input.role,
        await resolveProjectIds(tx, input.projects ?? [home.name]),
      );
      if (input.webhook) setWebhook(tx, agent, input.webhook);
      updateAgent(tx, agent, { takesWork: input.takesWork });
      await setAgentPlacement(tx, agent, input);
      for (const room of input.rooms) await addMembers(tx, await lockOrCreateRoom(tx, home, room), [agent.id]);
      return { name: agent.name, ...(await createCredentials(call, agent)) };
    },
    secrets: {
      fields: ['token', 'webhookSecret'],
      reissue: async (call, stored, hashes) => ({
        token: (await reissueToken(call.tx, hashes.token)).token,
        ...(hashes.webhookSecret && (await reissueSigningSecret(call, stored, hashes))),
      }),
    },
  }),

  update: defineOperation({
    summary: 'Change an agent’s role, projects or webhook. A null webhook removes it.',
    callers: ['owner'],
    effect: 'write',
    input: {
      name: label,
      role: role.optional(),
      projects: projects.optional(),
      webhook: webhook.nullable().optional(),
      takesWork: takesWork.optional(),
      ...harness,
    },
    output: z.object({ name: z.string(), webhookSecret }),
    async run(call, input) {
      const { tx } = call;
      const agent = await lockWithRooms(tx, input.name);
      updateAgent(tx, agent, { role: input.role ?? agent.role, takesWork: input.takesWork ?? agent.takesWork });
      if (input.webhook !== undefined) setWebhook(tx, agent, input.webhook);
      await setAgentPlacement(tx, agent, input);
      if (input.projects)
        await restrictAgentToProjects(tx, agent, await resolveProjectIds(tx, input.projects), 'left the project');
      return { name: agent.name, ...(input.webhook ? await getSigningSecret(call, agent) : {}) };
    },
    secrets: { fields: ['webhookSecret'], reissue: reissueSigningSecret },
  }),

  remove: defineOperation({
    summary: 'Remove an agent for good. Its tokens stop working, and what waited on it moves on.',
    callers: ['owner'],
    effect: 'write',
    input: { name: label },
    output: z.object({ name: z.string() }),
    async run({ tx }, { name }) {
      const agent = await lockWithRooms(tx, name);
      updateAgent(tx, agent, { removedAtMs: tx.nowMs, deadlineAtMs: null });
      await clearAgentStop(tx, agent);
      await restrictAgentToProjects(tx, agent, [], 'was removed');
      for (const session of agent.sessions)
        await sendSessionEvent(tx, session, { type: 'close', status: 'terminated', reason: 'was removed' });
      revokeTokensOf(tx, agent.id);
      revokeStreams(tx, agent);
      return { name: agent.name };
    },
  }),

  stop: defineOperation({
    summary:
      'End an agent’s turns, and start none until it is resumed. It keeps its items and direct mail; its room questions move on.',
    callers: ['owner'],
    effect: 'write',
    input: { name: label },
    output: z.object({ name: z.string(), turnsEnded: z.int() }),
    async run({ tx }, { name }) {
      const agent = await lockWithRooms(tx, name);
      return { name: agent.name, turnsEnded: await stopAgent(tx, agent) };
    },
  }),

  resume: defineOperation({
    summary:
      'Let an agent go on that the owner or its provider stopped, that could not be started, or that was benched.',
    callers: ['owner'],
    effect: 'write',
    input: {
      name: label,
      keepsOwnerStop: z.boolean().default(false).describe('Leave a stop by `agents.stop` in force.'),
    },
    output: z.object({
      name: z.string(),
      sessions: z.int().describe('How many had been stopped.'),
      wasBenched: z.boolean(),
      wasStopped: z.boolean().describe('Whether this ended a stop by the owner.'),
    }),
    async run({ tx }, { name, keepsOwnerStop }) {
      const agent = await lockWithRooms(tx, name);
      // A seat or the chief reaches this through the remedy of a vendor stop, and must not undo the owner's.
      const wasStopped = agent.stopQuestionId !== null && !keepsOwnerStop && getPrincipal(tx).name === 'owner';
      if (wasStopped) await resumeAgent(tx, agent);
      for (const session of agent.sessions)
        if (session.permissionBlock?.kind === 'denied')
          await recordSessionFacts(tx, session, { permissionBlock: null });
      const suspended = agent.sessions.filter(({ status }) => status === 'suspended');
      for (const session of suspended) await sendSessionEvent(tx, session, { type: 'resume', resetsStopCount: true });
      return {
        name: agent.name,
        sessions: suspended.length,
        wasStopped,
        wasBenched: clearFailedInvitations(tx, agent),
      };
    },
  }),

  list: defineOperation({
    summary: 'List a project’s agents, with how available each is.',
    callers: ['owner', 'chat', 'agent'],
    effect: 'read',
    input: pageInput,
    output: z.object({
      agents: z.array(
        z.object({
          name: z.string(),
          role,
          surface: z.enum(surfaces),
          availability: z.enum(availabilities),
          sandbox: sandboxMode,
          turnsToday: z.int(),
          waitingMail: z.int(),
        }),
      ),
      next,
    }),
    async run(call, { after, limit }) {
      const { tx } = call;
      const project = await call.project();
      const rows = await listPresence(tx, project.id, after, limit);
      const agentIds = rows.map(({ id }) => id);
      const [waiting, sandboxModes] = await Promise.all([
        countQueuedRequests(tx, project.id, agentIds),
        getSandboxModes(tx, agentIds),
      ]);
      return {
        agents: rows.map((agent) => ({
          name: agent.name,
          role: agent.role,
          surface: agent.surface,
          availability: getAvailability(agent, project, tx.nowMs),
          sandbox: sandboxModes.get(agent.id) ?? null,
          turnsToday: countTurnsToday(agent, tx.nowMs),
          waitingMail: waiting.get(agent.id) ?? 0,
        })),
        next: getNextCursor(rows, limit, ({ name }) => toNameKey(name)),
      };
    },
  }),
};
