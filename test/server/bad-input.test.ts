import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { type ErrorCode, statusOfCode } from '../../src/common/errors.ts';
import { operations } from '../../src/domain/operations.ts';
import { minute, useFleet } from '../support/fleet.ts';
import { seeds } from '../support/seeds.ts';
import { startWorld, type World } from '../support/world.ts';
import { requestsOf } from '../support/world-requests.ts';
import { bodiesFor, knownIn } from './bad-input-arbitraries.ts';

const start = useFleet();

/** Asserts that reads and timer steps still succeed after the accepted writes. */
async function expectUsable(world: World, label: string, travelMs: number) {
  const { owner } = world.fleet;
  const { project } = world.ours;
  const use = async () => {
    await world.fleet.advanceClock(travelMs);
    const reads = [owner.report.get, owner.status.get, owner.recap.get, owner.history.get, owner.machines.list];
    await Promise.all(reads.map((read) => read({ project })));
  };
  expect.soft(await use().catch(String), label).toBeUndefined();
}

test.for(seeds(1))(
  'fuzzed bodies cause no 5xx or timeout, and rejected ones write nothing (seed %i)',
  { timeout: 10 * minute },
  async (seed) => {
    const world = await startWorld(start);
    const { project, receiverUrl } = world.ours;
    const requests = requestsOf(world.ours);
    const known = knownIn([
      requests,
      { project, theirs: [world.theirs.project, world.theirs.held, world.theirs.direct] },
    ]);
    const counts = { accepted: 0, refused: 0 };

    for (const [index, [name, operation]] of [...operations].entries()) {
      const kinds = operation.callers.flatMap((kind) =>
        kind === 'agent' ? (['agent', 'agent', 'turn'] as const) : kind,
      );
      const working = { ...requests[name], ...(operation.callers.includes('owner') && { project }) };
      const calls = await fc.sample(
        fc.tuple(fc.constantFrom(...kinds), bodiesFor(operation, working, known, receiverUrl)),
        {
          seed: seed * 1_000 + index,
          numRuns: 2 + 2 * Object.keys(working).length + (operation.effect === 'write' ? 4 : 0),
          unbiased: true,
        },
      );
      let version = await world.tables.version();

      for (const [kind, body] of calls) {
        const label = `${name} as ${kind}: ${body.replace(/(.{1,3}?)\1{20,}/gu, '$1…').slice(0, 1_000)}`;
        const { status, text } = await world.call(world.tokens[kind], name, body);
        const before = version;
        version = await world.tables.version();
        counts[status === 200 ? 'accepted' : 'refused']++;
        if (status === 200) {
          expect.soft(operation.output.safeParse(JSON.parse(text)).error?.message, label).toBeUndefined();
          if (operation.effect === 'write') continue;
        } else {
          expect.soft(status, `${label}\n${text}\n${world.log.at(-1)?.slice(0, 600)}`).toBeLessThan(500);
          expect.soft(statusOfCode[JSON.parse(text).error.code as ErrorCode], label).toBe(status);
        }
        expect.soft(version === before, `${label} wrote something`).toBe(true);
      }
      if (operation.effect === 'read') continue;
      // Advance 20 minutes for 1 operation in 16, but never after policy.set, which may have set a 1 ms interval.
      await expectUsable(world, `after ${name}`, name !== 'policy.set' && (seed + index) % 16 === 0 ? 20 * minute : 5);
      await world.restore();
    }

    expect(world.fleet.warnings).toEqual([]);
    expect({}).not.toHaveProperty('polluted');
    // Require both outcomes: if nearly all bodies were invalid, only the parser would be tested.
    expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan((counts.accepted + counts.refused) / 6);
  },
);
