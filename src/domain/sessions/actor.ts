import { WatchbillError } from '../../common/errors.ts';
import { createId } from '../../common/ids.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { sendEvent } from '../../runtime/actor.ts';
import { insertRow } from '../../runtime/unit-of-work.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgent, lockAgentOf } from '../agents/lock.ts';
import { getProjectById } from '../projects/queries.ts';
import type { Session, SessionEvent, SessionFacts, SessionKind } from './state.ts';
import { createSession, transitionSession } from './state.ts';
import { sessionTable } from './table.ts';

const sessionsMax = 1_000;

const sessionActor: Actor<Session, SessionEvent> = {
  table: sessionTable,
  transition: transitionSession,
  lock: lockAgentOf,
  /** A session may hold work in any of its agent's projects, so the one with the shortest timeout sets its deadline. */
  async getPolicy(tx, session) {
    const { projectIds } = await lockAgentOf(tx, session);
    const policies = (await Promise.all(projectIds.map((id) => getProjectById(tx, id)))).map(({ policy }) => policy);
    return policies.reduce((a, b) => (b['sessions.staleHours'] < a['sessions.staleHours'] ? b : a));
  },
};

export function sendSessionEvent(tx: Transaction, session: Session, event: SessionEvent): Promise<void> {
  return sendEvent(tx, sessionActor, session, event);
}

export function recordSessionFacts(tx: Transaction, session: Session, facts: Partial<SessionFacts>): Promise<void> {
  return sendSessionEvent(tx, session, { type: 'record', facts });
}

export interface SessionAddress {
  readonly agentId: number;
  readonly sessionId: string | null;
}

/** Locks the session's agent. Undefined if the session has ended. */
export async function lockOpenSession(
  tx: Transaction,
  { agentId, sessionId }: SessionAddress,
): Promise<Session | undefined> {
  return (await lockAgent(tx, agentId)).sessions.find(({ id }) => id === sessionId);
}

/** Does nothing if the session has ended. */
export async function sendEventIfOpen(tx: Transaction, address: SessionAddress, event: SessionEvent): Promise<void> {
  const session = await lockOpenSession(tx, address);
  if (session) await sendSessionEvent(tx, session, event);
}

/** On the agent's own surface, unless `kind` gives another. */
export function openSession(tx: Transaction, agent: Agent, kind: SessionKind = {}): Session {
  if (agent.sessions.length >= sessionsMax)
    throw new WatchbillError(
      'too_large',
      `An agent may have ${sessionsMax} open sessions. End some with sessions.end.`,
    );
  const session = createSession(createId('ses', tx.nowMs), agent.id, { surface: agent.surface, ...kind }, tx.nowMs);
  agent.loaded.sessions.push(insertRow(tx, sessionTable, session));
  return session;
}

export function getDefaultSession(tx: Transaction, agent: Agent): Session {
  return (
    agent.sessions.find(({ isDefault }) => isDefault) ?? openSession(tx, agent, { surface: 'api', isDefault: true })
  );
}

/** The session that a call names, or else the agent's default one. */
export function getCallingSession(tx: Transaction, agent: Agent, id: string | undefined): Session {
  const session = id === undefined ? getDefaultSession(tx, agent) : agent.sessions.find((open) => open.id === id);
  if (session) return session;
  throw new WatchbillError('not_found', `${agent.name} has no open session "${id}". Start one with sessions.start.`);
}

/** Ends a session by decision, if it is still open. Its work is released, not lost, so no obligation opens. */
export function retireSession(tx: Transaction, address: SessionAddress, releaseReason: string): Promise<void> {
  return sendEventIfOpen(tx, address, { type: 'close', status: 'terminated', releaseReason });
}
