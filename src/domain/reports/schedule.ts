import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { WorkflowRef } from '../../runtime/outbox.ts';
import type { TimerRule } from '../../runtime/table.ts';
import { Table } from '../../runtime/table.ts';
import type { SharedTimer } from '../../runtime/timers.ts';
import { defineOwnTimer, defineSharedTimers } from '../../runtime/timers.ts';
import { trackRow, updateRow } from '../../runtime/unit-of-work.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { getProjectById, getProjectByName } from '../projects/queries.ts';

/** The columns of a project that say when its next report is due. */
interface ReportSchedule {
  readonly id: number;
  readonly name: string;
  readonly watched: boolean;
  readonly reportAtMs: number | null;
}

export const reportScheduleTable = new Table<ReportSchedule>({
  name: 'projects',
  immutable: ['name'],
  mutable: ['watched', 'reportAtMs'],
  timers: [
    defineOwnTimer(
      ({ reportAtMs }) => reportAtMs,
      (_, schedule) => getReportWorkflow(schedule),
    ),
  ],
});

function getReportWorkflow({ name }: Pick<Project, 'name'>): WorkflowRef {
  return { kind: 'report', subject: `chief/${name}`, labels: { project: name } };
}

function getReportTimer(tx: Transaction, project: Project): SharedTimer {
  return {
    workflow: getReportWorkflow(project),
    wakesAtMs: null,
    storeWakeTime(atMs) {
      project.watched = true;
      // In a host transaction, the update would lock the project row until the host commits. The signal alone makes the
      // workflow schedule a report.
      if (tx.isHosted) return;
      tx.beforeCommit(() =>
        tx.write(sql`
          update watchbill.projects set watched = true, report_at = least(report_at, ${toIsoTimestamp(atMs)}) where id = ${project.id}`),
      );
    },
  };
}

/** Marks the project's last report stale, making the next one due now. */
export function invalidateReport(tx: Transaction, projectId: number): void {
  // The project's row is outside the lock order, so it is locked last.
  tx.defer('timers', `report ${projectId}`, async () => {
    const stored = await tx.one(sql<ReportSchedule>`
      select ${reportScheduleTable.columns} from watchbill.projects where id = ${projectId} for no key update`);
    const schedule = trackRow(tx, reportScheduleTable, stored);
    updateRow(tx, reportScheduleTable, schedule, { watched: true, reportAtMs: tx.nowMs });
  });
}

/**
 * A timer rule for rows that can stall without an error: a report is composed each interval for every project that
 * `getProjectIds` returns.
 */
export function defineReportTimer<Row>(
  getProjectIds: (tx: Transaction, row: Row) => readonly (number | 'default')[],
): TimerRule<Row> {
  return defineSharedTimers(async (tx, row) => {
    const projects: Project[] = [];
    for (const projectId of getProjectIds(tx, row))
      projects.push(await (projectId === 'default' ? getProjectByName(tx, projectId) : getProjectById(tx, projectId)));
    return projects
      .filter(({ watched }) => !watched)
      .map((project) => ({
        timer: getReportTimer(tx, project),
        deadlineAtMs: tx.nowMs + getDurationMs(project.policy, 'report.intervalMinutes'),
      }));
  });
}
