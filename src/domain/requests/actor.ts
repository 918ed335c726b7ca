import { createId } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import type { Statement } from '../../db/sql.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isLaunched } from '../../protocol/surfaces.ts';
import type { Actor } from '../../runtime/actor.ts';
import { isDue, sendEvent } from '../../runtime/actor.ts';
import { insertRow, trackRows } from '../../runtime/unit-of-work.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgent, lockAgentOf, lockAgents, rankedRequests } from '../agents/lock.ts';
import type { Draft, Message } from '../messages/queries.ts';
import { composeMessage, insertMessage } from '../messages/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById, getProjectPolicy } from '../projects/queries.ts';
import type { MailRequest, RequestEvent, RequestKind, WithdrawRequests } from './state.ts';
import { isUndelivered, transitionRequest } from './state.ts';
import { requestTable } from './table.ts';

const requestActor: Actor<MailRequest, RequestEvent> = {
  table: requestTable,
  transition: transitionRequest,
  lock: lockAgentOf,
  getPolicy: getProjectPolicy,
};

/** Skips a request that the effects of an earlier one have closed. */
export async function sendRequestEvents(
  tx: Transaction,
  requests: Iterable<MailRequest>,
  event: RequestEvent,
): Promise<void> {
  for (const request of requests) if (request.deadlineAtMs !== null) await sendEvent(tx, requestActor, request, event);
}

export interface Recipient {
  readonly agentId: number;
  readonly sessionId?: string | null;
  readonly isQuiet?: boolean;
}

/** Addresses a stored message to `recipients`. They are woken before the commit, unless something holds their mail. */
export async function openRequests(
  tx: Transaction,
  message: Message,
  recipients: readonly Recipient[],
  kind?: RequestKind,
): Promise<void> {
  const { projectId, author, roomId, itemId } = message;
  const [{ policy }] = await Promise.all([
    getProjectById(tx, projectId),
    lockAgents(
      tx,
      recipients.map(({ agentId }) => agentId),
    ),
  ]);
  const byteCount = Buffer.byteLength(message.text);
  for (const { agentId, sessionId = null, isQuiet = false } of recipients) {
    const agent = await lockAgent(tx, agentId);
    // A launched agent's wakes go only to its relay, so no wake can reach a session that it opened through the API.
    const isUnreachable =
      isLaunched(agent) && agent.sessions.some(({ id, surface }) => id === sessionId && surface === 'api');
    const ownKind = kind ?? getDefaultKind(message, agentId);
    const isQuestion = message.expectsReply && message.authorKind !== 'system' && ownKind !== 'notice';
    const request = insertRow(tx, requestTable, {
      ...{
        id: createId('req', tx.nowMs),
        messageId: message.id,
        projectId,
        agentId,
        sessionId: isUnreachable ? null : sessionId,
        author,
        roomId,
        itemId,
        byteCount,
      },
      ...{ kind: ownKind, isQuiet, needsResponse: isQuestion || ['election', 'invitation', 'chief'].includes(ownKind) },
      ...{ status: 'queued', wakeId: null, turnId: null, acceptedAtMs: null, isStranded: false, createdAtMs: tx.nowMs },
      deadlineAtMs: tx.nowMs + getDurationMs(policy, 'mail.expiryHours'),
    });
    agent.loaded.requests.add(request);
  }
}

function getDefaultKind(
  { authorKind, authorAgentId, roomId, expectsReply }: Message,
  recipientId: number,
): RequestKind {
  if (authorKind === 'system' || authorAgentId === recipientId) return 'notice';
  return roomId === null || (authorKind === 'agent' && expectsReply) ? 'message' : 'notice';
}

/** Stores direct mail from Watchbill or the owner, and returns its id. */
export async function queueDirectMail(
  tx: Transaction,
  draft: Draft,
  recipient: Recipient,
  kind?: RequestKind,
): Promise<string> {
  const message = insertMessage(tx, composeMessage(tx, draft));
  await openRequests(tx, message, [recipient], kind);
  return message.id;
}

