import { describe, expect, onTestFinished, test } from 'vitest';
import { runTimerStep } from '../../../src/domain/timer-steps.ts';
import { decideAll, decision, reported, runsOf, startWithBrain } from '../../support/chief.ts';
import { minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();
const chief = { kind: 'chief', subject: 'default' } as const;

describe('chief rotation', () => {
  async function startRotating() {
    const fleet = await start({ policy: { 'chief.rotateWakes': 2, 'chief.obligationsPerRun': 1 } });
    const [lead, worker] = [await fleet.agent('lead'), await fleet.agent('worker')];
    await fleet.owner.chief.set({ agent: 'lead' });
    for (let n = 0; n < 3; n++) await reported(fleet, worker);
    for (let n = 0; n < 2; n++) {
      await fleet.advanceClock(5 * second);
      const run = (await runsOf(fleet))[n];
      await lead.api.chief.decide({ run: run.id, decisions: [decision(run.obligations[0], 'close')] });
    }
    return { fleet, lead };
  }

  test('starts a new session and generation after chief.rotateWakes consecutive runs', async () => {
    const { fleet, lead } = await startRotating();
    await fleet.advanceClock(5 * second);
    const [one, two, three] = lead.wakes.map(({ session }) => session);
    expect([two === one, three === one]).toEqual([true, false]);
    expect((await runsOf(fleet)).map(({ generation }) => generation)).toEqual([2, 2, 3]);
    expect((await fleet.owner.sessions.list()).sessions.map(({ id }) => id)).not.toContain(one);
  });

  test('creates exactly one new session when the database connection fails during rotation', async () => {
    const { fleet, lead } = await startRotating();
    await fleet.sql(`
      create function crash() returns trigger language plpgsql as 'begin perform pg_terminate_backend(pg_backend_pid()); return new; end';
      create trigger crash after insert on watchbill.sessions execute function crash()`);
    const mend = () => fleet.sql('drop function if exists crash cascade');
    onTestFinished(async () => void (await mend()));
    await expect(fleet.advanceClock(5 * second)).rejects.toMatchObject({ code: 'database_unavailable' });
    await mend();
    await fleet.advanceClock(5 * second);
    expect(
      await fleet.sql(`select status as state from watchbill.sessions where purpose = 'chief' order by id`),
    ).toEqual([{ state: 'terminated' }, { state: 'live' }]);
    expect([lead.wakes.length, (await fleet.owner.chief.get()).generation]).toEqual([3, 3]);
  });

  test('does not apply a superseded run’s late result to the next run', async () => {
    const { fleet, worker, mind } = await startWithBrain(start, () => [], { policy: { 'chief.retrySeconds': 1 } });
    mind.think = async (briefs) => {
      await fleet.owner.chief.rotate();
      mind.think = () => ({ kind: 'unknown', error: 'No answer.' });
      fleet.clock.ms += 6 * second;
      await runTimerStep(fleet.engine.context, chief);
      return decideAll('close')(briefs);
    };
    const ref = await reported(fleet, worker);
    fleet.clock.ms += 5 * second;
    await runTimerStep(fleet.engine.context, chief);
    expect([await fleet.getItemStatus(ref), await runsOf(fleet)]).toMatchObject([
      'in-review',
      [{ state: 'superseded' }, { state: 'uncertain' }],
    ]);
  });

  test('chief.rotate supersedes the active run and discards its decisions', async () => {
    const { fleet, worker, mind } = await startWithBrain(start, () => []);
    mind.think = (briefs) => fleet.owner.chief.rotate().then(() => decideAll('close')(briefs));
    const ref = await reported(fleet, worker);
    await fleet.advanceClock(15 * minute);
    expect([await fleet.getItemStatus(ref), await runsOf(fleet)]).toMatchObject([
      'in-review',
      [{ state: 'superseded' }],
    ]);
    expect(await fleet.obligations()).toMatchObject([{ reason: 'run superseded' }]);
  });
});
