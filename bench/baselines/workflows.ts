import { defineSignal, proxyActivities, setHandler } from '@temporalio/workflow';
import type { Activities } from './worker.ts';

const { route, claim, wake, settle } = proxyActivities<Activities>({ startToCloseTimeout: '30 seconds' });

export function bare(): Promise<void> {
  return new Promise((resolve) => setHandler(defineSignal('end'), resolve));
}

export async function textbook(id: number, text: string): Promise<void> {
  const agent = await route();
  await claim(id, agent);
  await wake(id, agent, text);
  await settle(id);
}
