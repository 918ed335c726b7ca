import { createId } from '../../common/ids.ts';
import type { Transaction } from '../../db/transaction.ts';
import { insertRow, trackRow } from '../../runtime/unit-of-work.ts';
import { notifyBudgetSpent } from '../agents/budget.ts';
import { lockAgents } from '../agents/lock.ts';
import { advanceElection, sendElectionEvent } from '../elections/actor.ts';
import { electionTable } from '../elections/queries.ts';
import type { Election } from '../elections/state.ts';
import { createElection } from '../elections/state.ts';
import { asksQuestion } from '../messages/prose.ts';
import type { Draft, Message } from '../messages/queries.ts';
import { composeMessage, toPersonAuthor } from '../messages/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { openRequests } from '../requests/actor.ts';
import type { Holds } from '../requests/dispatch.ts';
import { dispatchToAgents } from '../requests/dispatch.ts';
import type { RoutingContext, RoutingPlan } from '../routing/plan.ts';
import { prefetchUnreadLines } from '../turns/backlog.ts';
import { appendMessage } from './queries.ts';

export interface Posted {
  readonly id: string;
  readonly holds: Holds;
}

/** Adds the planned message to its room. */
export function appendPost(
  tx: Transaction,
  { room, post }: RoutingContext,
  plan: RoutingPlan,
  draft: Omit<Draft, 'projectId' | 'text'>,
): Message {
  const message = composeMessage(tx, {
    projectId: room.projectId,
    roomId: room.id,
    text: post.text,
    replyTo: post.repliedTo?.id ?? null,
    route: plan.route,
    routeReason: plan.reason,
    addressed: plan.addressed,
    addressees: plan.addressees,
    ...draft,
  });
  return appendMessage(tx, room, message);
}

/**
 * Posts a person's message. Unless it addresses only people or `plan.unwatched` is set, an election tracks its answer.
 */
export async function postAsPerson(
  tx: Transaction,
  routingContext: RoutingContext,
  plan: RoutingPlan,
): Promise<Posted> {
  const { project, post } = routingContext;
  const agentIds = plan.asked.map(({ id }) => id);
  // Read everything that a wake needs in one round trip, before the first write.
  const [, unread] = await Promise.all([
    lockAgents(tx, agentIds),
    agentIds.length === 1 && agentIds[0] !== undefined ? prefetchUnreadLines(tx, agentIds[0], project) : undefined,
  ]);

  const id = createId('msg', tx.nowMs);
  const isForPeople = plan.route === 'me' && agentIds.length === 0;
  const electionId = isForPeople || plan.unwatched ? null : (plan.joins?.id ?? id);
  const message = appendPost(tx, routingContext, plan, {
    ...toPersonAuthor(post.author),
    id,
    electionId,
    expectsReply: asksQuestion(post.text),
  });
  unread?.add(message, routingContext.room);
  await openRequests(
    tx,
    message,
    agentIds.map((agentId) => ({ agentId })),
    electionId === null ? 'notice' : 'election',
  );

  if (plan.joins) {
    await sendElectionEvent(tx, trackRow(tx, electionTable, plan.joins), { type: 'add-line', messageId: id });
  } else if (plan.unwatched) {
    const text = `No election could be recorded for ${id} in ${routingContext.room.name}, so the whole room was woken. Check that it gets an answer.`;
    await createOwnerNotice(tx, { projectId: project.id, kind: 'attention', cause: 'election-failed', text });
  } else if (!isForPeople) {
    await openElection(tx, routingContext, plan, id);
  }
  return { id, holds: await dispatchToAgents(tx, agentIds) };
}

async function openElection(
  tx: Transaction,
  { project, room, post, roster, audience }: RoutingContext,
  plan: RoutingPlan,
  id: string,
): Promise<void> {
  const [holder] = plan.lineup;
  const names = plan.asked.map(({ name }) => name).join(', ');
  const terms = {
    ...{ id, projectId: project.id, roomId: room.id, author: post.author, lineIds: [id] },
    ...{ route: plan.route, oneAnswer: plan.oneAnswer, follows: plan.follows ?? null },
    ...{ lineup: plan.lineup.map((agent) => agent.id), waitingOn: plan.asked.map((agent) => agent.id) },
  };
  const logText = names ? (holder ? `${names} got the lease` : `it went to ${names}`) : undefined;
  const election = insertRow<Election>(
    tx,
    electionTable,
    createElection(terms, logText, { nowMs: tx.nowMs, policy: project.policy }),
  );

  const isQueued = holder?.availability === 'busy' && plan.lineup.every(({ availability }) => availability !== 'free');
  if (isQueued) await sendElectionEvent(tx, election, { type: 'queue', behind: holder });
  // Skip the notice in a host transaction, which would block every other post that inserts the same notice.
  const skipped = roster.filter(
    (_, index) => holder && !tx.isHosted && audience.candidates[index]?.availability === 'out-of-budget',
  );
  for (const agent of skipped) await notifyBudgetSpent(tx, agent, project);
  // With no agents to wait for, advance the election immediately.
  if (plan.asked.length === 0) await advanceElection(tx, election);
}
