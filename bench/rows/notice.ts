import type { Parcel } from '../../src/domain/notices/parcel.ts';
import { measureTextbookElection } from '../baselines/textbook-election.ts';
import type { Bench } from '../harness/bench.ts';
import { computeLatency, postRate, runAtFixedRate, warmUp } from '../harness/load.ts';
import { waitForEmptyOutbox } from '../harness/outbox.ts';
import { startProduct } from '../harness/product.ts';
import { createQuestion } from '../harness/questions.ts';
import { startReceiver } from '../harness/receiver.ts';
import { checkAtMost, formatNumber, type Result } from '../harness/result.ts';
import { EventWaiters } from '../harness/wait.ts';

/** Measures from a notice to its webhook. The commit is not observable from outside, so timing starts at the request. */
export async function measureNotice(bench: Bench): Promise<Result[]> {
  const { firstWakeMs } = await measureTextbookElection(bench);
  const received = new EventWaiters<number>('a notice with');
  const url = await startReceiver<Pick<Parcel, 'notices'>>(bench, ({ notices }, atMs) => {
    for (const { text } of notices) received.emit(text, atMs);
  });
  const product = await startProduct(bench);
  await product.owner.channels.add({ kind: 'webhook', url });
  const sendNotice = async (): Promise<number> => {
    const { text } = createQuestion(bench.random);
    const startMs = performance.now();
    const [atMs] = await Promise.all([received.expect(text), product.owner.notices.create({ text })]);
    return atMs - startMs;
  };
  await warmUp(4, sendNotice);
  await waitForEmptyOutbox(product);

  const { p50Ms, p99Ms } = computeLatency(await runAtFixedRate(postRate, sendNotice));
  const note = `request → webhook, p50 (p99 ${formatNumber(p99Ms)}), against the textbook's first wake`;
  return [
    checkAtMost({ name: 'notice', value: p50Ms, unit: 'ms', baseline: firstWakeMs, target: 0.5 * firstWakeMs, note }),
  ];
}
