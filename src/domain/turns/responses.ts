import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn } from '../agents/lock.ts';
import type { Message } from '../messages/queries.ts';
import { getMessageOrigins } from '../messages/queries.ts';
import { sendRequestEvents } from '../requests/actor.ts';
import type { MailRequest } from '../requests/state.ts';
import { getCallingSession, sendSessionEvent } from '../sessions/actor.ts';
import type { Session } from '../sessions/state.ts';
import { acknowledgeWake, findAgentTurn, sendTurnEvent } from './actor.ts';
import type { Turn } from './state.ts';

/** The session that is acting on a message. */
export interface TurnContext {
  readonly agent: Agent;
  readonly session: Session;
  /** The messages that it had been shown when it acted. */
  readonly shownIds: readonly string[];
}

/** Acting on a message proves that the agent has it, so the wake that carried it is acknowledged. */
export async function acknowledgeMessage(
  tx: Transaction,
  agent: Agent,
  messageId: string | undefined,
  sessionId?: string,
): Promise<TurnContext> {
  const findHoldingTurn = (): Turn | undefined =>
    agent.openTurns.find(({ shownIds }) => shownIds.includes(messageId ?? ''));
  const carrier =
    messageId === undefined || findHoldingTurn() ? undefined : await findCarryingTurn(tx, agent, messageId);
  if (carrier) await acknowledgeWake(tx, agent, carrier);
  const turn = findHoldingTurn();
  return {
    agent,
    session: getCallingSession(tx, agent, turn?.sessionId ?? sessionId),
    shownIds: turn?.shownIds ?? carrier?.messageIds ?? [],
  };
}

/**
 * The agent's latest wake for the message, among those that it acknowledged if there are any: acting on the message
 * then says nothing of a later wake, which may carry other mail too.
 */
async function findCarryingTurn(tx: Transaction, agent: Agent, messageId: string): Promise<Turn | undefined> {
  const request = await tx.first(sql<{ wakeId: string }>`
    with addressed as materialized (select * from watchbill.requests where message_id = ${messageId})
    select wake_id from addressed where agent_id = ${agent.id} and wake_id is not null
    order by accepted_at is null, sequence desc limit 1`);
  return request && findAgentTurn(tx, agent, request.wakeId);
}

export function getShownIds({ agent, session }: Omit<TurnContext, 'shownIds'>): readonly string[] {
  return findActiveTurn(agent, session.id)?.shownIds ?? [];
}

/** After a reply, a pass, a report or a park. The turn goes on if it owes a response to anything but `doneIds`. */
export async function concludeTurn(
  tx: Transaction,
  { agent, session }: Omit<TurnContext, 'shownIds'>,
  doneIds: readonly string[],
): Promise<void> {
  await sendSessionEvent(tx, session, { type: 'activity' });
  const turn = findActiveTurn(agent, session.id);
  if (!turn) return;
  const owesResponse = agent.requests.some(
    ({ turnId, needsResponse, messageId }) => turnId === turn.id && needsResponse && !doneIds.includes(messageId),
  );
  await sendTurnEvent(tx, turn, { type: 'conclude', owesResponse, hasSettled: doneIds.length > 0 });
}

/** Closes the questions of people and agents that `isAnswered` selects. Returns the ids of their messages. */
export async function answerRequests(
  tx: Transaction,
  agent: Agent,
  isAnswered: (request: MailRequest) => boolean,
): Promise<string[]> {
  const requests = agent.requests.filter(
    (request) => (request.kind === 'message' || request.kind === 'steering') && isAnswered(request),
  );
  await sendRequestEvents(tx, requests, { type: 'answer' });
  return requests.map(({ messageId }) => messageId);
}

/**
 * A message answers what it replies to, and whatever else its author has accepted from the same room or sender. It
 * ends the turn if it replies to something that woke it, or goes the way that came. Talking does not end work on an item.
 */
export async function recordAgentMessage(
  tx: Transaction,
  author: TurnContext,
  {
    replyTo,
    roomId,
    addressees,
    isHeld = false,
  }: Pick<Message, 'replyTo' | 'roomId' | 'addressees'> & { isHeld?: boolean },
  settledIds: readonly string[] = [],
): Promise<void> {
  const shownIds = getShownIds(author);
  // A reply that was held is not posted, so it answers nothing else.
  const isSameConversation = (request: MailRequest): boolean =>
    !isHeld && request.roomId === roomId && (roomId !== null || addressees.includes(request.author));
  await answerRequests(tx, author.agent, (request) =>
    request.status === 'accepted'
      ? request.messageId === replyTo || isSameConversation(request)
      : // A stop queues the turn's mail again, but cannot end a program that takes its own wakes.
        author.agent.stopQuestionId !== null && request.messageId === replyTo,
  );
  if (replyTo !== null && shownIds.includes(replyTo)) {
    await concludeTurn(tx, author, [replyTo, ...settledIds]);
  } else if (
    (await getMessageOrigins(tx, shownIds)).some((origin) => origin.roomId === roomId && origin.itemId === null)
  ) {
    await concludeTurn(tx, author, []);
  }
}
