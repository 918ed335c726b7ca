import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { writeIndependently } from '../../runtime/unit-of-work.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgents } from '../agents/lock.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById, type Project } from '../projects/queries.ts';
import type { Recipient } from '../requests/actor.ts';
import { openRequests } from '../requests/actor.ts';
import type { Holds } from '../requests/dispatch.ts';
import { dispatchToAgents } from '../requests/dispatch.ts';
import type { RequestKind } from '../requests/state.ts';
import type { Message } from './queries.ts';

/**
 * The chain that an agent's message continues: that of the message it replies to, else that of its last wake.
 * A message that is sent long after the last wake starts a new chain.
 */
export function getChain(
  agent: Agent,
  repliedTo: Message | undefined,
  project: Project,
  nowMs: number,
): string | undefined {
  if (repliedTo) return repliedTo.chainId;
  const isRecent = nowMs - (agent.chainJoinedAtMs ?? 0) < getDurationMs(project.policy, 'routing.answerMaxMinutes');
  return isRecent ? (agent.chainId ?? undefined) : undefined;
}

/** Sends a message that agents caused. Past its chain's cap it wakes nobody, and is backlog in their next wake. */
export async function sendWithinChain(
  tx: Transaction,
  message: Message,
  recipients: readonly Recipient[],
  kind?: RequestKind,
): Promise<Holds> {
  if (recipients.length === 0) return new Map();
  const [project, agents, { wakes }] = await Promise.all([
    getProjectById(tx, message.projectId),
    lockAgents(
      tx,
      recipients.map(({ agentId }) => agentId),
    ),
    tx.one(sql<{ wakes: number }>`
      insert into watchbill.chains as chain (id, wakes, created_at) values (${message.chainId}, 0, ${toIsoTimestamp(tx.nowMs)})
      on conflict (id) do update set wakes = chain.wakes returning wakes`),
  ]);
  // Mail that is added to a pending wake causes no additional wake.
  const owedIds = new Set(
    agents
      .filter(({ requests }) => requests.some(({ status, isQuiet }) => status === 'queued' && !isQuiet))
      .map(({ id }) => id),
  );
  const causing = recipients.filter(({ agentId }) => !owedIds.has(agentId));
  const capped = causing.slice(Math.max(0, project.policy['mail.chainWakes'] - wakes));
  writeIndependently(
    tx,
    sql`update watchbill.chains set wakes = wakes + ${causing.length - capped.length} where id = ${message.chainId}`,
  );

  if (capped.length > 0) await reportCap(tx, project, message);
  const allowed = recipients.filter((recipient) => !capped.includes(recipient));
  // A room's line is in its members' backlog anyway.
  const quiet = message.roomId === null ? capped.map((recipient) => ({ ...recipient, isQuiet: true })) : [];
  await openRequests(tx, message, [...allowed, ...quiet], kind);
  const holds = await dispatchToAgents(
    tx,
    allowed.map(({ agentId }) => agentId),
  );
  for (const { agentId } of capped) holds.set(agentId, 'chain-cap');
  return holds;
}

async function reportCap(tx: Transaction, project: Project, message: Message): Promise<void> {
  await createOwnerNotice(tx, {
    projectId: project.id,
    kind: 'attention',
    cause: 'chain-capped',
    onceKey: `chain/${message.chainId}`,
    text:
      `Agents woke each other ${project.policy['mail.chainWakes']} times in a chain from ${message.chainId}, so it was stopped ` +
      `at ${message.author}'s "${toSingleLine(message.text, 120)}". Write to them to start it again.`,
  });
}
