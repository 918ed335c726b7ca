import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isDue } from '../../runtime/actor.ts';
import type { Presence } from '../agents/availability.ts';
import { getAvailability, selectPresence } from '../agents/availability.ts';
import { getReserveEndMs } from '../agents/budget.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgent, lockAgentOf, lockAgents } from '../agents/lock.ts';
import { getProjectById } from '../projects/queries.ts';
import { queueDirectMail } from '../requests/actor.ts';
import { getProgress } from '../requests/queries.ts';
import type { MailRequest, RequestFailure } from '../requests/state.ts';
import { openSession } from '../sessions/actor.ts';
import { prefetchUnreadLines } from '../turns/backlog.ts';
import { isSuspension } from '../turns/state.ts';
import { createItemMail, sendItemEvent } from './actor.ts';
import { buildBriefing } from './briefing.ts';
import {
  cancelAssignment,
  itemTable,
  listAssignedItems,
  lockBestItems,
  lockItem,
  lockItems,
  runnable,
} from './queries.ts';
import type { Item } from './state.ts';

/** Sends every invitation that is due in the project. */
export async function assignRunnableItems(tx: Transaction, projectId: number): Promise<void> {
  const [project, assigned, takers] = await Promise.all([
    getProjectById(tx, projectId),
    lockItems(
      tx,
      projectId,
      sql<Item>`
      with assigned as materialized (select * from watchbill.items where assignee_id is not null and invitation_id is null)
      select ${itemTable.columns} from assigned where project_id = ${projectId} and ${runnable} order by id`,
    ),
    // An agent that waits on the owner for one item may work on another.
    tx.all(sql<Presence>`
      ${selectPresence}
      where a.takes_work and a.removed_at is null and ${projectId} = any(a.project_ids)
        and (a.benched_until is null or a.benched_until <= ${toIsoTimestamp(tx.nowMs)})
        and not exists (select from watchbill.items where holder_agent_id = a.id and blocked_by is null)
        and not exists (select from watchbill.items where assignee_id = a.id and invitation_id is not null
          and not (select paused from watchbill.projects where id = project_id))
      order by a.id`),
  ]);
  const isIdle = (agent: Presence): boolean =>
    getAvailability(agent, project, tx.nowMs) === 'free' &&
    !getReserveEndMs(agent.meters, project.policy, tx.nowMs) &&
    !assigned.some(({ assigneeId }) => assigneeId === agent.id);
  const idleIds = project.paused ? [] : takers.filter(isIdle).map(({ id }) => id);
  const best = idleIds.length > 0 ? await lockBestItems(tx, projectId, idleIds.length) : [];

  const takeIdleAgent = ({ triedBy }: Item): number[] =>
    idleIds.splice(
      Math.max(
        0,
        idleIds.findIndex((id) => !triedBy.includes(id)),
      ),
      1,
    );
  const pairs = [...assigned, ...best].flatMap((item) =>
    (item.assigneeId === null ? takeIdleAgent(item) : [item.assigneeId]).map((agentId) => ({ item, agentId })),
  );
  await lockAgents(
    tx,
    pairs.map(({ agentId }) => agentId),
  );
  for (const { item, agentId } of pairs) await inviteAgent(tx, item, agentId);
  // An invitation changes its item, which defers this function again, but makes no other item assignable.
  cancelAssignment(tx, projectId);
}

/** For an item that had no assignee, and so frees no agent: it needs no pass over the project's backlog. */
export async function inviteFirstAssignee(tx: Transaction, item: Item, agentId: number): Promise<void> {
  const project = await getProjectById(tx, item.projectId);
  // In this order they share one round trip, and the unread lines are read under the agent's lock.
  const [text] = await Promise.all([buildBriefing(tx, item, agentId), prefetchUnreadLines(tx, agentId, project)]);
  await inviteAgent(tx, item, agentId, text);
  cancelAssignment(tx, item.projectId);
}

async function inviteAgent(tx: Transaction, item: Item, agentId: number, briefing?: string): Promise<void> {
  const text = briefing ?? (await buildBriefing(tx, item, agentId));
  const agent = await lockAgent(tx, agentId);
  const session = agent.perItem
    ? (agent.sessions.find(({ itemId }) => itemId === item.id) ??
      openSession(tx, agent, { purpose: 'item', itemId: item.id }))
    : undefined;
  const invitationId = await queueDirectMail(
    tx,
    createItemMail(item, text),
    { agentId: agent.id, sessionId: session?.id ?? null },
    'invitation',
  );
  await sendItemEvent(tx, item, { type: 'invite', agent, invitationId });
}

/** Sends a timeout to each of the agent's invitations that is due. One that waits for a spent plan goes back to the backlog. */
export async function timeOutInvitations(
  tx: Transaction,
  agent: Agent,
  graceEndsAtMs: number,
  isPlanSpent: boolean,
): Promise<void> {
  for (const unlockedRow of await listAssignedItems(tx, agent.id)) {
    if (unlockedRow.invitationId === null || !(isPlanSpent || isDue(unlockedRow, tx.nowMs))) continue;
    const item = await lockItem(tx, unlockedRow.id, unlockedRow.projectId);
    if (item.invitationId !== unlockedRow.invitationId) continue;
    const [{ paused }, progressByAgent] = await Promise.all([
      getProjectById(tx, item.projectId),
      getProgress(tx, unlockedRow.invitationId, [agent.id]),
    ]);
    const progress = progressByAgent.get(agent.id) ?? { kind: 'stopped' };
    if (isPlanSpent && progress.kind === 'unsent' && !item.assignedByHand)
      await sendItemEvent(tx, item, { type: 'withdraw-invitation' });
    else if (isDue(item, tx.nowMs))
      await sendItemEvent(tx, item, {
        type: 'timeout',
        agentName: agent.name,
        progress,
        isPaused: paused,
        graceEndsAtMs,
      });
  }
}

export async function handleInvitationFailure(
  tx: Transaction,
  request: MailRequest,
  failure: RequestFailure,
): Promise<void> {
  const item = request.itemId === null ? undefined : await lockItem(tx, request.itemId, request.projectId);
  if (item?.invitationId !== request.messageId) return;
  const [{ name }, { paused }] = await Promise.all([lockAgentOf(tx, request), getProjectById(tx, item.projectId)]);
  const isExcused = failure.kind === 'unanswered' && (paused || isSuspension(failure.cause));
  await sendItemEvent(
    tx,
    item,
    isExcused ? { type: 'withdraw-invitation' } : { type: 'fail-invitation', agentName: name },
  );
}
