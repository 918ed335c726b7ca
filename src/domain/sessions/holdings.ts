import type { Transaction } from '../../db/transaction.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { findExhaustedBudget } from '../agents/budget.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn, lockAgentOf } from '../agents/lock.ts';
import { sendItemEvent } from '../items/actor.ts';
import { listSessionItems } from '../items/queries.ts';
import { formatItemLabel } from '../items/state.ts';
import { getMachinePlan } from '../machines/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { openObligation } from '../obligations/actor.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById } from '../projects/queries.ts';
import { listSeats } from '../seats/queries.ts';
import { releaseSeats } from '../seats/steering.ts';
import type { Holding, Session } from './state.ts';
import { getToolCallDeadline } from './tool-calls.ts';

/** What the session stands to lose by inactivity, and when. */
export async function getHoldings(
  tx: Transaction,
  agent: Agent,
  session: Session,
): Promise<{ holdings: Holding[]; holdsItems: boolean }> {
  const [items, seats, excusedUntilMs, plan] = await Promise.all([
    listSessionItems(tx, session),
    listSeats(tx, agent.projectIds),
    getToolCallDeadline(tx, session.id),
    agent.machineId === null ? undefined : getMachinePlan(tx, agent.machineId, agent.surface),
  ]);
  const held = [
    ...items.filter(({ blockedBy }) => blockedBy === null),
    ...seats.filter(({ sessionId }) => sessionId === session.id),
  ];
  // Waiting for a provider's plan to reset, or for an approval, is no inactivity.
  const inactiveSinceMs = Math.max(
    session.progressAtMs,
    plan?.exhaustedUntilMs ?? 0,
    findActiveTurn(agent, session.id)?.suspendedUntilMs ?? 0,
  );
  const hasQueuedMail = agent.requests.some(({ status, isQuiet }) => status === 'queued' && !isQuiet);

  const holdings: Holding[] = [];
  for (const projectId of new Set(held.map((holding) => holding.projectId))) {
    const project = await getProjectById(tx, projectId);
    holdings.push({
      projectId,
      expiresAtMs: Math.max(inactiveSinceMs + getDurationMs(project.policy, 'sessions.staleHours'), excusedUntilMs),
      isWakeWithheld: hasQueuedMail && (project.paused || findExhaustedBudget(agent, project, tx.nowMs) !== undefined),
    });
  }
  return { holdings, holdsItems: items.length > 0 };
}

/** Takes a session's claims and seats in these projects. Unfinished work makes it a lost session in that project. */
export async function revokeHoldings(
  tx: Transaction,
  session: Session,
  projectIds: readonly number[],
  reason: string,
  { keepsBlockedItems = false } = {},
): Promise<void> {
  lockBoards(tx, projectIds);
  const [agent, items, seats] = await Promise.all([
    lockAgentOf(tx, session),
    listSessionItems(tx, session),
    listSeats(tx, projectIds),
  ]);
  for (const projectId of projectIds) {
    const lost = items.filter(
      (item) => item.projectId === projectId && !(keepsBlockedItems && item.blockedBy !== null),
    );
    const [first] = lost;
    if (!first) continue;
    for (const item of lost)
      await sendItemEvent(tx, item, {
        type: 'release',
        reason: `${agent.name} ${reason}`,
        isFailure: true,
        haltsHolder: true,
      });
    const text = `${agent.name} ${reason} while holding ${lost.map(formatItemLabel).join(', ')}. The work is back in the backlog.`;
    const { id: obligationId } = await openObligation(
      tx,
      {
        projectId,
        kind: 'lost-session',
        subject: `${session.id}/${projectId}`,
        itemIds: lost.map(({ id }) => id),
        agentId: agent.id,
        sessionId: session.id,
      },
      { author: 'watchbill', text, heard: 'told' },
    );
    await createOwnerNotice(tx, {
      projectId,
      kind: 'attention',
      cause: 'lost-session',
      text,
      itemId: first.id,
      obligationId,
    });
  }
  await releaseSeats(
    tx,
    seats.filter(({ sessionId }) => sessionId === session.id),
  );
}
