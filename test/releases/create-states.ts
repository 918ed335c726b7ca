// Each function leaves one open state in a project of the same name, and returns the ids that complete-states.ts
// needs. They share one clock and run in order, so only the first may advance it by more than a few seconds.
import { expect } from 'vitest';
import type { Api } from '../../src/client.ts';
import { type Fleet, minute, pollOptions, second } from '../support/fleet.ts';
import { addMachine } from '../support/machine.ts';
import { getChannel, type Services } from './services.ts';

export interface RecordingContext extends Services {
  readonly fleet: Fleet;
  readonly project: string;
  /** Scoped to `project`. */
  readonly owner: Api;
  /** Collects tokens by agent or machine name. */
  readonly tokens: Record<string, string>;
}

/** Creates the connected agent `PROJECT-SUFFIX`. */
async function createAgent({ fleet, project, tokens }: RecordingContext, suffix = 'a', profile = {}) {
  const agent = await fleet.agent(`${project}-${suffix}`, { projects: [project], ...profile });
  tokens[agent.name] = agent.token;
  return agent;
}

async function createRoom(context: RecordingContext, settings = {}) {
  const agents = [await createAgent(context, 'a'), await createAgent(context, 'b')];
  await context.owner.rooms.create({ name: 'lobby', agents: agents.map(({ name }) => name), ...settings });
  return agents;
}

async function postQuestion({ owner }: RecordingContext) {
  return { messageId: (await owner.messages.post({ room: 'lobby', author: 'asker', text: 'Why is it slow?' })).id };
}

async function sendMail({ owner, project }: RecordingContext, input = {}) {
  return { messageId: (await owner.messages.send({ to: `${project}-a`, text: 'Check the build.', ...input })).id };
}

async function createItem({ owner }: RecordingContext, input = {}) {
  return (await owner.items.create({ title: 'Add the index', ...input })).ref;
}

async function claimItem(context: RecordingContext) {
  const agent = await createAgent(context);
  return { agent, claim: await agent.claim(await createItem(context)) };
}

/** Creates the machine `PROJECT` with one lane, and the launched agent `PROJECT-a` on it. */
async function createLaunchedAgent({ fleet, project, tokens }: RecordingContext, profile = {}) {
  const machine = await addMachine(fleet, 1, project);
  tokens[project] = machine.token;
  return { machine, agent: await machine.agent(`${project}-a`, { projects: [project], ...profile }) };
}

async function beginTurn(context: RecordingContext, { registers = true } = {}) {
  const { agent } = await createLaunchedAgent(context);
  const { messageId } = await sendMail(context);
  const turn = await agent.begin({ registers });
  return { turn, ids: { messageId, wakeId: turn.wake.id, turnToken: turn.token } };
}

async function beginItemTurn(context: RecordingContext, profile = {}) {
  const { agent, machine } = await createLaunchedAgent(context, profile);
  const ref = await createItem(context, { assign: agent.name });
  const turn = await agent.begin();
  return { machine, turn, claim: { ref, ...(await turn.api.items.claim({ ref })) } };
}

async function finishItemTurn(context: RecordingContext, report: object) {
  const { turn, claim } = await beginItemTurn(context);
  await turn.finish(report);
  return { ...claim, nativeId: `native-${turn.session}` };
}

async function openLocalLanding(context: RecordingContext) {
  const { machine, turn, claim } = await beginItemTurn(context, { perItem: true, lands: true });
  await turn.api.items.report({ ...claim, kind: 'outcome', text: 'Added it.' });
  return { machine, turn, ref: claim.ref };
}

async function injectMail(context: RecordingContext) {
  const { api } = await createAgent(context, 'a', { surface: 'claude-operator' });
  const hook = { harness: 'claude', nativeId: 'terminal', mayInject: true } as const;
  await api.hooks.fire({ ...hook, event: 'session-start' });
  const ids = await sendMail(context);
  return { api, ...ids, delivery: (await api.hooks.fire({ ...hook, event: 'prompt' })).delivery };
}

async function startChiefRun(context: RecordingContext, { policy = {}, isConnected = true } = {}) {
  const { owner, fleet } = context;
  await owner.policy.set({ values: { 'chief.gatherSeconds': 0.1, ...policy } });
  const [worker, chief] = [await createAgent(context), await createAgent(context, 'b')];
  await owner.chief.set({ brain: 'agent', agent: chief.name });
  if (!isConnected) await chief.disconnect();
  const ref = await createItem(context);
  await worker.report(ref, 'outcome', 'Added it.');
  await fleet.advanceClock(second);
  return { chief, ids: { ref } };
}

