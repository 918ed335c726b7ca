import { createId } from '../../common/ids.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { lockActor, sendEvent } from '../../runtime/actor.ts';
import { insertRow } from '../../runtime/unit-of-work.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById, getProjectPolicy } from '../projects/queries.ts';
import type { Session } from '../sessions/state.ts';
import { launchTable, listSessionLaunches } from './queries.ts';
import type { ClosedLaunchStatus, Launch, LaunchEvent, OpenLaunchStatus } from './state.ts';
import { transitionLaunch } from './state.ts';

const launchActor: Actor<Launch, LaunchEvent> = {
  table: launchTable,
  transition: transitionLaunch,
  lock: lockAgentOf,
  getPolicy: getProjectPolicy,
};

export function sendLaunchEvent(tx: Transaction, launch: Launch, event: LaunchEvent): Promise<void> {
  return sendEvent(tx, launchActor, launch, event);
}

export function lockLaunch(tx: Transaction, launch: Launch): Promise<Launch> {
  return lockActor(tx, launchActor, launch);
}

/** Opens the session's launch, or moves the one that is open. */
export async function advanceLaunch(
  tx: Transaction,
  { session, projectId, machineId }: { session: Session; projectId: number; machineId: number },
  status: OpenLaunchStatus,
  reason: string | null = null,
): Promise<void> {
  const [launches, { policy }] = await Promise.all([listSessionLaunches(tx, session), getProjectById(tx, projectId)]);
  const open = launches.find(({ closedAtMs }) => closedAtMs === null);
  if (open) return sendLaunchEvent(tx, open, { type: 'advance', status, reason });
  insertRow(tx, launchTable, {
    ...{
      id: createId('lch', tx.nowMs),
      projectId,
      agentId: session.agentId,
      machineId,
      sessionId: session.id,
      status,
      reason,
    },
    ...{
      createdAtMs: tx.nowMs,
      deadlineAtMs: tx.nowMs + getDurationMs(policy, 'launches.deadlineMinutes'),
      closedAtMs: null,
    },
  });
}

export async function closeLaunch(
  tx: Transaction,
  session: Session,
  status: ClosedLaunchStatus,
  reason: string | null = null,
): Promise<void> {
  for (const launch of await listSessionLaunches(tx, session)) {
    if (launch.closedAtMs === null || launch.status === 'outcome-unknown')
      await sendLaunchEvent(tx, launch, { type: 'close', status, reason });
  }
}
