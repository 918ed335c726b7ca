import { expect, test } from 'vitest';
import { runUpkeep } from '../../src/domain/upkeep/upkeep.ts';
import { connect } from '../../src/http/index.ts';
import { type Fleet, getWakeCounts, pollOptions, useFleet } from '../support/fleet.ts';

const start = useFleet();

async function workflowOf(fleet: Fleet, messageId: string) {
  const handle = fleet.temporal.workflow.getHandle((await fleet.election(messageId)).workflowId);
  await expect.poll(() => handle.describe().then(Boolean, () => false), pollOptions).toBe(true);
  return handle;
}

test('one question to 9 agents produces one wake and one reply, even after the lease deadline', async () => {
  const fleet = await start({ timers: 'workflows', policy: { 'routing.leaseSeconds': 2 } });
  const agents = await fleet.lobby(...'abcdefghi');
  const { id } = await fleet.say('why is it slow?');
  const { deadline } = await fleet.election(id);
  await agents[0].ack();
  const workflow = await workflowOf(fleet, id);
  await agents[0].reply(id);

  await workflow.result();
  await expect.poll(() => Date.now() > Date.parse(deadline as string) + 500, pollOptions).toBe(true);
  expect(getWakeCounts(agents)).toEqual([1, 0, 0, 0, 0, 0, 0, 0, 0]);
  expect((await fleet.lines()).map(({ from }) => from)).toEqual(['person', 'agent']);
  expect((await fleet.election(id)).state).toBe('served');
  expect(fleet.warnings).toEqual([]);
});

test('unrelated activity does not answer an election, and the second candidate gets a full lease', async () => {
  const fleet = await start({ timers: 'workflows', policy: { 'routing.leaseSeconds': 1.5 } });
  const [, b] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('why is it slow?');
  await b.startUnrelatedTurn();
  await b.api.messages.post({ room: 'lobby', text: 'my other work is done' });
  await b.api.turns.end();

  await (await workflowOf(fleet, id)).result();
  const { state, events } = await fleet.election(id);
  expect(state).toBe('exhausted');
  const [asked, lost] = ['b got the lease', 'b did not take it up in time'].map((text) =>
    events.find((event) => event.text === text),
  );
  expect(Date.parse(lost?.at ?? '') - Date.parse(asked?.at ?? '')).toBeGreaterThanOrEqual(1_500);
});

test('an unanswered election leases to each agent once, wakes the room, then creates one notice', async () => {
  const fleet = await start({
    timers: 'workflows',
    policy: { 'routing.leaseSeconds': 0.3, 'mail.gatherSeconds': 0.1 },
  });
  const agents = await fleet.lobby('a', 'b', 'c');
  const { id } = await fleet.say('why is it slow?');
  await (await workflowOf(fleet, id)).result();

  const { state, events } = await fleet.election(id);
  expect(state).toBe('exhausted');
  expect(events.map(({ kind }) => kind).filter((kind) => kind !== 'lost')).toEqual([
    'asked',
    'asked',
    'asked',
    'room-woken',
    'unanswered',
  ]);
  expect(getWakeCounts(agents)).toEqual([2, 2, 2]);
  expect(await fleet.notices()).toMatchObject([{ cause: 'unanswered' }]);
  expect((await fleet.lines()).filter(({ from }) => from === 'system')).toHaveLength(1);
});

test('concurrent posts with one idempotency key to two servers create one election', async () => {
  const fleet = await start({ timers: 'workflows' });
  const agents = await fleet.lobby('a', 'b', 'c');
  const servers = [await fleet.serve(await fleet.startEngine()), await fleet.serve(await fleet.startEngine())];
  const post = { room: 'lobby', text: 'why is it slow?', key: 'once' };
  const results = await Promise.all([...servers, ...servers].map((server) => connect(server).messages.post(post)));

  expect(new Set(results.map((result) => JSON.stringify(result))).size).toBe(1);
  await workflowOf(fleet, results[0].id as string);
  await expect.poll(() => getWakeCounts(agents), pollOptions).toEqual([1, 0, 0]);
  expect(await fleet.sql('select id from watchbill.elections')).toHaveLength(1);
});

test('the workflow enforces routing.answerSeconds when it is shorter than the lease', async () => {
  const fleet = await start({ timers: 'workflows', policy: { 'routing.answerSeconds': 0.3 } });
  const [a, b] = await fleet.lobby('a', 'b');
  await workflowOf(fleet, (await fleet.say('anyone?')).id);
  await a.ack();
  await expect.poll(() => b.getWakeTexts(), pollOptions).toEqual([['anyone?']]);
});

