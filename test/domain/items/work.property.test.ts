import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { WatchbillError } from '../../../src/common/errors.ts';
import { type Fleet, hour, minute, type TestAgent, useFleet } from '../../support/fleet.ts';
import { seeds } from '../../support/seeds.ts';

const start = useFleet();

interface Turn {
  fleet: Fleet;
  agent: TestAgent;
  ref: string;
  other: string;
  /** The fence of `agent`'s latest claim on `ref`, which may be stale. */
  fence: number;
}

const moves = {
  claim: ({ agent, ref }: Turn) => agent.claim(ref),
  next: async ({ agent }: Turn) => (await agent.api.items.next()).item,
  release: ({ agent, ref, fence }: Turn) => agent.api.items.release({ ref, fence }),
  outcome: ({ agent, ref, fence }: Turn) => agent.api.items.report({ ref, fence, kind: 'outcome', text: 'done' }),
  blocked: ({ agent, ref, fence }: Turn) => agent.api.items.report({ ref, fence, kind: 'blocked', text: 'help?' }),
  park: ({ agent, ref }: Turn) => agent.api.sessions.park({ reason: 'waiting', item: ref }),
  end: ({ agent }: Turn) => agent.api.sessions.end(),
  takeAway: ({ fleet, ref }: Turn) => fleet.owner.items.release({ ref }),
  assign: ({ fleet, ref, agent }: Turn) => fleet.owner.items.assign({ ref, agent: agent.name }),
  accept: ({ fleet, ref }: Turn) => fleet.owner.items.accept({ ref }),
  cancel: ({ fleet, ref }: Turn) => fleet.owner.items.cancel({ ref }),
  reopen: ({ fleet, ref }: Turn) => fleet.owner.items.reopen({ ref }),
  depend: ({ fleet, ref, other }: Turn) => fleet.owner.items.update({ ref, after: [other] }),
  answer: ({ fleet, ref }: Turn) => fleet.owner.notices.answer({ item: ref, text: 'go on' }),
};
const common = ['claim', 'next', 'release', 'outcome', 'blocked', 'reopen', 'answer'] as const;
const move = fc.record({
  name: fc.oneof(fc.constantFrom(...common), fc.constantFrom(...(Object.keys(moves) as (keyof typeof moves)[]))),
  agent: fc.nat(2),
  byLastHolder: fc.boolean(),
  item: fc.nat(3),
  other: fc.nat(3),
});
const step = fc.record({
  together: fc.array(move, { minLength: 1, maxLength: 4 }),
  jumpMs: fc.constantFrom(0, 0, 0, 0, 6 * minute, 5 * hour, 25 * hour),
  asleep: fc.boolean(),
});

async function play(seed: number) {
  const fleet = await start();
  const agents = [await fleet.agent('a'), await fleet.agent('b'), await fleet.agent('c', { takesWork: true })];
  const refs: string[] = [];
  for (let n = 0; n < 4; n++) refs.push(await fleet.item(`item ${n}`));
  const granted = new Map<string, string>();
  const lastFence = new Map<string, number>();
  const lastHolder = new Map<string, TestAgent>();
  let fences = refs.map(() => 0);

  for (const { together, jumpMs, asleep } of await fc.sample(step, { seed, numRuns: 80 })) {
    const playing = together.map(async ({ name, item, other, agent: index, byLastHolder }) => {
      const ref = refs[item];
      const agent = (byLastHolder && lastHolder.get(ref)) || agents[index];
      const fence = lastFence.get(`${agent.name} ${ref}`) ?? 0;
      const result = await moves[name]({ fleet, agent, ref, other: refs[other], fence }).catch((error) => {
        if (!(error instanceof WatchbillError)) throw error;
      });
      if (!result || (name !== 'claim' && name !== 'next')) return;
      const held = result as { ref: string; fence: number };
      expect(granted.get(`${held.ref} ${held.fence}`) ?? agent.name, 'one holder for each fence').toBe(agent.name);
      granted.set(`${held.ref} ${held.fence}`, agent.name);
      lastHolder.set(held.ref, agent);
      lastFence.set(`${agent.name} ${held.ref}`, held.fence);
    });
    await Promise.all(playing);
    await (asleep ? fleet.simulateDowntime : fleet.advanceClock)(jumpMs);

    const items = await Promise.all(refs.map((ref) => fleet.owner.items.get({ ref })));
    for (const [index, { fence }] of items.entries()) expect(fence).toBeGreaterThanOrEqual(fences[index]);
    fences = items.map(({ fence }) => fence);
    expect(await stranded(fleet)).toEqual([]);
  }
  return granted.size;
}

/** Returns unfinished items with no next actor. Recounts dependencies instead of trusting `waiting_on`. */
function stranded(fleet: Fleet) {
  return fleet.sql(`
    select i.id, i.status from watchbill.items i, lateral (
      select count(*) filter (where d.status <> 'done') as unfinished, count(*) filter (where d.status = 'cancelled') as dead
      from watchbill.dependencies join watchbill.items d on d.id = on_id where item_id = i.id
    ) deps, lateral (
      select array_agg(kind) as kinds from watchbill.obligations where status = 'pending' and i.id = any(item_ids)
    ) pending
    where i.status not in ('done', 'cancelled') and (i.waiting_on = unfinished and dead = 0 and case
      when i.blocked_by is not null then 'blocked' = any(kinds)
      when i.status = 'in-review' then 'outcome' = any(kinds)
      when i.status = 'in-progress' then exists (
        select from watchbill.sessions s join watchbill.agents a on a.id = s.agent_id
        where s.id = i.holder_session_id and s.ended_at is null and a.wakes_at is not null)
      else i.holder_agent_id is null end) is not true`);
}

test.each(seeds(4))('seed %i: each fence has one holder, fences never fall, and no item stalls', async (seed) => {
  expect(await play(seed), 'claims granted').toBeGreaterThan(2);
});
