import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isLaunched, launchedSurfaces, surfaces } from '../../protocol/surfaces.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { withdrawApprovals } from '../approvals/actor.ts';
import { label } from '../fields.ts';
import { sendItemEvent } from '../items/actor.ts';
import { listAssignedItems } from '../items/queries.ts';
import { getItemLanding } from '../landings/jobs.ts';
import { getMachineByName } from '../machines/queries.ts';
import { failUndeliveredRequests } from '../requests/actor.ts';
import { listRoomIds, removeMembers } from '../rooms/members.ts';
import { lockRooms } from '../rooms/table.ts';
import { retireSession } from '../sessions/actor.ts';
import { revokeHoldings } from '../sessions/holdings.ts';
import { grantsChanged } from '../tokens/queries.ts';
import type { Agent } from './lock.ts';
import { lockAgent } from './lock.ts';
import { getAgentByName } from './queries.ts';
import { revokeStreams } from './stream-hosts.ts';
import { updateAgent } from './table.ts';

export const harness = {
  surface: z.enum(surfaces).optional().describe('Where its sessions are. By default `api`: it takes its own wakes.'),
  machine: label.optional().describe('For a surface that the relay launches: on which machine.'),
  perItem: z.boolean().optional().describe('Give each item a session, a branch and a worktree of its own.'),
  lands: z.boolean().optional().describe('With `perItem`: have its relay check and merge each outcome.'),
};

/** Ends the agent's sessions on its previous surface or machine, which cannot be moved. */
export async function setAgentPlacement(
  tx: Transaction,
  agent: Agent,
  input: z.output<z.ZodObject<typeof harness>>,
): Promise<void> {
  const surface = input.surface ?? agent.surface;
  const named = input.machine === undefined ? undefined : await getMachineByName(tx, input.machine);
  const machineId = named?.id ?? (isLaunched({ surface }) ? agent.machineId : null);
  if (isLaunched({ surface }) !== (machineId !== null)) {
    throw new WatchbillError(
      'invalid_input',
      `"machine" goes with the surfaces ${launchedSurfaces.join(', ')}, and with no other.`,
    );
  }
  if (surface !== 'api' && agent.webhookUrl !== null)
    throw new WatchbillError('invalid_input', 'Only an agent on the surface api has a webhook.');
  const landing = machineId === agent.machineId ? undefined : await getItemLanding(tx, agent.id);
  if (landing !== undefined)
    throw new WatchbillError(
      'conflict',
      `${landing} has yet to land on the machine that ${agent.name} would leave. Wait for that, or reopen the item to have it done again.`,
    );
  if (surface !== agent.surface || machineId !== agent.machineId) {
    const { surface: oldSurface } = agent;
    for (const { id } of agent.sessions.filter((session) => session.surface === oldSurface))
      await retireSession(tx, { agentId: agent.id, sessionId: id }, 'its agent was moved');
    revokeStreams(tx, agent);
    updateAgent(tx, agent, { surface, machineId, streamHosts: [] });
  }
  const perItem = machineId !== null && (input.perItem ?? agent.perItem);
  updateAgent(tx, agent, { perItem, lands: perItem && (input.lands ?? agent.lands) });
}

export async function lockWithRooms(tx: Transaction, name: string): Promise<Agent> {
  const { id, projectIds } = await getAgentByName(tx, name);
  lockBoards(tx, projectIds);
  await lockRooms(tx, await listRoomIds(tx, id));
  return lockAgent(tx, id);
}

/** Takes the agent out of its other projects. Whatever waited on it there moves on. */
export async function restrictAgentToProjects(
  tx: Transaction,
  agent: Agent,
  projectIds: readonly number[],
  reason: string,
): Promise<void> {
  const leftProjectIds = agent.projectIds.filter((id) => !projectIds.includes(id));
  const isLeft = ({ projectId }: { projectId: number }): boolean => leftProjectIds.includes(projectId);
  tx.announce(grantsChanged, '');
  for (const room of (await lockRooms(tx, await listRoomIds(tx, agent.id))).filter(isLeft))
    await removeMembers(tx, room, [agent]);
  for (const session of agent.sessions) await revokeHoldings(tx, session, leftProjectIds, reason);
  for (const item of (await listAssignedItems(tx, agent.id)).filter(isLeft))
    await sendItemEvent(tx, item, { type: 'fail-invitation', agentName: agent.name });
  await withdrawApprovals(tx, agent, leftProjectIds);
  await failUndeliveredRequests(tx, agent, isLeft, { reason: `it ${reason}` });
  if (projectIds.length > 0) updateAgent(tx, agent, { projectIds });
}
