import { WatchbillError } from '../../common/errors.ts';
import { getFirstIdAt } from '../../common/ids.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { sendEvent } from '../../runtime/actor.ts';
import { findTrackedRow } from '../../runtime/unit-of-work.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn, lockAgentOf } from '../agents/lock.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import type { MailRequest } from '../requests/state.ts';
import { isUndelivered } from '../requests/state.ts';
import { getCallingSession, sendEventIfOpen, sendSessionEvent } from '../sessions/actor.ts';
import type { Session } from '../sessions/state.ts';
import type { AgentCaller } from '../tokens/queries.ts';
import type { Turn, TurnEvent } from './state.ts';
import { hasProcess, isInTurn, transitionTurn } from './state.ts';
import { turnTable } from './table.ts';

const turnActor: Actor<Turn, TurnEvent> = {
  table: turnTable,
  transition: transitionTurn,
  lock: lockAgentOf,
  getPolicy: getProjectPolicy,
};

export function sendTurnEvent(tx: Transaction, turn: Turn, event: TurnEvent): Promise<void> {
  return sendEvent(tx, turnActor, turn, event);
}

/** One of the agent's turns, open or closed. */
export async function findAgentTurn(tx: Transaction, agent: Agent, id: string): Promise<Turn | undefined> {
  const turn = findTrackedRow(tx, turnTable, id) ?? (await findTurn(tx, id));
  return turn?.agentId === agent.id ? turn : undefined;
}

export function findTurn(tx: Transaction, id: string): Promise<Turn | undefined> {
  return tx.first(turnTable.getSelect(id));
}

/** For a call with a launched turn's own token. `turn` is undefined once its process has ended. */
export async function lockCallingTurn(
  tx: Transaction,
  caller: AgentCaller,
): Promise<{ agent: Agent; session: Session; turn: Turn | undefined }> {
  if (!caller.sessionId) throw new WatchbillError('forbidden', 'Only the token of a launched turn may call this.');
  const agent = await lockAgentOf(tx, caller);
  const session = getCallingSession(tx, agent, caller.sessionId);
  const turn = findActiveTurn(agent, session.id);
  return { agent, session, turn: turn && hasProcess(turn) ? turn : undefined };
}

/** The requests for which the turn's wake is still needed. */
export function listWakeRequests(agent: Agent, turn: Turn): MailRequest[] {
  return agent.requests.filter((request) => request.wakeId === turn.id && isUndelivered(request) && !request.isQuiet);
}

export const acknowledgements = ['taken', 'repeated', 'withdrawn'] as const;

/** Accepts the wake's requests and starts its turn, unless all of them have been withdrawn. */
export async function acknowledgeWake(
  tx: Transaction,
  agent: Agent,
  turn: Turn,
): Promise<(typeof acknowledgements)[number]> {
  if (turn.acknowledgedAtMs !== null) return 'repeated';
  await sendEventIfOpen(tx, turn, { type: 'activity' });
  if (turn.endedAtMs !== null) return 'withdrawn';

  const earlierTurn = findActiveTurn(agent, turn.sessionId);
  if (earlierTurn && !isInTurn(earlierTurn, tx.nowMs))
    await sendTurnEvent(tx, earlierTurn, { type: 'end', cause: 'timeout' });
  const activeTurn = findActiveTurn(agent, turn.sessionId);
  const isEmpty = listWakeRequests(agent, turn).length === 0;
  await sendTurnEvent(tx, turn, {
    type: 'acknowledge',
    isEmpty,
    activeTurnId: activeTurn === turn ? undefined : activeTurn?.id,
  });
  return isEmpty ? 'withdrawn' : 'taken';
}

/** A tool call, a note or a claim. It ends a declared wait, restarts the idle clock and renews a running turn. */
export async function recordProgress(tx: Transaction, session: Session, { keepsPark = false } = {}): Promise<void> {
  await sendSessionEvent(tx, session, { type: 'progress', keepsPark });
  const turn = findActiveTurn(await lockAgentOf(tx, session), session.id);
  if (turn) await sendTurnEvent(tx, turn, { type: 'progress' });
}

/** How many wakes each agent was sent, most first. */
export function countTurnsSince(
  tx: Transaction,
  projectId: number,
  sinceMs: number,
): Promise<{ agent: string; turns: number }[]> {
  return tx.all(sql<{ agent: string; turns: number }>`
    select (select name from watchbill.agents where id = agent_id) as agent, count(*) as turns from watchbill.turns
    where id >= ${getFirstIdAt('wak', sinceMs)} and project_id = ${projectId} group by agent_id order by turns desc, agent_id`);
}
