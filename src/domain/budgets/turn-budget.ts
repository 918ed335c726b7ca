import { isDeepStrictEqual } from 'node:util';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Usage } from '../../protocol/turn.ts';
import type { UsageTotals } from '../../protocol/usage-increase.ts';
import { computeUsageIncrease } from '../../protocol/usage-increase.ts';
import { getBudgetDay, notifyBudgetSpent, recordSpending } from '../agents/budget.ts';
import type { Agent } from '../agents/lock.ts';
import { findActiveTurn, lockAgents } from '../agents/lock.ts';
import { getItemsById, listHeldItems } from '../items/queries.ts';
import type { Project } from '../projects/queries.ts';
import { getProjectById } from '../projects/queries.ts';
import { recordSessionFacts } from '../sessions/actor.ts';
import type { Session } from '../sessions/state.ts';
import { listWakeRequests, sendTurnEvent } from '../turns/actor.ts';
import type { Turn } from '../turns/state.ts';
import { hasProcess } from '../turns/state.ts';
import { listItemLimits, recordItemUsage } from './item-usage.ts';
import type { Limit } from './limits.ts';
import { isReached, listLimits } from './limits.ts';
import { listMessageLimits, notifyMessageShareSpent, recordMessageUsage } from './message-budget.ts';

export interface LaunchedTurn {
  readonly agent: Agent;
  readonly session: Session;
  readonly turn: Turn;
}

const zeroTotals: UsageTotals = { inputTokens: 0, outputTokens: 0, dollars: 0 };

/**
 * The item that the turn's usage counts against: its session's own, one that it holds, the one that it last worked on,
 * or the one that it is invited to.
 */
export async function findTurnItemId(tx: Transaction, { agent, session, turn }: LaunchedTurn): Promise<number | null> {
  if (session.itemId !== null) return session.itemId;
  const heldIds = (await listHeldItems(tx, agent.id))
    .filter(
      (item) => item.holderSessionId === session.id && item.projectId === turn.projectId && item.blockedBy === null,
    )
    .map(({ id }) => id);
  if (heldIds.length > 0) return heldIds.find((id) => id === turn.itemId) ?? heldIds.at(-1) ?? null;
  if (turn.itemId !== null) return turn.itemId;
  const invitedIds = listWakeRequests(agent, turn).flatMap(
    ({ kind, itemId }) => (kind === 'invitation' && itemId) || [],
  );
  const invited = invitedIds.length > 0 ? await getItemsById(tx, invitedIds) : [];
  return invited.find(({ blockedBy }) => blockedBy === null)?.id ?? null;
}

function listMessageIds({ messageIds, shownIds }: Turn): string[] {
  return [...messageIds, ...shownIds];
}

/** Work on an item has the item's cap, and other work its message's share. The chief has a budget of runs instead. */
export async function listTurnLimits(
  tx: Transaction,
  { agent, session, turn }: LaunchedTurn,
  itemId: number | null = turn.itemId,
): Promise<Limit[]> {
  if (session.purpose === 'chief') return [];
  const project = await getProjectById(tx, turn.projectId);
  const { policy, tokensToday, dollarsToday } = project;
  return [
    ...listLimits(policy, 'project', { tokens: tokensToday, dollars: dollarsToday }),
    ...listLimits(policy, 'agent', getBudgetDay(agent, tx.nowMs)),
    ...(await (itemId === null
      ? listMessageLimits(tx, project, listMessageIds(turn))
      : listItemLimits(tx, policy, itemId))),
  ];
}

/** Books the part of `usage`, which covers the whole turn so far, that is not booked yet. */
export async function bookTurnUsage(
  tx: Transaction,
  launched: LaunchedTurn,
  usage: Usage,
  reportedModel: string | undefined,
): Promise<void> {
  const { agent, session, turn } = launched;
  const earlier = turn.usage;
  const activeTurn = findActiveTurn(agent, session.id);
  const isSuperseded =
    activeTurn !== turn &&
    (Boolean(activeTurn?.usage) || (earlier !== null && !isDeepStrictEqual(session.usage, earlier.totals)));
  // The totals of the session's later turn include this late report's.
  if (isSuperseded && usage.cumulative.length > 0) return;

  const baseline = earlier ? earlier.baseline : session.usage;
  const { increase, totals } = computeUsageIncrease(baseline, usage);
  const before = earlier?.booked ?? zeroTotals;
  const booked = {
    inputTokens: Math.max(increase.inputTokens, before.inputTokens),
    outputTokens: Math.max(increase.outputTokens, before.outputTokens),
    dollars: Math.max(increase.dollars, before.dollars),
  };
  const added = {
    inputTokens: booked.inputTokens - before.inputTokens,
    outputTokens: booked.outputTokens - before.outputTokens,
    dollars: booked.dollars - before.dollars,
  };
  const model = reportedModel ?? earlier?.model ?? agent.surface;
  const isCounted = earlier?.isCounted === true;
  const isZero = [isCounted ? zeroTotals : usage, added].every(
    ({ inputTokens, outputTokens, dollars }) => inputTokens + outputTokens + dollars === 0,
  );
  const [project, itemId] = await Promise.all([getProjectById(tx, turn.projectId), findTurnItemId(tx, launched)]);
  await sendTurnEvent(tx, turn, {
    type: 'record-usage',
    itemId,
    usage: { baseline, booked, totals, model, isCounted: isCounted || !isZero },
  });
  // Stored with each report, since a process that dies sends no last one.
  if (!isSuperseded) await recordSessionFacts(tx, session, { usage: totals });
  if (isZero) return;

  recordSpending(tx, agent, project, { model, ...added }, isCounted ? 0 : 1);
  const amounts = { tokens: added.inputTokens + added.outputTokens, dollars: added.dollars };
  if (itemId === null) recordMessageUsage(tx, project, listMessageIds(turn), amounts);
  else recordItemUsage(tx, itemId, amounts);
}

/** Returns the caps that the turn has reached, and halts the other turns that share one of them. */
export async function enforceLimits(tx: Transaction, launched: LaunchedTurn): Promise<Limit[]> {
  const reached = (await listTurnLimits(tx, launched)).filter(isReached);
  if (reached.length === 0) return reached;
  const { agent, turn } = launched;
  const isShared = reached.some(({ scope }) => scope === 'project' || scope === 'message');
  const rows = isShared
    ? await tx.all(sql<{ agentId: number }>`
        select distinct agent_id from watchbill.turns
        where ended_at is null and process_deadline_at is not null and halt_cause is null and project_id = ${turn.projectId}`)
    : [];
  for (const other of await lockAgents(tx, [...new Set([agent.id, ...rows.map(({ agentId }) => agentId)])])) {
    for (const running of other.openTurns) {
      const session = other.sessions.find(({ id }) => id === running.sessionId);
      if (running === turn || !session || !hasProcess(running) || running.haltCause !== null) continue;
      if ((await listTurnLimits(tx, { agent: other, session, turn: running })).some(isReached))
        await sendTurnEvent(tx, running, { type: 'halt', cause: 'shared-cap' });
    }
  }
  return reached;
}

/** One notice for the widest cap. An item's cap is a question instead. */
export async function notifyLimitReached(
  tx: Transaction,
  { agent, turn }: LaunchedTurn,
  project: Project,
  [limit]: readonly Limit[],
): Promise<void> {
  if (limit?.scope === 'message') await notifyMessageShareSpent(tx, project, listMessageIds(turn));
  else if (limit && limit.scope !== 'item') await notifyBudgetSpent(tx, agent, project);
}
