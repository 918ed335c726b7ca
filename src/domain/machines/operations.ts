import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { launchedSurfaces, surfaces } from '../../protocol/surfaces.ts';
import { endings } from '../../protocol/turn.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { getAgentByName } from '../agents/queries.ts';
import { id, label, newAgentName, nothing, readings, time } from '../fields.ts';
import { findSession } from '../sessions/queries.ts';
import { issueToken, revokeMachineTokens } from '../tokens/queries.ts';
import { reissueToken } from '../tokens/reissue.ts';
import { obstacles } from './eligibility.ts';
import { listExitEvidence } from './evidence.ts';
import { reviewMachineAgents } from './lanes.ts';
import {
  changePlan,
  ensureMachine,
  getMachineByName,
  getRemovableMachine,
  listRunners,
  removeMachine,
} from './queries.ts';
import { describeMachines } from './survey.ts';

export const obstacleOutput = z
  .object({ reason: z.enum(obstacles), text: z.string() })
  .nullable()
  .describe('Null if a launch would go ahead.');

const machineOutput = z.object({
  name: z.string(),
  connected: z.boolean(),
  readings: readings.nullable(),
  lanesUsed: z.int(),
  surfaces: z.array(
    z.object({
      surface: z.enum(surfaces),
      agents: z.array(z.string()),
      unsandboxedAgents: z.array(z.string()).describe('Those of `agents` whose sandbox is off.'),
      obstacle: obstacleOutput,
      disabledFor: z.string().nullable(),
      meters: z.array(z.object({ name: z.string(), usedPercent: z.number(), resetsAt: time.nullable() })),
    }),
  ),
});

const namesMax = 10;

async function issueMachineToken({ tx }: Call, { name }: { name: string }): Promise<{ name: string; token: string }> {
  const machine = await ensureMachine(tx, name);
  return {
    name: machine.name,
    token: issueToken(tx, { kind: 'machine', label: machine.name, machineId: machine.id }).token,
  };
}

export const machines = {
  add: defineOperation({
    summary: 'Register a machine, if it is new, and make a token for its relay.',
    callers: ['owner'],
    effect: 'write',
    input: { name: newAgentName },
    output: z.object({ name: z.string(), token: z.string().describe('Shown only now.') }),
    run: issueMachineToken,
    secrets: {
      fields: ['token'],
      async reissue({ tx }, { name }, hashes) {
        // The lock keeps a concurrent removal from missing the new token.
        await getMachineByName(tx, name);
        return { token: (await reissueToken(tx, hashes.token)).token };
      },
    },
  }),

  list: defineOperation({
    summary: 'List the machines with their capacity, their surfaces and what is left of each plan.',
    callers: ['owner'],
    effect: 'read',
    input: {},
    output: z.object({ machines: z.array(machineOutput) }),
    run: async ({ tx }) => ({ machines: (await describeMachines(tx)).machines }),
  }),

  remove: defineOperation({
    summary: 'Remove a machine that has no agents. Its tokens stop working.',
    callers: ['owner'],
    effect: 'write',
    input: { name: label },
    output: z.object({ name: z.string() }),
    async run({ tx }, input) {
      const { id, name } = await getRemovableMachine(tx, input.name);
      const agentNames = (await listRunners(tx)).filter(({ machineId }) => machineId === id).map((agent) => agent.name);
      if (agentNames.length > 0) {
        const overflowSuffix = agentNames.length > namesMax ? ` and ${agentNames.length - namesMax} more` : '';
        throw new WatchbillError(
          'conflict',
          `${name} still runs ${agentNames.slice(0, namesMax).join(', ')}${overflowSuffix}. Move each with \`watchbill agent set NAME --run … --machine OTHER\`, or use \`watchbill agent remove NAME\`.`,
        );
      }
      removeMachine(tx, id);
      revokeMachineTokens(tx, id);
      return { name };
    },
  }),

  setSurface: defineOperation({
    summary: 'Disable a surface on a machine, or with null enable it. Turns that are running go on.',
    callers: ['owner'],
    effect: 'write',
    input: { machine: label, surface: z.enum(launchedSurfaces), disabledFor: label.nullable().describe('The reason.') },
    output: nothing,
    async run({ tx }, { machine, surface, disabledFor }) {
      const { id } = await getMachineByName(tx, machine);
      await changePlan(
        tx,
        id,
        surface,
        disabledFor === null ? { disabledFor, exhaustedUntilMs: null, meters: [] } : { disabledFor },
      );
      await reviewMachineAgents(tx, id, 'all');
      return {};
    },
  }),
};

export const evidence = {
  get: defineOperation({
    summary:
      'Read how the last turns of a session or an agent ended: exit codes and last lines, from whichever machine.',
    callers: ['owner'],
    effect: 'read',
    input: { of: label.describe('A session’s id, or an agent’s name.'), limit: z.int().min(1).max(50).default(3) },
    output: z.object({
      turns: z.array(
        z.object({
          session: id,
          ending: z.enum(endings),
          exitCode: z.int().nullable(),
          lines: z.array(z.string()),
          endedAt: time,
        }),
      ),
    }),
    async run({ tx }, { of, limit }) {
      const subject = (await findSession(tx, of)) ? { sessionId: of } : { agentId: (await getAgentByName(tx, of)).id };
      const rows = await listExitEvidence(tx, subject, limit);
      return {
        turns: rows.map(({ sessionId, endedAtMs, ...turn }) => ({
          session: sessionId,
          ...turn,
          endedAt: toIsoTimestamp(endedAtMs),
        })),
      };
    },
  }),
};
