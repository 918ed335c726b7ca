import type { Transaction } from '../../db/transaction.ts';
import { isOperated } from '../../protocol/surfaces.ts';
import { selectSessionForMail } from '../agents/availability.ts';
import { findExhaustedBudget } from '../agents/budget.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn } from '../agents/lock.ts';
import { filterRequestsWithinShare } from '../budgets/held-mail.ts';
import { getProjectById } from '../projects/queries.ts';
import { sendRequestEvents } from '../requests/actor.ts';
import type { Session } from '../sessions/state.ts';
import { acknowledgeWake, listWakeRequests, sendTurnEvent } from './actor.ts';
import type { Turn } from './state.ts';
import { isHookWake } from './state.ts';
import type { Wake } from './wakes.ts';
import { createTurn, loadWakePayload } from './wakes.ts';

/** So that each gets a useful excerpt within a hook's limit. The rest go with the next hook. */
const messagesMax = 12;
/** Longer than a hook runs, so that two hooks at once never carry the same mail. */
const leaseMs = 10_000;

function isUnconfirmed(agent: Agent, turn: Turn): boolean {
  return isHookWake(turn) && listWakeRequests(agent, turn).some(({ status }) => status === 'assigned');
}

/** The mail for a hook's reply. It costs no turn, unless `isForcingTurn`. */
export async function injectMail(
  tx: Transaction,
  agent: Agent,
  session: Session,
  isForcingTurn: boolean,
): Promise<Wake | undefined> {
  // A process that is being ended would take the mail and never answer it.
  if (agent.stopQuestionId !== null || findActiveTurn(agent, session.id)?.haltCause) return undefined;
  for (const turn of agent.openTurns.filter((open) => isUnconfirmed(agent, open))) {
    const isLeased = tx.nowMs < Date.parse(turn.attempts.at(-1)?.at ?? '') + leaseMs;
    if (turn.sessionId === session.id) {
      if (isForcingTurn || isLeased || (await getProjectById(tx, turn.projectId)).paused) return undefined;
      await sendTurnEvent(tx, turn, { type: 'resend', route: 'hook', reason: 'not acknowledged', isPaused: false });
      return loadWakePayload(tx, turn);
    }
    // The session that it went to may never run another hook.
    if (!isLeased) await sendTurnEvent(tx, turn, { type: 'end', cause: 'withdrawn' });
  }

  const takesAgentMail = session === selectSessionForMail(agent) || (isOperated(agent) && isOperated(session));
  for (const { status, isQuiet, sessionId, projectId } of await filterRequestsWithinShare(tx, agent, agent.requests)) {
    if (status !== 'queued' || isQuiet || !(sessionId === null ? takesAgentMail : sessionId === session.id)) continue;
    const project = await getProjectById(tx, projectId);
    if (project.paused || (isForcingTurn && findExhaustedBudget(agent, project, tx.nowMs))) continue;
    return createTurn(tx, { agent, session, project, takesAgentMail }, { messagesMax, isFree: !isForcingTurn });
  }
  return undefined;
}

/** A launched session always reads a hook's reply, so there the wake also joins its turn. */
export async function confirmInjection(tx: Transaction, agent: Agent, wakeId: string): Promise<void> {
  const turn = agent.openTurns.find((open) => open.id === wakeId && isUnconfirmed(agent, open));
  const session = agent.sessions.find(({ id }) => id === turn?.sessionId);
  if (!turn || !session) return;
  if (isOperated(session)) await markWakeInjected(tx, agent, turn);
  else await acknowledgeWake(tx, agent, turn);
}

export function markWakeInjected(tx: Transaction, agent: Agent, turn: Turn): Promise<void> {
  const requests = agent.requests.filter(({ wakeId, status }) => wakeId === turn.id && status === 'assigned');
  return sendRequestEvents(tx, requests, { type: 'inject' });
}
