import { toNameKey } from '../../common/names.ts';
import { toSingleLine } from '../../common/text.ts';
import type { Transaction } from '../../db/transaction.ts';
import { insertRowWithGeneratedId } from '../../runtime/unit-of-work.ts';
import type { Agent } from '../agents/lock.ts';
import { lockAgent } from '../agents/lock.ts';
import { system } from '../messages/queries.ts';
import { sendObligationEvent } from '../obligations/actor.ts';
import { findPendingById, lockDueObligations } from '../obligations/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { queueDirectMail } from '../requests/actor.ts';
import { dispatchMail } from '../requests/dispatch.ts';
import { openSession, retireSession } from '../sessions/actor.ts';
import { applyDecision, referToOwner } from './apply.ts';
import { buildCases, loadCaseCandidates, type Reviewer } from './cases.ts';
import type { Chief } from './chief.ts';
import { getChief, updateChief, usesModel } from './chief.ts';
import type { Decision } from './decisions.ts';
import { findLimitViolation, isStale, noteLengthMax } from './decisions.ts';
import type { Prompt } from './prompt.ts';
import { buildChiefPrompt, limitCandidates } from './prompt.ts';
import { createEscalation, decideByRules } from './rules.ts';
import { findActiveRun, runTable, sendRunEvent } from './runs.ts';
import type { DecisionResult, Run } from './state.ts';
import { createRun } from './state.ts';

// Every function in this file runs under the project's board lock.

/** A model request to send after the transaction commits. */
export interface ModelCall {
  readonly runId: number;
  readonly prompt: Prompt;
  readonly timeoutMs: number;
}

/** Added to a run's deadline to cover the transaction that records the model's result. */
const recordingMarginMs = 15_000;

function getDeferMinutesMax({ policy }: Project): number {
  return Math.max(1, Math.floor(policy['chief.waitHours'] * 60));
}

/** Retires the session and increments `generation` in one transaction, so a crash cannot leave a partial rotation. */
export async function rotateChief(tx: Transaction, projectId: number): Promise<Chief> {
  const [run, { agentId, sessionId }] = await Promise.all([findActiveRun(tx, projectId), getChief(tx, projectId)]);
  if (run)
    await sendRunEvent(tx, run, { type: 'abort', status: 'superseded', error: 'The chief was changed or rotated.' });
  if (agentId !== null) await retireSession(tx, { agentId, sessionId }, 'the chief was rotated');
  return updateChief(tx, projectId, ({ generation }) => ({
    generation: generation + 1,
    wakes: 0,
    sessionId: null,
    heldUntilMs: null,
  }));
}

/**
 * Starts a run. The rules brain completes it inline, an agent brain is woken, and a model brain returns a `ModelCall`.
 */
export async function beginReview(tx: Transaction, project: Project, chief: Chief): Promise<ModelCall | undefined> {
  const { policy } = project;
  const due = await lockDueObligations(tx, project.id, !usesModel(chief), policy['chief.obligationsPerRun']);
  const [cases, candidates] = await Promise.all([
    buildCases(tx, due, chief),
    loadCaseCandidates(tx, project, chief.authority),
  ]);
  if (chief.brain === 'off') {
    // With the chief disabled, escalate every obligation to the owner.
    for (const reviewCase of cases)
      await applyDecision({
        ...reviewCase,
        tx,
        project,
        candidates,
        brain: 'rules',
        agentId: null,
        decision: createEscalation(reviewCase),
      });
    return undefined;
  }

  for (const reviewCase of cases) if (reviewCase.offer.isForOwner) await referToOwner(tx, reviewCase);

  const { brain, generation } = chief;
  const timeoutMs = getDurationMs(policy, brain === 'agent' ? 'chief.wakeMinutes' : 'chief.modelSeconds');
  const promptCandidates = limitCandidates(candidates);
  const targets = [
    ...promptCandidates.agents.map(({ name }) => name),
    ...promptCandidates.sessions.map(({ id }) => id),
  ];
  const subject = { projectId: project.id, generation, brain, offers: cases.map(({ offer }) => offer), targets };
  const run = await insertRowWithGeneratedId(
    tx,
    runTable,
    createRun(subject, tx.nowMs, timeoutMs + (brain === 'model' ? recordingMarginMs : 0)),
  );
  await updateChief(tx, project.id, ({ wakes }) => ({ wakes: wakes + 1 }));

  const createPrompt = (howToAnswer: string): Prompt =>
    buildChiefPrompt(cases, promptCandidates, {
      runId: run.id,
      nowMs: tx.nowMs,
      deferMinutesMax: getDeferMinutesMax(project),
      howToAnswer,
    });
  if (brain === 'model')
    return { runId: run.id, timeoutMs, prompt: createPrompt('Reply with JSON only: {"decisions": [...]}.') };
  if (chief.agentId === null) await decideRun(tx, project, chief, run, decideByRules(cases, candidates));
  else {
    const prompt = createPrompt(
      `Answer with one call of chief.decide: {"run": ${run.id}, "decisions": [...]}. items.get reads an item in full.`,
    );
    await wakeBrain(tx, await lockAgent(tx, chief.agentId), chief, run, prompt);
  }
  return undefined;
}

