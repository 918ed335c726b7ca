// For each state in create-states.ts: does what it waits for through public interfaces, and asserts the result.
import { Webhook } from 'standardwebhooks';
import { expect } from 'vitest';
import { createClient } from '../../src/client.ts';
import { connect } from '../../src/http/index.ts';
import { minute, pollOptions, second } from '../support/fleet.ts';
import { getChannel } from './services.ts';
import type { StateContext } from './upgraded-fleet.ts';

const [question, mailText] = ['Why is it slow?', 'Check the build.'];
const readings = { lanes: 1, freeBytes: 8e9, load: 0.5, cores: 2 };
const cleanExit = { ending: 'exited', exitCode: 0, nativeId: 'native', lines: [] } as const;
const hook = { harness: 'claude', nativeId: 'terminal', mayInject: true } as const;

const explainMessage = ({ owner, ids }: StateContext) => owner.messages.why({ messageId: ids.messageId });
const listNoticeTexts = async ({ owner }: StateContext) => (await owner.notices.list()).notices.map(({ text }) => text);
const listSessions = async ({ owner }: StateContext) => (await owner.sessions.list()).sessions;

async function expectItem({ owner, ids }: StateContext, expected: object) {
  expect(await owner.items.get({ ref: ids.ref })).toMatchObject(expected);
}

async function expectAcknowledged(context: StateContext) {
  expect((await explainMessage(context)).receipts).toMatchObject([{ state: 'acknowledged' }]);
}

async function answerElection(context: StateContext, suffix = 'a') {
  await context.getAgent(suffix).messages.reply({ id: context.ids.messageId, text: 'It lacks an index.' });
  expect((await explainMessage(context)).answer).toMatchObject({ author: `${context.project}-${suffix}` });
}

async function receiveAndAnswer(context: StateContext, suffix = 'a') {
  await context.waitForWake(question, suffix);
  await answerElection(context, suffix);
  expect((await explainMessage(context)).election.state).toBe('served');
}

async function receiveMail(context: StateContext) {
  const { id } = await context.waitForWake(mailText);
  expect(await context.getAgent().wakes.ack({ id })).toEqual({ status: 'taken' });
  await expectAcknowledged(context);
}

async function answerOwnerQuestion(context: StateContext) {
  const [{ id }] = (await context.owner.notices.list({ questions: true })).notices;
  await context.owner.notices.answer({ id, text: 'The second one.' });
  await context.waitForWake('The second one.');
  expect((await context.owner.notices.list({ questions: true })).notices).toEqual([]);
}

/** Reports with the recorded fence, accepts the item, and expects no obligation to remain. */
async function finishItem(context: StateContext, agent = context.getAgent()) {
  const { owner, ids } = context;
  const { fence } = ids.fence ? ids : await agent.items.claim({ ref: ids.ref });
  await agent.items.report({ ref: ids.ref, fence, kind: 'outcome', text: 'Done.' });
  expect(await owner.items.accept({ ref: ids.ref })).toMatchObject({ status: 'done' });
  expect((await owner.obligations.list({ pending: true })).obligations).toEqual([]);
}

async function waitForInvitation(context: StateContext) {
  const waitForWake = await context.listen();
  await context.fleet.advanceClock(second);
  await waitForWake(context.ids.ref);
}

const acceptInvitation = (context: StateContext) => waitForInvitation(context).then(() => finishItem(context));

async function finishTurn(context: StateContext, { wakeId, turnToken } = context.ids) {
  const relay = context.getRelay();
  expect((await relay.sync({ readings })).turns).toEqual([{ wake: wakeId, halt: false }]);
  await connect({ url: context.url, token: turnToken }).relay.progress({ nativeId: 'native' });
  await relay.finish({ ...cleanExit, wake: wakeId, text: 'The build is green.' });
  expect(await listNoticeTexts(context)).toContainEqual(expect.stringContaining('The build is green.'));
  expect((await context.owner.launches.list()).launches[0].state).toBe('succeeded');
  expect(await relay.sync({ readings })).toMatchObject({ turns: [] });
  await expectAcknowledged(context);
}

