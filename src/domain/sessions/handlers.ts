import { formatDuration, quoteText } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { lockAgentOf } from '../agents/lock.ts';
import { getDefaultProjectId } from '../agents/queries.ts';
import { sendItemEvent } from '../items/actor.ts';
import { listSessionItems } from '../items/queries.ts';
import { closeLaunch } from '../launches/actor.ts';
import { releaseLane, reviewMachineAgents } from '../machines/lanes.ts';
import { changePlan, getMachineById, getMachinePlan } from '../machines/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { openObligation, sendObligationEvent } from '../obligations/actor.ts';
import { findPendingObligation } from '../obligations/queries.ts';
import { failUndeliveredRequests } from '../requests/actor.ts';
import { deleteSessionTokens } from '../tokens/queries.ts';
import { sendTurnEvent } from '../turns/actor.ts';
import { queueContinuationMail } from './continuation.ts';
import { revokeHoldings } from './holdings.ts';
import type { SessionEffect } from './state.ts';

export const sessionHandlers: EffectHandlers<SessionEffect> = {
  async 'session-inactive'(tx, { session, projectId }) {
    const reason = `was silent for ${formatDuration((tx.nowMs - session.progressAtMs) / 1_000)}`;
    // A blocked item waits on the owner, not on its holder.
    await revokeHoldings(tx, session, [projectId], reason, { keepsBlockedItems: true });
  },

  /** The wait becomes something to decide. */
  async 'park-lapsed'(tx, { session }) {
    const agent = await lockAgentOf(tx, session);
    const items = await listSessionItems(tx, session);
    const projectId = items[0]?.projectId ?? getDefaultProjectId(agent);
    const itemIds = items.filter((item) => item.projectId === projectId).map(({ id }) => id);
    const waited = formatDuration((tx.nowMs - (session.parkedAtMs ?? 0)) / 1_000);
    await openObligation(
      tx,
      { projectId, kind: 'lapsed-wait', subject: session.id, itemIds, agentId: agent.id, sessionId: session.id },
      {
        author: 'watchbill',
        text: `${agent.name} has waited ${waited} for: ${quoteText(session.parkedFor ?? '', 300)}`,
      },
    );
  },

  async 'lapsed-wait-ended'(tx, { sessionId, resolution }) {
    const obligation = await findPendingObligation(tx, 'lapsed-wait', sessionId);
    if (obligation) await sendObligationEvent(tx, obligation, { type: 'resolve', resolution });
  },

  /** The owner is told of what no retry will fix, and of a spent plan. */
  async 'session-suspended'(tx, { session, stop: { kind, message, resumeAtMs }, projectId }) {
    const agent = await lockAgentOf(tx, session);
    const notify = (text: string): Promise<unknown> =>
      createOwnerNotice(tx, { projectId, kind: 'attention', cause: 'vendor-stop', text });
    if (resumeAtMs === null) {
      const failure = kind === 'not-started' ? 'could not be started' : `was stopped by its provider (${kind})`;
      await notify(
        `${agent.name} ${failure}: ${quoteText(message, 400)}. Once that is fixed: watchbill agent resume ${agent.name}`,
      );
    } else if (kind === 'plan-exhausted' && agent.machineId !== null) {
      const [machine, plan] = await Promise.all([
        getMachineById(tx, agent.machineId),
        getMachinePlan(tx, agent.machineId, agent.surface),
      ]);
      await changePlan(tx, machine.id, agent.surface, { exhaustedUntilMs: resumeAtMs });
      await reviewMachineAgents(tx, machine.id, 'all');
      // A turn that succeeds clears `exhaustedUntilMs`, so this is one notice each time that the plan runs out.
      if (plan.exhaustedUntilMs === null)
        await notify(
          `The ${agent.surface} plan on ${machine.name} is spent. Its agents keep their work, and resume at ${toIsoTimestamp(resumeAtMs)}.`,
        );
    }
  },

  'session-resumed': (tx, { session }) => queueContinuationMail(tx, session),

  async 'session-closed'(tx, { session, reason, releaseReason }) {
    const agent = await lockAgentOf(tx, session);
    if (releaseReason !== undefined) {
      for (const item of await listSessionItems(tx, session))
        await sendItemEvent(tx, item, { type: 'release', reason: releaseReason, isFailure: false });
    }
    await revokeHoldings(tx, session, agent.projectIds, reason);
    await failUndeliveredRequests(tx, agent, ({ sessionId }) => sessionId === session.id, {
      reason: `it ${reason}`,
      isStranded: true,
    });
    for (const turn of agent.openTurns.filter(({ sessionId }) => sessionId === session.id))
      if (turn.endedAtMs === null)
        await sendTurnEvent(tx, turn, { type: 'end', cause: session.status === 'ended' ? 'ended' : 'stopped' });
    if (agent.machineId === null) return;
    deleteSessionTokens(tx, session.id);
    await closeLaunch(tx, session, 'cancelled', 'its session ended');
    await releaseLane(tx, agent.machineId, session.id);
  },
};
