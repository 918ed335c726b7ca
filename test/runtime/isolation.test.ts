import pg from 'pg';
import { expect, inject, onTestFinished, test } from 'vitest';
import { createClient } from '../../src/client.ts';
import { runUpkeep } from '../../src/domain/upkeep/upkeep.ts';
import { hour, pollOptions, useFleet } from '../support/fleet.ts';
import { startLink } from '../support/web.ts';

const start = useFleet();

async function refuseWrites(fleet, event: string, condition = 'true') {
  await fleet.sql(`
    create function refuse_write() returns trigger language plpgsql as $$ begin raise 'write refused'; end $$;
    create trigger refuse_write before ${event} for each row when (${condition}) execute function refuse_write()`);
  onTestFinished(async () => void (await fleet.sql('drop function refuse_write cascade')));
}

test('a host’s open transaction does not delay wakes for other agents in any project', async () => {
  const fleet = await start({ policy: { 'budget.projectTurnsPerDay': 100 } });
  const [a] = await fleet.lobby('a');
  await fleet.owner.projects.create({ name: 'second' });
  const others = [await fleet.agent('remote', { projects: ['second'] })];
  for (let index = 0; index < 12; index++) others.push(await fleet.agent(`peer-${index}`));
  const watchbill = await createClient(fleet.options);
  const connection = new pg.Client(fleet.options.databaseUrl);
  await connection.connect();
  onTestFinished(async () => void (await Promise.all([connection.end(), watchbill.close()])));
  await connection.query('begin');
  await watchbill.within(connection).messages.post({ room: 'lobby', text: 'uncommitted' });

  await Promise.all(
    others.map(({ name }) =>
      fleet.owner.messages.send({ to: name, text: 'hello', project: name === 'remote' ? 'second' : 'default' }),
    ),
  );
  expect(others.map((agent) => agent.getWakeTexts())).toEqual(others.map(() => [['hello']]));
  await connection.query('commit');
  await expect.poll(() => a.getWakeTexts(), pollOptions).toEqual([['uncommitted']]);
});

test('with Temporal unreachable, a timer step that fails does not block later deadlines', async () => {
  const link = await startLink(Number(inject('temporalAddress').split(':')[1]));
  const temporal = { TEMPORAL_ADDRESS: `127.0.0.1:${link.port}` };
  const fleet = await start({ timers: 'no-worker', temporal, watchdogSeconds: 0.1 });
  await fleet.lobby('a', 'b');
  const [, d] = [await fleet.agent('c'), await fleet.agent('d')];
  await fleet.owner.rooms.create({ name: 'other', agents: ['c', 'd'] });
  link.cut();
  const { id } = await fleet.say('first?');
  fleet.clock.ms += 1_000;
  await fleet.say('second?', 'asker', { room: 'other' });
  await refuseWrites(fleet, 'update on watchbill.elections', `old.id = '${id}'`);
  fleet.clock.ms += 91_000;

  await expect.poll(() => d.getWakeTexts(), pollOptions).toEqual([['second?']]);
  expect(fleet.warnings).toContainEqual(expect.stringContaining('write refused'));
});

test('runUpkeep restarts a lost workflow even when a deletion fails', async () => {
  const fleet = await start({ policy: { 'routing.keepHours': 1 } });
  const [a] = await fleet.lobby('a');
  await a.reply((await fleet.say('first?')).id);
  await fleet.advanceClock(2 * hour);
  const { id } = await fleet.say('second?');
  await fleet.sql('delete from watchbill.workflow_outbox');
  await refuseWrites(fleet, 'delete on watchbill.elections');
  fleet.clock.ms += hour;

  await expect(runUpkeep(fleet.engine.context.database)).rejects.toThrow('write refused');
  expect(await fleet.sql(`select subject from watchbill.workflow_outbox where kind = 'election'`)).toEqual([
    { subject: id },
  ]);
});

test('a connection that fails during the commit reports an unknown outcome', async () => {
  const fleet = await start();
  await fleet.sql(`
    create function disconnect() returns trigger language plpgsql
    as $$ begin perform pg_terminate_backend(pg_backend_pid()); return null; end $$;
    create constraint trigger disconnect after insert on watchbill.documents initially deferred
    for each row execute function disconnect()`);
  onTestFinished(async () => void (await fleet.sql('drop function disconnect cascade')));

  await expect(fleet.owner.documents.save({ name: 'plan', body: 'Step one' })).rejects.toMatchObject({
    code: 'database_unavailable',
    message: expect.stringMatching(/outcome is unknown.*same "key"/),
  });
});
