import { describe, expect, test } from 'vitest';
import { runTimerStep } from '../../../src/domain/timer-steps.ts';
import { decideAll, decision, failing, lapsedWait, reported, runsOf, startWithBrain } from '../../support/chief.ts';
import { hour, minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();
const chief = { kind: 'chief', subject: 'default' } as const;

describe('run scheduling and budget', () => {
  test('creates one obligation and one notice per cause for a stuck worker and a failing brain', async () => {
    const { fleet, worker, calls } = await startWithBrain(start, failing);
    await worker.claim(await fleet.item('stuck'));
    await fleet.advanceClock(28 * hour);
    expect(await fleet.obligations()).toMatchObject([{ kind: 'lost-session', reason: 'run failed' }]);
    expect((await fleet.notices()).map(({ cause }) => cause)).toEqual(['lost-session', 'chief-failing']);
    expect(new Set(calls.slice(1).map(({ atMs }, n) => atMs - calls[n].atMs))).toEqual(new Set([905 * second]));
  });

  test('writes no row and keeps pending obligations while the run budget is exhausted', async () => {
    const { fleet, worker, calls } = await startWithBrain(start, decideAll('close'));
    for (let n = 0; n < 14; n++) {
      await reported(fleet, worker);
      await fleet.advanceClock(minute);
    }
    expect(calls).toHaveLength(12);
    const lastWrite = async () => (await fleet.sql('select pg_snapshot_xmax(pg_current_snapshot())::text as id'))[0].id;
    const written = (since: string) =>
      fleet.sql(
        ['chiefs', 'chief_runs', 'obligations', 'notices', 'idempotency_keys', 'workflow_outbox']
          .map((table) => `select '${table}' from watchbill.${table} where xmin::text::bigint >= $1`)
          .join(' union all '),
        [since],
      );
    const since = await lastWrite();
    for (let n = 0; n < 5; n++) expect((await runTimerStep(fleet.engine.context, chief)).waitingFor).toMatch(/budget/);
    expect(await written(since)).toEqual([]);

    await fleet.advanceClock(47 * minute);
    expect(calls.at(-1)).toMatchObject({ atMs: calls[0].atMs + hour + 1, briefs: { length: 2 } });
    expect(await fleet.obligations()).toEqual([]);
  });

  test('includes at most 50 obligations in a run, most overdue first', async () => {
    const { fleet, worker, calls } = await startWithBrain(start, decideAll('close'));
    const refs = [];
    for (let n = 0; n < 53; n++) refs.push(await reported(fleet, worker));
    await fleet.sql(`update watchbill.obligations set deadline_at = deadline_at - id * interval '1 second'`);
    await fleet.advanceClock(minute);
    expect(calls.map(({ briefs }) => briefs.map(({ items }) => items[0].ref))).toEqual([
      refs.toReversed().slice(0, 50),
      refs.toReversed().slice(50),
    ]);
  });

  test('processes the most overdue obligation first with the rules brain', async () => {
    const fleet = await start({ policy: { 'chief.obligationsPerRun': 1 } });
    const worker = await fleet.agent('worker');
    for (let n = 0; n < 2; n++) await reported(fleet, worker);
    const ids = await fleet.sql(`
      update watchbill.obligations set heard = 'nothing', deadline_at = deadline_at - id * interval '1 second' returning id`);
    await fleet.advanceClock(minute);
    expect((await runsOf(fleet)).map(({ obligations }) => obligations[0])).toEqual(
      ids.map(({ id }) => id).sort((a, b) => b - a),
    );
  });

  test('batches obligations created within 5 seconds into one run', async () => {
    const { fleet, worker, calls } = await startWithBrain(start, decideAll('close'));
    await reported(fleet, worker);
    await fleet.advanceClock(4 * second);
    await reported(fleet, worker);
    await fleet.advanceClock(minute);
    expect(calls).toMatchObject([{ briefs: { length: 2 } }]);
  });

  test('starts no run during a pause or the downtime grace period', async () => {
    const { fleet, worker, calls } = await startWithBrain(start, decideAll('close'));
    await fleet.owner.projects.pause();
    await reported(fleet, worker);
    await fleet.advanceClock(hour);
    await fleet.owner.projects.resume();
    await fleet.simulateDowntime(hour);
    await fleet.advanceClock(4 * minute);
    expect(calls).toEqual([]);
    await fleet.advanceClock(minute);
    expect(calls).toHaveLength(1);
  });
});

describe('run exclusivity', () => {
  test('starts one run when two engines call runTimerStep concurrently', async () => {
    let finish = () => {};
    const thinking = new Promise<void>((resolve) => {
      finish = resolve;
    });
    const { fleet, worker, calls } = await startWithBrain(start, (briefs) =>
      thinking.then(() => decideAll('close')(briefs)),
    );
    await reported(fleet, worker);
    fleet.clock.ms += 5 * second;
    const looks = [fleet.engine, await fleet.startEngine()].map(({ context }) => runTimerStep(context, chief));
    expect((await Promise.race(looks)).waitingFor).toMatch(/running/);
    finish();
    await Promise.all(looks);
    expect([calls.length, await runsOf(fleet)]).toMatchObject([1, [{ state: 'succeeded' }]]);
  });

  test.each(['prepared', 'running', 'uncertain'])(
    'one_active_run rejects a second run while one is %s',
    async (state) => {
      const fleet = await start();
      const insert = () =>
        fleet.sql(
          `insert into watchbill.chief_runs (project_id, generation, brain, status, offers, started_at, deadline_at)
        select id, 1, 'model', $1, '[]', now(), now() from watchbill.projects`,
          [state],
        );
      await insert();
      await expect(insert()).rejects.toThrow('one_active_run');
    },
  );

  test('blocks new runs for 10 minutes while a run is uncertain, then marks it failed', async () => {
    const { fleet, worker, calls } = await startWithBrain(start, () => ({ kind: 'unknown', error: 'No answer.' }));
    await reported(fleet, worker);
    await fleet.advanceClock(5 * second);
    await reported(fleet, worker);
    await fleet.advanceClock(10 * minute - 1);
    expect(await runsOf(fleet)).toMatchObject([{ state: 'uncertain' }]);
    await fleet.advanceClock(1);
    expect(await runsOf(fleet)).toMatchObject([{ state: 'failed' }, { state: 'uncertain' }]);
    expect([calls[1].briefs.length, (await fleet.owner.chief.get()).figures.unknownOutcomes]).toEqual([1, 2]);
  });
});

describe('invalid, stale and missing decisions', () => {
  test.each(['fresh', 'parked'])('postpones a skipped %s obligation by 15 minutes', async (kind) => {
    const { fleet, worker, mind } = await startWithBrain(start, kind === 'parked' ? decideAll('park') : () => []);
    await reported(fleet, worker);
    await fleet.advanceClock(5 * second);
    mind.think = () => [];
    if (kind === 'parked') await fleet.advanceClock(24 * hour + 5 * second);
    expect(await fleet.obligations()).toMatchObject([
      { reason: 'unmentioned', dueAt: new Date(fleet.clock.ms + 15 * minute).toISOString() },
    ]);
  });

  test.each([
    ['an obligation that it was not given', (id: number) => decision(id + 99, 'close'), 'not among'],
    ['a second decision on one', (id: number) => decision(id - 1, 'park'), 'twice'],
    ['a decision outside its authority', (id: number) => decision(id, 'abandon'), 'does not allow'],
    ['a decision that does not fit', (id: number) => decision(id, 'release'), 'does not allow'],
    ['an agent that takes no work', (id: number) => decision(id, 'assign', { agent: 'worker' }), 'cannot be assigned'],
    ['too short a deferral', (id: number) => decision(id, 'defer', { minutes: 0.5 }), '1 to 1440'],
    ['too long a deferral', (id: number) => decision(id, 'defer', { minutes: 1_441 }), '1 to 1440'],
    ['an empty question', (id: number) => decision(id, 'escalate', { note: '\0 ' }), 'needs a note'],
  ])('%s fails the run and rolls back its valid decisions', async (_, bad, error) => {
    const { fleet, worker } = await startWithBrain(start, ([one, other]) => [decision(one.id, 'close'), bad(other.id)]);
    const [ref] = [await reported(fleet, worker), await reported(fleet, worker)];
    await fleet.advanceClock(15 * minute);
    expect(await runsOf(fleet)).toMatchObject([
      { state: 'failed', effect: false, error: expect.stringContaining(error) },
    ]);
    expect(await fleet.getItemStatus(ref)).toBe('in-review');
  });

  test('marks a decision on a superseded claim as stale, and applies the other decisions', async () => {
    const { fleet, worker, mind } = await startWithBrain(start, () => []);
    const other = await fleet.agent('other');
    const { ref } = await worker.claim(await fleet.item('contested'));
    await worker.report(ref, 'blocked');
    const finished = await reported(fleet, worker);
    mind.think = async ([blocked, outcome]) => {
      await fleet.owner.items.release({ ref });
      await fleet.owner.items.update({ ref, blocked: null });
      await other.report(ref, 'blocked');
      return [decision(blocked.id, 'release'), decision(outcome.id, 'close')];
    };
    fleet.clock.ms += 5 * second;
    await runTimerStep(fleet.engine.context, chief);
    expect((await runsOf(fleet))[0].decisions.map(({ result }) => result)).toEqual(['stale', 'applied']);
    expect(await fleet.owner.items.get({ ref })).toMatchObject({ holder: 'other', fence: 2 });
    expect(await fleet.getItemStatus(finished)).toBe('done');
  });

  test.each([
    ['new evidence', 'note'],
    ['progress', 'tool call'],
  ])('%s makes a release decision stale', async (_, act) => {
    const { fleet, worker, mind } = await startWithBrain(start, () => []);
    const ref = await reported(fleet, worker, 'blocked');
    mind.think = async (briefs) => {
      await (act === 'note'
        ? fleet.owner.items.note({ ref, text: 'wait' })
        : worker.api.toolCalls.start({ callId: '1', name: 'Read' }));
      return decideAll('release')(briefs);
    };
    await fleet.advanceClock(5 * second);
    expect([await fleet.getItemStatus(ref), (await runsOf(fleet))[0].decisions]).toMatchObject([
      'in-progress',
      [{ result: 'stale' }],
    ]);
  });

  test('fails a run that adopts into a session of an agent without takesWork', async () => {
    const { fleet, worker, mind } = await startWithBrain(start, () => []);
    const { ref } = await worker.claim(await fleet.item('lost'));
    await worker.api.sessions.end();
    mind.think = decideAll('adopt', { session: (await worker.api.sessions.start()).session });
    await fleet.advanceClock(5 * second);
    expect([await fleet.getItemStatus(ref), await runsOf(fleet)]).toMatchObject(['open', [{ state: 'failed' }]]);
  });

  test('creates one chief-idle notice after 20 runs with no effect', async () => {
    const { fleet, worker, calls } = await startWithBrain(start, decideAll('defer', { minutes: 10 }));
    await reported(fleet, worker);
    await fleet.advanceClock(8 * hour);
    expect(calls.length).toBeGreaterThan(40);
    expect((await fleet.notices()).map(({ cause }) => cause)).toEqual(['outcome', 'chief-idle']);
  });
});

describe('notice deduplication', () => {
  test.each(['park', 'escalate'] as const)(
    'records a repeated %s without a second notice when there is no new evidence',
    async (action) => {
      const { fleet, worker } = await startWithBrain(start, decideAll(action), {
        policy: { 'sessions.staleHours': 1_000 },
      });
      await lapsedWait(fleet, worker);
      await fleet.advanceClock(25 * hour);
      expect((await runsOf(fleet)).map(({ decisions }) => decisions[0].result)).toEqual(['applied', 'repeated']);
      const [notice, ...more] = await fleet.notices();
      expect([notice.awaitsAnswer, more]).toEqual([action === 'escalate', []]);
    },
  );

  test('creates no notice for a park when the owner was already notified', async () => {
    const { fleet, worker } = await startWithBrain(start, decideAll('park'));
    await reported(fleet, worker);
    await fleet.advanceClock(minute);
    expect([await runsOf(fleet), await fleet.notices()]).toMatchObject([
      [{ decisions: [{ result: 'repeated' }] }],
      [{ cause: 'outcome' }],
    ]);
  });

  test('replaces the open question when a worker’s note adds evidence', async () => {
    const { fleet, worker } = await startWithBrain(start, decideAll('escalate'));
    const ref = await reported(fleet, worker, 'blocked');
    await fleet.advanceClock(hour);
    expect(await fleet.notices()).toHaveLength(1);
    await worker.api.items.note({ ref, fence: 1, text: 'it is worse than I thought' });
    await fleet.advanceClock(hour);
    expect((await fleet.notices()).map(({ awaitsAnswer }) => awaitsAnswer)).toEqual([false, true]);
  });
});
