import { WatchbillError } from '../../common/errors.ts';
import { quoteText, toSingleLine } from '../../common/text.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Call } from '../../runtime/operation.ts';
import { runAsPrincipal } from '../../runtime/principal.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn, lockAgentOf } from '../agents/lock.ts';
import { blockItemOverBudget } from '../budgets/item-budget.ts';
import type { LaunchedTurn } from '../budgets/turn-budget.ts';
import { bookTurnUsage, enforceLimits, notifyLimitReached } from '../budgets/turn-budget.ts';
import { recordItemTurnEnd } from '../landings/actor.ts';
import { closeLaunch } from '../launches/actor.ts';
import { recordEvidence } from '../machines/evidence.ts';
import { reviewMachineAgents } from '../machines/lanes.ts';
import { changePlan, getMachinePlan, lockMachine } from '../machines/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { getProjectById, getProjectDay } from '../projects/queries.ts';
import { invalidateReport } from '../reports/schedule.ts';
import { sendRequestEvents } from '../requests/actor.ts';
import { lockOpenSession, recordSessionFacts, sendSessionEvent } from '../sessions/actor.ts';
import { queueContinuationMail } from '../sessions/continuation.ts';
import { lockSession } from '../sessions/queries.ts';
import type { Session, StopCause } from '../sessions/state.ts';
import { mergeSelection } from '../sessions/state.ts';
import { closeOpenCalls } from '../sessions/tool-calls.ts';
import type { MachineCaller } from '../tokens/queries.ts';
import { deleteSessionTokens } from '../tokens/queries.ts';
import { acknowledgeWake, findAgentTurn, findTurn, listWakeRequests, sendTurnEvent } from './actor.ts';
import { postFinalText } from './final-text.ts';
import type { Turn } from './state.ts';
import { hasProcess } from './state.ts';
import type { TurnReport } from './turn-report.ts';

/** A turn of one of the calling machine's agents. `session` is undefined once that has ended. */
export async function lockMachineTurn(
  { tx, caller }: Call<MachineCaller>,
  wakeId: string,
): Promise<{ agent: Agent; turn: Turn; session: Session | undefined }> {
  const unlockedTurn = await findTurn(tx, wakeId);
  const agent = unlockedTurn && (await lockAgentOf(tx, unlockedTurn));
  const turn = agent?.machineId === caller.machineId ? await findAgentTurn(tx, agent, wakeId) : undefined;
  if (!agent || !turn) throw new WatchbillError('not_found', `This machine has no wake "${wakeId}".`);
  return { agent, turn, session: await lockOpenSession(tx, turn) };
}

/** The harness has the prompt. That is the evidence on which a wake is acknowledged and a launch succeeds. */
export async function registerHarness(
  tx: Transaction,
  agent: Agent,
  session: Session,
  turn: Turn,
  nativeId: string,
): Promise<void> {
  if (session.nativeId === null) await closeLaunch(tx, session, 'succeeded');
  // A new conversation has new usage counters.
  if (session.nativeId !== nativeId) await recordSessionFacts(tx, session, { nativeId, usage: null });
  await acknowledgeWake(tx, agent, turn);
}

