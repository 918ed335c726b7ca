import type { Api, Wake } from '../../src/protocol/api.ts';
import type { EventStream } from './http.ts';
import type { Product } from './product.ts';
import type { Random } from './random.ts';
import type { TitleGenerator } from './titles.ts';
import { waitUntil } from './wait.ts';

/** The context of one pass through the operations, on a fleet of `buildLiveRowsSql` and `relatedRowsSql`. */
export interface Scenario {
  readonly product: Product;
  readonly agentCount: number;
  /** Makes the names in this scenario unique. */
  readonly tag: string;
  readonly random: Random;
  readonly titleGenerator: TitleGenerator;
  /** A fake server for webhooks and GitHub. */
  readonly receiverUrl: string;
  readonly owner: Api;
  /** `agent` is the token's agent, unless it is a machine's or a turn's. */
  as(token: string, agent?: string): Api;
}

interface ScenarioAgent {
  readonly name: string;
  readonly api: Api;
  readonly stream: EventStream;
  /** Runs `cause` and returns the resulting wake. */
  captureWake(cause: () => Promise<unknown>): Promise<Wake>;
}

const pickId = ({ random }: Scenario, count: number): number => 1 + Math.floor(random.between([0, count]));
const pickAgentName = (scenario: Scenario): string => `agent-${pickId(scenario, scenario.agentCount)}`;

async function createAgent(
  scenario: Scenario,
  nameSuffix: string,
  options: object = {},
  machineToken?: string,
): Promise<ScenarioAgent> {
  const { name, token } = await scenario.owner.agents.create({
    name: `${scenario.tag}-${nameSuffix}`,
    role: scenario.titleGenerator.title(),
    ...options,
  });
  const wakes: Wake[] = [];
  const stream = await scenario.product.http.events<Wake>(
    `/api/v1/wakes?agent=${name}`,
    machineToken ?? token,
    (wake) => wakes.push(wake),
  );
  const captureWake: ScenarioAgent['captureWake'] = async (cause) => {
    wakes.length = 0;
    await cause();
    await waitUntil(`a wake of ${name}`, async () => wakes.length > 0, 2);
    return wakes[0] as Wake;
  };
  return { name, api: scenario.as(token, name), stream, captureWake };
}

async function runMessageOperations(scenario: Scenario, { name, api, captureWake }: ScenarioAgent): Promise<void> {
  const { owner, titleGenerator, tag: room } = scenario;
  await owner.rooms.create({ name: room, agents: [pickAgentName(scenario)] });
  await owner.rooms.update({ name: room, add: [name] });
  await owner.rooms.sync({ name: room, agents: [{ name }] });
  await owner.messages.preview({
    room: `room-${pickId(scenario, scenario.agentCount / 5)}`,
    text: titleGenerator.title(),
  });
  await owner.messages.list({ room: `room-${pickId(scenario, scenario.agentCount / 5)}` });
  const answers = [
    (id: string) => api.messages.reply({ id, text: titleGenerator.title() }),
    (messageId: string) => api.elections.dismiss({ messageId }),
    (messageId: string) => api.elections.pass({ messageId }),
  ];
  for (const [n, answer] of answers.entries()) {
    const wake = await captureWake(() =>
      owner.messages.post({ room, author: `asker-${n}`, text: `${titleGenerator.title()}?` }),
    );
    const messageId = wake.messages.at(-1)?.id ?? '';
    await api.wakes.ack({ id: wake.id });
    await api.messages.get({ id: messageId });
    await answer(messageId);
    await api.turns.end();
    await owner.elections.get({ messageId });
    await owner.messages.why({ messageId });
  }
  const to = pickAgentName(scenario);
  await api.messages.send({ to, text: titleGenerator.title() });
  await owner.mail.resend({ agent: to });
  await owner.mail.withdraw({ agent: to });
  await api.messages.send({ to: 'steering', text: titleGenerator.title() });
  await owner.mail.steering();
}

async function runItemOperations(scenario: Scenario, { name, api }: ScenarioAgent): Promise<void> {
  const { owner, titleGenerator, tag } = scenario;
  await owner.documents.save({ name: tag, body: titleGenerator.title() });
  await api.documents.get({ name: tag });
  const { session } = await api.sessions.start();
  await api.toolCalls.start({ callId: '1', name: 'Bash' });
  await api.toolCalls.finish({ callId: '1' });
  const { ref } = await api.items.create({ title: titleGenerator.title() });
  await owner.items.update({ ref, documents: [tag] });
  await owner.items.import({
    items: [{ title: titleGenerator.title(), after: [ref] }, { title: titleGenerator.title() }],
  });
  await api.items.get({ ref: `WB-${pickId(scenario, 10 * scenario.agentCount)}` });
  const { item: next } = await api.items.next();
  await api.items.release({ ref: next?.ref ?? '', fence: next?.fence });
  const { fence } = await api.items.claim({ ref });
  await api.items.note({ ref, fence, text: titleGenerator.title() });
  const { id } = await api.notices.create({ text: titleGenerator.title(), kind: 'attention', item: ref });
  await owner.notices.answer({ id, text: titleGenerator.title() });
  await owner.notices.read({ ids: [id] });
  await api.items.report({ ref, fence, kind: 'outcome', text: titleGenerator.title() });
  await owner.items.reopen({ ref });
  await owner.items.assign({ ref, agent: name });
  const secondClaim = await api.items.claim({ ref });
  await api.items.land({ ref, fence: secondClaim.fence, pullRequest: `${scenario.receiverUrl}/acme/shop/pull/1` });
  await owner.items.accept({ ref });
  await api.sessions.park({ reason: titleGenerator.title() });
  await api.sessions.end({ session });

  const topic = titleGenerator.title();
  await api.topics.record({ run: tag, topics: [{ name: topic }, { name: titleGenerator.reword(topic) || tag }] });
  await owner.topics.cover({ name: topic });
  await owner.topics.uncover({ name: topic });
  await owner.items.cancel(await owner.topics.promote({ name: topic }).then(({ ref }) => ({ ref })));
}

