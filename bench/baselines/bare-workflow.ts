import { randomUUID } from 'node:crypto';
import { cachePerRun, type Measurement } from '../harness/bench.ts';
import { measureRatePerSecond, workflowLoad } from '../harness/load.ts';
import { startBareWorker } from './processes.ts';

export const measureBareWorkflowRate: Measurement<number> = cachePerRun('bare-workflow', async (bench) => {
  await startBareWorker(bench);
  return measureRatePerSecond(workflowLoad, async () => {
    const handle = await bench.temporal.workflow.start('bare', { workflowId: randomUUID(), taskQueue: bench.name });
    await handle.signal('end');
    await handle.result();
  });
});