export async function finishTurn(call: Call<MachineCaller>, input: TurnReport): Promise<void> {
  const { tx, caller } = call;
  const { agent, turn, session } = await lockMachineTurn(call, input.wake);
  // A relay that halts a process because of `relay.sync` does not know the reason.
  const isHaltedAtCap =
    (input.ending === 'stopped' || input.ending === 'lost') &&
    turn.status !== 'stopping' &&
    turn.haltCause !== null &&
    turn.haltCause !== 'agent-stop';
  const report: TurnReport = isHaltedAtCap ? { ...input, ending: 'over-budget' } : input;
  if (!(await recordEvidence(tx, turn.sessionId, turn.id, report))) return;

  const isRunning = session !== undefined && hasProcess(turn);
  if (isRunning && report.nativeId !== null) await registerHarness(tx, agent, session, turn, report.nativeId);
  const usageSession = session ?? (await lockSession(tx, agent.id, turn.sessionId));
  const launched = usageSession && { agent, session: usageSession, turn };
  if (launched && report.usage) await bookTurnUsage(tx, launched, report.usage, report.model);
  const isHalted = isRunning && report.ending === 'over-budget' && turn.status !== 'stopping';

  const isClean = report.ending === 'exited' && report.exitCode === 0 && !report.stop;
  if (isRunning) {
    const { id: agentId, name, projectIds } = agent;
    const agentCall = { ...call, caller: { kind: 'agent', agentId, name, projectIds, sessionId: session.id } } as const;
    if (isClean && turn.status !== 'stopping')
      await runAsPrincipal(tx, { name, agentId }, () => postFinalText(agentCall, session, turn.shownIds, report.text));
    await endProcess(tx, agent, session, turn, report, isClean);
  }
  if (launched) await applyLimits(tx, launched, isHalted);
  // After a timeout, the session's next turn may have begun, and has the tokens and the worktree now.
  if (!findActiveTurn(agent, turn.sessionId)) await releaseProcessResources(tx, agent, turn);
  // Without its session, the turn may have run on a surface that the agent has left.
  if (session) await recordPlanStatus(tx, caller.machineId, session, report, isClean);
}

/** Blocks the turn's item at its cap, and queues the mail with which a halted turn's work goes on. */
async function applyLimits(tx: Transaction, launched: LaunchedTurn, isHalted: boolean): Promise<void> {
  const { session, turn } = launched;
  const [project, reached] = await Promise.all([getProjectById(tx, turn.projectId), enforceLimits(tx, launched)]);
  await blockItemOverBudget(tx, project, turn.itemId);
  if (!isHalted) return;
  await notifyLimitReached(tx, launched, project, reached);
  await queueContinuationMail(tx, session);
}

async function endProcess(
  tx: Transaction,
  agent: Agent,
  session: Session,
  turn: Turn,
  report: TurnReport,
  isClean: boolean,
): Promise<void> {
  // A plain command runs through a shell, which has these exit codes for a program that it cannot find or run.
  const isMissing = session.surface === 'exec' && (report.exitCode === 126 || report.exitCode === 127);
  const hasStarted = turn.acknowledgedAtMs !== null && !isMissing;
  const lastLine = report.lines.findLast((line) => line.trim() !== '') ?? 'it wrote nothing';
  const isOverBudget = report.ending === 'over-budget' && turn.status !== 'stopping';
  const isStopped = isOverBudget || turn.status === 'stopping' || report.ending === 'stopped';
  const stop = getStopCause(report, { isStopped, hasStarted, lastLine });
  const isGone = !isClean && !stop && !isStopped;

  const [denial] = report.denials ?? [];
  await recordSessionFacts(tx, session, {
    wokenAtMs: null,
    served: mergeSelection(session.served, report),
    permissionBlock: denial
      ? { kind: 'denied', tool: denial.tool.slice(0, 200).toWellFormed(), grant: denial.grant, atMs: tx.nowMs }
      : null,
    ...(report.model && { requested: report.requested ?? null }),
    ...(isClean && { stopCount: 0 }),
  });
  if (!isStopped) await sendSessionEvent(tx, session, { type: 'activity' });
  if (stop) await sendSessionEvent(tx, session, { type: 'suspend', cause: stop, projectId: turn.projectId });
  if (!hasStarted)
    await closeLaunch(tx, session, isStopped || stop?.kind === 'interrupted' ? 'cancelled' : 'failed', lastLine);

  const exit =
    report.ending === 'capped'
      ? 'ran past the limit of a turn'
      : report.exitCode === null
        ? 'was killed'
        : `exited with ${report.exitCode}`;
  const isOwnerNotified =
    isGone && (await recordProcessGone(tx, session, turn, `It ${exit}, after ${quoteText(lastLine, 200)}`));
  const suspension = stop && (stop.kind === 'interrupted' ? 'interrupted' : 'suspended');
  const cause = suspension ?? (isOverBudget ? 'over-budget' : isStopped ? 'stopped' : isClean ? 'ended' : 'crashed');
  // What a harness never took still fails, or its election would wait for a session that cannot start.
  const untaken = listWakeRequests(agent, turn).filter(
    ({ kind }) => kind === 'election' || (kind === 'invitation' && stop),
  );
  await sendRequestEvents(tx, untaken, { type: 'accept', turnId: turn.id });
  await withdrawDispatchedTurns(tx, agent, session.id);
  await sendTurnEvent(tx, turn, { type: 'end', cause, finalText: report.text, isOwnerNotified });
}

