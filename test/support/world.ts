import pino from 'pino';
import { expect, onTestFinished, vi } from 'vitest';
import { receiveLine } from '../../src/domain/bridges/receive.ts';
import { Tasks } from '../../src/runtime/tasks.ts';
import { type Fleet, second, type useFleet } from './fleet.ts';
import { addMachine } from './machine.ts';
import { type Answer, type Received, startReceiver } from './web.ts';
import { watchTables } from './world-tables.ts';

export type World = Awaited<ReturnType<typeof startWorld>>;
export type Side = Awaited<ReturnType<typeof populate>>;

/** Included in every secret that tests supply, so that one search detects any leak. */
export const chosenSecret = 'hush-hush';

/**
 * Starts an HTTP server with two projects that each have one resource of every kind. Only calls change the state, and
 * `restore` reverts them. Each resource has its side's tag in its name or text.
 */
export async function startWorld(start: ReturnType<typeof useFleet>) {
  const tasks = vi.spyOn(Tasks.prototype, 'run');
  onTestFinished(() => tasks.mockRestore());
  const settle = () => (tasks.mock.contexts.at(-1) as Tasks | undefined)?.finish();

  const receiver = await startReceiver(answerAsAnyService);
  const fleet = await start({ github: { token: chosenSecret, apiUrl: receiver.url } });
  const tables = await watchTables(fleet.options.databaseUrl);
  const theirs = await populate(fleet, 'zebra', receiver.url);
  await settle();
  const theirRows = (await tables.rows()).filter((row) => !row.startsWith('uptime '));
  const ours = await populate(fleet, 'alpha', receiver.url);
  await addBridge(fleet, ours);
  const log: string[] = [];
  const server = await fleet.serve(fleet.engine, { log: pino({}, { write: (line) => void log.push(line) }) });
  await settle();
  await tables.save();
  const savedAtMs = fleet.clock.ms;

  return {
    fleet,
    ours,
    theirs,
    theirRows,
    tables,
    log,
    settle,
    url: server.url,
    receiverUrl: receiver.url,
    tokens: { owner: server.token, ...ours.tokens },

    /** Calls an operation and waits for its post-commit tasks. A string `input` is sent unchanged. */
    async call(token: string | undefined, name: string, input: object | string) {
      const response = await fetch(`${server.url}/api/v1/${name}`, {
        method: 'POST',
        headers: token ? { authorization: `Bearer ${token}` } : {},
        body: typeof input === 'string' ? input : JSON.stringify(input),
        signal: AbortSignal.timeout(30 * second),
      });
      const text = await response.text();
      await settle();
      return { status: response.status, text };
    },

    async restore() {
      await settle();
      await tables.restore();
      fleet.clock.ms = savedAtMs;
    },
  };
}

/** Accepts any webhook, responds as one Telegram bot, and rejects Slack and Discord tokens. */
function answerAsAnyService({ path }: Received): Answer {
  const headers = { 'content-type': 'application/json' };
  if (path.includes('/v10/')) return { status: 401, headers, body: { code: 0, message: '401: Unauthorized' } };
  if (path.endsWith('/auth.test')) return { headers, body: { ok: false, error: 'invalid_auth' } };
  return { headers, body: { ok: true, result: { id: 1, message_id: 1, username: 'the_bot' } } };
}

async function addBridge(fleet: Fleet, { project, room, receiverUrl: apiUrl }: Side) {
  const { bridges } = fleet.owner;
  const { code } = await bridges.connect({
    project,
    room,
    platform: 'telegram',
    token: chosenSecret,
    apiUrl,
    notices: false,
  });
  const [{ id }] = await fleet.sql('select id from watchbill.bots');
  const place = { chatId: '1', threadId: null, messageId: '1', replyToId: null };
  await receiveLine(fleet.engine.context, id, { ...place, userId: '1', isBot: false, text: `pair ${code}` });
  await bridges.allow({ bridge: 'telegram', name: 'guest', userId: '2' });
}