async function wakeBrain(tx: Transaction, agent: Agent, chief: Chief, run: Run, prompt: Prompt): Promise<void> {
  const { projectId } = run;
  if (agent.removedAtMs !== null || !agent.projectIds.includes(projectId)) {
    const error = `${agent.name} is no longer in this project. Choose another brain with \`watchbill chief set\`.`;
    return sendRunEvent(tx, run, { type: 'abort', status: 'failed', error });
  }
  const { id: sessionId } =
    agent.sessions.find(({ id }) => id === chief.sessionId) ?? openSession(tx, agent, { purpose: 'chief' });
  await updateChief(tx, projectId, () => ({ sessionId }));
  const draft = { ...system, projectId, text: `${prompt.instructions}\n${prompt.data}`, expectsReply: true };
  const messageId = await queueDirectMail(tx, draft, { agentId: agent.id, sessionId }, 'chief');
  await sendRunEvent(tx, run, { type: 'wake-brain', messageId, isHeld: (await dispatchMail(tx, agent)) !== undefined });
}

/** Applies the decisions that are still valid, and ends the run with their results. */
export async function decideRun(
  tx: Transaction,
  project: Project,
  reviewer: Reviewer,
  run: Run,
  rawDecisions: readonly Decision[],
): Promise<void> {
  const decisions = rawDecisions.slice(0, run.offers.length + 1).map(sanitizeDecision);
  const assignsWork = decisions.some(({ action }) => action === 'assign' || action === 'adopt');
  const candidates = assignsWork
    ? await loadCaseCandidates(tx, project, reviewer.authority)
    : { agents: [], sessions: [] };
  const breach = findLimitViolation(decisions, {
    offers: run.offers,
    agents: [...candidates.agents.map(({ name }) => name), ...run.targets],
    sessions: [...candidates.sessions.map(({ id }) => id), ...run.targets],
    deferMinutesMax: getDeferMinutesMax(project),
  });

  const verdicts: DecisionResult[] = [];
  const freeSessionIds = new Set(candidates.sessions.map(({ id }) => id));
  const isTargetGone = ({ action, agent, session }: Decision): boolean =>
    (action === 'adopt' && !freeSessionIds.has(session ?? '')) ||
    (action === 'assign' &&
      agent !== null &&
      !candidates.agents.some(({ name }) => toNameKey(name) === toNameKey(agent)));

  for (const decision of decisions) {
    const offer = breach ? undefined : run.offers.find(({ id }) => id === decision.obligation);
    // Reload on each iteration, because an earlier decision may have changed this obligation's subject.
    const obligation = offer && (await findPendingById(tx, offer.id));
    const [current] = obligation ? await buildCases(tx, [obligation], reviewer) : [];
    if (!offer) {
      verdicts.push({ ...decision, result: 'void' });
    } else if (!current || isStale(decision, offer, current.offer) || isTargetGone(decision)) {
      if (obligation)
        await sendObligationEvent(tx, obligation, {
          type: 'postpone',
          revision: offer.revision,
          untilMs: tx.nowMs,
          reason: 'new evidence',
        });
      verdicts.push({ ...decision, result: 'stale' });
    } else {
      const usedSessionId =
        decision.action === 'adopt'
          ? decision.session
          : decision.action === 'retire'
            ? current.obligation.sessionId
            : null;
      freeSessionIds.delete(usedSessionId ?? '');
      verdicts.push({
        ...decision,
        result: await applyDecision({
          ...current,
          tx,
          project,
          candidates,
          decision,
          brain: run.brain,
          agentId: reviewer.agentId,
        }),
      });
    }
  }
  await sendRunEvent(tx, run, { type: 'decide', verdicts, breach });
}

/** Model output has not passed operation input validation, so its strings are normalized and truncated here. */
function sanitizeDecision(decision: Decision): Decision {
  const sanitize = (text: string, lengthMax: number): string => toSingleLine(text.toWellFormed(), lengthMax);
  const { note, agent, session } = decision;
  return {
    ...decision,
    note: sanitize(note, noteLengthMax),
    agent: sanitize(agent ?? '', 128) || null,
    session: sanitize(session ?? '', 128) || null,
  };
}
