import { formatCount, formatDuration } from '../../common/text.ts';
import { type Statement, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Context } from '../../runtime/operation.ts';
import { getWorkflowId } from '../../runtime/outbox.ts';
import { runnable } from '../items/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectByName } from '../projects/queries.ts';
import { listDueWorkflows } from './queries.ts';

export interface QueueAge {
  name: string;
  drainer: string;
  pending: number;
  oldestSeconds: number | null;
}

export interface Health {
  faults: string[];
  queues: QueueAge[];
}

interface Queue {
  /** What consumes the queue. It is required, because a queue with no consumer raises no error. */
  readonly drainer: string;
  /** A null project means all projects. */
  measure(projectId: number | null): Statement<{ count: number; minMs: number | null }>;
}

const queues: Readonly<Record<string, Queue>> = {
  'workflow outbox': {
    drainer: 'the dispatcher in each process',
    measure: () => sql`select count(*), min(created_at) from watchbill.workflow_outbox`,
  },
  elections: {
    drainer: 'election workflows',
    measure: (project) => sql`
      select count(*), min((select created_at from watchbill.messages where id = e.id)) from watchbill.elections e
      where closed_at is null and project_id = coalesce(${project}, project_id)`,
  },
  mail: {
    drainer: 'agent workflows',
    measure: (project) => sql`
      select count(*), min(created_at) from watchbill.requests
      where deadline_at is not null and status in ('queued', 'assigned') and not is_quiet and project_id = coalesce(${project}, project_id)`,
  },
  'steering mail': {
    drainer: 'the next seat',
    measure: (project) => sql`
      select count(*), min(created_at) from watchbill.steering_mail
      where session_id is null and project_id = coalesce(${project}, project_id)`,
  },
  launches: {
    drainer: 'relays',
    measure: (project) => sql`
      select count(*), min(created_at) from watchbill.launches where closed_at is null and project_id = coalesce(${project}, project_id)`,
  },
  'available items': {
    drainer: 'agents that take work',
    // As a range, so that the index skips the items of other projects.
    measure: (project) => sql`
      select count(*), min(changed_at) from watchbill.items
      where ${runnable} and project_id between ${project ?? 0} and ${project ?? 2 ** 31 - 1}`,
  },
  landings: {
    drainer: 'relays, or GitHub',
    measure: (project) => sql`
      select count(*), min(created_at) from watchbill.landings where status = 'open' and project_id = coalesce(${project}, project_id)`,
  },
  obligations: {
    drainer: 'the chief, then the owner',
    measure: (project) => sql`
      select count(*), min(created_at) from watchbill.obligations
      where status = 'pending' and project_id = coalesce(${project}, project_id)`,
  },
  notices: {
    drainer: 'channels, or watchbill inbox',
    measure: (project) => sql`
      select count(*), min(created_at) from watchbill.notices
      where read_at is null and delivered_at is null and project_id = coalesce(${project}, project_id)`,
  },
  deliveries: {
    drainer: 'notifier workflows',
    measure: () => sql`select count(*), min(queued_at) from watchbill.deliveries where status = 'pending'`,
  },
  'dead letters': {
    drainer: 'watchbill channel retry',
    measure: () => sql`select count(*), min(queued_at) from watchbill.deliveries where status = 'dead'`,
  },
};

/** Unhealthy means that a deadline has passed with no action, regardless of which processes are running. */
export async function getHealth(tx: Transaction, context: Context, projectId: number | null): Promise<Health> {
  const measuring = Object.entries(queues).map(async ([name, { drainer, measure }]): Promise<QueueAge> => {
    const { count, minMs } = await tx.one(measure(projectId));
    return {
      name,
      drainer,
      pending: count,
      oldestSeconds: minMs === null ? null : Math.max(0, tx.nowMs - minMs) / 1_000,
    };
  });
  const [faults, ages] = await Promise.all([listHealthFaults(tx, context), Promise.all(measuring)]);
  return { faults, queues: ages };
}

export async function listHealthFaults(tx: Transaction, context: Context): Promise<string[]> {
  const { policy } = await getProjectByName(tx, 'default');
  const overdue = await listDueWorkflows(tx, tx.nowMs - getDurationMs(policy, 'health.overdueSeconds'));

  const faults = [context.temporalFault(), context.database.getWriteFault()].filter((fault) => fault !== undefined);
  const [worst] = overdue;
  if (worst) {
    const late = `${getWorkflowId(worst, context.workflowPrefix)} by ${formatDuration((tx.nowMs - worst.dueAtMs) / 1_000)}`;
    faults.push(
      `Nothing is acting on ${formatCount(overdue.length, 'overdue deadline')} (${late}). Check that a worker is running.`,
    );
  }
  return faults;
}