/** The mail that a session's process never took goes into one next wake. */
export async function withdrawDispatchedTurns(tx: Transaction, agent: Agent, sessionId: string): Promise<void> {
  for (const turn of agent.openTurns.filter((open) => open.sessionId === sessionId && open.status === 'dispatched'))
    await sendTurnEvent(tx, turn, { type: 'end', cause: 'withdrawn' });
}

function getStopCause(
  { ending, stop }: TurnReport,
  { isStopped, hasStarted, lastLine }: { isStopped: boolean; hasStarted: boolean; lastLine: string },
): StopCause | undefined {
  if (ending === 'interrupted' && !isStopped) return { kind: 'interrupted', message: 'Its relay was stopped.' };
  return stop ?? (hasStarted || isStopped ? undefined : { kind: 'not-started', message: lastLine });
}

/** Returns whether that created a notice. There is at most one a day for a session. */
export async function recordProcessGone(
  tx: Transaction,
  session: Session,
  { id: turnId, projectId }: Turn,
  cause: string,
): Promise<boolean> {
  await recordSessionFacts(tx, session, { goneAtMs: tx.nowMs });
  invalidateReport(tx, projectId);
  const { name, requests } = await lockAgentOf(tx, session);
  // This notice replaces the one about unanswered mail, so it names that mail.
  const lostIds = requests.flatMap((request) =>
    request.turnId === turnId && request.kind === 'message' ? [request.messageId] : [],
  );
  const unanswered = lostIds.length > 0 ? ` Unanswered: ${toSingleLine(lostIds.join(', '), 500)}.` : '';
  const noticeId = await createOwnerNotice(tx, {
    projectId,
    kind: 'attention',
    cause: 'process-gone',
    onceKey: `gone/${session.id}/${getProjectDay(tx.nowMs)}`,
    text: `${name}: process gone. ${cause}. That turn's mail is not sent again.${unanswered} See: watchbill evidence ${session.id}`,
  });
  return noticeId !== undefined;
}

/** Frees what a turn's process held: its token, its tool calls, its worktree and its lane. */
export async function releaseProcessResources(tx: Transaction, agent: Agent, { sessionId }: Turn): Promise<void> {
  deleteSessionTokens(tx, sessionId);
  closeOpenCalls(tx, sessionId);
  const { itemId = null } = (await lockSession(tx, agent.id, sessionId)) ?? {};
  if (itemId !== null) await recordItemTurnEnd(tx, itemId);
  if (agent.machineId !== null) await reviewMachineAgents(tx, agent.machineId, 'waiting');
}

async function recordPlanStatus(
  tx: Transaction,
  machineId: number,
  { surface }: Session,
  { meters }: TurnReport,
  isClean: boolean,
): Promise<void> {
  lockMachine(tx, machineId);
  // A turn that succeeds while the plan is marked exhausted started earlier, so it does not clear the mark.
  if (isClean && tx.nowMs < ((await getMachinePlan(tx, machineId, surface)).exhaustedUntilMs ?? 0)) return;
  await changePlan(tx, machineId, surface, {
    ...(meters?.length && { meters }),
    ...(isClean && { exhaustedUntilMs: null }),
  });
}
