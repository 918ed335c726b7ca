import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { isLaunched } from '../../protocol/surfaces.ts';
import type { Call } from '../../runtime/operation.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { lockAgent, lockAgentOf } from '../agents/lock.ts';
import { getAgentByName } from '../agents/queries.ts';
import { getNextCursor, holdReason, id, label, next, nothing, pageInput, text, time } from '../fields.ts';
import { obstacleOutput } from '../machines/operations.ts';
import { describeMachines } from '../machines/survey.ts';
import { toPersonAuthor } from '../messages/queries.ts';
import { queueDirectMail } from '../requests/actor.ts';
import { dispatchMail } from '../requests/dispatch.ts';
import { openSession } from '../sessions/actor.ts';
import { sendLaunchEvent } from './actor.ts';
import { findLaunch, listLaunches, listSessionLaunches } from './queries.ts';
import { launchStates } from './state.ts';

async function requireLaunchable(call: Call, name: string): Promise<number> {
  const agent = await getAgentByName(call.tx, name, (await call.project()).id);
  if (isLaunched(agent)) return agent.id;
  throw new WatchbillError(
    'conflict',
    `No relay runs ${agent.name}. Give it a command with \`watchbill agent set ${agent.name} --run …\`.`,
  );
}

export const launches = {
  preview: defineOperation({
    summary: 'Say whether a new session of an agent could be launched now.',
    callers: ['owner'],
    effect: 'read',
    input: { agent: label },
    output: z.object({ obstacle: obstacleOutput }),
    async run(call, { agent }) {
      const agentId = await requireLaunchable(call, agent);
      return { obstacle: (await describeMachines(call.tx)).obstacleFor(agentId) };
    },
  }),

  create: defineOperation({
    summary: 'Launch a new session of an agent with these words. It queues if it cannot start yet.',
    callers: ['owner'],
    effect: 'write',
    input: { agent: label, text },
    output: z.object({ session: id, waiting: holdReason.nullable() }),
    async run(call, input) {
      const { tx } = call;
      const agent = await lockAgent(tx, await requireLaunchable(call, input.agent));
      const session = openSession(tx, agent);
      const draft = {
        ...toPersonAuthor('owner'),
        projectId: (await call.project()).id,
        addressees: [agent.name],
        text: input.text,
      };
      await queueDirectMail(tx, draft, { agentId: agent.id, sessionId: session.id });
      return { session: session.id, waiting: (await dispatchMail(tx, agent)) ?? null };
    },
  }),

  cancel: defineOperation({
    summary: 'Give up a launch that has not succeeded, and end its session.',
    callers: ['owner'],
    effect: 'write',
    input: { id },
    output: nothing,
    async run({ tx }, input) {
      const launch = await findLaunch(tx, input.id);
      if (!launch)
        throw new WatchbillError('not_found', `Launch "${input.id}" was not found. See \`watchbill launch list\`.`);
      await lockAgentOf(tx, launch);
      const others = (await listSessionLaunches(tx, { id: launch.sessionId })).filter(({ id }) => id !== launch.id);
      await sendLaunchEvent(tx, launch, {
        type: 'cancel',
        isSuperseded: others.some(
          ({ createdAtMs, status }) => createdAtMs > launch.createdAtMs || status === 'succeeded',
        ),
      });
      return {};
    },
  }),

  list: defineOperation({
    summary: 'List launches, newest first.',
    callers: ['owner'],
    effect: 'read',
    input: pageInput,
    output: z.object({
      launches: z.array(
        z.object({
          id,
          agent: z.string(),
          machine: z.string(),
          session: id,
          state: z.enum(launchStates),
          reason: z.string().nullable(),
          at: time,
        }),
      ),
      next,
    }),
    async run(call, { after, limit }) {
      const rows = await listLaunches(call.tx, (await call.project()).id, after, limit);
      return {
        launches: rows.map(({ id, agent, machine, sessionId, status, reason, createdAtMs }) => ({
          id,
          agent,
          machine,
          session: sessionId,
          state: status,
          reason,
          at: toIsoTimestamp(createdAtMs),
        })),
        next: getNextCursor(rows, limit, (row) => row.id),
      };
    },
  }),
};