/**
 * The agent's open requests, oldest first, with the first `queueDepth` of each queue. Locking an agent loads only the
 * first of each, so that the cost of a call does not grow with the mail that waits.
 */
export async function loadRequests(
  tx: Transaction,
  agent: Agent,
  queueDepth = 2 ** 31 - 1,
): Promise<readonly MailRequest[]> {
  if (!agent.loaded.hasUnloadedRequests) return agent.requests;
  return trackRequests(
    tx,
    agent,
    sql<MailRequest>`
    select ${requestTable.columns} from (
      select r.* from (select ${agent.id}::int as id) a, lateral (${rankedRequests}) r
    ) r where position <= ${queueDepth} order by sequence`,
  );
}

async function trackRequests(tx: Transaction, agent: Agent, statement: Statement<MailRequest>): Promise<MailRequest[]> {
  const requests = trackRows(tx, requestTable, await tx.all(statement));
  for (const request of requests) agent.loaded.requests.add(request);
  return requests;
}

export async function loadMessageRequests(
  tx: Transaction,
  agent: Agent,
  messageIds: readonly string[],
): Promise<MailRequest[]> {
  if (!agent.loaded.hasUnloadedRequests)
    return agent.requests.filter(({ messageId }) => messageIds.includes(messageId));
  const requests = await trackRequests(
    tx,
    agent,
    sql<MailRequest>`
    with addressed as materialized (select * from watchbill.requests where message_id = any(${messageIds}))
    select ${requestTable.columns} from addressed where agent_id = ${agent.id} and deadline_at is not null order by sequence`,
  );
  return requests;
}

export async function loadDueRequests(tx: Transaction, agent: Agent): Promise<MailRequest[]> {
  if (!agent.loaded.hasUnloadedRequests) return agent.requests.filter((request) => isDue(request, tx.nowMs));
  return trackRequests(
    tx,
    agent,
    sql<MailRequest>`
    select ${requestTable.columns} from watchbill.requests
    where agent_id = ${agent.id} and deadline_at <= ${toIsoTimestamp(tx.nowMs)} order by sequence`,
  );
}

/** Closes these agents' requests for these messages. A room's message still reaches them, as backlog. */
export async function withdrawRequests(
  tx: Transaction,
  { messageIds, agentIds, answererId }: Omit<WithdrawRequests, 'type'>,
): Promise<void> {
  for (const agent of await lockAgents(tx, agentIds)) {
    const requests = await loadMessageRequests(tx, agent, messageIds);
    await sendRequestEvents(tx, requests, { type: agent.id === answererId ? 'answer' : 'withdraw' });
  }
}

/** Withdraws Watchbill's undelivered mail about an item. */
export async function withdrawItemMail(tx: Transaction, itemId: number): Promise<void> {
  const rows = await tx.all(sql<{ agentId: number; messageIds: string[] }>`
    select agent_id, array_agg(message_id) as message_ids from watchbill.requests
    where item_id = ${itemId} and deadline_at is not null and status <> 'accepted' and author = 'watchbill'
    group by agent_id order by agent_id`);
  for (const { agentId, messageIds } of rows) await withdrawRequests(tx, { messageIds, agentIds: [agentId] });
}

/** Gives up on the agent's undelivered requests that `isAffected` selects. Whoever waits on each is told. */
export async function failUndeliveredRequests(
  tx: Transaction,
  agent: Agent,
  isAffected: (request: MailRequest) => boolean,
  failure: { readonly reason: string; readonly isStranded?: boolean },
): Promise<void> {
  const requests = (await loadRequests(tx, agent)).filter((request) => isUndelivered(request) && isAffected(request));
  await sendRequestEvents(tx, requests, { type: 'fail-delivery', ...failure });
}
