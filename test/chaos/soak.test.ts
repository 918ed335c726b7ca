import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { findViolations, summarizeRun } from './checker.ts';
import { type Replica, startCluster } from './cluster.ts';
import { drainCluster } from './drain.ts';
import { startTraffic } from './traffic.ts';

const minutes = Number(process.env.SOAK_MINUTES);
/** Not a multiple of the GC frequency, so that some sample directly follows a collection. */
const samplesPerMinute = 37;
/** Forces a full GC every 15 s, so that a minute's minimum heap size is the retained size. */
const gcOptions = '--expose-gc --import=data:text/javascript,setInterval(gc,15000).unref()';

async function readMemoryUsage({ name, url }: Replica) {
  const text = await (await fetch(`${url}/metrics`)).text();
  const mebibytes = (metric: string) =>
    Math.round((Number(new RegExp(`^${metric} (.+)`, 'm').exec(text)[1]) / 2 ** 20) * 10) / 10;
  return {
    [`${name} heap`]: mebibytes('nodejs_heap_size_used_bytes'),
    [`${name} RSS`]: mebibytes('process_resident_memory_bytes'),
  };
}

test(`memory is flat over ${minutes} minutes of steady traffic`, { timeout: (minutes + 10) * 60_000 }, async () => {
  const cluster = await startCluster(1, { NODE_OPTIONS: gcOptions });
  const traffic = await startTraffic(cluster, Number(process.env.SEED ?? 1));
  const minimums: Record<string, number>[] = [];
  for (let minute = 1; minute <= minutes; minute++) {
    const minimum: Record<string, number> = {};
    for (let sample = 0; sample < samplesPerMinute; sample++) {
      await sleep(60_000 / samplesPerMinute);
      for (const [metricName, size] of (await Promise.all(cluster.replicas.map(readMemoryUsage))).flatMap(
        Object.entries,
      ))
        minimum[metricName] = Math.min(minimum[metricName] ?? size, size);
    }
    console.log(`minute ${minute}, MiB: ${JSON.stringify(minimum)}`);
    minimums.push(minimum);
  }
  const snapshot = await drainCluster(cluster, traffic);
  console.table(summarizeRun(traffic.ledger, snapshot));
  expect([
    ...findViolations(traffic.ledger, snapshot),
    ...traffic.ledger.unexpectedErrors,
    ...cluster.processErrors,
  ]).toEqual([]);

  // The first third is warm-up for the JIT compiler and the caches.
  const warm = minimums[Math.floor(minutes / 3)];
  for (const [metricName, size] of Object.entries(minimums.at(-1)))
    expect.soft(size / warm[metricName], metricName).toBeLessThan(1.1);
});
