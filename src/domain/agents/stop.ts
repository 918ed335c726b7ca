import type { Transaction } from '../../db/transaction.ts';
import { handleElectionRequestFailure } from '../elections/handlers.ts';
import { sendItemEvent } from '../items/actor.ts';
import { listAssignedItems } from '../items/queries.ts';
import { openQuestion, withdrawQuestionById } from '../questions/actor.ts';
import { loadRequests, sendRequestEvents } from '../requests/actor.ts';
import { sendSessionEvent } from '../sessions/actor.ts';
import { queueContinuationMail } from '../sessions/continuation.ts';
import { sendTurnEvent } from '../turns/actor.ts';
import type { Agent } from './lock.ts';
import { getDefaultProjectId } from './queries.ts';
import { updateAgent } from './table.ts';

/** Ends the agent's turns and holds its mail until `resumeAgent`. Returns how many turns were running. */
export async function stopAgent(tx: Transaction, agent: Agent): Promise<number> {
  if (agent.stopQuestionId === null) {
    const stopQuestionId = await openQuestion(tx, {
      ...{ projectId: getDefaultProjectId(agent), kind: 'stop', noticeId: null, itemId: null, obligationId: null },
      summary: `${agent.name} is stopped until: watchbill agent resume ${agent.name}`,
    });
    updateAgent(tx, agent, { stopQuestionId });
  }
  const runningCount = agent.openTurns.filter(({ status }) => status !== 'dispatched').length;
  for (const turn of agent.openTurns) {
    if (turn.endedAtMs !== null) continue;
    await sendTurnEvent(
      tx,
      turn,
      turn.status === 'dispatched' ? { type: 'end', cause: 'withdrawn' } : { type: 'stop', isAgentStop: true },
    );
  }
  for (const request of await loadRequests(tx, agent)) {
    if (request.kind === 'election' && request.deadlineAtMs !== null)
      await handleElectionRequestFailure(tx, request, { kind: 'unanswered', cause: 'agent-stopped' });
  }
  for (const item of await listAssignedItems(tx, agent.id))
    if (item.invitationId !== null && !item.assignedByHand)
      await sendItemEvent(tx, item, { type: 'withdraw-invitation' });
  return runningCount;
}

export async function clearAgentStop(tx: Transaction, agent: Agent): Promise<void> {
  const { stopQuestionId } = agent;
  if (stopQuestionId === null) return;
  updateAgent(tx, agent, { stopQuestionId: null });
  await withdrawQuestionById(tx, stopQuestionId);
}

/** Ends the owner's stop. Every timeout restarts, so that the time stopped does not count as silence. */
export async function resumeAgent(tx: Transaction, agent: Agent): Promise<void> {
  await clearAgentStop(tx, agent);
  await sendRequestEvents(tx, await loadRequests(tx, agent), { type: 'resume-project' });
  for (const session of agent.sessions) {
    await sendSessionEvent(tx, session, { type: 'restart-idle-clock' });
    if (session.parkedFor === null) await queueContinuationMail(tx, session);
    else
      await sendSessionEvent(tx, session, {
        type: 'park',
        reason: session.parkedFor,
        onItemId: session.parkedOnItemId,
      });
  }
}
