import { cachePerRun, type Measurement } from '../harness/bench.ts';
import { computeLatency, measureRatePerSecond, runSustainedLoad, workflowLoad } from '../harness/load.ts';
import { createQuestion } from '../harness/questions.ts';
import { startBareServer, startBareWorker } from './processes.ts';

export interface TextbookResult {
  readonly firstWakeMs: number;
  readonly perSecond: number;
}

export const measureTextbookElection: Measurement<TextbookResult> = cachePerRun('textbook-election', async (bench) => {
  const server = await startBareServer(bench);
  await startBareWorker(bench, { DATABASE_URL: server.databaseUrl });
  let count = 0;
  const elect = (): Promise<number> => {
    const question = createQuestion(bench.random);
    const id = count++;
    const options = { workflowId: `textbook/${id}`, taskQueue: bench.name, args: [id, question.text] };
    return server.timeWakeMs(question, () => bench.temporal.workflow.execute('textbook', options));
  };

  const perSecond = await measureRatePerSecond(workflowLoad, elect);
  // Sequential: it cannot sustain 20 per second, and queueing time would inflate the baseline.
  const samplesMs: number[] = [];
  await runSustainedLoad({ lanes: 1, durationMs: 4_000 }, async () => samplesMs.push(await elect()));
  return { firstWakeMs: computeLatency(samplesMs).p50Ms, perSecond };
});
