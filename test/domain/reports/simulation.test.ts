import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { actionable, findingFixtures, foundWithinMs, startWorld, type World } from '../../support/finding-fixtures.ts';
import { hour, minute, useFleet } from '../../support/fleet.ts';
import { seeds } from '../../support/seeds.ts';

const start = useFleet();

async function createSeededRandom(seed: number) {
  const rolls = await fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 20_000 });
  return (sides: number) => (rolls.pop() as number) % sides;
}

/**
 * Simulates a healthy fleet: backlogged workers make long calls, park, ask questions, block and hit overloads,
 * while a room answers messages. Each call of the returned function advances the clock by up to 4 minutes.
 */
async function healthyTraffic(world: World, roll: (sides: number) => number) {
  const { fleet, box } = world;
  const [talker, other] = await fleet.lobby('talker', 'other');
  const launched = await box.agent('launched');
  const workers = [];
  for (const name of ['w1', 'w2', 'w3'])
    workers.push({
      ...(await fleet.agent(name, { takesWork: true })),
      held: new Map<string, { ref: string; fence: number }>(),
      busyUntilMs: 0,
    });
  let wasOverloaded = false;

  async function work(worker: (typeof workers)[number]) {
    const { api, wakes } = worker;
    for (const wake of wakes.splice(0)) {
      if ((await worker.ack(wake)).status !== 'taken') continue;
      for (const { item } of wake.messages)
        if (item) Object.assign(worker, { held: worker.held.set(item, await worker.claim(item)), busyUntilMs: 0 });
      await api.turns.end();
    }
    const [held] = worker.held.values();
    if (!held || fleet.clock.ms < worker.busyUntilMs) return;
    const rest = (minutes: number) => (worker.busyUntilMs = fleet.clock.ms + minutes * minute);
    const moves = [
      () => api.items.note({ ...held, text: 'progress' }).then(() => rest(roll(15))),
      () =>
        api.toolCalls.start({ callId: `${fleet.clock.ms}`, name: 'Bash', expectedMinutes: 40 }).then(() => rest(35)),
      () => api.sessions.park({ reason: 'a build' }).then(() => rest(60)),
      () =>
        api.messages
          .send({ to: 'talker', text: 'Is this right?' })
          .then(() => api.sessions.park({ reason: 'an answer' })),
      async () => {
        await api.items.report({ ...held, kind: 'blocked', text: 'May I?' });
        await fleet.owner.notices.answer({ item: held.ref, text: 'Yes.' });
      },
      async () => {
        worker.held.delete(held.ref);
        await api.items.report({ ...held, kind: 'outcome', text: 'done' });
      },
    ];
    await moves[roll(moves.length)]();
  }

  return async () => {
    if (roll(6) === 0) await fleet.item('work');
    if (roll(4) === 0) await fleet.say('a question?');
    if (roll(8) === 0) await fleet.owner.messages.send({ to: 'launched', text: 'hello' });
    for (const worker of workers) await work(worker);
    for (const agent of [talker, other]) {
      while (agent.wakes.length > 0) {
        const wake = agent.wakes.shift() as (typeof agent.wakes)[number];
        await agent.ack(wake);
        for (const { id } of wake.messages) await agent.api.messages.reply({ id, text: 'Yes.' });
      }
    }
    if (launched.wakes.length > 0) {
      const turn = await launched.begin();
      launched.wakes.length = 0;
      wasOverloaded = !wasOverloaded && roll(3) === 0;
      await turn.finish(wasOverloaded ? { exitCode: 1, stop: { kind: 'overloaded', message: 'busy' } } : {});
    }
    await fleet.advanceClock(minute + roll(3 * minute));
  };
}

test('report.get returns no actionable finding during 24 hours of healthy traffic', async () => {
  const world = await startWorld(start, { 'report.intervalMinutes': 2, 'vendor.firstRetrySeconds': 200 });
  const step = await healthyTraffic(world, await createSeededRandom(1));
  const kinds = new Set<string>();
  for (const untilMs = world.fleet.clock.ms + 24 * hour; world.fleet.clock.ms < untilMs;) {
    await step();
    const { findings } = await world.fleet.owner.report.get();
    expect(findings.filter((finding) => finding.actionable)).toEqual([]);
    for (const { kind } of findings) kinds.add(kind);
  }
  expect([...kinds]).toEqual(expect.arrayContaining(['in-flight', 'overdue-work', 'undelivered', 'vendor-stop']));
  expect(await world.fleet.sql('select from watchbill.obligations where finding is not null')).toEqual([]);
}, 240_000);

test.each(seeds(3))('seed %i: report.get returns exactly the faults injected into healthy traffic', async (seed) => {
  const roll = await createSeededRandom(seed);
  const world = await startWorld(start);
  await world.fleet.owner.chief.set({ brain: 'off' });
  const step = await healthyTraffic(world, roll);
  const kinds = Object.keys(findingFixtures) as (keyof typeof findingFixtures)[];
  const planted = [...kinds, kinds[roll(kinds.length)], kinds[roll(kinds.length)]]
    .map((kind) => ({ kind, place: roll(1_000) }))
    .sort((a, b) => a.place - b.place)
    .map(({ kind }) => kind);

  for (const [index, kind] of planted.entries()) {
    await findingFixtures[kind](world, `planted-${index}`);
    if (roll(2) === 0) await step();
  }
  for (const untilMs = world.fleet.clock.ms + foundWithinMs; world.fleet.clock.ms < untilMs;) await step();
  const found = await actionable(world);
  const whoseOf = ({ text, project, kind }: (typeof found)[number]) =>
    `${kind} ${/planted-\d+/.exec(`${text} ${project}`)?.[0]}`;
  expect(found.map(whoseOf).sort()).toEqual(planted.map((kind, index) => `${kind} planted-${index}`).sort());
});
