import { setTimeout as sleep } from 'node:timers/promises';
import type { Policy } from '../../src/domain/projects/policy.ts';
import type { Bench } from '../harness/bench.ts';
import { type FixedRate, runAtFixedRate } from '../harness/load.ts';
import { countOpenElections, type Product, startProduct } from '../harness/product.ts';
import { createQuestion } from '../harness/questions.ts';
import type { Random, Range } from '../harness/random.ts';
import { checkAtMost, formatNumber, type Result } from '../harness/result.ts';
import { createTeam, postReply, type WakeHandler } from '../harness/team.ts';
import { waitUntil } from '../harness/wait.ts';

const team = { room: 'lobby', size: 9 };
const rate: FixedRate = { perSecond: 6, count: 120 };

// Durations are scaled down but keep their order: the delay between lines is shorter than a turn.
const policy: Partial<Policy> = {
  'routing.leaseSeconds': 1.5,
  'routing.answerSeconds': 5,
  'routing.aliveSeconds': 3,
  'routing.reconnectSeconds': 2,
  'mail.gatherSeconds': 0.25,
};
const delaysMs = {
  betweenLines: [50, 250],
  promptStart: [0, 50],
  slowStart: [300, 1_200],
  shortTurn: [300, 600],
  longTurn: [1_500, 2_500],
  offline: [200, 1_500],
} satisfies Record<string, Range>;

const followUpLines = ['It began about an hour ago.', 'The log shows nothing unusual.', 'A restart did not help.'];

/** Wakes for each answered question among unreliable agents. A burst of lines is one question. */
export async function measureTurns(bench: Bench): Promise<Result[]> {
  const { random } = bench;
  const product = await startProduct(bench, policy);
  const received: string[] = [];
  const onWake = createUnreliableHandler(random);
  const agents = await createTeam(product, team, (agent, wake, atMs) => {
    received.push(wake.id);
    return onWake(agent, wake, atMs);
  });
  // `turns` includes the wakes that were lost with a stream. Only `received` shows duplicate deliveries.
  const countWakes = async (): Promise<number> =>
    ((await product.sql.query('select from watchbill.turns')).rowCount ?? 0) + received.length - new Set(received).size;

  const isBurst = random.oneIn(5);
  const runConversation = async (count: number): Promise<string[]> => {
    const lineIds = await runAtFixedRate({ ...rate, count }, async () => {
      const [ids] = await Promise.all([
        postQuestion(product, random, isBurst() ? random.pick([2, 3]) : 1),
        random.chance(0.1) && random.pick(agents).reconnect(random.between(delaysMs.offline)),
      ]);
      return ids;
    });
    await assertAllAnswered(product, lineIds.flat());
    return lineIds.flat();
  };
  await runConversation(5);
  const warmWakes = await countWakes();

  const { length: lines } = await runConversation(rate.count);
  const wakes = (await countWakes()) - warmWakes;
  const note = `${wakes} wakes for ${rate.count} questions in ${lines} lines: ${formatNumber(wakes / lines)} a line`;
  return [
    checkAtMost({ name: 'turns', value: wakes / rate.count, unit: 'turns', baseline: team.size, target: 1.2, note }),
  ];
}

/** An agent that sometimes starts slowly, sometimes exceeds its lease, and ignores one wake in twenty. */
function createUnreliableHandler(random: Random): WakeHandler {
  const shouldIgnore = random.oneIn(20);
  return async (agent, wake) => {
    if (shouldIgnore()) return;
    await sleep(random.between(random.chance(0.15) ? delaysMs.slowStart : delaysMs.promptStart));
    if ((await agent.api.wakes.ack({ id: wake.id })).status !== 'taken') return;
    await sleep(random.between(random.chance(0.1) ? delaysMs.longTurn : delaysMs.shortTurn));
    const lastLines = new Map(wake.messages.map((message) => [message.author, message]));
    for (const message of lastLines.values()) await postReply(agent, message);
    await agent.api.turns.end({ wake: wake.id });
  };
}

/** Posts one question as `lineCount` messages, and returns their ids. */
async function postQuestion({ owner }: Product, random: Random, lineCount: number): Promise<string[]> {
  const { author, text: firstLine } = createQuestion(random);
  const ids: string[] = [];
  for (let line = 0; line < lineCount; line++) {
    if (line > 0) await sleep(random.between(delaysMs.betweenLines));
    const text = line === 0 ? firstLine : random.pick(followUpLines);
    ids.push((await owner.messages.post({ room: team.room, author, text })).id ?? '');
  }
  return ids;
}

async function assertAllAnswered(product: Product, lineIds: readonly string[]): Promise<void> {
  await waitUntil('every election to close', async () => (await countOpenElections(product)) === 0, 100);
  for (const messageId of lineIds) {
    const { state, events } = await product.owner.elections.get({ messageId });
    if (state !== 'served')
      throw new Error(`${messageId} went unanswered: ${events.map(({ text }) => text).join('; ')}`);
  }
}
