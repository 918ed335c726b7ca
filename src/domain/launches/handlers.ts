import { formatDuration } from '../../common/text.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { getMachineById } from '../machines/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { retireSession } from '../sessions/actor.ts';
import type { LaunchEffect } from './state.ts';

export const launchHandlers: EffectHandlers<LaunchEffect> = {
  'launch-cancelled': (tx, { launch }) => retireSession(tx, launch, 'its launch was cancelled'),

  /** Its mail still waits, and starts another launch when it can. */
  async 'launch-timed-out'(tx, { launch }) {
    const { projectId, sessionId, createdAtMs, reason } = launch;
    const [agent, machine] = await Promise.all([lockAgentOf(tx, launch), getMachineById(tx, launch.machineId)]);
    const text = `${agent.name} has not started on ${machine.name} after ${formatDuration((tx.nowMs - createdAtMs) / 1_000)}: ${reason}.`;
    await createOwnerNotice(tx, {
      projectId,
      kind: 'attention',
      cause: 'launch-late',
      onceKey: `launch/${sessionId}`,
      text,
    });
  },
};
