import { expect } from 'vitest';
import { query } from '../support/database.ts';
import { listPendingRows, readSnapshot } from './checker.ts';
import type { Cluster } from './cluster.ts';
import type { startTraffic } from './traffic.ts';

const pollOptions = { timeout: 150_000, interval: 500 };

/** Stops the traffic, waits until the fleet has drained and answers a probe, and returns a database snapshot. */
export async function drainCluster(cluster: Cluster, traffic: Awaited<ReturnType<typeof startTraffic>>) {
  const { url } = cluster.postgres.running;
  const listUnhealthyReplicas = async () => {
    const answers = cluster.replicas.map(async (replica) => {
      const response = replica.url && (await fetch(`${replica.url}/healthz`));
      return response?.ok ? [] : [`${replica.name}: ${(await response?.text()) ?? cluster.processErrors}`];
    });
    return (await Promise.all(answers)).flat();
  };
  const listPendingWork = async () => [
    ...(traffic.isIdle() ? [] : ['an in-flight client call']),
    ...(await listPendingRows(url)),
  ];

  traffic.stop();
  await expect.poll(listPendingWork, pollOptions).toEqual([]);
  await expect.poll(listUnhealthyReplicas, pollOptions).toEqual([]);
  const probeIds = await traffic.sendProbes();
  await expect.poll(listPendingWork, pollOptions).toEqual([]);
  const answers = await query(url, 'select from watchbill.messages where reply_to = any($1)', [probeIds]);
  expect(answers, 'the replies to the probe messages').toHaveLength(probeIds.length);
  return readSnapshot(url);
}
