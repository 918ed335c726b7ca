import { Topic } from '../../db/announcements.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isLaunched, isOperated } from '../../protocol/surfaces.ts';
import { selectSessionForMail } from '../agents/availability.ts';
import { findExhaustedBudget, getBudgetResetMs, notifyBudgetSpent } from '../agents/budget.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn, getWakeRoute, lockAgents } from '../agents/lock.ts';
import { lowerAgentDeadline } from '../agents/table.ts';
import { filterRequestsWithinShare } from '../budgets/held-mail.ts';
import { listItemLimits } from '../budgets/item-usage.ts';
import { isReached } from '../budgets/limits.ts';
import { notifyMessageShareSpent } from '../budgets/message-budget.ts';
import { advanceLaunch } from '../launches/actor.ts';
import { listSessionLaunches } from '../launches/queries.ts';
import { obstacles } from '../machines/eligibility.ts';
import { acquireLane } from '../machines/lanes.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById } from '../projects/queries.ts';
import { getDefaultSession, openSession } from '../sessions/actor.ts';
import { listWakeRequests, sendTurnEvent } from '../turns/actor.ts';
import { hasProcess, isAnswering } from '../turns/state.ts';
import type { Destination } from '../turns/wakes.ts';
import { createTurn, transmitWake } from '../turns/wakes.ts';
import { failUndeliveredRequests, loadRequests } from './actor.ts';
import type { MailRequest } from './state.ts';
import { isUndelivered } from './state.ts';

export const holdReasons = [
  'paused',
  'out-of-budget',
  'chain-cap',
  'operator',
  'stopped',
  'in-turn',
  'gathering',
  ...obstacles,
] as const;
export type HoldReason = (typeof holdReasons)[number];

/** By agent id, why its mail is waiting. An agent that was woken is absent. */
export type Holds = Map<number, HoldReason>;

interface Hold {
  readonly reason: HoldReason;
  /** When it ends without any event. */
  readonly untilMs?: number;
}

/** Keyed by agent name. A host's transaction has committed mail that is ready to be dispatched. */
export const mailCommitted: Topic = new Topic('mail-committed');

/**
 * The one place where a wake is created for waiting mail. It runs before every commit that changes the agent or one of
 * its rows. Returns why mail still waits, if any does.
 */
export async function dispatchMail(tx: Transaction, agent: Agent): Promise<HoldReason | undefined> {
  await failUnroutableRequests(tx, agent);
  await withdrawEmptyTurns(tx, agent);

  const { heads, spent } = await listQueueHeads(tx, agent);
  for (const { projectId, messageId } of spent) {
    const project = await getProjectById(tx, projectId);
    lowerAgentDeadline(tx, agent, tx.isHosted ? tx.nowMs : getBudgetResetMs(tx.nowMs));
    if (tx.isHosted) continue;
    // A spent daily budget holds all mail, so its notice replaces that of the share.
    await (findExhaustedBudget(agent, project, tx.nowMs)
      ? notifyBudgetSpent(tx, agent, project)
      : notifyMessageShareSpent(tx, project, [messageId]));
  }
  let holdReason: HoldReason | undefined = spent.length > 0 ? 'out-of-budget' : undefined;
  const wokenKeys = new Set<string>();
  for (const request of heads) {
    const destination = await findDestination(tx, agent, request);
    if (!destination) {
      holdReason = 'operator';
      continue;
    }
    // Mail for the agent and mail for its active session are two queues, and share one wake.
    const wakeKey = `${destination.session.id} ${request.projectId}`;
    if (wokenKeys.has(wakeKey)) continue;
    const hold =
      getHold(destination, tx.nowMs) ??
      (await getItemHold(tx, destination)) ??
      (tx.isHosted ? undefined : await admitToMachine(tx, destination));
    holdReason = hold?.reason ?? holdReason;

    if (tx.isHosted && (!hold || hold.reason === 'out-of-budget')) {
      // A wake writes the project's budget, which the host would keep locked until it commits.
      lowerAgentDeadline(tx, agent, tx.nowMs);
      tx.memo(`${mailCommitted.name} ${agent.id}`, () => tx.announce(mailCommitted, agent.name));
    } else if (hold) {
      if (hold.untilMs !== undefined) lowerAgentDeadline(tx, agent, hold.untilMs);
      if (hold.reason === 'out-of-budget') await notifyBudgetSpent(tx, agent, destination.project);
    } else {
      wokenKeys.add(wakeKey);
      transmitWake(tx, agent, await createTurn(tx, destination));
    }
  }
  return holdReason;
}

/** Dispatches now, for a caller that reports who was woken. */
export async function dispatchToAgents(tx: Transaction, agentIds: readonly number[]): Promise<Holds> {
  const holds: Holds = new Map();
  for (const agent of await lockAgents(tx, agentIds)) {
    const reason = await dispatchMail(tx, agent);
    if (reason) holds.set(agent.id, reason);
  }
  return holds;
}

