import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isDue } from '../../runtime/actor.ts';
import type { TimerStepResult } from '../../runtime/timer-step.ts';
import { noPendingTimer } from '../../runtime/timer-step.ts';
import { getAgentNames } from '../agents/queries.ts';
import { getProjectById } from '../projects/queries.ts';
import { advanceElection } from './actor.ts';
import { findElection, formatAgentNames, lockElectionOf } from './queries.ts';
import type { Election } from './state.ts';
import { getHolder, getPublicElectionState } from './state.ts';

export async function processElectionTimer(tx: Transaction, id: string): Promise<TimerStepResult> {
  const unlockedRow = await findElection(tx, id);
  const election = unlockedRow?.closedAtMs === null ? await lockElectionOf(tx, unlockedRow.roomId, id) : unlockedRow;
  if (!election) return noPendingTimer;
  await advanceElection(tx, election, isDue(election, tx.nowMs) ? 'timeout' : 'review');
  await tx.runDeferred();
  return describeElectionTimer(tx, election);
}

/** Names and times only: the log of an election holds agents' own words, which must not reach Temporal. */
async function describeElectionTimer(tx: Transaction, election: Election): Promise<TimerStepResult> {
  const { lineup, tried, waitingOn, route, deadlineAtMs } = election;
  const [project, getName, context] = await Promise.all([
    getProjectById(tx, election.projectId),
    getAgentNames(tx, [...lineup, ...waitingOn]),
    tx.one(sql<{ room: string; answerer: string | null }>`
      select name as room, (
        select author from watchbill.messages where id = (select answer_id from watchbill.messages where id = ${election.id})
      ) as answerer from watchbill.rooms where id = ${election.roomId}`),
  ]);
  const formatNames = (ids: readonly number[]): string => formatAgentNames(ids.map(getName));

  const labels = { project: project.name, room: context.room, state: getPublicElectionState(election) };
  const facts = {
    ...labels,
    route,
    ...(lineup.length > 0 && { lineup: formatNames(lineup) }),
    ...(tried.length > 0 && { holders: formatNames(tried) }),
  };
  if (deadlineAtMs === null) {
    const outcome = `${election.status}${context.answerer === null ? '' : ` by ${context.answerer}`}`;
    return { ...noPendingTimer, labels, facts: { ...facts, outcome } };
  }
  const names = formatNames(waitingOn);
  const hasHolder = getHolder(election) !== undefined || waitingOn.length === 1;
  return {
    delayMs: deadlineAtMs - tx.nowMs,
    waitingFor: hasHolder ? `${names} to answer` : `any of ${waitingOn.length} agents to answer`,
    labels: { ...labels, holder: hasHolder ? names : '(several)', deadline: toIsoTimestamp(deadlineAtMs) },
    facts: { ...facts, [hasHolder ? 'holder' : 'asked']: names, leaseEnd: toIsoTimestamp(deadlineAtMs) },
  };
}
