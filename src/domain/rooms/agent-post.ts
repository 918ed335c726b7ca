import type { Transaction } from '../../db/transaction.ts';
import { lockAgent } from '../agents/lock.ts';
import { markMessagesAnswered } from '../elections/answers.ts';
import { lockElectionOf } from '../elections/queries.ts';
import { getChain, sendWithinChain } from '../messages/chains.ts';
import { asksQuestion } from '../messages/prose.ts';
import type { Author, Mail, Message } from '../messages/queries.ts';
import { findMessage, readMail } from '../messages/queries.ts';
import type { Project } from '../projects/queries.ts';
import type { RoutingContext, RoutingPlan } from '../routing/plan.ts';
import type { TurnContext } from '../turns/responses.ts';
import { acknowledgeMessage, recordAgentMessage } from '../turns/responses.ts';
import type { Posted } from './person-post.ts';
import { appendPost } from './person-post.ts';
import type { Room } from './table.ts';

/** Returns the author fields and `chainId` for a message posted by an agent. */
export function getAuthorship(
  tx: Transaction,
  project: Project,
  { agent, session }: TurnContext,
  repliedTo: Message | undefined,
): Author & { chainId?: string } {
  const chainId = getChain(agent, repliedTo, project, tx.nowMs);
  return {
    authorKind: 'agent',
    author: agent.name,
    authorAgentId: agent.id,
    authorSessionId: session.id,
    ...(chainId && { chainId }),
  };
}

/**
 * The first answer wins. If another agent has already answered `repliedTo`, the reply is not posted and that answer is
 * returned, unless `anyway` is set.
 */
export async function postAsAgent(
  tx: Transaction,
  routingContext: RoutingContext,
  plan: RoutingPlan,
  agentId: number,
  options: { anyway: boolean; session?: string | undefined; expectsReply?: boolean | undefined },
): Promise<Posted | { answer: Mail }> {
  const { project, room, post } = routingContext;
  const { repliedTo } = post;
  const author = await acknowledgeMessage(tx, await lockAgent(tx, agentId), repliedTo?.id, options.session);

  const answer = repliedTo && !options.anyway ? await findConflictingAnswer(tx, room, repliedTo, agentId) : undefined;
  if (answer && repliedTo) {
    await recordAgentMessage(tx, author, { replyTo: repliedTo.id, roomId: room.id, addressees: [], isHeld: true });
    return { answer };
  }

  const expectsReply = options.expectsReply ?? asksQuestion(post.text);
  const message = appendPost(tx, routingContext, plan, {
    ...getAuthorship(tx, project, author, repliedTo),
    expectsReply,
  });
  const answeredIds =
    repliedTo?.authorKind === 'person'
      ? await markMessagesAnswered(tx, room, {
          question: repliedTo,
          answerId: message.id,
          by: author.agent,
          shownIds: author.shownIds,
        })
      : [];
  const holds = await sendWithinChain(
    tx,
    message,
    plan.asked.map(({ id }) => ({ agentId: id })),
  );
  await recordAgentMessage(tx, author, message, answeredIds);
  return { id: message.id, holds };
}

async function findConflictingAnswer(
  tx: Transaction,
  room: Room,
  { id, answerId }: Message,
  agentId: number,
): Promise<Mail | undefined> {
  if (answerId === null) return undefined;
  const [answer, election, [mail]] = await Promise.all([
    findMessage(tx, answerId),
    lockElectionOf(tx, room.id, id),
    readMail(tx, [answerId]),
  ]);
  const wasAskedIndividually = election?.oneAnswer === false && election.waitingOn.includes(agentId);
  return answer?.authorAgentId === agentId || wasAskedIndividually ? undefined : mail;
}
