import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { WatchbillError } from '../../../src/common/errors.ts';
import type { ChiefModelResult } from '../../../src/domain/chief/prompt.ts';
import { type Brief, decideAll, decision, failing, startWithBrain } from '../../support/chief.ts';
import { hour, minute, useFleet } from '../../support/fleet.ts';
import { seeds } from '../../support/seeds.ts';

const start = useFleet();

test.each(seeds(2))(
  'seed %i: chief limits and invariants hold for a week of failed, partial and invalid decisions',
  async (seed) => {
    const rolls = await fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 100_000 });
    const roll = (sides: number) => (rolls.pop() as number) % sides;
    const pick = <Value>(values: readonly Value[]) => values[roll(values.length)];

    const whim = ({ id, allowed }: Brief) =>
      decision(id, pick([...allowed, 'escalate', 'park']), { agent: 'worker', minutes: 1 + roll(30) });
    const moods = [
      failing,
      (): ChiefModelResult => ({ kind: 'unknown', error: 'No answer.' }),
      decideAll('abandon'),
      (briefs: Brief[]) => [...briefs, ...briefs].map(whim),
      (briefs: Brief[]) => briefs.filter(() => roll(2) === 0).map(whim),
      (briefs: Brief[]) => briefs.map(whim),
      decideAll('defer', { minutes: 1 }),
    ];
    const { fleet, calls, worker } = await startWithBrain(start, (briefs) => pick(moods)(briefs), {
      policy: { 'budget.agentTurnsPerDay': 0 },
    });
    await fleet.owner.chief.set({ authority: ['close', 'release', 'retire', 'defer', 'escalate', 'park'] });
    const refs: string[] = [];
    const report = async () => {
      refs.push(await fleet.item('work'));
      await worker.report(refs.at(-1) as string, pick(['outcome', 'outcome', 'blocked']));
    };
    const events = [
      report,
      report,
      () => fleet.owner.items.note({ ref: pick(refs), text: 'a thought' }),
      () => fleet.owner.notices.answer({ item: pick(refs), text: 'an answer' }),
      () => worker.api.sessions.end(),
    ];

    const startMs = fleet.clock.ms;
    for (let n = 0; n < 70; n++) await report();
    while (fleet.clock.ms < startMs + 7 * 24 * hour) {
      await pick(events)().catch((error) => expect(error).toBeInstanceOf(WatchbillError));
      await fleet.advanceClock(pick([minute, minute, 20 * minute, 6 * hour]));
      // 12 runs of 50 obligations drain the queue in an hour. 90 minutes also allows for one uncertain run.
      const overdue = (await fleet.obligations()).filter(
        ({ dueAt }) => Date.parse(dueAt as string) < fleet.clock.ms - 90 * minute,
      );
      expect(overdue, 'starved').toEqual([]);
    }

    const busiestHour = Math.max(
      ...calls.map(({ atMs }) => calls.filter((call) => call.atMs >= atMs && call.atMs <= atMs + hour).length),
    );
    expect(busiestHour).toBeLessThanOrEqual(12);
    expect(Math.max(...calls.map(({ briefs }) => briefs.length))).toBe(50);
    expect(
      await fleet.sql(`
      select id from watchbill.items i where (status = 'in-review' or blocked_by is not null)
        and not exists (select from watchbill.obligations where status = 'pending' and i.id = any(item_ids))`),
      'lost',
    ).toEqual([]);
    const questions = await fleet.sql(`
    select count(*)::int as asked, revision from watchbill.notices n join watchbill.obligations o on o.id = obligation_id
    where cause in ('chief', 'blocked') group by o.id`);
    expect(questions.length).toBeGreaterThan(20);
    expect(
      questions.filter(({ asked, revision }) => asked > revision),
      'asked again without new evidence',
    ).toEqual([]);
  },
  180_000,
);
