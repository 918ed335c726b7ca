import { createNameConflictError, createUnknownNameError, toNameKey } from '../../common/names.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { defaultPolicy, type Policy } from './policy.ts';

export interface Project {
  readonly id: number;
  readonly name: string;
  policy: Policy;
  paused: boolean;
  /** Whether a report is composed each interval. `reportAtMs` is the time of the next one. */
  watched: boolean;
  readonly reportAtMs: number | null;
  /** Includes the turns that this transaction has reserved. */
  turnsToday: number;
  tokensToday: number;
  dollarsToday: number;
}

export const dayMs = 86_400_000;

/** Returns the UTC day number since the Unix epoch, which is the budget period. */
export function getProjectDay(ms: number): number {
  return Math.floor(ms / dayMs);
}

const selectProjects = new Fragment(`
  select p.id, p.name, p.policy, p.paused, p.watched, p.report_at, coalesce(t.turns, 0) as turns_today,
    coalesce(t.tokens, 0) as tokens_today, coalesce(t.dollars, 0) as dollars_today
  from watchbill.projects p left join watchbill.project_turns t on t.project_id = p.id and t.day =`);

/** One cached object per project per transaction, so that later reads see earlier reservations and changes. */
function getProjectCache(tx: Transaction): Map<number, Project> {
  return tx.memo(getProjectCache, () => new Map());
}

function cacheProject(tx: Transaction, row: Project): Project {
  const project = getProjectCache(tx).get(row.id) ?? { ...row, policy: { ...defaultPolicy, ...row.policy } };
  getProjectCache(tx).set(row.id, project);
  return project;
}

export async function getProjectById(tx: Transaction, id: number): Promise<Project> {
  return (
    getProjectCache(tx).get(id) ??
    cacheProject(tx, await tx.one(sql<Project>`${selectProjects} ${getProjectDay(tx.nowMs)} where p.id = ${id}`))
  );
}

export async function findProject(tx: Transaction, name: string): Promise<Project | undefined> {
  const row = await tx.first(
    sql<Project>`${selectProjects} ${getProjectDay(tx.nowMs)} where p.name_key = ${toNameKey(name)}`,
  );
  return row && cacheProject(tx, row);
}

export async function getProjectByName(tx: Transaction, name: string): Promise<Project> {
  const project = await findProject(tx, name);
  if (project) return project;
  const known = (await listProjects(tx)).map((other) => other.name);
  throw createUnknownNameError('project', name, known, 'watchbill project list');
}

export async function listProjects(tx: Transaction): Promise<Project[]> {
  const rows = await tx.all(sql<Project>`${selectProjects} ${getProjectDay(tx.nowMs)} order by p.id`);
  return rows.map((row) => cacheProject(tx, row));
}

export async function createProject(tx: Transaction, name: string): Promise<void> {
  const created = await tx.first(sql`
    insert into watchbill.projects (name, name_key) values (${name}, ${toNameKey(name)})
    on conflict do nothing returning id`);
  if (!created) throw createNameConflictError('project', name);
}

/** A `null` value resets its key to the default. */
export async function changePolicy(tx: Transaction, project: Project, values: Record<string, unknown>): Promise<void> {
  const { policy } = await tx.one(sql<{ policy: Partial<Policy> }>`
    update watchbill.projects set policy = jsonb_strip_nulls(policy || ${values}) where id = ${project.id}
    returning policy`);
  project.policy = { ...defaultPolicy, ...policy };
}

export function setPaused(tx: Transaction, project: Project, paused: boolean): void {
  project.paused = paused;
  tx.write(sql`update watchbill.projects set paused = ${paused} where id = ${project.id}`);
}

export async function getProjectPolicy(
  tx: Transaction,
  { projectId }: { readonly projectId: number },
): Promise<Policy> {
  return (await getProjectById(tx, projectId)).policy;
}
