// `npm run record -- histories`: takes each kind of workflow through its waits, and writes what Temporal stored.
import { hostname } from 'node:os';
import type { WorkflowHandle } from '@temporalio/client';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findProgram } from '../../src/cli/local/program-cache.ts';
import { programs } from '../../src/cli/local/programs.ts';
import { cache } from '../cli/local/support.ts';
import { failing, reported, runsOf } from '../support/chief.ts';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { failures, startGitHub } from '../support/github.ts';
import { addMachine } from '../support/machine.ts';
import { startReceiver } from '../support/web.ts';
import { writeFixture } from './directories.ts';

const startFleet = useFleet();
let temporal: TestWorkflowEnvironment;

// A server of its own, so that a history continues as new while it is still short.
beforeAll(async () => {
  const settings = ['limit.historyCount.suggestContinueAsNew=60', 'history.timerProcessorMaxTimeShift="10ms"'];
  temporal = await TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'existing-path', path: findProgram(programs.temporal, cache)[0] },
      extraArgs: settings.flatMap((setting) => ['--dynamic-config-value', setting]),
    },
  });
});
afterAll(() => temporal.teardown());

/** Starts a fleet with a real worker. `waitForTimer` returns a workflow's handle once it has started a timer. */
async function startWithWorker(policy = {}, options = {}) {
  const fleet = await startFleet({
    timers: 'workflows',
    temporal: { TEMPORAL_ADDRESS: temporal.address },
    policy,
    ...options,
  });
  async function waitForTimer(id: string) {
    const workflow = temporal.client.workflow.getHandle(fleet.options.workflowPrefix + id);
    await expect.poll(() => countEvents(workflow, 'timerStarted'), pollOptions).toBeGreaterThan(0);
    const { runId } = await workflow.describe();
    return temporal.client.workflow.getHandle(workflow.workflowId, runId, { followRuns: false });
  }
  return { fleet, waitForTimer };
}

async function countEvents(workflow: WorkflowHandle, event: string) {
  const { events } = await workflow.fetchHistory();
  return events.filter((entry) => entry[`${event}EventAttributes`]).length;
}

const waitForEvent = (workflow: WorkflowHandle, event: string) =>
  expect.poll(() => countEvents(workflow, event), pollOptions).toBeGreaterThan(0);

async function saveHistory(name: string, workflow: WorkflowHandle) {
  // Identities and the names of sticky queues hold the process and its host.
  const replaceHostname = (_: string, value: unknown) =>
    typeof value === 'string' && value.includes(`@${hostname()}`) ? 'recorder' : value;
  // Protobuf's plain JSON. The SDK's `historyToJSON` throws when npm gives its packages a protobufjs each.
  const { events } = await workflow.fetchHistory();
  const lines = events.map((event) => JSON.stringify(event, replaceHostname));
  writeFixture(`histories/${name}.json`, `{"events":[\n${lines.join(',\n')}\n]}\n`);
}

test('records an election that is answered', async () => {
  const { fleet, waitForTimer } = await startWithWorker();
  const [a] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('why is it slow?');
  const workflow = await waitForTimer(`election/${id}`);
  await a.ack();
  await a.reply(id);
  await workflow.result();
  await saveHistory('election-served', workflow);
});

test('records an election that nobody answers', async () => {
  const { fleet, waitForTimer } = await startWithWorker({ 'routing.leaseSeconds': 3, 'routing.answerSeconds': 3 });
  await fleet.lobby('a', 'b');
  const workflow = await waitForTimer(`election/${(await fleet.say('why is it slow?')).id}`);
  await workflow.result();
  await saveHistory('election-exhausted', workflow);
});

test('records an agent that does not acknowledge its mail', async () => {
  const { fleet, waitForTimer } = await startWithWorker({ 'mail.ackGraceSeconds': 3 });
  await fleet.agent('a');
  await fleet.owner.messages.send({ to: 'a', text: 'hello' });
  const workflow = await waitForTimer('agent/a');
  await expect.poll(() => countEvents(workflow, 'timerStarted'), pollOptions).toBeGreaterThan(1);
  await saveHistory('agent-retrying', workflow);
});

test('records a launch that registers', async () => {
  const { fleet, waitForTimer } = await startWithWorker();
  const a = await (await addMachine(fleet)).agent('a');
  await fleet.owner.launches.create({ agent: 'a', text: 'go' });
  const [{ id }] = (await fleet.owner.launches.list()).launches;
  const workflow = await waitForTimer(`launch/${id}`);
  await a.turn();
  await workflow.result();
  await saveHistory('launch-registered', workflow);
});

test('records a landing that is merged after an outage', async () => {
  const github = await startGitHub();
  const { fleet, waitForTimer } = await startWithWorker({ 'landings.readSeconds': 1 }, { github: github.settings });
  const a = await fleet.agent('a');
  const claim = await a.claim(await fleet.item('Add an index'));
  github.set(7, {});
  github.failNext(failures.outage);
  await a.api.items.land({ ...claim, pullRequest: github.url(7) });
  const workflow = await waitForTimer(`landing/${claim.ref}`);
  github.set(7, { state: 'MERGED', mergedAt: new Date().toISOString(), mergeCommit: { oid: 'abc123' } });
  await workflow.result();
  await saveHistory('landing-merged', workflow);
});

test('records a notifier whose channel keeps failing, until it continues as new', async () => {
  const { fleet, waitForTimer } = await startWithWorker({
    'notices.backoffSeconds': 0.3,
    'notices.backoffMaxMinutes': 0.01,
  });
  const { url } = await startReceiver((_, index) => ({ status: index === 0 ? 200 : 503 }));
  const { id } = await fleet.owner.channels.add({ kind: 'webhook', url });
  for (const text of ['one', 'two']) await fleet.owner.notices.create({ text });
  const workflow = await waitForTimer(`notifier/${id}`);
  await waitForEvent(workflow, 'workflowExecutionContinuedAsNew');
  await saveHistory('notifier-continued', workflow);
});

test('records a chief whose run fails, and is tried again', async () => {
  const { fleet, waitForTimer } = await startWithWorker(
    { 'chief.gatherSeconds': 1, 'chief.retrySeconds': 3 },
    { brain: async () => failing() },
  );
  await reported(fleet, await fleet.agent('a'));
  await fleet.owner.chief.set({ brain: 'model' });
  const workflow = await waitForTimer('chief/default');
  await expect.poll(async () => (await runsOf(fleet)).length, pollOptions).toBeGreaterThan(1);
  await saveHistory('chief-retrying', workflow);
});

test('records a report that is composed each interval', async () => {
  const { fleet, waitForTimer } = await startWithWorker({ 'report.intervalMinutes': 0.01 });
  await (await fleet.agent('a')).claim(await fleet.item('Add an index'));
  const workflow = await waitForTimer('report/chief/default');
  await expect.poll(() => countEvents(workflow, 'timerStarted'), pollOptions).toBeGreaterThan(2);
  await saveHistory('report-composing', workflow);
});

test('records an upkeep that its Schedule starts', async () => {
  const { fleet } = await startWithWorker();
  const schedule = temporal.client.schedule.getHandle(`${fleet.options.workflowPrefix}upkeep`);
  await expect.poll(() => schedule.trigger().then(() => true), pollOptions).toBe(true);
  const latest = async () => (await schedule.describe()).info.recentActions.at(-1);
  await expect.poll(latest, pollOptions).toBeDefined();
  const workflow = temporal.client.workflow.getHandle((await latest()).action.workflow.workflowId);
  await workflow.result();
  await saveHistory('upkeep-scheduled', workflow);
});