async function runSupervisionOperations(scenario: Scenario, { api }: ScenarioAgent): Promise<void> {
  const { owner } = scenario;
  await api.seats.take();
  const { findings } = await owner.report.get();
  const id = findings.find(({ kind, actionable }) => kind === 'idle-holder' && actionable)?.id ?? '';
  await api.report.get();
  await api.report.mend({ id });
  await api.report.dismiss({ id: findings.find(({ kind }) => kind === 'overdue-work')?.id ?? '' });
  await api.seats.leave();
  const decisions = [{ obligation: pickId(scenario, scenario.agentCount), action: 'defer' as const, minutes: 600 }];
  await owner.chief.run({ id: (await owner.chief.decide({ decisions })).id });
  await owner.chief.set({ brain: 'rules' });
  await owner.chief.rotate();
  await api.hooks.fire({ harness: 'claude', nativeId: scenario.tag, event: 'prompt', mayInject: true });
  await api.hooks.confirm({ delivery: 'wak_none' });
}

async function runLaunchOperations(scenario: Scenario): Promise<void> {
  const { owner, titleGenerator, tag: machine } = scenario;
  const { token } = await owner.machines.add({ name: machine });
  const { relay } = scenario.as(token);
  const sync = () => relay.sync({ readings: { lanes: 4, freeBytes: 8e9, load: 0.5, cores: 2 } });
  await sync();
  const runner = { surface: 'claude-cli', machine, perItem: true, lands: true };
  const { name: agent, stream, captureWake } = await createAgent(scenario, 'runner', runner, token);
  await owner.launches.preview({ agent });
  const { ref } = await owner.items.create({ title: titleGenerator.title() });
  const { id: wake } = await captureWake(() => owner.items.assign({ ref, agent }));
  const turn = scenario.as((await relay.begin({ wake })).order?.token ?? '');
  await turn.relay.progress({ nativeId: machine });
  const approvalId = (await turn.relay.requestApproval({ kind: 'command', subject: titleGenerator.title() })).id ?? 0;
  await owner.approvals.list();
  await owner.waits.list();
  await owner.approvals.decide({ id: approvalId, decision: 'always' });
  await turn.relay.getApproval({ id: approvalId });
  await owner.approvals.grants();
  await owner.approvals.revoke({ id: approvalId });
  const { fence } = await turn.items.claim({ ref });
  await turn.items.report({ ref, fence, kind: 'outcome', text: titleGenerator.title() });
  await relay.finish({ wake, ending: 'exited', exitCode: 0, nativeId: machine, lines: [titleGenerator.title()] });
  const id = (await sync()).jobs[0]?.id ?? 0;
  await relay.landed({ id, ref, result: 'landed', why: '', output: '', commit: null });
  await owner.evidence.get({ of: agent });
  const { session } = await owner.launches.create({ agent, text: titleGenerator.title() });
  await owner.launches.cancel({
    id: (await owner.launches.list()).launches.find((one) => one.session === session)?.id ?? '',
  });
  await owner.machines.setSurface({ machine, surface: 'claude-cli', disabledFor: titleGenerator.title() });
  await owner.agents.stop({ name: agent });
  await owner.agents.resume({ name: agent });
  stream.close();
}

async function runAdminOperations(
  { owner, tag, titleGenerator, receiverUrl }: Scenario,
  { name, stream }: ScenarioAgent,
): Promise<void> {
  await owner.projects.create({ name: tag });
  await owner.projects.pause();
  await owner.projects.resume();
  await owner.policy.set({ values: { 'routing.leaseSeconds': 90 } });
  const { id } = await owner.channels.add({ project: tag, kind: 'webhook', url: receiverUrl });
  await owner.channels.retry({ id });
  await owner.channels.remove({ id });
  stream.close();
  await owner.tokens.signIn();
  await owner.tokens.revoke({ id: (await owner.tokens.create({ kind: 'agent', name })).id });
  await owner.agents.update({ name, role: titleGenerator.title() });
  await owner.agents.remove({ name });
}

/** Calls the operations that need an input, in an order in which each succeeds. */
export async function runScenario(scenario: Scenario): Promise<void> {
  const agent = await createAgent(scenario, 'worker');
  for (const runOperations of [
    runMessageOperations,
    runItemOperations,
    runSupervisionOperations,
    runLaunchOperations,
    runAdminOperations,
  ])
    await runOperations(scenario, agent);
}
