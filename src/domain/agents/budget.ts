import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Meter } from '../../protocol/turn.ts';
import { writeIndependently } from '../../runtime/unit-of-work.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import type { ModelUsage } from '../projects/model-usage.ts';
import { recordModelUsage } from '../projects/model-usage.ts';
import type { Policy, PolicyKey } from '../projects/policy.ts';
import { dayMs, getProjectDay, type Project } from '../projects/queries.ts';
import type { Agent } from './lock.ts';
import type { AgentRow } from './table.ts';
import { updateAgent } from './table.ts';

export type Spending = Pick<AgentRow, 'turnDay' | 'turns' | 'tokens' | 'dollars'>;
export type BudgetKey = Extract<PolicyKey, `budget.${string}PerDay`>;

export function getBudgetDay(agent: Spending, nowMs: number): Spending {
  const { turnDay, turns, tokens, dollars } = agent;
  return turnDay === getProjectDay(nowMs)
    ? { turnDay, turns, tokens, dollars }
    : { turnDay: getProjectDay(nowMs), turns: 0, tokens: 0, dollars: 0 };
}

export function countTurnsToday(agent: Spending, nowMs: number): number {
  return getBudgetDay(agent, nowMs).turns;
}

/** The exhausted daily cap that prevents another turn, if any. */
export function findExhaustedBudget(agent: Spending, project: Project, nowMs: number): BudgetKey | undefined {
  const { turns, tokens, dollars } = getBudgetDay(agent, nowMs);
  const spent: readonly (readonly [BudgetKey, number])[] = [
    ['budget.projectTurnsPerDay', project.turnsToday],
    ['budget.projectTokensPerDay', project.tokensToday],
    ['budget.projectDollarsPerDay', project.dollarsToday],
    ['budget.agentTurnsPerDay', turns],
    ['budget.agentTokensPerDay', tokens],
    ['budget.agentDollarsPerDay', dollars],
  ];
  return spent.find(([key, amount]) => project.policy[key] !== 'none' && amount >= project.policy[key])?.[0];
}

/** If a plan's usage has reached the owner's reserve, the time at which it resets. */
export function getReserveEndMs(meters: readonly Meter[] | null, policy: Policy, nowMs: number): number | undefined {
  const low = (meters ?? []).filter(({ usedPercent }) => 100 - usedPercent <= policy['budget.planReservePercent']);
  const untilMs = Math.max(0, ...low.map(({ resetsAtMs }) => resetsAtMs ?? 0));
  return nowMs < untilMs ? untilMs : undefined;
}

export function getBudgetResetMs(nowMs: number): number {
  return (getProjectDay(nowMs) + 1) * dayMs;
}

/**
 * The agent's count is safe under its lock. The project's is added with the commit and held by a constraint:
 * a transaction that lost the race for the last turn runs again, and then sees the budget spent.
 */
export function reserveTurn(tx: Transaction, agent: Agent, project: Project): void {
  const spending = getBudgetDay(agent, tx.nowMs);
  updateAgent(tx, agent, { ...spending, turns: spending.turns + 1 });

  const before = project.turnsToday++;
  tx.memo(project, () =>
    tx.beforeCommit(() =>
      writeIndependently(
        tx,
        sql`
        insert into watchbill.project_turns as spent (project_id, day, turns, cap)
        values (${project.id}, ${getProjectDay(tx.nowMs)}, ${project.turnsToday - before}, ${project.policy['budget.projectTurnsPerDay']})
        on conflict (project_id, day) do update set turns = spent.turns + excluded.turns, cap = excluded.cap`,
      ),
    ),
  );
}

/** Books what a turn used. */
export function recordSpending(
  tx: Transaction,
  agent: Agent,
  project: Project,
  used: Required<ModelUsage>,
  callCount: number,
): void {
  const tokens = used.inputTokens + used.outputTokens;
  recordModelUsage(tx, project.id, `agent/${agent.name}`, used, callCount);
  const spending = getBudgetDay(agent, tx.nowMs);
  updateAgent(tx, agent, { ...spending, tokens: spending.tokens + tokens, dollars: spending.dollars + used.dollars });
  project.tokensToday += tokens;
  project.dollarsToday += used.dollars;
  tx.beforeCommit(() =>
    tx.write(sql`
      insert into watchbill.project_turns as spent (project_id, day, turns, cap, tokens, dollars)
      values (${project.id}, ${getProjectDay(tx.nowMs)}, 0, 0, ${tokens}, ${used.dollars})
      on conflict (project_id, day) do update set tokens = spent.tokens + excluded.tokens, dollars = spent.dollars + excluded.dollars`),
  );
}

/** One notice per budget and day, however much mail it holds. */
export async function notifyBudgetSpent(
  tx: Transaction,
  agent: Spending & Pick<AgentRow, 'id' | 'name'>,
  project: Project,
): Promise<void> {
  const key = findExhaustedBudget(agent, project, tx.nowMs);
  if (!key) return;
  const isProject = key.startsWith('budget.project');
  const cap = `${project.policy[key]} ${/Turns|Tokens|Dollars/.exec(key)?.[0].toLowerCase()}`;
  await createOwnerNotice(tx, {
    projectId: project.id,
    kind: 'attention',
    cause: 'budget-spent',
    onceKey: `budget/${isProject ? 'project' : agent.id}/${getProjectDay(tx.nowMs)}/${cap}`,
    text: `${isProject ? `Project ${project.name}` : agent.name} has spent today's budget of ${cap}. Mail waits until 00:00 UTC, or until you raise it: watchbill policy set ${key} N`,
  });
}
