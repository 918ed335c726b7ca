import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isDue } from '../../runtime/actor.ts';
import { lockBoards } from '../../runtime/locks.ts';
import type { TimerStepResult } from '../../runtime/timer-step.ts';
import { noPendingTimer } from '../../runtime/timer-step.ts';
import { timeOutApprovals } from '../approvals/actor.ts';
import { filterRequestsWithinShare } from '../budgets/held-mail.ts';
import { timeOutInvitations } from '../items/invitations.ts';
import { deferAssignment, getItemsById } from '../items/queries.ts';
import type { Plan } from '../machines/queries.ts';
import { getMachinePlan } from '../machines/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { dayMs, getProjectById } from '../projects/queries.ts';
import { getDowntimeGraceEndMs } from '../projects/uptime.ts';
import { loadDueRequests, sendRequestEvents } from '../requests/actor.ts';
import { sendSessionEvent } from '../sessions/actor.ts';
import { getHoldings } from '../sessions/holdings.ts';
import type { Session } from '../sessions/state.ts';
import { listWakeRequests, sendTurnEvent } from '../turns/actor.ts';
import { getNextAgentDeadlineMs } from '../waits/queries.ts';
import { findExhaustedBudget, getBudgetResetMs, getReserveEndMs } from './budget.ts';
import type { Agent } from './lock.ts';
import { getWakeRoute, lockAgent } from './lock.ts';
import { findAgent, getDefaultProjectId } from './queries.ts';
import { lowerAgentDeadline, updateAgent } from './table.ts';

/** Sends a timeout to each of the agent's rows that is due, and assigns it work if it is free. */
export async function processAgentTimers(tx: Transaction, name: string): Promise<TimerStepResult> {
  const unlockedRow = await findAgent(tx, name);
  if (!unlockedRow) return noPendingTimer;
  if (unlockedRow.takesWork || unlockedRow.perItem) lockBoards(tx, unlockedRow.projectIds);
  const [agent, { policy }] = await Promise.all([
    lockAgent(tx, unlockedRow.id),
    getProjectById(tx, getDefaultProjectId(unlockedRow)),
  ]);
  if (agent.removedAtMs !== null) return noPendingTimer;
  const [graceEndsAtMs, plan] = await Promise.all([
    getDowntimeGraceEndMs(tx, policy),
    agent.machineId === null ? undefined : getMachinePlan(tx, agent.machineId, agent.surface),
  ]);
  // A wake time that is still ahead is kept even if its cause has gone: it covers the next turns, each of which would
  // otherwise start this workflow anew.
  updateAgent(tx, agent, { deadlineAtMs: null, wakesAtMs: (agent.wakesAtMs ?? 0) > tx.nowMs ? agent.wakesAtMs : null });

  await timeOutRequests(tx, agent, graceEndsAtMs, plan);
  await timeOutTurns(tx, agent, graceEndsAtMs);
  // The time for which the owner has stopped it is no inactivity.
  const excusedUntilMs = agent.stopQuestionId === null ? 0 : tx.nowMs + dayMs;
  await timeOutSessions(tx, agent, Math.max(graceEndsAtMs, excusedUntilMs), plan);
  await timeOutApprovals(tx, agent);
  await timeOutInvitations(tx, agent, graceEndsAtMs, tx.nowMs < (plan?.exhaustedUntilMs ?? 0));
  if (agent.takesWork) for (const projectId of agent.projectIds) deferAssignment(tx, projectId);
  await tx.runDeferred();
  await endFinishedItemSessions(tx, agent);
  if (agent.takesWork) await scheduleAvailabilityCheck(tx, agent, plan);

  await tx.runDeferred('timers');
  const wakesAtMs = await getNextAgentDeadlineMs(tx, agent.id);
  updateAgent(tx, agent, { wakesAtMs });
  if (wakesAtMs === null) return noPendingTimer;
  const facts = { agent: agent.name, nextDeadline: toIsoTimestamp(wakesAtMs) };
  return { delayMs: Math.max(0, wakesAtMs - tx.nowMs), waitingFor: 'its next deadline', labels: {}, facts };
}

