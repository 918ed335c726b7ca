import { measureBareRate } from '../baselines/bare-transaction.ts';
import type { Bench } from '../harness/bench.ts';
import {
  measureElapsedMs,
  measureRatePerSecond,
  postLoad,
  runConcurrently,
  runSustainedLoad,
  type Task,
  warmUp,
} from '../harness/load.ts';
import { waitForEmptyOutbox } from '../harness/outbox.ts';
import { type Product, startProduct } from '../harness/product.ts';
import { createItemInput, createQuestion } from '../harness/questions.ts';
import type { Random } from '../harness/random.ts';
import { checkAtLeast, formatNumber, type Metric, type Result } from '../harness/result.ts';
import { answerDelivery, openRoom, type Room } from '../harness/room.ts';

export async function measureIntake(bench: Bench): Promise<Result[]> {
  const baseline = await measureBareRate(bench);
  const product = await startProduct(bench);
  const messages = await measureMessageRate(bench, product);
  const items = await measureRatePerSecond(postLoad, () => product.owner.items.create(createItemInput(bench.random)));
  const goal = { unit: '/s', baseline, target: 0.5 * baseline } as const;
  return [
    checkAtLeast({ ...goal, name: 'intake', ...messages }),
    checkAtLeast({ ...goal, name: 'intake.items', value: items, note: 'items created in one project' }),
  ];
}

/** In each of 50 rooms, questions are posted, delivered, acknowledged and answered sequentially. */
async function measureMessageRate(bench: Bench, product: Product): Promise<Pick<Metric, 'value' | 'note'>> {
  const rooms = await runConcurrently(postLoad.lanes, (lane) => openRoom(product, { room: `room-${lane}`, size: 3 }));
  await Promise.all(rooms.map((room) => wakeEveryAgent(room, bench.random)));
  const runConversation: Task = async (lane) =>
    answerDelivery(await (rooms[lane] as Room).ask(createQuestion(bench.random)));
  await warmUp(postLoad.lanes, runConversation);
  await waitForEmptyOutbox(product);

  const { count, seconds } = await runSustainedLoad(postLoad, runConversation);
  const drainMs = await measureElapsedMs(() => waitForEmptyOutbox(product));
  const note = `${count} questions and their answers; the outbox drained ${formatNumber(drainMs)} ms later`;
  return { value: (2 * count) / seconds, note };
}

/** An agent's first wake starts its workflow, which then covers the wakes of the next minutes. */
async function wakeEveryAgent(room: Room, random: Random): Promise<void> {
  for (const { name } of room.agents) {
    const { author, text } = createQuestion(random);
    await answerDelivery(await room.ask({ author, text: `@${name} ${text}` }));
  }
}
