import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { sendEvent } from '../../runtime/actor.ts';
import { lockBoardOf } from '../../runtime/locks.ts';
import type { Agent } from '../agents/lock.ts';
import { getAgentNames } from '../agents/queries.ts';
import type { Draft } from '../messages/queries.ts';
import { system } from '../messages/queries.ts';
import type { Policy } from '../projects/policy.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { queueDirectMail } from '../requests/actor.ts';
import type { SessionAddress } from '../sessions/actor.ts';
import { sendEventIfOpen } from '../sessions/actor.ts';
import type { Session } from '../sessions/state.ts';
import { recordProgress } from '../turns/actor.ts';
import { itemTable, listDependencies } from './queries.ts';
import type { Item, ItemEvent } from './state.ts';
import { isRunnable, transitionItem } from './state.ts';

const itemActor: Actor<Item, ItemEvent> = {
  table: itemTable,
  transition: transitionItem,
  lock: lockBoardOf,
  getPolicy: getProjectPolicy,
};

export function sendItemEvent(tx: Transaction, item: Item, event: ItemEvent): Promise<void> {
  return sendEvent(tx, itemActor, item, event);
}

export async function getAcceptRule(tx: Transaction, item: Item): Promise<Policy['work.accept']> {
  return item.accept ?? (await getProjectPolicy(tx, item))['work.accept'];
}

/** Watchbill's mail about an item. The wakes that it leads to count against the item's own chain. */
export function createItemMail({ id, projectId }: Item, text: string): Draft {
  return { ...system, projectId, itemId: id, chainId: formatItemRef(id), text };
}

export function getHolder({ holderAgentId, holderSessionId }: Item): SessionAddress | undefined {
  return holderAgentId === null ? undefined : { agentId: holderAgentId, sessionId: holderSessionId };
}

/** Wakes the item's holder, even if parked. Returns whether there is a holder. */
export async function wakeHolder(tx: Transaction, item: Item, text: string): Promise<boolean> {
  const holder = getHolder(item);
  if (!holder) return false;
  await sendEventIfOpen(tx, holder, { type: 'restart-idle-clock', unparks: true });
  await queueDirectMail(tx, createItemMail(item, text), holder);
  return true;
}

/** Claims the item for the session under a new fence. It is idempotent for the current holder. */
export async function claimItemFor(tx: Transaction, item: Item, agent: Agent, session: Session): Promise<void> {
  if (item.holderSessionId !== session.id) {
    if (!isRunnable(item))
      throw new WatchbillError(
        'conflict',
        `${formatItemRef(item.id)} ${await explainNotRunnable(tx, item)}. Take another with items.next.`,
      );
    if (agent.perItem && session.itemId !== item.id) {
      throw new WatchbillError(
        'conflict',
        `${agent.name} works on each item in a session and worktree of its own, and this is not that of ${formatItemRef(item.id)}. Wait to be invited to it.`,
      );
    }
    await sendItemEvent(tx, item, { type: 'claim', agent, sessionId: session.id });
  }
  await recordProgress(tx, session);
}

async function explainNotRunnable(tx: Transaction, item: Item): Promise<string> {
  if (item.holderAgentId !== null)
    return `is held by ${(await getAgentNames(tx, [item.holderAgentId]))(item.holderAgentId)} (${item.holderSessionId})`;
  if (item.status !== 'open') return `is ${item.status.replace('-', ' ')}`;
  if (item.frozen) return 'is frozen';
  if (item.blockedBy !== null) return 'is blocked';
  const unfinished = (await listDependencies(tx, item.id)).filter(({ status }) => status !== 'done');
  return `waits for ${unfinished.map(({ id }) => formatItemRef(id)).join(', ')}`;
}

/** Refuses a write from anyone but the holder of the current claim. */
export function requireClaim(item: Item, agentId: number | undefined, fence: number): void {
  const isHolder = item.holderAgentId !== null && (agentId ?? item.holderAgentId) === item.holderAgentId;
  if (isHolder && item.fence === fence) return;
  const state =
    item.status === 'in-progress' ? `is held under fence ${item.fence}` : `is ${item.status.replace('-', ' ')}`;
  throw new WatchbillError(
    'stale_fence',
    `stop: you no longer hold this. ${formatItemRef(item.id)} ${state}, and your fence is ${fence}.`,
  );
}