async function runLaunch(context: StateContext) {
  const { id } = await context.waitForWake(mailText);
  const { order } = await context.getRelay().begin({ wake: id });
  await finishTurn(context, { wakeId: id, turnToken: order.token });
}

/** Expects `trigger` to resume the recorded conversation, and finishes the item in that turn. */
async function resumeSession(context: StateContext, trigger: () => Promise<unknown>) {
  const waitForWake = await context.listen();
  await trigger();
  const { order } = await context.getRelay().begin({ wake: (await waitForWake('')).id });
  expect(order.nativeId).toBe(context.ids.nativeId);
  await finishItem(context, connect({ url: context.url, token: order.token }));
}

const resumeAgent = (context: StateContext) =>
  resumeSession(context, () => context.owner.agents.resume({ name: `${context.project}-a` }));

async function runRelayJob(context: StateContext, action: string, result: 'landed' | 'tidied') {
  const relay = context.getRelay();
  const { jobs } = await relay.sync({ readings });
  expect(jobs).toMatchObject([{ action, ref: context.ids.ref }]);
  await relay.landed({ id: jobs[0].id, ref: context.ids.ref, result, why: '', output: '', commit: 'abc123' });
}

async function decideChiefRun(context: StateContext) {
  const [{ id, obligations }] = (await context.owner.chief.runs()).runs;
  const decisions = obligations.map((obligation) => ({ obligation, action: 'close', note: 'Accepted.' }) as const);
  expect(await context.getAgent('b').chief.decide({ run: id, decisions })).toMatchObject({ state: 'succeeded' });
  await expectItem(context, { status: 'done' });
}

/** Waits for the first request to the state's webhook, and verifies its signature with the recorded secret. */
async function waitForWebhook({ webhook, project, ids }: StateContext) {
  const findRequest = () => webhook.received.find(({ path }) => path === `/${project}`);
  await expect.poll(findRequest, pollOptions).toBeDefined();
  return new Webhook(ids.secret).verify(findRequest().body, findRequest().headers);
}

async function expectDelivered(context: StateContext) {
  expect(await waitForWebhook(context)).toMatchObject({ text: expect.stringContaining('The build is green.') });
  const { owner, ids } = context;
  await expect.poll(() => getChannel(owner, ids.channelId), pollOptions).toMatchObject({ waiting: 0, deadLetters: 0 });
}

