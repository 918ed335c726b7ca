import { chooseDecisions } from './chief.ts';
import { type Agent, type AgentSpecification, machineName, roomNames, type Turn } from './fleet.ts';
import { NoCandidateError, type Random } from './random.ts';
import type { Api, Mail, Wake } from './system.ts';
import { OperationError, type World } from './world.ts';

type Response = 'reply' | 'decline' | 'omit-reply' | 'hang' | 'crash' | 'ignore';

const responsesByBehavior: Readonly<Record<Agent['behavior'], readonly Response[]>> = {
  prompt: ['reply', 'reply', 'reply', 'reply', 'decline'],
  repeating: ['reply', 'reply', 'decline'],
  slow: ['reply', 'reply', 'decline', 'omit-reply', 'hang'],
  silent: ['ignore', 'ignore', 'hang', 'omit-reply'],
  crashing: ['crash', 'crash', 'hang', 'reply'],
};

/** Awaits `work`, and returns undefined if an operation was refused or there was no entity to address. */
export async function ignoreRefusal<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof OperationError || error instanceof NoCandidateError) return undefined;
    throw error;
  }
}

export async function createAgent(world: World, specification: AgentSpecification): Promise<void> {
  const { name, transport, projects, takesWork, perItem, lands } = specification;
  const { token } = await world.owner.agents.create({
    name,
    role: `Role of ${name}`,
    projects,
    takesWork,
    ...(transport === 'webhook' && { webhook: `${world.url}/agents/${name}` }),
    ...(transport === 'operator' && { surface: 'claude-operator' }),
    ...(transport === 'launched' && { surface: 'claude-cli', machine: machineName, perItem, lands }),
  });
  const agent = { ...structuredClone(specification), token, isOnline: false, inbox: [] };
  world.fleet.agents.push(agent);
  await world.connectAgent(agent);
}

export function joinRooms(world: World, { name, projects }: AgentSpecification): Promise<unknown> {
  return world.owner.rooms.update({ project: projects[0], name: roomNames[projects[0] ?? 'default'], add: [name] });
}

function chooseResponse(world: World, agent: Agent, random: Random): Response {
  return world.hasFaults ? random.pickOne(responsesByBehavior[agent.behavior]) : 'reply';
}

/** Processes the oldest wake in the agent's inbox according to its behavior. */
export async function processWake(world: World, agent: Agent, random: Random): Promise<void> {
  const wake = agent.inbox.shift();
  if (!wake) return;
  const response = chooseResponse(world, agent, random);
  if (response === 'ignore') return;
  if (agent.transport === 'launched') return runLaunchedTurn(world, agent, wake, response, random);

  const client = world.getAgentClient(agent);
  const { status } = await client.wakes.ack({ id: wake.id });
  if (agent.behavior === 'repeating') await client.wakes.ack({ id: wake.id });
  if (status === 'withdrawn' || response === 'hang') return;
  await respondToMail(world, agent, client, wake, response, random);
  await client.turns.end({ wake: wake.id, session: wake.session, outcome: response === 'crash' ? 'error' : 'ended' });
}