/** Mail may be addressed to an agent or a session that has left, as when a send races the end of its session. */
async function failUnroutableRequests(tx: Transaction, agent: Agent): Promise<void> {
  const rules: readonly (readonly [reason: string, isAffected: (request: MailRequest) => boolean])[] = [
    ['it was removed', () => agent.removedAtMs !== null],
    ['it left the project', ({ projectId }) => !agent.projectIds.includes(projectId)],
    [
      'its session has ended',
      ({ sessionId }) => sessionId !== null && !agent.sessions.some(({ id }) => id === sessionId),
    ],
  ];
  for (const [reason, isAffected] of rules) {
    if (agent.requests.some((request) => isUndelivered(request) && isAffected(request)))
      await failUndeliveredRequests(tx, agent, isAffected, { reason });
  }
}

async function withdrawEmptyTurns(tx: Transaction, agent: Agent): Promise<void> {
  for (const turn of agent.openTurns) {
    if (turn.status === 'dispatched' && listWakeRequests(agent, turn).length === 0)
      await sendTurnEvent(tx, turn, { type: 'end', cause: 'withdrawn' });
  }
}

/** The first request of each queue that needs a wake, oldest first. A message that has used its share is passed over. */
async function listQueueHeads(tx: Transaction, agent: Agent): Promise<{ heads: MailRequest[]; spent: MailRequest[] }> {
  const heads = selectQueueHeads(await loadRequests(tx, agent, 1));
  const withinShare = await filterRequestsWithinShare(tx, agent, heads);
  const spent = heads.filter((head) => !withinShare.includes(head));
  if (spent.length === 0) return { heads, spent };
  return { heads: selectQueueHeads(await filterRequestsWithinShare(tx, agent, await loadRequests(tx, agent))), spent };
}

function selectQueueHeads(requests: readonly MailRequest[]): MailRequest[] {
  const queued = requests.filter(({ status, isQuiet }) => status === 'queued' && !isQuiet);
  return [...Map.groupBy(queued, ({ projectId, sessionId }) => `${projectId} ${sessionId}`).values()].flatMap((queue) =>
    queue.slice(0, 1),
  );
}

/** The session of an item that is blocked at its cap waits for the owner's answer. */
async function getItemHold(tx: Transaction, { session, project }: Destination): Promise<Hold | undefined> {
  const limits = await listItemLimits(tx, project.policy, session.itemId);
  return limits.some((limit) => limit.isBlocked && isReached(limit)) ? { reason: 'out-of-budget' } : undefined;
}

/** Undefined for an agent whose mail goes to whichever session a person next works in. */
async function findDestination(
  tx: Transaction,
  agent: Agent,
  { sessionId, projectId }: MailRequest,
): Promise<Destination | undefined> {
  const named = agent.sessions.find(({ id }) => id === sessionId);
  if (!named && isOperated(agent)) return undefined;
  const session =
    named ?? selectSessionForMail(agent) ?? (isLaunched(agent) ? openSession(tx, agent) : getDefaultSession(tx, agent));
  return {
    agent,
    session,
    project: await getProjectById(tx, projectId),
    takesAgentMail: session === selectSessionForMail(agent),
  };
}

function getHold({ agent, session, project }: Destination, nowMs: number): Hold | undefined {
  if (project.paused) return { reason: 'paused' };
  if (agent.stopQuestionId !== null) return { reason: 'stopped' };
  if (session.purpose !== 'chief' && findExhaustedBudget(agent, project, nowMs))
    return { reason: 'out-of-budget', untilMs: getBudgetResetMs(nowMs) };
  if (isOperated(session)) return { reason: 'operator' };
  // For a launched session `acquireLane` checks that, and also records it in the launch.
  if (session.surface !== agent.surface || (getWakeRoute(agent) === 'none' && !isLaunched(agent)))
    return { reason: 'unreachable' };
  if (session.status === 'suspended') return { reason: 'stopped' };
  const turn = findActiveTurn(agent, session.id);
  if (turn && (hasProcess(turn) || (turn.status === 'running' && isAnswering(turn, nowMs))))
    return { reason: 'in-turn' };
  // A healthy agent is about to acknowledge its last wake, and mail that waits for that turn shares one wake.
  const gatherUntilMs = (session.wokenAtMs ?? 0) + getDurationMs(project.policy, 'mail.gatherSeconds');
  return nowMs < gatherUntilMs ? { reason: 'gathering', untilMs: gatherUntilMs } : undefined;
}

/** A session with no conversation yet needs a launch, which is queued until its machine admits it. */
async function admitToMachine(tx: Transaction, { agent, session, project }: Destination): Promise<Hold | undefined> {
  if (agent.machineId === null) return undefined;
  const obstacle = await acquireLane(tx, agent, agent.machineId, session);
  // Losing its stream says nothing new about a launch, since the relay usually reconnects at once.
  const isStreamJustLost =
    agent.streamDroppedAtMs === tx.nowMs &&
    obstacle?.reason === 'unreachable' &&
    (await listSessionLaunches(tx, session)).length > 0;
  if (session.nativeId === null && !isStreamJustLost)
    await advanceLaunch(
      tx,
      { session, projectId: project.id, machineId: agent.machineId },
      obstacle ? 'queued' : 'assigned',
      obstacle?.text,
    );
  return obstacle;
}
