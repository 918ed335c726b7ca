import type { EffectHandlers } from '../../runtime/actor.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { sendObligationEvent } from '../obligations/actor.ts';
import { findPendingById } from '../obligations/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { withdrawRequests } from '../requests/actor.ts';
import { updateChief } from './chief.ts';
import type { RunEffect } from './state.ts';

export const chiefHandlers: EffectHandlers<RunEffect> = {
  /**
   * Postpones undecided obligations by `chief.retrySeconds`, so that they are never retried immediately. One that
   * is reserved for the owner is parked.
   */
  async 'run-ended'(tx, { run }) {
    const { projectId, status, messageId } = run;
    if (run.brain === 'owner' || run.endedAtMs === null) return;
    const policy = await getProjectPolicy(tx, run);
    const chief = await updateChief(tx, projectId, ({ failedRuns, idleRuns }) => ({
      heldUntilMs: null,
      ...(status === 'failed' && { failedRuns: failedRuns + 1 }),
      // Runs of the rules brain never count as idle: they are free, and escalation is their purpose.
      ...(status === 'succeeded' && {
        failedRuns: 0,
        idleRuns: run.effect || run.brain === 'rules' ? 0 : idleRuns + 1,
      }),
    }));
    if (messageId !== null && chief.agentId !== null)
      await withdrawRequests(tx, { messageIds: [messageId], agentIds: [chief.agentId] });

    const decidedIds = run.verdicts.filter(({ result }) => result !== 'void').map(({ obligation }) => obligation);
    const reason = run.status === 'succeeded' ? 'unmentioned' : (`run ${run.status}` as const);
    const isFailing = status === 'failed' && chief.failedRuns >= policy['chief.failedRuns'];
    const undecided = run.offers.filter(({ id }) => !decidedIds.includes(id));
    const obligations = await Promise.all(undecided.map(({ id }) => findPendingById(tx, id)));
    for (const [index, { revision, isForOwner }] of undecided.entries()) {
      const obligation = obligations[index];
      const untilMs = tx.nowMs + getDurationMs(policy, isForOwner ? 'chief.waitHours' : 'chief.retrySeconds');
      if (!obligation) continue;
      await sendObligationEvent(tx, obligation, {
        type: 'postpone',
        revision,
        untilMs,
        reason: isForOwner ? 'parked' : reason,
      });
      // This opens a question, so the owner is reminded for as long as the chief keeps failing.
      if (isFailing && obligation.heard === 'nothing')
        await sendObligationEvent(tx, obligation, { type: 'inform-owner', heard: 'told' });
    }

    const notify = (cause: string, text: string): Promise<unknown> =>
      createOwnerNotice(tx, { projectId, kind: 'attention', cause, text });
    if (status === 'failed' && chief.failedRuns === policy['chief.failedRuns'])
      await notify(
        'chief-failing',
        `The chief's last ${chief.failedRuns} runs failed. See what waits with \`watchbill chief obligations\`. The last error: ${run.error}`,
      );
    if (status === 'succeeded' && chief.idleRuns === policy['chief.idleRuns'])
      await notify(
        'chief-idle',
        `The chief's last ${chief.idleRuns} runs changed nothing. See \`watchbill chief runs\`, and check its authority.`,
      );
  },
};
