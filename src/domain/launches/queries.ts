import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { Table } from '../../runtime/table.ts';
import { defineOwnTimer } from '../../runtime/timers.ts';
import { trackRows } from '../../runtime/unit-of-work.ts';
import { getLockedAgentRow } from '../agents/table.ts';
import { getProjectById } from '../projects/queries.ts';
import type { Session } from '../sessions/state.ts';
import type { Launch } from './state.ts';

export const launchTable: Table<Launch> = new Table<Launch>({
  name: 'launches',
  immutable: ['projectId', 'agentId', 'machineId', 'sessionId', 'createdAtMs'],
  mutable: ['status', 'deadlineAtMs', 'closedAtMs', 'reason'],
  timers: [
    defineOwnTimer<Launch>(
      ({ deadlineAtMs }) => deadlineAtMs,
      async (tx, { id, projectId, agentId }) => {
        const labels = {
          project: (await getProjectById(tx, projectId)).name,
          holder: getLockedAgentRow(tx, agentId).name,
        };
        return { kind: 'launch', subject: id, labels };
      },
    ),
  ],
});

export type NamedLaunch = Launch & { readonly agent: string; readonly machine: string };

const selectLaunches = new Fragment(`
  select ${launchTable.columns.text}, (select name from watchbill.agents where id = l.agent_id) as agent,
    (select name from watchbill.machines where id = l.machine_id) as machine
  from watchbill.launches l`);

export function findLaunch(tx: Transaction, id: string): Promise<NamedLaunch | undefined> {
  return tx.first(sql<NamedLaunch>`${selectLaunches} where id = ${id}`);
}

/** Newest first. */
export function listLaunches(
  tx: Transaction,
  projectId: number,
  beforeId: string,
  limit: number,
): Promise<NamedLaunch[]> {
  return tx.all(
    sql<NamedLaunch>`${selectLaunches} where id < ${beforeId || '~'} and project_id = ${projectId} order by id desc limit ${limit}`,
  );
}

/** The launches of a session whose agent is locked. */
export async function listSessionLaunches(tx: Transaction, { id }: Pick<Session, 'id'>): Promise<Launch[]> {
  return trackRows(
    tx,
    launchTable,
    await tx.all(sql<Launch>`select ${launchTable.columns} from watchbill.launches where session_id = ${id}`),
  );
}