/** They run in order on one fleet, so those that advance the clock by minutes are last. */
export const stateCompletions: Record<string, (context: StateContext) => Promise<unknown>> = {
  async bridge(context) {
    const { telegram, owner, ids, fleet } = context;
    // The watchdog renews this client's lease on the bot.
    const botClient = await createClient({ ...fleet.options, holdsBots: true, watchdogSeconds: 1 });
    await using _botClient = { [Symbol.asyncDispose]: () => botClient.close() };
    await receiveAndAnswer(context);
    await expect.poll(() => telegram.sentMessages, pollOptions).toMatchObject([{ parentId: '7' }]);
    telegram.postMessage(`/pair ${ids.code}`, { from: 'stranger', raw: { message_id: 8 } });
    const listPeople = async () => (await owner.bridges.list()).bridges[0].people.toSorted();
    await expect.poll(listPeople, pollOptions).toEqual(['guest', 'owner']);
  },
  async findings(context) {
    expect((await context.owner.report.get({ all: true })).findings).toEqual(
      expect.arrayContaining([expect.objectContaining({ items: [context.ids.overdueRef], dismissed: true })]),
    );
    await finishItem(context, context.getAgent('b'));
  },
  async topics({ owner }) {
    const { topics } = await owner.topics.record({ run: 'third', topics: [{ name: 'tide table' }] });
    expect(topics).toMatchObject([{ match: { name: 'Tide tables' } }]);
    expect(await owner.topics.record({ run: 'second', topics: [{ name: 'Tide tables' }] })).toMatchObject({
      repeated: true,
    });
  },
  async 'idempotency-key'({ owner, ids }) {
    expect(await owner.items.create({ title: 'Add the index', key: 'first-request' })).toMatchObject({ ref: ids.ref });
    expect(await owner.items.create({ title: 'Add the index' })).toMatchObject({ resembles: { ref: ids.ref } });
  },
  async 'sign-in'({ url, ids }) {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(ids) };
    const signIn = async () => (await fetch(`${url}/sign-in`, request)).status;
    expect([await signIn(), await signIn()]).toEqual([200, 401]);
  },

  'election-offered': receiveAndAnswer,
  'election-taken': answerElection,
  async 'election-room'(context) {
    await context.waitForWake(question, 'b');
    await answerElection(context, 'b');
  },
  async 'election-each'(context) {
    await context.waitForWake(question, 'b');
    await receiveAndAnswer(context);
  },
  async 'election-queued'(context) {
    const waitForWake = await context.listen();
    await context.getAgent().turns.end();
    await waitForWake(question);
    await answerElection(context);
  },

  'mail-unsent': receiveMail,
  'mail-sent': receiveMail,
  'mail-paused': (context) => context.owner.projects.resume().then(() => receiveMail(context)),
  async 'mail-over-budget'(context) {
    await context.owner.policy.set({ values: { 'budget.agentTurnsPerDay': 10 } });
    await receiveMail(context);
  },
  async 'mail-leased'(context) {
    await context.getAgent().hooks.confirm({ delivery: context.ids.delivery });
    expect((await explainMessage(context)).receipts).toMatchObject([{ state: 'injected' }]);
    await context.getAgent().wakes.ack({ id: context.ids.delivery });
    await expectAcknowledged(context);
  },
  async 'mail-injected'(context) {
    await context.getAgent().wakes.ack({ id: context.ids.wakeId });
    await expectAcknowledged(context);
  },
  async 'direct-question'(context) {
    await context.getAgent().messages.reply({ id: context.ids.messageId, text: 'The new schema.' });
    const { messages } = await context.waitForWake('The new schema.', 'b');
    expect(messages).toMatchObject([{ replyTo: context.ids.messageId }]);
  },
  'owner-question': answerOwnerQuestion,
  async 'steering-parked'(context) {
    expect(await context.getAgent().seats.take()).toEqual({ handedOver: 1 });
    await context.waitForWake('The tests are flaky.');
  },
  async 'steering-seated'(context) {
    await context.getAgent().wakes.ack({ id: (await context.waitForWake('The tests are flaky.')).id });
    await expectAcknowledged(context);
    await context.getAgent().seats.leave({ document: 'plan' });
    expect(await context.owner.seats.list()).toEqual({ seats: [] });
  },

  invitation: acceptInvitation,
  async 'agent-benched'(context) {
    expect(await context.owner.agents.resume({ name: 'agent-benched-a' })).toMatchObject({ wasBenched: true });
    await waitForInvitation(context);
  },
  'item-blocked': (context) => answerOwnerQuestion(context).then(() => finishItem(context)),
  async 'item-in-review'({ owner, ids, getAgent }) {
    expect(await owner.items.accept({ ref: ids.ref })).toMatchObject({ status: 'done' });
    expect((await owner.obligations.list({ pending: true })).obligations).toEqual([]);
    expect(await getAgent().items.next()).toMatchObject({ item: { ref: ids.dependentRef } });
  },
  async 'item-frozen'(context) {
    await context.owner.items.update({ ref: context.ids.ref, frozen: false });
    await acceptInvitation(context);
  },
  async 'session-parked'(context) {
    await context.owner.items.accept({ ref: context.ids.awaitedRef });
    await context.waitForWake(context.ids.awaitedRef);
    await finishItem(context);
  },
  'session-lost': (context) => finishItem({ ...context, ids: { ref: context.ids.ref } }),
  async 'permission-prompt'(context) {
    expect(await listSessions(context)).toMatchObject([{ trouble: expect.stringContaining('Bash') }]);
    await context.getAgent().hooks.fire({ ...hook, event: 'prompt' });
    expect(await listSessions(context)).toMatchObject([{ trouble: null }]);
  },

  async 'launch-queued'(context) {
    await context.getRelay().finish({ ...cleanExit, wake: context.ids.laneHolderWakeId });
    await runLaunch(context);
  },
  'launch-assigned': runLaunch,
  'launch-launching': finishTurn,
  'launch-unregistered': finishTurn,
  'launch-unknown': finishTurn,
  'turn-running': finishTurn,
  async 'turn-stopping'(context) {
    const [relay, wake] = [context.getRelay(), context.ids.wakeId];
    expect((await relay.sync({ readings })).turns).toEqual([{ wake, halt: true }]);
    await relay.finish({ ...cleanExit, wake, ending: 'stopped', exitCode: null });
    expect((await relay.sync({ readings })).turns).toEqual([]);
    expect((await context.owner.evidence.get({ of: 'turn-stopping-a' })).turns).toMatchObject([{ ending: 'stopped' }]);
  },
  'vendor-credentials': resumeAgent,
  async 'process-gone'({ owner, ids }) {
    const { obligations } = await owner.obligations.list({ pending: true });
    await owner.chief.decide({ decisions: obligations.map(({ id }) => ({ obligation: id, action: 'retire' })) });
    expect(await owner.items.get({ ref: ids.ref })).toMatchObject({ status: 'open', holder: null });
  },
  'permission-denied': (context) =>
    resumeSession(context, () =>
      context.owner.messages.send({ to: 'permission-denied-a', text: 'Retry.', item: context.ids.ref }),
    ),

  async 'landing-local'(context) {
    await runRelayJob(context, 'land', 'landed');
    await context.fleet.advanceClock(10 * second);
    await expectItem(context, { status: 'done', landing: { state: 'landed', commit: 'abc123' } });
  },
  async 'landing-cleanup'(context) {
    await runRelayJob(context, 'tidy', 'tidied');
    expect((await context.getRelay().sync({ readings })).jobs).toEqual([]);
  },
  'chief-prepared': (context) => context.waitForWake('', 'b').then(() => decideChiefRun(context)),
  'chief-running': decideChiefRun,
  'chief-uncertain': decideChiefRun,
  async 'dead-letter'(context) {
    expect(await context.owner.channels.retry({ id: context.ids.channelId })).toEqual({ deadLetters: 1 });
    await expectDelivered(context);
  },

  'vendor-overloaded': (context) => resumeSession(context, () => context.fleet.advanceClock(minute)),
  'delivery-pending': (context) => context.fleet.advanceClock(minute).then(() => expectDelivered(context)),
  'vendor-plan': (context) => resumeSession(context, () => context.fleet.advanceClock(5 * minute)),
  async 'mail-webhook'(context) {
    await context.fleet.advanceClock(minute);
    const wake = await waitForWebhook(context);
    await context.getAgent().wakes.ack({ id: wake.id });
    await expectAcknowledged(context);
  },
  async 'landing-github'(context) {
    const { github, fleet } = context;
    github.set(7, {
      state: 'MERGED',
      mergedAt: new Date(fleet.clock.ms).toISOString(),
      mergeCommit: { oid: 'abc123' },
    });
    await fleet.advanceClock(5 * minute);
    await expectItem(context, { landing: { state: 'landed', commit: 'abc123' } });
    await context.waitForWake('merged');
  },
  async 'chief-model'(context) {
    await context.fleet.advanceClock(3 * minute);
    await expectItem(context, { status: 'done' });
  },
  async 'tool-call'(context) {
    const getReportText = async () => (await context.owner.report.get({ all: true })).text;
    await context.fleet.advanceClock(21 * minute);
    expect(await getReportText()).toContain('npm test');
    await context.getAgent().toolCalls.finish({ callId: 'call-1' });
    expect(await getReportText()).not.toContain('npm test');
    await finishItem(context);
  },
};
