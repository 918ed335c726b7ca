import { measureTextbookElection } from '../baselines/textbook-election.ts';
import type { Bench } from '../harness/bench.ts';
import { computeLatency, type FixedRate, postRate, runAtFixedRate, runConcurrently, warmUp } from '../harness/load.ts';
import { waitForEmptyOutbox } from '../harness/outbox.ts';
import { addProject, countOpenElections, type Product, startProduct } from '../harness/product.ts';
import { createQuestion, type Question } from '../harness/questions.ts';
import { checkAtMost, formatNumber, type Result } from '../harness/result.ts';
import { acknowledgeDelivery, answerDelivery, openRoom, type Room } from '../harness/room.ts';
import { waitUntil } from '../harness/wait.ts';
import { listRuns } from '../harness/workflows.ts';
import { measureWakeLatency } from './wake.ts';

const otherLeases = 200;
const leasesPerRoom = 10;
const expiryRate: FixedRate = { perSecond: 10, count: 100 };

/** Measures the delay until the next agent's wake after a pass or a lease timeout, with `otherLeases` leases open. */
export async function measureFailover(bench: Bench): Promise<Result[]> {
  const wakeMs = (await measureWakeLatency(bench)).product.p50Ms;
  const { firstWakeMs } = await measureTextbookElection(bench);
  const product = await startProduct(bench);
  await holdLeases(bench, product);

  const lobby = await openRoom(product, { room: 'lobby', size: 9 });
  const measurePass = (): Promise<number> => timePassMs(lobby, createQuestion(bench.random));
  await warmUp(4, measurePass);
  await waitForEmptyOutbox(product);
  const passLatency = computeLatency(await runAtFixedRate(postRate, measurePass));

  await addProject(product, 'short-lease', { 'routing.leaseSeconds': 2 });
  const rooms = await runConcurrently(5, (index) =>
    openRoom(product, { project: 'short-lease', room: `short-lease-${index}`, size: 9 }),
  );
  const measureExpiry = (index: number): Promise<number> =>
    timeLeaseExpiryMs(product, rooms[index % rooms.length] as Room, createQuestion(bench.random));
  await runAtFixedRate({ ...expiryRate, count: 15 }, measureExpiry);
  const expiryLatency = computeLatency(await runAtFixedRate(expiryRate, measureExpiry));

  const openElections = await countOpenElections(product);
  if (openElections !== otherLeases) throw new Error(`${openElections} leases stayed open, not ${otherLeases}.`);
  return [
    checkAtMost({
      name: 'failover',
      value: passLatency.p50Ms,
      unit: 'ms',
      baseline: wakeMs,
      target: 2 * wakeMs,
      note: 'pass → next wake, p50, against `wake`',
    }),
    checkAtMost({
      name: 'failover.lease',
      value: expiryLatency.p99Ms,
      unit: 'ms',
      baseline: firstWakeMs,
      target: 2 * firstWakeMs,
      note: `lease end → next wake, p99 (p50 ${formatNumber(expiryLatency.p50Ms)}), against the textbook's first wake`,
    }),
  ];
}

/** Opens `otherLeases` leases, each held by a different agent that acknowledges and never answers. */
async function holdLeases(bench: Bench, product: Product): Promise<void> {
  await runConcurrently(otherLeases / leasesPerRoom, async (index) => {
    const room = await openRoom(product, { room: `held-${index}`, size: leasesPerRoom });
    for (let held = 0; held < leasesPerRoom; held++)
      await acknowledgeDelivery(await room.ask(createQuestion(bench.random)));
  });
  await waitForEmptyOutbox(product);
  const areAllRunning = async (): Promise<boolean> =>
    (await listRuns(bench, "WorkflowType = 'election' AND ExecutionStatus = 'Running'")).length === otherLeases;
  await waitUntil(`the workflows of ${otherLeases} leases to run`, areAllRunning, 250);
}

async function timePassMs(room: Room, question: Question): Promise<number> {
  const first = await room.ask(question);
  await acknowledgeDelivery(first);
  const startMs = performance.now();
  const [next] = await Promise.all([
    room.nextWake(question),
    first.agent.api.elections.pass({ messageId: first.message.id }),
  ]);
  await answerDelivery(next);
  return next.atMs - startMs;
}

async function timeLeaseExpiryMs({ owner }: Product, room: Room, question: Question): Promise<number> {
  const first = await room.ask(question);
  const [next, { holder, deadline }] = await Promise.all([
    room.nextWake(question),
    owner.elections.get({ messageId: first.message.id }),
  ]);
  if (holder !== first.agent.name || !deadline)
    throw new Error(`The lease on ${first.message.id} expired before its deadline was read.`);
  // `deadline` is wall-clock time, and `next.atMs` is monotonic.
  const lateMs = next.atMs + (Date.now() - performance.now()) - Date.parse(deadline);
  await answerDelivery(next);
  // Records activity, without which the unresponsive agent would rank last in later elections.
  await first.acknowledge();
  return lateMs;
}
