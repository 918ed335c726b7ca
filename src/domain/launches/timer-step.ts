import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isDue } from '../../runtime/actor.ts';
import type { TimerStepResult } from '../../runtime/timer-step.ts';
import { noPendingTimer } from '../../runtime/timer-step.ts';
import { findActiveTurn, lockAgentOf } from '../agents/lock.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { getDowntimeGraceEndMs } from '../projects/uptime.ts';
import { lockLaunch, sendLaunchEvent } from './actor.ts';
import { findLaunch } from './queries.ts';

export async function processLaunchTimer(tx: Transaction, id: string): Promise<TimerStepResult> {
  const unlockedRow = await findLaunch(tx, id);
  if (unlockedRow?.closedAtMs !== null) return noPendingTimer;
  const { agent, machine } = unlockedRow;
  const launch = await lockLaunch(tx, unlockedRow);
  if (isDue(launch, tx.nowMs)) {
    const policy = await getProjectPolicy(tx, launch);
    // A setup command may wait for an approval before the harness registers.
    const { sentAtMs = 0, suspendedDuration = 0 } =
      findActiveTurn(await lockAgentOf(tx, launch), launch.sessionId) ?? {};
    const excusedUntilMs =
      suspendedDuration > 0 ? sentAtMs + suspendedDuration + getDurationMs(policy, 'launches.deadlineMinutes') : 0;
    const graceEndsAtMs = Math.max(excusedUntilMs, await getDowntimeGraceEndMs(tx, policy));
    await sendLaunchEvent(tx, launch, { type: 'timeout', graceEndsAtMs });
  }
  if (launch.deadlineAtMs === null) return noPendingTimer;
  const facts = { agent, machine, state: launch.status, deadline: toIsoTimestamp(launch.deadlineAtMs) };
  return { delayMs: launch.deadlineAtMs - tx.nowMs, waitingFor: `${agent} to register`, labels: {}, facts };
}
