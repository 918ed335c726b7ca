import { type Bench, cachePerRun, type Measurement } from '../harness/bench.ts';
import {
  computeLatency,
  type FixedRate,
  type Latency,
  measureRatePerSecond,
  postLoad,
  postRate,
  runAtFixedRate,
  warmUp,
} from '../harness/load.ts';
import { createQuestion } from '../harness/questions.ts';
import { startBareServer } from './processes.ts';

/** From a post to its event. */
export const measureBareLatency: Measurement<Latency> = cachePerRun('bare-transaction-latency', async (bench) => {
  const post = await startPoster(bench);
  await warmUp(4, post);
  return computeLatency(await runAtFixedRate(postRate, post));
});

export interface LatencyPair {
  readonly product: Latency;
  readonly bare: Latency;
}

const batchRate: FixedRate = { ...postRate, count: 25 };

/** Interleaves samples with the baseline, whose median varies by 25% from one minute to the next. */
export async function measureWithBaseline(
  bench: Bench,
  timeMs: (index: number) => Promise<number>,
): Promise<LatencyPair> {
  const post = await startPoster({ ...bench, name: `${bench.name}-bare` });
  await warmUp(4, post);
  const productMs: number[] = [];
  const bareMs: number[] = [];
  for (let sampleCount = 0; sampleCount < postRate.count; sampleCount += batchRate.count) {
    bareMs.push(...(await runAtFixedRate(batchRate, post)));
    productMs.push(...(await runAtFixedRate(batchRate, (index) => timeMs(sampleCount + index))));
  }
  return { product: computeLatency(productMs), bare: computeLatency(bareMs) };
}

export const measureBareRate: Measurement<number> = cachePerRun('bare-transaction-rate', async (bench) =>
  measureRatePerSecond(postLoad, await startPoster(bench)),
);

async function startPoster(bench: Bench): Promise<() => Promise<number>> {
  const server = await startBareServer(bench);
  return () => {
    const question = createQuestion(bench.random);
    return server.timeWakeMs(question, () => server.http.json('/messages', '', question));
  };
}
