import { type LatencyPair, measureWithBaseline } from '../baselines/bare-transaction.ts';
import { type Bench, cachePerRun, type Measurement } from '../harness/bench.ts';
import { postRate, runConcurrently, warmUp } from '../harness/load.ts';
import { waitForEmptyOutbox } from '../harness/outbox.ts';
import { startProduct } from '../harness/product.ts';
import { createItemInput, createQuestion } from '../harness/questions.ts';
import { checkAtMost, type Result } from '../harness/result.ts';
import { answerDelivery, openRoom } from '../harness/room.ts';
import { type Agent, createTeam } from '../harness/team.ts';
import { EventWaiters } from '../harness/wait.ts';

const targets = [
  { suffix: '', percentile: 'p50Ms', factor: 2 },
  { suffix: '.p99', percentile: 'p99Ms', factor: 5 },
] as const;

/** From an unaddressed post to its wake, in a room of nine agents who acknowledge and reply. */
export const measureWakeLatency: Measurement<LatencyPair> = cachePerRun('wake-latency', async (bench) => {
  const product = await startProduct(bench);
  const room = await openRoom(product, { room: 'lobby', size: 9 });
  const runConversation = async (): Promise<number> => {
    const startMs = performance.now();
    const delivery = await room.ask(createQuestion(bench.random));
    await answerDelivery(delivery);
    return delivery.atMs - startMs;
  };
  await warmUp(4, runConversation);
  await waitForEmptyOutbox(product);
  return measureWithBaseline(bench, runConversation);
});

/** From an assignment to its wake, among nine agents who acknowledge, claim and report. */
async function measureAssignmentLatency(bench: Bench): Promise<LatencyPair> {
  const product = await startProduct(bench);
  const reported = new EventWaiters<number>('an invitation to');
  const agents = await createTeam(product, { room: 'lobby', size: 9 }, async ({ api }, { id, messages }, atMs) => {
    await api.wakes.ack({ id });
    for (const { item } of messages) {
      const ref = item ?? '';
      const { fence } = await api.items.claim({ ref });
      await api.items.report({ ref, fence, kind: 'outcome', text: 'Repaired, with a test.' });
      reported.emit(ref, atMs);
    }
  });
  const create = async (): Promise<string> => (await product.owner.items.create(createItemInput(bench.random))).ref;
  let assigned = 0;
  const assign = async (ref: string): Promise<number> => {
    const agent = (agents[assigned++ % agents.length] as Agent).name;
    const startMs = performance.now();
    const [wokenAtMs] = await Promise.all([reported.expect(ref), product.owner.items.assign({ ref, agent })]);
    return wokenAtMs - startMs;
  };
  const refs = await runConcurrently(postRate.count, create);
  await warmUp(4, async () => assign(await create()));
  await waitForEmptyOutbox(product);
  return measureWithBaseline(bench, (index) => assign(refs[index] as string));
}

export async function measureWake(bench: Bench): Promise<Result[]> {
  const compare = (name: string, cause: string, { product, bare }: LatencyPair): Result[] =>
    targets.map(({ suffix, percentile, factor }) =>
      checkAtMost({
        name: name + suffix,
        value: product[percentile],
        unit: 'ms',
        baseline: bare[percentile],
        target: factor * bare[percentile],
        note: `${cause} → wake, ${percentile.slice(0, 3)}, against the bare transaction's`,
      }),
    );
  return [
    ...compare('wake', 'post', await measureWakeLatency(bench)),
    ...compare('wake.item', 'assignment', await measureAssignmentLatency(bench)),
  ];
}
