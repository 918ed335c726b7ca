import type { WorkflowExecutionInfo } from '@temporalio/client';
import { measureBareWorkflowRate } from '../baselines/bare-workflow.ts';
import { measureTextbookElection } from '../baselines/textbook-election.ts';
import type { Bench } from '../harness/bench.ts';
import { runConcurrently, runSustainedLoad, type Task, warmUp, workflowLoad } from '../harness/load.ts';
import { waitForEmptyOutbox, watchWorkflowStarts } from '../harness/outbox.ts';
import { type Product, startProduct } from '../harness/product.ts';
import { createQuestion } from '../harness/questions.ts';
import { checkAtLeast, type Result } from '../harness/result.ts';
import { answerDelivery, openRoom, type Room } from '../harness/room.ts';
import { waitUntil } from '../harness/wait.ts';
import { listRuns } from '../harness/workflows.ts';

// Fewer than a room's nine agents, so that one is always free.
const lanesPerRoom = 8;

/** Measures elections whose workflows all start and complete. Timing ends when Temporal closes the last workflow. */
export async function measureElections(bench: Bench): Promise<Result[]> {
  const bare = await measureBareWorkflowRate(bench);
  const textbook = await measureTextbookElection(bench);
  const product = await startProduct(bench);
  const roomCount = Math.ceil(workflowLoad.lanes / lanesPerRoom);
  const rooms = await runConcurrently(roomCount, (index) => openRoom(product, { room: `room-${index}`, size: 9 }));
  const waitForWorkflowStart = watchWorkflowStarts(bench, product);
  const elect: Task = async (lane) => {
    const delivery = await (rooms[lane % roomCount] as Room).ask(createQuestion(bench.random));
    // An election that is answered while it waits in the outbox never gets a workflow.
    await waitForWorkflowStart(delivery.message.id);
    await answerDelivery(delivery);
  };
  const warm = await warmUp(workflowLoad.lanes, elect);
  const warmRuns = await waitForCompletedRuns(bench, product, warm.count);

  const startMs = Date.now();
  const { count } = await runSustainedLoad(workflowLoad, elect);
  const runs = await waitForCompletedRuns(bench, product, warm.count + count);
  const endMs = Math.max(...runs.map(({ closeTime }) => Number(closeTime)));
  const metric = { value: count / ((endMs - startMs) / 1_000), unit: '/s' } as const;
  const note = `against the bare workflow; ${count} workflows completed, in ${runs.length - warmRuns.length} runs`;
  return [
    checkAtLeast({ ...metric, name: 'elections', baseline: bare, target: 0.75 * bare, note }),
    checkAtLeast({
      ...metric,
      name: 'elections.textbook',
      baseline: textbook.perSecond,
      target: 2 * textbook.perSecond,
      note: 'against the textbook election',
    }),
  ];
}

/** Waits until `count` election workflows have completed, and returns their runs. */
async function waitForCompletedRuns(bench: Bench, product: Product, count: number): Promise<WorkflowExecutionInfo[]> {
  await waitForEmptyOutbox(product);
  let runs: WorkflowExecutionInfo[] = [];
  const allCompleted = async (): Promise<boolean> => {
    if ((await listRuns(bench, "WorkflowType = 'election' AND ExecutionStatus = 'Running'")).length > 0) return false;
    runs = await listRuns(bench, "WorkflowType = 'election' AND ExecutionStatus = 'Completed'");
    return new Set(runs.map(({ workflowId }) => workflowId)).size === count;
  };
  await waitUntil(`Temporal to list ${count} completed elections`, allCompleted, 500);
  return runs;
}
