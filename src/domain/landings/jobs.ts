import { formatItemRef } from '../../common/ids.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById } from '../projects/queries.ts';
import { getIntegrationBranch } from './queries.ts';

export interface Job {
  id: number;
  action: 'land' | 'tidy';
  agent: string;
  ref: string;
  title: string;
  branch: string;
  into: string;
  checkMs: number;
  isInTurn: boolean;
}

const jobsMax = 200;

/** What a machine's relay has to do in its repositories, oldest first. */
export async function listLandingJobs(tx: Transaction, machineId: number): Promise<Job[]> {
  const rows = await tx.all(sql<
    Pick<Job, 'id' | 'agent' | 'title' | 'branch' | 'isInTurn'> & {
      itemId: number;
      projectId: number;
      needsTidying: boolean;
    }
  >`
    select l.id, a.name as agent, item_id, l.project_id, title, branch, needs_tidying,
      exists (select from watchbill.turns where agent_id = l.agent_id and ended_at is null and session_id = l.session_id and process_deadline_at is not null) as is_in_turn
    from watchbill.agents a join watchbill.landings l on l.agent_id = a.id join watchbill.items i on i.id = l.item_id
    where a.machine_id = ${machineId} and (l.status = 'open' or needs_tidying) and (needs_tidying or pull_request is null)
    order by l.id limit ${jobsMax}`);
  const jobs: Job[] = [];
  for (const { itemId, projectId, needsTidying, ...row } of rows) {
    const { name, policy } = await getProjectById(tx, projectId);
    const checkMs = getDurationMs(policy, 'landings.checkMinutes');
    jobs.push({
      ...row,
      action: needsTidying ? 'tidy' : 'land',
      ref: formatItemRef(itemId),
      into: getIntegrationBranch(name),
      checkMs,
    });
  }
  return jobs;
}

/** An item whose branch waits for the agent's relay to check and merge it. */
export async function getItemLanding(tx: Transaction, agentId: number): Promise<string | undefined> {
  const landing = await tx.first(sql<{ itemId: number }>`
    select item_id from watchbill.landings where agent_id = ${agentId} and status = 'open' and pull_request is null limit 1`);
  return landing && formatItemRef(landing.itemId);
}
