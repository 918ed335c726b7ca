import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { Random } from '../../bench/harness/random.ts';
import { callOperation, type Transport } from '../../src/http/call.ts';
import { listenForWakes } from '../../src/http/wake-stream.ts';
import { type Api, withOperations } from '../../src/protocol/api.ts';
import { startReceiver } from '../support/web.ts';
import { claimAndReport, runTurn, type ScriptedAgent } from './agents.ts';
import type { Cluster } from './cluster.ts';
import { createLedger, type Ledger } from './ledger.ts';

/** Every timeout is a few seconds, so that deadlines expire during the faults. */
const policy = {
  'routing.leaseSeconds': 3,
  'routing.answerSeconds': 4,
  'routing.answerMaxMinutes': 10 / 60,
  'routing.burstSeconds': 0.5,
  'mail.ackGraceSeconds': 3,
  'mail.expiryHours': 15 / 3_600,
  'work.accept': 'auto',
  'work.invitationMinutes': 4 / 60,
  'work.attempts': 1_000,
  'sessions.staleHours': 4 / 3_600,
  'downtime.graceMinutes': 2 / 60,
  'notices.backoffSeconds': 0.5,
  'notices.backoffMaxMinutes': 2 / 60,
  'health.overdueSeconds': 5,
  'budget.agentTurnsPerDay': 1e6,
  'budget.projectTurnsPerDay': 1e6,
};

export const teams = { default: ['ada', 'ben', 'cy', 'dee'], limited: ['eve', 'flo'] };

const getCapsPolicy = ({ caps }: Ledger) => ({
  'budget.projectTurnsPerDay': caps.project,
  'budget.agentTurnsPerDay': caps.agent,
});

/** Returns a client that retries each call with the same idempotency key until it gets a response. */
function createRetryingClient(url: string, token: string, ledger: Ledger, testEnd: AbortSignal): Api {
  const transport: Transport = (to, init) => fetch(to, { ...init, signal: AbortSignal.timeout(5_000) });
  return withOperations({}, async (name, input) => {
    const keyed = { ...input, key: randomUUID() };
    for (; ; ledger.retries++) {
      try {
        return await callOperation({ url, token }, transport, name, keyed);
      } catch (error) {
        if (error.code !== 'server_unreachable' && error.code !== 'database_unavailable') throw error;
        await sleep(300);
        testEnd.throwIfAborted();
      }
    }
  });
}

/** Returns the traffic generators, each with its mean interval in ms. `n` makes every text unique. */
function createGenerators(
  owner: Api,
  rivals: ScriptedAgent[],
  ledger: Ledger,
): [number, (n: number, random: Random) => Promise<unknown>][] {
  const postQuestion = async (project: string, text: string, author: string) => {
    const { id } = await owner.messages.post({ project, room: 'lobby', text, author });
    ledger.questions.push({ id, text });
  };
  const sendMail = async (project: string, to: string, text: string) => {
    const { id } = await owner.messages.send({ project, to, text });
    ledger.mail.push({ id, text, to });
  };
  const createItem = async (title: string) => {
    const { ref } = await owner.items.create({ title });
    ledger.items.push({ ref, title });
    return ref;
  };
  const createNotice = async (text: string) => ledger.notices.push({ ...(await owner.notices.create({ text })), text });
  const raiseCaps = () => {
    ledger.caps = { project: ledger.caps.project + 3, agent: ledger.caps.agent + 2 };
    return owner.policy.set({ project: 'limited', values: getCapsPolicy(ledger) });
  };
  const people = ['pat', 'quinn', 'robin', 'sam'];
  return [
    [
      700,
      (n, random) =>
        postQuestion(
          'default',
          `${random.pick(['', '', '', '@ada ', '@all '])}Why is query ${n} slow?`,
          random.pick(people),
        ),
    ],
    [1_500, (n, random) => sendMail('default', random.pick(teams.default), `Is build ${n} green?`)],
    [2_500, (n, random) => postQuestion('limited', `What did trip ${n} cost?`, random.pick(people))],
    [2_500, (n, random) => sendMail('limited', random.pick(teams.limited), `Is bill ${n} paid?`)],
    [2_500, (n) => createItem(`Task ${n}`)],
    // `rivals` race each other and the invited agent. The winner may stay inactive until its claim expires.
    [
      1_500,
      async (n, random) => {
        const ref = await createItem(`Contested task ${n}`);
        await Promise.all(rivals.map((rival) => claimAndReport(rival, ref, random.pick([0, 0, 6_000]))));
      },
    ],
    [2_000, (n) => createNotice(`News ${n}`)],
    [8_000, raiseCaps],
  ];
}

export async function startTraffic({ balancer, ownerToken }: Cluster, seed: number) {
  const url = `http://127.0.0.1:${balancer.port}`;
  const ledger = createLedger();
  const testEnd = new AbortController();
  let isStopping = false;
  const running = new Set<Promise<unknown>>();
  const track = (task: Promise<unknown>) => {
    const tracked = task
      .catch((error) => ledger.unexpectedErrors.push(`${error.code}: ${error.message}`))
      .finally(() => running.delete(tracked));
    running.add(tracked);
    return tracked;
  };
  onTestFinished(() => {
    isStopping = true;
    testEnd.abort();
  });

  const owner = createRetryingClient(url, ownerToken, ledger, testEnd.signal);
  const flakiness = new Random(seed, 'webhook');
  const webhook = await startReceiver(({ body }) => {
    if (!isStopping && flakiness.chance(0.1)) return { status: 503 };
    for (const { id } of JSON.parse(body).notices) ledger.delivered.add(id);
    return {};
  });
  await owner.projects.create({ name: 'limited' });
  await owner.channels.add({ kind: 'webhook', url: webhook.url });
  await owner.policy.set({ values: policy });
  await owner.policy.set({ project: 'limited', values: { ...policy, ...getCapsPolicy(ledger) } });

  const createAgent = async (name: string, options = {}) => {
    const { token } = await owner.agents.create({ name, role: 'Answers anything', ...options });
    const api = createRetryingClient(url, token, ledger, testEnd.signal);
    return { token, name, api, ledger, random: new Random(seed, name), isStopping: () => isStopping };
  };
  for (const [project, names] of Object.entries(teams)) {
    for (const name of names) {
      const agent = await createAgent(name, {
        projects: [project],
        rooms: ['lobby'],
        takesWork: ['cy', 'dee'].includes(name),
      });
      const { close } = await listenForWakes({ url, token: agent.token }, (wake) => void track(runTurn(agent, wake)));
      onTestFinished(close);
    }
  }

  const rivals = [await createAgent('gus'), await createAgent('hal')];
  for (const [index, [intervalMs, generate]] of createGenerators(owner, rivals, ledger).entries()) {
    const random = new Random(seed, `habit ${index}`);
    const repeat = async () => {
      for (let n = 1; !isStopping; n++) {
        await track(generate(n, random));
        if (!isStopping) await sleep(random.between([0, 2 * intervalMs]));
      }
    };
    void repeat();
  }

  return {
    ledger,
    /** Stops the generators. Agents continue to answer. */
    stop() {
      isStopping = true;
    },
    isIdle: () => running.size === 0,
    /** Sends a message to each agent of the default project, and returns the message ids. */
    sendProbes: () =>
      Promise.all(teams.default.map(async (to) => (await owner.messages.send({ to, text: `Still there, ${to}?` })).id)),
  };
}