async function populate(fleet: Fleet, tag: string, receiverUrl: string) {
  const { owner } = fleet;
  const project = tag;
  const [room, document, topic, machine] = ['room', 'plan', 'topic', 'box'].map((name) => `${tag}-${name}`);
  await owner.projects.create({ name: project });
  await owner.policy.set({
    project,
    values: { 'report.intervalMinutes': 1_000_000, 'report.staffingMinutes': 1e-9, 'chief.gatherSeconds': 0.001 },
  });
  const agent = await fleet.agent(`${tag}-lead`, { project, role: `${tag} role`, rooms: [room] });
  const peer = await fleet.agent(`${tag}-peer`, { project });
  await owner.agents.create({ project, name: `${tag}-hooked`, role: '', webhook: `${receiverUrl}/${chosenSecret}` });
  await owner.documents.save({ project, name: document, body: `${tag} strategy` });
  await owner.topics.record({ project, run: `${tag} run`, topics: [{ name: topic }] });
  const item = (title: string, more = {}) =>
    fleet.item(`${tag} ${title}`, { project, body: `${tag} body`, documents: [document], ...more });

  const box = await addMachine(fleet, 4, machine);
  const spare = await owner.machines.add({ name: `${tag}-spare` });
  const runner = await box.agent(`${tag}-runner`, { project, perItem: true, lands: true });
  const landing = await item('change to land', { assign: runner.name });
  const work = await runner.begin();
  const { fence } = await work.api.items.claim({ ref: landing });
  await work.api.items.report({ ref: landing, fence, kind: 'outcome', text: `${tag} outcome` });
  await work.finish({ lines: [`${tag} evidence`] });
  await owner.launches.create({ project, agent: runner.name, text: `${tag} private errand` });
  const turn = await runner.begin({ registers: false });
  const requestApproval = async (subject: string) =>
    (await turn.api.relay.requestApproval({ kind: 'command', subject })).id ?? expect.fail('no approval was opened');
  const grant = await requestApproval(`${tag} granted command`);
  await owner.approvals.decide({ id: grant, decision: 'always' });
  const approval = await requestApproval(`${tag} private command`);

  await owner.chief.set({ project, agent: agent.name });
  const reviewed = await item('finished job');
  await peer.report(reviewed, 'outcome', `${tag} outcome`);
  await fleet.advanceClock(5);
  const [run] = (await owner.chief.runs({ project })).runs;

  const held = await agent.claim(await item('held task'));
  await agent.api.seats.take({ document });
  const direct = await owner.messages.send({ project, to: agent.name, text: `${tag} private letter` });
  const { id: wake, session } = agent.lastWake();
  const question = await fleet.say(`@${agent.name} ${tag} private question?`, `${tag}-asker`, { project, room });
  const notice = await agent.api.notices.create({ text: `${tag} private doubt`, kind: 'attention', item: held.ref });
  const open = await item('waiting chore');
  const channel = await owner.channels.add({ project, kind: 'webhook', url: `${receiverUrl}/${chosenSecret}` });
  await fleet.advanceClock(5);
  const { findings } = await owner.report.get({ project });
  const chat = await owner.tokens.create({ project, kind: 'chat', name: `${tag}-site` });

  return {
    tokens: { chat: chat.token, agent: agent.token, turn: turn.token, machine: box.token },
    peerToken: peer.token,
    spareMachine: spare.name,
    receiverUrl,
    ...{ project, room, document, topic, machine, agent: agent.name, peer: peer.name, runner: runner.name },
    ...{ session, wake, direct: direct.id, question: question.id, notice: notice.id, channel: channel.id },
    ...{ held: held.ref, fence: held.fence, open, reviewed, landing, job: (await box.sync()).jobs[0].id },
    ...{
      turnSession: turn.session,
      turnWake: turn.wake.id,
      launch: (await owner.launches.list({ project })).launches.find((one) => one.session === turn.session)?.id,
      tokenId: chat.id,
    },
    approval,
    grant,
    run: run.id,
    obligation: run.obligations[0],
    finding: findings.find(({ items }) => items.includes(open))?.id ?? expect.fail('the open item is no finding'),
  };
}
