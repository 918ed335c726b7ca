import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { quoteText } from '../../common/text.ts';
import type { Transaction } from '../../db/transaction.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { lockAgent } from '../agents/lock.ts';
import { answerApproval } from '../approvals/decide.ts';
import { lockItem } from '../items/queries.ts';
import type { Item } from '../items/state.ts';
import type { Message } from '../messages/queries.ts';
import { toPersonAuthor } from '../messages/queries.ts';
import type { NewNotice, Notice } from '../notices/queries.ts';
import { createOwnerNotice, recordAnswer } from '../notices/queries.ts';
import { addNoteAsEvidence, sendObligationEvent } from '../obligations/actor.ts';
import { findPendingById } from '../obligations/queries.ts';
import { queueDirectMail } from '../requests/actor.ts';
import type { SessionAddress } from '../sessions/actor.ts';
import { askOwner, lockNoticeQuestion, sendQuestionEvent } from './actor.ts';
import type { Question } from './state.ts';

export interface AnswerResult {
  readonly woken: string | null;
  readonly unblocked: string | null;
}

/** Answers a notice. If it asked a question, only the first answer counts; any other notice takes any number. */
export async function answerNotice(tx: Transaction, notice: Notice, text: string): Promise<AnswerResult> {
  if (notice.approvalId !== null) return { woken: await answerApproval(tx, notice.approvalId, text), unblocked: null };
  const { projectId, itemId, obligationId } = notice;
  const [question, item] = await Promise.all([
    lockNoticeQuestion(tx, notice),
    itemId === null ? undefined : lockItem(tx, itemId, projectId),
  ]);
  const asker = findAsker(notice, question, item);
  if (!question && !item && !asker && obligationId === null) {
    throw new WatchbillError(
      'conflict',
      `Notice ${notice.id} is from Watchbill and nobody waits for an answer. Use \`watchbill say\` or \`watchbill send\`.`,
    );
  }

  if (question && question.status !== 'open' && item?.blockedBy) {
    const block = `${formatItemRef(item.id)} is now blocked on ${quoteText(item.blockedBy, 200)}`;
    throw new WatchbillError(
      'conflict',
      `The question in notice ${notice.id} is ${question.status}, and ${block}. See \`watchbill inbox\`, or use \`watchbill item unblock\`.`,
    );
  }

  const author = getPrincipal(tx).name;
  recordAnswer(tx, notice.id, text);
  if (item) await addNoteAsEvidence(tx, item, { kind: 'answer', author, text });
  const obligation = !item && obligationId !== null ? await findPendingById(tx, obligationId) : undefined;
  if (obligation) await sendObligationEvent(tx, obligation, { type: 'add-evidence', author, text, heard: 'told' });
  if (question) await sendQuestionEvent(tx, question, { type: 'answer', text });

  const agent = asker && (await lockAgent(tx, asker.agentId));
  const isPresent = agent?.removedAtMs === null && agent.projectIds.includes(projectId);
  if (isPresent) {
    // Wakes of the chief's session are outside the turn budget, so only its runs may cause them.
    const sessionId =
      agent.sessions.find(({ id, purpose }) => id === asker?.sessionId && purpose !== 'chief')?.id ?? null;
    const draft = {
      ...toPersonAuthor(author),
      projectId,
      itemId,
      replyTo: notice.messageId,
      addressees: [agent.name],
      text,
    };
    await queueDirectMail(tx, draft, { agentId: agent.id, sessionId });
  }
  return { woken: isPresent ? agent.name : null, unblocked: question?.kind === 'block' ? formatItemRef(itemId) : null };
}

/** An answer about a claimed item goes to its holder. Otherwise it goes to the asker, unless the asker's claim has ended. */
function findAsker(notice: Notice, question: Question | undefined, item: Item | undefined): SessionAddress | undefined {
  // A thinking chief reads the answer as evidence.
  if (notice.cause === 'chief' && question?.kind !== 'block') return undefined;
  if (notice.cause !== 'mail' && item?.holderAgentId)
    return { agentId: item.holderAgentId, sessionId: item.holderSessionId };
  const isClaimOver = notice.cause === 'blocked' && item?.status === 'open';
  return notice.askerAgentId === null || isClaimOver
    ? undefined
    : { agentId: notice.askerAgentId, sessionId: notice.askerSessionId };
}

/** Puts an agent's message in the owner's inbox, where it can be answered. */
export async function forwardToOwner(tx: Transaction, message: Message): Promise<void> {
  const notice: NewNotice = {
    projectId: message.projectId,
    kind: 'attention',
    cause: 'mail',
    text: `${message.author} writes: ${message.text}`,
    itemId: message.itemId,
    messageId: message.id,
    askerAgentId: message.authorAgentId,
    askerSessionId: message.authorSessionId,
  };
  await (message.expectsReply ? askOwner(tx, 'mail', notice) : createOwnerNotice(tx, notice));
}
