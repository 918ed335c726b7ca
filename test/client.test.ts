import { execa } from 'execa';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { createClient, type Wake } from '../src/client.ts';
import { hour, pollOptions, useFleet } from './support/fleet.ts';

const start = useFleet();

async function startHost() {
  const fleet = await start();
  const watchbill = await createClient(fleet.options);
  const connection = new pg.Client(fleet.options.databaseUrl);
  await connection.connect();
  onTestFinished(async () => void (await Promise.all([watchbill.close(), connection.end()])));
  await watchbill.rooms.create({ name: 'lobby' });
  const wakes: Wake[] = [];
  for (const name of ['a', 'b']) {
    await watchbill.agents.create({ name, role: '', rooms: ['lobby'] });
    await watchbill.listen(name, (wake) => wakes.push(wake));
  }
  return { fleet, watchbill, connection, wakes };
}

test('within(connection) commits or rolls back a post with the host’s transaction', async () => {
  const { fleet, watchbill, connection, wakes } = await startHost();
  await connection.query('begin');
  await watchbill.within(connection).messages.post({ room: 'lobby', text: 'rolled back' });
  await connection.query('rollback');
  expect(await fleet.sql('select * from watchbill.elections')).toEqual([]);

  await connection.query('begin');
  await expect(watchbill.within(connection).rooms.create({ name: 'half', agents: ['nobody'] })).rejects.toMatchObject({
    code: 'not_found',
  });
  const { id } = await watchbill.within(connection).messages.post({ room: 'lobby', text: 'committed' });
  expect(wakes).toEqual([]);
  await connection.query('commit');

  await expect.poll(() => wakes, pollOptions).toMatchObject([{ messages: [{ text: 'committed' }] }]);
  expect((await watchbill.rooms.list()).rooms).toHaveLength(1);
  await watchbill.as('a').messages.post({ room: 'lobby', text: 'done', replyTo: id as string });
  expect((await fleet.election(id as string)).state).toBe('served');
});

test('within(connection) keeps the transaction usable after a timeout, and works after DISCARD ALL', async () => {
  const { fleet, watchbill, connection } = await startHost();
  const post = (on: pg.Client) => watchbill.within(on).messages.post({ room: 'lobby', text: 'hello' });
  const other = new pg.Client(fleet.options.databaseUrl);
  await other.connect();
  onTestFinished(() => other.end());
  await connection.query('begin');
  await post(connection);
  await other.query(`begin; set local statement_timeout = '1s'`);
  await expect(watchbill.within(other).rooms.sync({ name: 'lobby', agents: [] })).rejects.toThrow('timeout');
  expect((await other.query('commit')).command).toBe('COMMIT');

  for (const statement of ['commit', 'discard all', 'begin']) await connection.query(statement);
  await post(connection);
  await connection.query('commit');
  expect(await fleet.lines()).toHaveLength(2);
});

test('within(connection) rejects a connection with no open transaction, and writes nothing', async () => {
  const { watchbill, connection } = await startHost();
  await expect(watchbill.within(connection).projects.create({ name: 'stray' })).rejects.toThrow('transaction');
  expect((await watchbill.projects.list()).projects).toHaveLength(1);
});

test('rooms.sync sets the room’s members and roles idempotently', async () => {
  const { watchbill } = await startHost();
  const agents = [{ name: 'B', role: 'Billing' }, { name: 'c' }, { name: 'C' }];
  const first = await watchbill.rooms.sync({ name: 'lobby', agents });
  expect(first.agents).toEqual(['b', 'c']);
  expect(await watchbill.rooms.sync({ name: 'lobby', agents: [{ name: 'b' }, { name: 'c' }] })).toEqual(first);
  expect((await watchbill.agents.list()).agents).toMatchObject([
    { name: 'a' },
    { name: 'b', role: 'Billing' },
    { name: 'c' },
  ]);

  await watchbill.projects.create({ name: 'other' });
  await expect(watchbill.rooms.sync({ project: 'other', name: 'new', agents })).rejects.toMatchObject({
    code: 'not_found',
  });
});

test('a host channel is retried with the same parcel id after its handler throws', async () => {
  const parcels = [];
  const pager = (parcel) => {
    if (parcels.push(parcel) === 1) throw new Error('the pager is off');
  };
  const fleet = await start({ channels: { pager } });
  await fleet.owner.channels.add({ kind: 'host', name: 'pager' });
  await fleet.owner.notices.create({ text: 'Look at this' });
  await expect
    .poll(() => fleet.owner.channels.list(), pollOptions)
    .toMatchObject({ channels: [{ where: 'pager', waiting: 1, lastError: 'the pager is off' }] });
  await fleet.advanceClock(hour);
  expect(parcels).toMatchObject([{ text: expect.stringContaining('Look at this') }, { id: parcels[0].id }]);
  expect((await fleet.owner.channels.list()).channels).toMatchObject([{ waiting: 0 }]);
});

function runHost(options, body) {
  const script = `
    import pg from 'pg';
    import { createClient } from 'watchbill/client';
    const options = ${JSON.stringify({ ...options, clock: undefined })};
    const watchbill = await createClient(options);
    ${body}`;
  return execa(process.execPath, ['--input-type=module', '--eval', script], { reject: false });
}

test('an election advances when the host process is killed immediately after its commit', async () => {
  const fleet = await start({ timers: 'workflows', watchdogSeconds: 1, policy: { 'routing.leaseSeconds': 0.5 } });
  const agents = await fleet.lobby('a', 'b');
  const { signal } = await runHost(
    fleet.options,
    `const connection = new pg.Client(options.databaseUrl);
    await connection.connect();
    await connection.query('begin');
    await watchbill.within(connection).messages.post({ room: 'lobby', text: 'last words' });
    const { stream } = connection.connection;
    stream.prependListener('data', () => process.kill(process.pid, 'SIGKILL'));
    await connection.query('commit');`,
  );
  expect(signal).toBe('SIGKILL');
  await expect
    .poll(() => agents.map((agent) => agent.getWakeTexts()[0]), pollOptions)
    .toEqual([['last words'], ['last words']]);
});

test('createClient loads no server, chat, model or MCP package', async () => {
  const fleet = await start();
  const { stdout } = await runHost(
    fleet.options,
    `await watchbill.rooms.sync({ name: 'lobby', agents: [{ name: 'a' }] });
    await watchbill.messages.post({ room: 'lobby', text: 'Hello' });
    const session = new (await import('node:inspector')).Session();
    session.connect();
    session.on('Debugger.scriptParsed', ({ params }) => console.log(params.url));
    session.post('Debugger.enable');
    await watchbill.close();`,
  );
  const packages = [...new Set(stdout.match(/(?<=node_modules\/)[^/]+/g))];
  expect(packages).toContain('pg');
  expect(packages.filter((name) => /fastify|react|^@?ai\b|chat|slack|discord|modelcontext/.test(name))).toEqual([]);
});
