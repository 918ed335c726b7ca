import { toIsoTimestamp } from '../../common/time.ts';
import { isDue } from '../../runtime/actor.ts';
import type { Context } from '../../runtime/operation.ts';
import type { TimerStepResult, Transact } from '../../runtime/timer-step.ts';
import { noPendingTimer } from '../../runtime/timer-step.ts';
import { lockItem } from '../items/queries.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import { getDowntimeGraceEndMs } from '../projects/uptime.ts';
import { sendLandingEvent } from './actor.ts';
import { findReviewReason } from './attribution.ts';
import type { Forge, PullRequestReading } from './pull-request.ts';
import { listLandings, lockLatestLanding } from './queries.ts';
import type { Landing } from './state.ts';

/** Reads the pull request if that is due, with no transaction open, and sends the timeout with what it shows. */
export async function processLandingTimer(
  transact: Transact,
  ref: string,
  { forge }: Context,
): Promise<TimerStepResult> {
  const itemId = Number(ref.replace(/\D/g, ''));
  const [[unlockedRow], nowMs] = await transact((tx) => Promise.all([listLandings(tx, [itemId]), tx.nowMs]));
  if (!unlockedRow || !isDue(unlockedRow, nowMs)) return describeLandingTimer(unlockedRow, nowMs);
  const reading = unlockedRow.pullRequest === null ? undefined : await readPullRequest(forge, unlockedRow.pullRequest);

  return transact(async (tx) => {
    const item = await lockItem(tx, itemId, unlockedRow.projectId);
    const landing = await lockLatestLanding(tx, item);
    if (landing?.id === unlockedRow.id && isDue(landing, tx.nowMs)) {
      const graceEndsAtMs = await getDowntimeGraceEndMs(tx, await getProjectPolicy(tx, item));
      const reviewReason =
        landing.pullRequest !== null && reading?.kind === 'read' && reading.pullRequest.state === 'merged'
          ? await findReviewReason(tx, item, landing.pullRequest, reading.pullRequest)
          : null;
      await sendLandingEvent(tx, landing, {
        type: 'timeout',
        reading,
        branch: item.branch,
        reviewReason,
        graceEndsAtMs,
      });
    }
    return describeLandingTimer(landing, tx.nowMs);
  });
}

async function readPullRequest(forge: Forge | undefined, url: string): Promise<PullRequestReading> {
  const ref = forge?.parse(url);
  return forge && ref ? forge.read(ref) : { kind: 'unreadable', cause: 'this worker has no GITHUB_TOKEN for its host' };
}

function describeLandingTimer(landing: Landing | undefined, nowMs: number): TimerStepResult {
  if (landing?.status !== 'open') return noPendingTimer;
  const { deadlineAtMs, pullRequest, readback } = landing;
  const facts = {
    queueEntry: readback?.queueEntry ?? 'none',
    arming: readback?.arming ?? 'none',
    deadline: toIsoTimestamp(deadlineAtMs),
  };
  return {
    delayMs: Math.max(0, deadlineAtMs - nowMs),
    waitingFor: pullRequest ? 'the next read' : 'the relay’s check',
    labels: {},
    facts,
  };
}
