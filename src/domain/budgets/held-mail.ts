import type { Transaction } from '../../db/transaction.ts';
import type { Agent } from '../agents/lock.ts';
import { getProjectById } from '../projects/queries.ts';
import type { MailRequest } from '../requests/state.ts';
import { listSpentMessageIds } from './message-budget.ts';

/** Leaves out the requests whose message has used its share of the day. Only a launched agent reports usage. */
export async function filterRequestsWithinShare(
  tx: Transaction,
  agent: Agent,
  requests: readonly MailRequest[],
): Promise<readonly MailRequest[]> {
  if (agent.machineId === null) return requests;
  let spentIds = new Set<string>();
  const limited = requests.filter(({ kind }) => kind !== 'chief' && kind !== 'invitation');
  for (const [projectId, group] of Map.groupBy(limited, (request) => request.projectId)) {
    const messageIds = group.map(({ messageId }) => messageId);
    spentIds = spentIds.union(await listSpentMessageIds(tx, await getProjectById(tx, projectId), messageIds));
  }
  return requests.filter(({ messageId }) => !spentIds.has(messageId));
}
