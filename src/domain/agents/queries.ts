import { createNameConflictError, createUnknownNameError, toNameKey } from '../../common/names.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Agent } from './lock.ts';
import { lockAgent } from './lock.ts';
import type { AgentRow } from './table.ts';
import { agentTable } from './table.ts';

export async function createAgent(tx: Transaction, name: string, role: string, projectIds: number[]): Promise<Agent> {
  const created = await tx.first(sql<{ id: number }>`
    insert into watchbill.agents (name, name_key, role, project_ids)
    values (${name}, ${toNameKey(name)}, ${role}, ${projectIds}) on conflict do nothing returning id`);
  if (!created) throw createNameConflictError('agent', name);
  return lockAgent(tx, created.id);
}

export function getAgentRow(tx: Transaction, id: number): Promise<AgentRow> {
  return tx.one(sql<AgentRow>`select ${agentTable.columns} from watchbill.agents where id = ${id}`);
}

export function findAgent(tx: Transaction, name: string): Promise<AgentRow | undefined> {
  return tx.first(sql<AgentRow>`
    select ${agentTable.columns} from watchbill.agents where name_key = ${toNameKey(name)} and removed_at is null`);
}

/** Searches one project's agents, or all. Throws on the first unknown name. */
export async function getAgentsByName(
  tx: Transaction,
  names: readonly string[],
  projectId?: number,
): Promise<AgentRow[]> {
  const keys = [...new Set(names.map(toNameKey))];
  const inScope = (agent: Pick<AgentRow, 'projectIds'>): boolean =>
    projectId === undefined || agent.projectIds.includes(projectId);
  const rows = await tx.all(sql<AgentRow>`
    select ${agentTable.columns} from watchbill.agents where name_key = any(${keys}) and removed_at is null order by id`);
  const found = new Set(rows.filter(inScope).map((agent) => toNameKey(agent.name)));
  const missing = names.find((name) => !found.has(toNameKey(name)));
  if (missing === undefined) return rows;

  const all = await tx.all(sql<Pick<AgentRow, 'name' | 'projectIds'>>`
    select name, project_ids from watchbill.agents where removed_at is null`);
  const known = all.filter(inScope).map((agent) => agent.name);
  throw createUnknownNameError(
    projectId === undefined ? 'agent' : 'agent in this project named',
    missing,
    known,
    'watchbill agent list',
  );
}

export async function getAgentByName(tx: Transaction, name: string, projectId?: number): Promise<AgentRow> {
  const [agent] = await getAgentsByName(tx, [name], projectId);
  return agent as AgentRow;
}

export async function getAgentNames(tx: Transaction, ids: readonly number[]): Promise<(id: number) => string> {
  const names = getNameCache(tx);
  if (!ids.every((id) => names.has(id)))
    cacheAgentNames(
      tx,
      await tx.all(sql<{ id: number; name: string }>`select id, name from watchbill.agents where id = any(${ids})`),
    );
  return (id) => names.get(id) ?? `agent ${id}`;
}

/** Saves `getAgentNames` a round trip for agents that `tx` has read. */
export function cacheAgentNames(tx: Transaction, agents: readonly Pick<AgentRow, 'id' | 'name'>[]): void {
  const names = getNameCache(tx);
  for (const { id, name } of agents) names.set(id, name);
}

function getNameCache(tx: Transaction): Map<number, string> {
  return tx.memo(getNameCache, () => new Map());
}

export function getDefaultProjectId({ projectIds }: Pick<AgentRow, 'projectIds'>): number {
  // The table's CHECK keeps the list from being empty.
  return projectIds[0] ?? 0;
}
