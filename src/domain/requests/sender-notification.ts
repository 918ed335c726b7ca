import { quoteText, toSingleLine } from '../../common/text.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockAgent, lockAgentOf } from '../agents/lock.ts';
import { sendWithinChain } from '../messages/chains.ts';
import { composeMessage, findMessage, insertMessage, system } from '../messages/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import type { TurnEnding } from '../turns/state.ts';
import { isCrash } from '../turns/state.ts';
import type { MailRequest, RequestFailure } from './state.ts';

interface Failed {
  readonly request: MailRequest;
  readonly failure: RequestFailure;
}

/** Tells the sender what became of a message. Failures of one kind in one transaction share a notification. */
export function notifySender(tx: Transaction, request: MailRequest, failure: RequestFailure): undefined {
  const key = `sender ${request.projectId} ${request.agentId} ${request.author} ${failure.kind}`;
  const group = tx.memo(key, (): Failed[] => []);
  group.push({ request, failure });
  tx.defer('notification', key, () => sendNotification(tx, group.splice(0)));
}

async function sendNotification(tx: Transaction, group: readonly Failed[]): Promise<void> {
  const [first] = group;
  const named = first?.failure.kind === 'unanswered' ? group.at(-1) : first;
  const message = named && (await findMessage(tx, named.request.messageId));
  if (!named || !message) return;
  const { request, failure } = named;
  const { name } = await lockAgentOf(tx, request);
  const sender = message.authorAgentId === null ? undefined : await lockAgent(tx, message.authorAgentId);
  const isSenderPresent = sender?.removedAtMs === null && sender.projectIds.includes(message.projectId);

  const subject =
    sender && !isSenderPresent ? `the message ${message.id} of ${sender.name}` : `your message ${message.id}`;
  const excerpt = `${subject} (${quoteText(message.text, 80)})`;
  const otherCount = group.length - 1;
  const otherIds = group.flatMap((failed) => (failed === named ? [] : [failed.request.messageId]));
  const others = `${otherCount} more (${toSingleLine(otherIds.join(', '), 500)})`;
  const text =
    failure.kind === 'undelivered'
      ? `${excerpt.replace(/^./, (letter) => letter.toUpperCase())} never reached ${name}: ${failure.reason}.${otherCount > 0 ? ` Nor did ${others}.` : ''}`
      : `${name}’s ${describeEnding(failure.cause)} with no reply to ${excerpt}${otherCount > 0 ? `, or to ${others}` : ''}.`;

  // A lost answer leaves its question as unresolved as a lost question does.
  const hasQuestion =
    group.some((failed) => failed.request.needsResponse) ||
    message.replyTo !== null ||
    (await containsReply(tx, otherIds));
  if (isSenderPresent) {
    // In the chain of the failed message, so that trying again stops at the cap.
    const notification = insertMessage(
      tx,
      composeMessage(tx, { ...system, projectId: message.projectId, chainId: message.chainId, text }),
    );
    await sendWithinChain(tx, notification, [{ agentId: sender.id }], hasQuestion ? 'failure-report' : 'notice');
  } else if (!sender || hasQuestion) {
    // Another agent is not shown the final text, which may have been meant for someone else.
    const finalText = failure.kind === 'unanswered' && failure.finalText?.trim();
    const lastWords = finalText ? ` Its last words: ${quoteText(finalText, 700)}` : '';
    const isCoveredByNotice = failure.kind === 'unanswered' && failure.isOwnerNotified && !sender;
    if (!isCoveredByNotice)
      await createOwnerNotice(tx, {
        projectId: message.projectId,
        kind: 'attention',
        cause: `mail-${failure.kind}`,
        text: text + lastWords,
      });
  }
}

async function containsReply(tx: Transaction, messageIds: readonly string[]): Promise<boolean> {
  if (messageIds.length === 0) return false;
  const statement = sql<{
    id: string;
  }>`select id from watchbill.messages where id = any(${messageIds}) and reply_to is not null limit 1`;
  return (await tx.first(statement)) !== undefined;
}

/** Without this, neither the sender nor the owner would learn that the question failed. */
export async function forwardReportToOwner(tx: Transaction, request: MailRequest): Promise<void> {
  const [{ name }, report] = await Promise.all([lockAgentOf(tx, request), findMessage(tx, request.messageId)]);
  if (!report) return;
  const text = `${name} could not be given this report: ${report.text}`;
  await createOwnerNotice(tx, { projectId: request.projectId, kind: 'attention', cause: 'mail-undelivered', text });
}

function describeEnding(cause: TurnEnding['cause']): string {
  if (isCrash(cause)) return 'process died';
  return cause === 'timeout' ? 'turn timed out' : cause === 'stopped' ? 'turn was stopped' : 'turn ended';
}
