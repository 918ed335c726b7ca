import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { availabilities } from '../../../src/domain/agents/availability.ts';
import { buildLineup } from '../../../src/domain/elections/lineup.ts';

const candidates = fc
  .array(fc.constantFrom(...availabilities), { maxLength: 12 })
  .map((all) => all.map((availability, id) => ({ id, name: `a${id}`, availability })));

test('buildLineup is order-independent, excludes unavailable agents, and ranks a free proposal first', async () => {
  await fc.assert(
    fc.property(candidates, fc.uniqueArray(fc.nat(14), { maxLength: 3 }), (all, proposed) => {
      const lineup = buildLineup(all, proposed);
      expect(buildLineup(all.toReversed(), proposed)).toEqual(lineup);
      expect(new Set(lineup)).toEqual(
        new Set(all.filter(({ availability }) => !['unreachable', 'out-of-budget', 'stopped'].includes(availability))),
      );
      const free = all.filter(({ availability }) => availability === 'free');
      expect(new Set(lineup.slice(0, free.length))).toEqual(new Set(free));
      if (free.length > 0)
        expect(lineup[0].id).toBe(proposed.find((id) => all[id]?.availability === 'free') ?? free[0].id);
    }),
    { seed: 7 },
  );
});
