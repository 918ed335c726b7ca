import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { lockActor, sendEvent } from '../../runtime/actor.ts';
import { lockBoardOf } from '../../runtime/locks.ts';
import { insertRowWithGeneratedId } from '../../runtime/unit-of-work.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { notifyRelay } from '../agents/stream-hosts.ts';
import type { Item } from '../items/state.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { landingTable, listLandings, lockLatestLanding } from './queries.ts';
import type { Landing, LandingEvent, LandingSubject } from './state.ts';
import { createLanding, transitionLanding } from './state.ts';

const landingActor: Actor<Landing, LandingEvent> = {
  table: landingTable,
  transition: transitionLanding,
  lock: lockBoardOf,
  getPolicy: getProjectPolicy,
};

export function sendLandingEvent(tx: Transaction, landing: Landing, event: LandingEvent): Promise<void> {
  return sendEvent(tx, landingActor, landing, event);
}

export async function openLanding(
  tx: Transaction,
  item: Item,
  source: Omit<LandingSubject, 'itemId' | 'projectId'>,
): Promise<void> {
  const context = { nowMs: tx.nowMs, policy: await getProjectPolicy(tx, item) };
  await insertRowWithGeneratedId(
    tx,
    landingTable,
    createLanding({ ...source, itemId: item.id, projectId: item.projectId }, context),
  );
  notifyRelay(tx, await lockAgentOf(tx, source));
}

export async function withdrawLanding(tx: Transaction, item: Item): Promise<void> {
  const landing = await lockLatestLanding(tx, item);
  if (landing?.status === 'open' || landing?.status === 'landed')
    await sendLandingEvent(tx, landing, { type: 'withdraw' });
}

export async function recordItemTurnEnd(tx: Transaction, itemId: number): Promise<void> {
  const [unlockedRow] = await listLandings(tx, [itemId]);
  const landing = unlockedRow && (await lockActor(tx, landingActor, unlockedRow));
  if (landing?.status === 'open' || landing?.status === 'landed')
    await sendLandingEvent(tx, landing, { type: 'end-item-turn' });
}