async function timeOutRequests(
  tx: Transaction,
  agent: Agent,
  graceEndsAtMs: number,
  plan: Plan | undefined,
): Promise<void> {
  for (const request of await loadDueRequests(tx, agent)) {
    const project = await getProjectById(tx, request.projectId);
    const expiryMs = getDurationMs(project.policy, 'mail.expiryHours');
    // Mail outlasts whatever kept Watchbill from waking its recipient, by the time that the wake then needs. A budget
    // excuses one day at most, since one that is spent every day must not hold mail for ever.
    const isOverBudget =
      (findExhaustedBudget(agent, project, tx.nowMs) ||
        (await filterRequestsWithinShare(tx, agent, [request])).length === 0) &&
      tx.nowMs < request.createdAtMs + expiryMs + dayMs;
    const wakeableAtMs = Math.max(
      plan?.exhaustedUntilMs ?? 0,
      agent.sessions.find(({ id }) => id === request.sessionId)?.stop?.resumeAtMs ?? 0,
      isOverBudget ? getBudgetResetMs(tx.nowMs) : 0,
    );
    const heldUntilMs =
      project.paused || agent.stopQuestionId !== null
        ? tx.nowMs + expiryMs
        : wakeableAtMs + getDurationMs(project.policy, 'mail.ackGraceSeconds');
    await sendRequestEvents(tx, [request], { type: 'timeout', blockedUntilMs: Math.max(graceEndsAtMs, heldUntilMs) });
  }
}

async function timeOutTurns(tx: Transaction, agent: Agent, graceEndsAtMs: number): Promise<void> {
  for (const turn of agent.openTurns) {
    if (!isDue(turn, tx.nowMs)) continue;
    const isEmpty = turn.status === 'dispatched' && listWakeRequests(agent, turn).length === 0;
    const { paused } = await getProjectById(tx, turn.projectId);
    await sendTurnEvent(
      tx,
      turn,
      isEmpty
        ? { type: 'end', cause: 'withdrawn' }
        : { type: 'timeout', route: getWakeRoute(agent), isPaused: paused, graceEndsAtMs },
    );
  }
}

async function timeOutSessions(
  tx: Transaction,
  agent: Agent,
  graceEndsAtMs: number,
  plan: Plan | undefined,
): Promise<void> {
  for (const session of agent.sessions) {
    // The owner can cut the wait for a plan short, by enabling its surface.
    if (session.stop?.kind === 'plan-exhausted' && plan?.exhaustedUntilMs === null)
      await sendSessionEvent(tx, session, { type: 'resume' });
    if (isDue(session, tx.nowMs))
      await sendSessionEvent(tx, session, {
        type: 'timeout',
        graceEndsAtMs,
        ...(await getHoldings(tx, agent, session)),
      });
  }
}

/** An item's session lasts while the item may still come back to it. A suspended one stays, to keep its agent from new work. */
async function endFinishedItemSessions(tx: Transaction, agent: Agent): Promise<void> {
  const isIdle = ({ id, status }: Session): boolean =>
    status !== 'suspended' &&
    ![...agent.openTurns, ...agent.requests.filter(({ isQuiet }) => !isQuiet)].some(
      ({ sessionId }) => sessionId === id,
    );
  const sessions = agent.sessions.filter((session) => session.itemId !== null && isIdle(session));
  if (sessions.length === 0) return;
  const items = await getItemsById(
    tx,
    sessions.flatMap(({ itemId }) => itemId ?? []),
  );
  for (const session of sessions) {
    const item = items.find(({ id }) => id === session.itemId);
    const mayReturn =
      item?.status === 'in-review' || item?.holderSessionId === session.id || item?.assigneeId === agent.id;
    if (!mayReturn) await sendSessionEvent(tx, session, { type: 'close', status: 'ended' });
  }
}

/** The times at which an agent becomes free for work without any event. */
async function scheduleAvailabilityCheck(tx: Transaction, agent: Agent, plan: Plan | undefined): Promise<void> {
  for (const projectId of agent.projectIds) {
    const project = await getProjectById(tx, projectId);
    const timesMs = [
      ...agent.sessions.map(
        ({ wokenAtMs }) => (wokenAtMs ?? 0) + getDurationMs(project.policy, 'routing.answerSeconds'),
      ),
      agent.benchedUntilMs ?? 0,
      plan?.exhaustedUntilMs ?? 0,
      getReserveEndMs(plan?.meters ?? null, project.policy, tx.nowMs) ?? 0,
      findExhaustedBudget(agent, project, tx.nowMs) ? getBudgetResetMs(tx.nowMs) : 0,
    ];
    for (const atMs of timesMs) if (atMs > tx.nowMs) lowerAgentDeadline(tx, agent, atMs);
  }
}
