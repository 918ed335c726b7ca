import type { Transaction } from '../../db/transaction.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { listSessionItems } from '../items/queries.ts';
import { system } from '../messages/queries.ts';
import { loadRequests, queueDirectMail } from '../requests/actor.ts';
import type { Session } from './state.ts';

const text = 'Your last turn was cut off. You still hold this item: carry on with it.';

/** Has the session woken for each unblocked item that it holds, unless such mail is queued already. */
export async function queueContinuationMail(tx: Transaction, session: Session): Promise<void> {
  const items = (await listSessionItems(tx, session)).filter(({ blockedBy }) => blockedBy === null);
  if (items.length === 0) return;
  const queued = (await loadRequests(tx, await lockAgentOf(tx, session))).filter(
    ({ status, author, isQuiet, sessionId }) =>
      status === 'queued' && author === system.author && !isQuiet && sessionId === session.id,
  );
  for (const { id: itemId, projectId } of items) {
    if (queued.some((request) => request.itemId === itemId)) continue;
    await queueDirectMail(
      tx,
      { ...system, projectId, itemId, text },
      { agentId: session.agentId, sessionId: session.id },
    );
  }
}