async function respondToMail(
  world: World,
  agent: Agent,
  client: Api,
  { messages, session }: { messages: readonly Mail[]; session?: string },
  response: Response,
  random: Random,
): Promise<void> {
  if (response !== 'reply' && response !== 'decline') return;
  const respond = async ({ id, from, room, text, item, expectsReply }: Mail): Promise<unknown> => {
    const promptData = /^\{"run":.*$/m.exec(text)?.[0];
    if (from === 'system' && promptData)
      return client.chief.decide(chooseDecisions(promptData, random, world.hasFaults));
    if (from === 'system')
      return item && response === 'reply' && workOnItem(world, agent, client, item, session, random);
    if (response === 'decline' && room !== null)
      return client.elections[random.pickOne(['pass', 'pass', 'dismiss'])]({ messageId: id });
    if (!expectsReply && (room === null || from !== 'person')) return;
    const reply = { id, session, text: world.createText('.', random.nextBoolean(0.1) ? 3_000 : 0) };
    await client.messages.reply(reply);
    return agent.behavior === 'repeating' && world.hasFaults && client.messages.reply(reply);
  };
  for (const message of messages) await ignoreRefusal(respond(message));
}

async function workOnItem(
  world: World,
  agent: Agent,
  client: Api,
  ref: string,
  session: string | undefined,
  random: Random,
): Promise<void> {
  const { fence } = await client.items.claim({ ref, session });
  world.fleet.claims.push({ agentName: agent.name, ref, fence, session });
  const kind = world.hasFaults ? random.pickOne(['outcome', 'blocked', undefined]) : 'outcome';
  if (kind) await client.items.report({ ref, fence, kind, text: world.createText(kind === 'blocked' ? '?' : '.') });
}

export async function runLaunchedTurn(
  world: World,
  agent: Agent,
  wake: Wake,
  response: Response,
  random: Random,
): Promise<void> {
  const { order } = await getRelayClient(world).begin({ wake: wake.id });
  if (!order) return;
  const isRegistering = (response !== 'crash' && response !== 'hang') || random.nextBoolean();
  const nativeId = isRegistering ? `native-${wake.session}` : order.nativeId;
  const turn = { agentName: agent.name, wake: order.wake, token: order.token, nativeId, tokenCount: 0 };
  world.fleet.turns = [...world.fleet.turns.filter(({ wake: { id } }) => id !== wake.id), turn];
  const client = world.createClient(agent.name, order.token);
  await ignoreRefusal(client.relay.progress(isRegistering && nativeId ? { nativeId } : {}));
  if (response === 'hang') return;
  if (response === 'crash') {
    const kind = random.pickOne([undefined, undefined, 'overloaded', 'plan-exhausted', 'credentials']);
    return finishTurn(world, turn, { exitCode: 1, stop: kind && { kind, message: 'Simulated provider error.' } });
  }
  const usesFinalText =
    response === 'reply' && order.prompt.includes('final text is your reply') && random.nextBoolean();
  if (!usesFinalText) await respondToMail(world, agent, client, order.wake, response, random);
  await finishTurn(world, turn, usesFinalText ? { text: world.createText('.') } : {});
}

export function getRelayClient(world: World): Api['relay'] {
  if (world.fleet.relayState !== 'up') throw new NoCandidateError();
  return world.createClient(machineName, world.fleet.machineToken).relay;
}

export async function finishTurn(
  world: World,
  { wake, nativeId, tokenCount }: Turn,
  report: Partial<Parameters<Api['relay']['finish']>[0]>,
): Promise<void> {
  const relay = getRelayClient(world);
  world.fleet.turns = world.fleet.turns.filter((turn) => turn.wake.id !== wake.id);
  const usage = { inputTokens: tokenCount + 100, outputTokens: 10, dollars: 0.01, cumulative: [] };
  await relay.finish({ wake: wake.id, ending: 'exited', exitCode: 0, nativeId, lines: [], usage, ...report });
}

/** Does what a relay does on each poll: ends halted turns, reports turns that it does not run, and runs its jobs. */
export async function synchronizeRelay(world: World, random: Random): Promise<void> {
  const relay = getRelayClient(world);
  const { turns, jobs } = await relay.sync({
    readings: { lanes: world.fleet.laneCount, freeBytes: 8e9, load: 0.5, cores: 2 },
  });
  for (const { wake, halt } of turns) {
    const turn = world.fleet.turns.find((running) => running.wake.id === wake);
    if (!turn) await relay.finish({ wake, ending: 'lost', exitCode: null, nativeId: null, lines: [] });
    else if (halt) await finishTurn(world, turn, { ending: 'stopped', exitCode: null });
  }
  for (const { id, ref, action } of jobs) {
    const landingResult = world.hasFaults ? random.pickOne(['landed', 'failed', 'held']) : 'landed';
    const result = action === 'tidy' ? 'tidied' : landingResult;
    const commit = result === 'landed' ? 'b'.repeat(40) : null;
    await relay.landed({ id, ref, result, why: 'Simulated check.', output: '', commit });
  }
}

type HookEvent = Parameters<Api['hooks']['fire']>[0]['event'];

/** Fires one hook of a session that a person started, and responds to the mail that the reply injects. */
export async function fireHook(world: World, agent: Agent, event: HookEvent, random: Random): Promise<void> {
  const client = world.getAgentClient(agent);
  const { context, delivery } = await client.hooks.fire({
    harness: 'claude',
    nativeId: `terminal-${agent.name}`,
    event,
    mayInject: true,
    call: { id: 'call-1', name: 'Bash', summary: 'ls' },
  });
  const response = chooseResponse(world, agent, random);
  if (context === null || delivery === null || response === 'ignore') return;
  await client.hooks.confirm({ delivery });
  const messages: Mail[] = [];
  for (const [, id = ''] of context.matchAll(/^(?:\{"id":"|Watchbill says \()(msg_\w+)/gm))
    messages.push(await client.messages.get({ id }));
  world.oracle.observeMail(agent.name, messages);
  await respondToMail(world, agent, client, { messages }, response, random);
}

/** Lets each agent that does not wait for a step process its inbox. Returns whether any had a wake. */
export async function runResponsiveAgents(world: World, random: Random): Promise<boolean> {
  const agents = world.fleet.agents.filter(
    ({ behavior, inbox }) => inbox.length > 0 && (!world.hasFaults || behavior !== 'slow'),
  );
  for (const agent of agents) await ignoreRefusal(processWake(world, agent, random));
  return agents.length > 0;
}