test('search attributes find a pending election, and its history contains no message text', async () => {
  const fleet = await start({ timers: 'workflows' });
  const [a, b] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('a confidential question');
  const workflow = await workflowOf(fleet, id);
  await a.api.elections.pass({ messageId: id, reason: 'a confidential reason' });
  const { deadline } = await fleet.election(id);
  await expect
    .poll(() => workflow.query('status'), pollOptions)
    .toMatchObject({ room: 'lobby', lineup: 'a, b', holder: 'b', leaseEnd: deadline });

  const count = async (filter: string) =>
    (await fleet.temporal.workflow.count(`TaskQueue = '${fleet.options.taskQueue}' AND ${filter}`)).count;
  await expect
    .poll(() => count(`WatchbillState = 'pending' AND WatchbillHolder = 'b' AND WatchbillRoom = 'lobby'`), pollOptions)
    .toBe(1);
  await b.reply(id);
  await workflow.result();
  await expect.poll(() => count(`WatchbillState = 'pending'`), pollOptions).toBe(0);

  const history = JSON.stringify(await workflow.fetchHistory(), (_, value) => value);
  const payloads = [...history.matchAll(/"data":"([^"]*)"/g)]
    .map(([, data]) => Buffer.from(data, 'base64').toString())
    .join();
  expect(payloads).toContain('lobby');
  expect(payloads).not.toContain('confidential');
});

test('runUpkeep restarts a terminated election workflow', async () => {
  const fleet = await start({ timers: 'no-worker' });
  const [, b] = await fleet.lobby('a', 'b');
  await (await workflowOf(fleet, (await fleet.say('anyone?')).id)).terminate();
  fleet.clock.ms += 120_000;
  await runUpkeep(fleet.engine.context.database);
  await fleet.startWorker();
  await expect.poll(() => b.getWakeTexts(), pollOptions).toEqual([['anyone?']]);
});

test('the watchdog restarts active workflows after Temporal loses its data', async () => {
  const fleet = await start({ timers: 'no-worker', watchdogSeconds: 0.1 });
  await fleet.lobby('a', 'b');
  const workflow = await workflowOf(fleet, (await fleet.say('anyone?')).id);
  await workflow.terminate();
  await fleet.temporal.schedule.getHandle(`${fleet.options.workflowPrefix}upkeep`).delete();
  await expect.poll(async () => (await workflow.describe()).status.name, pollOptions).toBe('RUNNING');
});

test('the upkeep workflow deletes finished elections', async () => {
  const fleet = await start({ timers: 'workflows', policy: { 'routing.keepHours': 0.000001 } });
  const [a] = await fleet.lobby('a', 'b');
  await a.reply((await fleet.say('anyone?')).id);
  await fleet.temporal.schedule.getHandle(`${fleet.options.workflowPrefix}upkeep`).trigger();
  await expect.poll(() => fleet.sql('select id from watchbill.elections'), pollOptions).toEqual([]);
});

test('continue-as-new preserves the election’s search attributes and deadline', async () => {
  const fleet = await start({ timers: 'workflows' });
  const [a] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('why is it slow?');
  const workflow = await workflowOf(fleet, id);
  const [{ runId }, { deadline }] = await Promise.all([workflow.describe(), fleet.election(id)]);
  await Promise.all(Array.from({ length: 250 }, () => workflow.signal('changed')));

  await expect.poll(async () => (await workflow.describe()).runId, pollOptions).not.toBe(runId);
  expect((await workflow.describe()).searchAttributes).toMatchObject({ WatchbillState: ['pending'] });
  expect((await fleet.election(id)).deadline).toBe(deadline);
  await a.reply(id);
  await workflow.result();
});

test('WatchbillDeadline finds an overdue election with no worker, and its memo has lineup and holders', async () => {
  const fleet = await start({ timers: 'no-worker' });
  await fleet.lobby('a', 'b');
  const { id } = await fleet.say('anyone?');
  const workflow = await workflowOf(fleet, id);
  const deadlineAtMs = Date.parse((await fleet.election(id)).deadline);
  const countOverdue = async (nowMs: number) => {
    const filter = `ExecutionStatus = 'Running' AND WatchbillDeadline < '${new Date(nowMs).toISOString()}'`;
    return (await fleet.temporal.workflow.count(`TaskQueue = '${fleet.options.taskQueue}' AND ${filter}`)).count;
  };

  await expect.poll(() => countOverdue(deadlineAtMs + 1_000), pollOptions).toBe(1);
  expect(await countOverdue(deadlineAtMs - 1_000)).toBe(0);
  expect((await workflow.describe()).memo).toEqual({ lineup: 'a, b', holders: 'a' });
});

test('a finished election returns its lineup, each holder and its outcome', async () => {
  const fleet = await start({ timers: 'workflows' });
  const [a, b] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('anyone?');
  const workflow = await workflowOf(fleet, id);
  await a.api.elections.pass({ messageId: id });
  await b.reply(id);

  expect(await workflow.result()).toMatchObject({ lineup: 'a, b', holders: 'a, b', outcome: 'answered by b' });
  expect((await workflow.describe()).memo).toEqual({ lineup: 'a, b', holders: 'a, b' });
});