async function addChannel({ owner, webhook, project }: RecordingContext) {
  const { id, secret } = await owner.channels.add({ project, kind: 'webhook', url: `${webhook.url}/${project}` });
  await owner.notices.create({ text: 'The build is green.' });
  return { channelId: id, secret };
}

export const stateFactories: Record<string, (context: RecordingContext) => Promise<object>> = {
  /** Closed rows of each kind, and the findings that 25 minutes of inactivity produce. */
  async findings(context) {
    const { owner, fleet, webhook, project } = context;
    await owner.policy.set({ values: { 'report.intervalMinutes': 10 } });
    await owner.channels.add({ project, kind: 'ntfy', url: `${webhook.url}/owner` });
    const [a, b] = await createRoom(context);
    const { messageId } = await postQuestion(context);
    await a.ack();
    await a.reply(messageId, 'It lacks an index.');
    await a.api.turns.end();
    const doneRef = await createItem(context);
    await a.report(doneRef, 'outcome', 'Added it.');
    await owner.items.accept({ ref: doneRef });
    await owner.items.cancel({ ref: await createItem(context, { title: 'Rewrite the importer' }) });
    const claim = await b.claim(await createItem(context, { title: 'Write the changelog' }));
    const overdueRef = await createItem(context, { title: 'Drop the old table' });
    await fleet.advanceClock(25 * minute);
    const { findings } = await owner.report.get();
    await owner.report.dismiss({ id: findings.find(({ kind }) => kind === 'overdue-work').id });
    await owner.policy.set({ values: { 'report.intervalMinutes': 600 } });
    return { ...claim, overdueRef };
  },
  async bridge(context) {
    const { owner, telegram } = context;
    const agent = await createAgent(context, 'a', { rooms: ['lobby'] });
    const { code } = await owner.bridges.connect({ ...telegram.bot, room: 'lobby' });
    telegram.postMessage(`/pair ${code}`);
    await expect.poll(() => telegram.sentMessages, pollOptions).toHaveLength(1);
    telegram.postMessage('Why is it slow?', { raw: { message_id: 7 } });
    await expect.poll(() => agent.wakes, pollOptions).toHaveLength(1);
    const [{ id: messageId }] = agent.lastWake().messages;
    return { messageId, code: (await owner.bridges.allow({ bridge: 'telegram', name: 'guest' })).code };
  },
  async topics({ owner }) {
    await owner.topics.record({ run: 'first', topics: [{ name: 'Sourdough starters' }, { name: 'Tide tables' }] });
    await owner.topics.record({ run: 'second', topics: [{ name: 'Tide tables' }] });
    await owner.topics.cover({ name: 'Sourdough starters' });
    return {};
  },
  'idempotency-key': async (context) => ({ ref: await createItem(context, { key: 'first-request' }) }),
  'sign-in': async ({ fleet }) => ({ code: /wb_[\w-]+/.exec((await fleet.owner.tokens.signIn()).path)[0] }),

  async 'election-offered'(context) {
    await createRoom(context);
    return postQuestion(context);
  },
  async 'election-taken'(context) {
    const [a] = await createRoom(context);
    const ids = await postQuestion(context);
    await a.ack();
    return ids;
  },
  async 'election-room'(context) {
    const agents = await createRoom(context);
    const ids = await postQuestion(context);
    for (const agent of agents) await agent.api.elections.pass(ids);
    await context.fleet.advanceClock(2 * second);
    return ids;
  },
  async 'election-each'(context) {
    await createRoom(context, { routing: 'each' });
    return postQuestion(context);
  },
  async 'election-queued'(context) {
    await context.owner.policy.set({ values: { 'routing.aliveSeconds': 600 } });
    for (const agent of await createRoom(context)) {
      await sendMail(context, { to: agent.name });
      await agent.ack();
    }
    return postQuestion(context);
  },

  async 'mail-unsent'(context) {
    await (await createAgent(context)).disconnect();
    return sendMail(context);
  },
  async 'mail-sent'(context) {
    await createAgent(context);
    return sendMail(context);
  },
  async 'mail-paused'(context) {
    await createAgent(context);
    await context.owner.projects.pause();
    return sendMail(context);
  },
  async 'mail-over-budget'(context) {
    await context.owner.policy.set({ values: { 'budget.agentTurnsPerDay': 0 } });
    await createAgent(context);
    return sendMail(context);
  },
  async 'mail-webhook'(context) {
    const { owner, project, webhook, tokens } = context;
    await owner.policy.set({ values: { 'mail.retrySeconds': 60 } });
    const profile = { name: `${project}-a`, role: '', projects: [project], webhook: `${webhook.url}/${project}` };
    const { token, webhookSecret } = await owner.agents.create(profile);
    tokens[profile.name] = token;
    const ids = await sendMail(context);
    await expect
      .poll(async () => (await owner.messages.why(ids)).receipts[0].attempts[0].result, pollOptions)
      .toBeDefined();
    return { ...ids, secret: webhookSecret };
  },
  async 'mail-leased'(context) {
    const { messageId, delivery } = await injectMail(context);
    return { messageId, delivery };
  },
  async 'mail-injected'(context) {
    const { api, messageId, delivery } = await injectMail(context);
    await api.hooks.confirm({ delivery });
    return { messageId, wakeId: delivery };
  },
  async 'direct-question'(context) {
    const [a, b] = [await createAgent(context), await createAgent(context, 'b')];
    const { id } = await b.api.messages.send({ to: a.name, text: 'Which schema?', expectsReply: true });
    await a.ack();
    return { messageId: id };
  },
  async 'owner-question'(context) {
    const { api } = await createAgent(context);
    await api.messages.send({ to: 'owner', text: 'Which region?', expectsReply: true });
    return {};
  },
  async 'steering-parked'(context) {
    await (await createAgent(context, 'b')).api.messages.send({ to: 'steering', text: 'The tests are flaky.' });
    await createAgent(context);
    return {};
  },
  async 'steering-seated'(context) {
    const [a, b] = [await createAgent(context), await createAgent(context, 'b')];
    await context.owner.documents.save({ name: 'plan', body: 'Quotes " \' \\ (parentheses) {braces}\n日本語 \u2028' });
    await a.api.seats.take({ document: 'plan' });
    const item = await createItem(context, { documents: ['plan'], frozen: true });
    return { messageId: (await b.api.messages.send({ to: 'steering', text: 'The tests are flaky.', item })).id };
  },

  async invitation(context) {
    await createAgent(context, 'a', { takesWork: true });
    return { ref: await createItem(context) };
  },
  async 'agent-benched'(context) {
    await context.owner.policy.set({ values: { 'work.attempts': 1 } });
    const agent = await createAgent(context, 'a', { takesWork: true });
    for (const title of ['Add the index', 'Rotate the keys']) {
      await createItem(context, { title });
      await context.fleet.advanceClock(second);
      await agent.ack();
      await agent.api.turns.end();
    }
    await context.fleet.advanceClock(second);
    return { ref: await createItem(context, { title: 'Deploy' }) };
  },
  async 'item-blocked'(context) {
    const { agent, claim } = await claimItem(context);
    await agent.api.items.report({ ...claim, kind: 'blocked', text: 'Which vault?' });
    return claim;
  },
  async 'item-in-review'(context) {
    const { agent, claim } = await claimItem(context);
    await agent.api.items.report({ ...claim, kind: 'outcome', text: 'Added it.' });
    return { ...claim, dependentRef: await createItem(context, { title: 'Deploy', after: [claim.ref] }) };
  },
  async 'item-frozen'(context) {
    await createAgent(context, 'a', { takesWork: true });
    return { ref: await createItem(context, { frozen: true }) };
  },
  async 'tool-call'(context) {
    const { agent, claim } = await claimItem(context);
    await agent.api.toolCalls.start({ callId: 'call-1', name: 'Bash', summary: 'npm test', expectedMinutes: 45 });
    return claim;
  },
  async 'session-parked'(context) {
    const { agent, claim } = await claimItem(context);
    const awaitedRef = await createItem(context, { title: 'Rotate the keys' });
    await agent.api.sessions.park({ reason: 'the new keys', item: awaitedRef });
    return { ...claim, awaitedRef };
  },
  async 'session-lost'(context) {
    await context.owner.chief.set({ brain: 'off' });
    const { agent, claim } = await claimItem(context);
    await agent.api.sessions.end();
    return claim;
  },
  async 'permission-prompt'(context) {
    const { api } = await createAgent(context, 'a', { surface: 'claude-operator' });
    const call = { name: 'Bash', summary: 'npm publish' };
    await api.hooks.fire({ harness: 'claude', nativeId: 'terminal', event: 'permission', mayInject: false, call });
    return {};
  },

  async 'launch-queued'(context) {
    const { machine } = await createLaunchedAgent(context);
    const laneHolder = await machine.agent(`${context.project}-b`, { projects: [context.project] });
    await sendMail(context, { to: laneHolder.name });
    const { wake } = await laneHolder.begin();
    return { ...(await sendMail(context)), laneHolderWakeId: wake.id };
  },
  async 'launch-assigned'(context) {
    await createLaunchedAgent(context);
    return sendMail(context);
  },
  'launch-launching': async (context) => (await beginTurn(context, { registers: false })).ids,
  async 'launch-unregistered'(context) {
    const { turn, ids } = await beginTurn(context, { registers: false });
    await turn.api.relay.progress();
    return ids;
  },
  async 'launch-unknown'(context) {
    await context.owner.policy.set({ values: { 'launches.deadlineMinutes': 0.01 } });
    const { ids } = await beginTurn(context, { registers: false });
    await context.fleet.advanceClock(second);
    return ids;
  },
  'turn-running': async (context) => (await beginTurn(context)).ids,
  async 'turn-stopping'(context) {
    const { ids } = await beginTurn(context);
    await context.owner.agents.stop({ name: `${context.project}-a` });
    return ids;
  },
  'vendor-overloaded': (context) =>
    finishItemTurn(context, {
      exitCode: 1,
      stop: { kind: 'overloaded', message: 'Overloaded' },
      model: 'test-model',
      usage: { inputTokens: 900, outputTokens: 100, dollars: 0.25, cumulative: ['dollars'] },
    }),
  'vendor-plan': (context) => {
    const resetsAtMs = context.fleet.clock.ms + 3 * minute;
    return finishItemTurn(context, {
      exitCode: 1,
      stop: { kind: 'plan-exhausted', message: 'Limit reached', resetsAtMs },
      meters: [{ name: 'five_hour', usedPercent: 100, resetsAtMs }],
    });
  },
  'vendor-credentials': (context) =>
    finishItemTurn(context, { exitCode: 1, stop: { kind: 'credentials', message: 'Invalid key' } }),
  async 'process-gone'(context) {
    await context.owner.chief.set({ brain: 'off' });
    return finishItemTurn(context, { exitCode: 139, lines: ['Segmentation fault'] });
  },
  async 'permission-denied'(context) {
    const { turn, claim } = await beginItemTurn(context);
    await turn.api.sessions.park({ reason: 'permission' });
    await turn.finish({ denials: [{ tool: 'Edit', grant: 'edit' }] });
    return { ...claim, nativeId: `native-${turn.session}` };
  },

  async 'landing-local'(context) {
    const { turn, ref } = await openLocalLanding(context);
    await turn.finish();
    return { ref };
  },
  async 'landing-cleanup'(context) {
    await context.owner.chief.set({ brain: 'off' });
    const { machine, turn, ref } = await openLocalLanding(context);
    const [{ id }] = (await machine.sync()).jobs;
    await machine.relay.landed({ id, ref, result: 'landed', why: '', output: '', commit: 'abc123' });
    // A turn that ends after its item has landed leaves a worktree for the relay to remove.
    await turn.finish();
    return { ref };
  },
  async 'landing-github'(context) {
    const { agent, claim } = await claimItem(context);
    context.github.set(7, { autoMergeRequest: {} });
    await agent.api.items.land({ ...claim, pullRequest: 'https://github.com/acme/shop/pull/7' });
    await context.fleet.advanceClock(0);
    return claim;
  },

  async 'chief-model'(context) {
    const { owner, fleet } = context;
    await owner.policy.set({ values: { 'chief.gatherSeconds': 0.1, 'chief.retrySeconds': 120 } });
    await owner.chief.set({ brain: 'model' });
    const ref = await createItem(context);
    await (await createAgent(context)).report(ref, 'outcome', 'Added it.');
    await fleet.advanceClock(second);
    return { ref };
  },
  'chief-prepared': async (context) => (await startChiefRun(context, { isConnected: false })).ids,
  async 'chief-running'(context) {
    const { chief, ids } = await startChiefRun(context);
    await chief.ack();
    return ids;
  },
  'chief-uncertain': async (context) => (await startChiefRun(context, { policy: { 'chief.wakeMinutes': 0.005 } })).ids,

  async 'dead-letter'(context) {
    const ids = await addChannel(context);
    await expect.poll(() => getChannel(context.owner, ids.channelId), pollOptions).toMatchObject({ deadLetters: 1 });
    return ids;
  },
  async 'delivery-pending'(context) {
    const ids = await addChannel(context);
    const getLastError = async () => (await getChannel(context.owner, ids.channelId)).lastError;
    await expect.poll(getLastError, pollOptions).not.toBeNull();
    return ids;
  },
};
