import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { lockActor, sendEvent } from '../../runtime/actor.ts';
import { lockAgents } from '../agents/lock.ts';
import { getProjectById, getProjectPolicy } from '../projects/queries.ts';
import { getDowntimeGraceEndMs } from '../projects/uptime.ts';
import { withdrawRequests } from '../requests/actor.ts';
import { getProgress } from '../requests/queries.ts';
import type { MailRequest, Progress } from '../requests/state.ts';
import { getRoster } from '../rooms/queries.ts';
import { lockRoom } from '../rooms/table.ts';
import { listCandidates } from './lineup.ts';
import { electionTable, listProjectElections, lockElectionOf } from './queries.ts';
import type { Election, ElectionEvent } from './state.ts';
import { transitionElection } from './state.ts';

const electionActor: Actor<Election, ElectionEvent> = {
  table: electionTable,
  transition: transitionElection,
  lock: (tx, { roomId }) => lockRoom(tx, roomId),
  getPolicy: getProjectPolicy,
};

export function sendElectionEvent(tx: Transaction, election: Election, event: ElectionEvent): Promise<void> {
  return sendEvent(tx, electionActor, election, event);
}

/** Takes the step that an open election is due, if any. Safe to call at any time. */
export async function advanceElection(
  tx: Transaction,
  election: Election,
  type: 'review' | 'timeout' = 'review',
): Promise<void> {
  if (election.closedAtMs !== null) return;
  const project = await getProjectById(tx, election.projectId);
  // The lock keeps a holder from acknowledging its wake while that is being withdrawn.
  const [, roster, progress, graceEndsAtMs] = await Promise.all([
    lockAgents(tx, election.waitingOn),
    getRoster(tx, election.roomId),
    getElectionProgress(tx, election),
    getDowntimeGraceEndMs(tx, project.policy),
  ]);
  for (const agentId of progress.keys()) if (!roster.some(({ id }) => id === agentId)) progress.delete(agentId);
  const candidates = listCandidates(roster, project, tx.nowMs);
  await sendElectionEvent(tx, election, { type, candidates, progress, isPaused: project.paused, graceEndsAtMs });
}

/** A line that is queued behind its author's earlier one is being answered for as long as that one is. */
async function getElectionProgress(
  tx: Transaction,
  { id, follows, waitingOn }: Election,
): Promise<Map<number, Progress>> {
  const [progress, earlier] = await Promise.all([
    getProgress(tx, id, waitingOn),
    follows ? getProgress(tx, follows, waitingOn) : [],
  ]);
  for (const [agentId, made] of earlier) {
    if (made.kind === 'answering' && progress.get(agentId)?.kind === 'unsent') progress.set(agentId, made);
  }
  return progress;
}

/** Removes an agent from `waitingOn`, and advances the election if it was the last. */
export async function dropFromElection(
  tx: Transaction,
  election: Election,
  agentId: number,
  reason: string,
): Promise<void> {
  await sendElectionEvent(tx, election, { type: 'drop-agent', agentId, reason });
  await withdrawRequests(tx, { messageIds: election.lineIds, agentIds: [agentId] });
  await advanceElection(tx, election);
}

export async function reviewMessageElection(tx: Transaction, { roomId, messageId }: MailRequest): Promise<void> {
  const election = roomId === null ? undefined : await lockElectionOf(tx, roomId, messageId);
  if (election) await advanceElection(tx, election);
}

export async function resumeElections(tx: Transaction, projectId: number): Promise<void> {
  for (const unlockedRow of await listProjectElections(tx, projectId)) {
    const election = await lockActor(tx, electionActor, unlockedRow);
    if (election.closedAtMs === null) await sendElectionEvent(tx, election, { type: 'resume-project' });
  }
}
