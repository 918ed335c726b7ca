import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import { isDue } from '../../runtime/actor.ts';
import { lockBoards } from '../../runtime/locks.ts';
import type { Context } from '../../runtime/operation.ts';
import type { TimerStepResult, Transact } from '../../runtime/timer-step.ts';
import { noPendingTimer } from '../../runtime/timer-step.ts';
import { recordModelUsage } from '../projects/model-usage.ts';
import type { Project } from '../projects/queries.ts';
import { dayMs, findProject, getProjectByName } from '../projects/queries.ts';
import { sendDueReminders } from '../questions/actor.ts';
import { getProgress } from '../requests/queries.ts';
import { getChief, updateChief } from './chief.ts';
import type { Situation } from './prepare.ts';
import { getNextStep, loadSituation } from './prepare.ts';
import type { ChiefModelResult } from './prompt.ts';
import type { ModelCall } from './review.ts';
import { beginReview, decideRun, rotateChief } from './review.ts';
import { findActiveRun, sendRunEvent } from './runs.ts';

/** Runs the step that is due. The model call happens outside any transaction. */
export async function processChiefTimers(
  transact: Transact,
  name: string,
  { brain }: Context,
  stopSignal?: AbortSignal,
): Promise<TimerStepResult> {
  const step = await transact((tx) => runDueStep(tx, name));
  if (!('prompt' in step)) return step;
  const signal = AbortSignal.any([AbortSignal.timeout(step.timeoutMs), ...(stopSignal ? [stopSignal] : [])]);
  const result: ChiefModelResult = brain
    ? await brain(step.prompt, signal)
    : { kind: 'failed', error: 'This worker has no model. Set WATCHBILL_CHIEF_MODEL for it.' };
  return transact((tx) => recordModelResult(tx, name, step, result));
}

async function runDueStep(tx: Transaction, name: string): Promise<TimerStepResult | ModelCall> {
  const project = await findProject(tx, name);
  if (!project) return noPendingTimer;
  lockBoards(tx, [project.id]);
  const situation = await loadSituation(tx, project);
  const { active, graceEndsAtMs } = situation;
  const step = getNextStep(situation);

  if (active && isDue(active, tx.nowMs)) {
    const { agentId } = situation.chief;
    const progress =
      active.messageId === null || agentId === null
        ? undefined
        : (await getProgress(tx, active.messageId, [agentId])).get(agentId);
    await sendRunEvent(tx, active, { type: 'timeout', progress, graceEndsAtMs });
  } else if (step.kind === 'review' && step.atMs <= tx.nowMs) {
    const modelCall = await beginReview(tx, project, step.rotate ? await rotateChief(tx, project.id) : situation.chief);
    if (modelCall) return planNextStep(tx, project).then(() => modelCall);
  } else {
    return planNextStep(tx, project, situation);
  }
  return planNextStep(tx, project);
}

async function recordModelResult(
  tx: Transaction,
  name: string,
  { runId }: ModelCall,
  result: ChiefModelResult,
): Promise<TimerStepResult> {
  const project = await getProjectByName(tx, name);
  lockBoards(tx, [project.id]);
  const [chief, run] = await Promise.all([getChief(tx, project.id), findActiveRun(tx, project.id)]);
  if (result.usage) recordModelUsage(tx, project.id, 'chief', result.usage);
  // Discard the result if the run was superseded or failed during the model call.
  if (run?.id === runId) {
    if (result.kind === 'decided') await decideRun(tx, project, chief, run, result.decisions);
    else if (result.kind === 'failed')
      await sendRunEvent(tx, run, { type: 'abort', status: 'failed', error: result.error });
    else await sendRunEvent(tx, run, { type: 'mark-uncertain', error: result.error });
  }
  return planNextStep(tx, project);
}

/** Stores `heldUntilMs`, so that the `waits` view shows the effective deadline of due obligations. */
async function planNextStep(tx: Transaction, project: Project, cachedSituation?: Situation): Promise<TimerStepResult> {
  await tx.runDeferred();
  const [situation, reminderAtMs] = await Promise.all([
    cachedSituation ?? loadSituation(tx, project),
    sendDueReminders(tx, project.id),
  ]);
  const { chief, active, dueAtMs } = situation;
  const step = getNextStep(situation);
  const isAnyDue = dueAtMs !== null && dueAtMs <= tx.nowMs;
  const stepAtMs = active?.deadlineAtMs ?? (step.kind === 'rest' ? tx.nowMs + dayMs : step.atMs);
  const heldUntilMs = isAnyDue || active ? stepAtMs : (chief.heldUntilMs ?? 0) > tx.nowMs ? null : chief.heldUntilMs;
  if (heldUntilMs !== chief.heldUntilMs) await updateChief(tx, project.id, () => ({ heldUntilMs }));

  const labels = { project: project.name };
  const facts = { ...labels, brain: chief.brain, generation: String(chief.generation) };
  const wakesAtMs = Math.min(
    isAnyDue || active ? stepAtMs : (dueAtMs ?? stepAtMs),
    reminderAtMs ?? Number.POSITIVE_INFINITY,
  );
  const delayMs = Math.max(0, wakesAtMs - tx.nowMs);
  if (step.kind === 'rest') return { delayMs, waitingFor: step.why, labels, facts };
  return {
    delayMs,
    waitingFor: step.waitingFor,
    labels,
    facts: { ...facts, waitingFor: step.waitingFor, until: toIsoTimestamp(step.atMs) },
  };
}
