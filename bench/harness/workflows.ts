import { ScheduleNotFoundError, type WorkflowExecutionInfo, WorkflowNotFoundError } from '@temporalio/client';
import type { Bench } from './bench.ts';
import { waitUntil } from './wait.ts';

/** Lists the runs on the measurement's task queue. Temporal's visibility store is eventually consistent. */
export async function listRuns({ temporal, name }: Bench, filter: string): Promise<WorkflowExecutionInfo[]> {
  const runs: WorkflowExecutionInfo[] = [];
  for await (const run of temporal.workflow.list({ query: `TaskQueue = '${name}' AND ${filter}` })) runs.push(run);
  return runs;
}

/** Removes what a stopped Watchbill leaves in Temporal, where its timers would fire during later rows. */
export async function clearTemporal(bench: Bench): Promise<void> {
  const { schedule, workflow } = bench.temporal;
  await schedule.getHandle(`${bench.name}/upkeep`).delete().catch(ignoreMissing);
  await waitUntil('leftover workflows to end', async () => {
    const runs = await listRuns(bench, "ExecutionStatus = 'Running'");
    for (const { workflowId } of runs) await workflow.getHandle(workflowId).terminate().catch(ignoreMissing);
    return runs.length === 0;
  });
}

function ignoreMissing(error: unknown): void {
  if (!(error instanceof WorkflowNotFoundError || error instanceof ScheduleNotFoundError)) throw error;
}
