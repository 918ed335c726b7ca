import { questions, titles } from './agent-profiles.ts';
import type { DemoContext } from './context.ts';

const leaseSeconds = 3;
const idleSeconds = 2;

export const fastChiefPolicy = { 'report.intervalMinutes': 0.5 / 60, 'chief.gatherSeconds': 0.3 } as const;

export async function runScenarios(context: DemoContext): Promise<void> {
  for (const runScenario of [
    runElectionScenario,
    runTakeoverScenario,
    runStallScenario,
    runCrashScenario,
    runTopicScenario,
  ])
    await runScenario(context);
}

async function runElectionScenario(context: DemoContext): Promise<void> {
  const { narrator, owner } = context;
  await narrator.beginScenario('election', '1. Nine agents share a room. You ask one question.');
  const id = await context.ask('lobby', questions.slowQuery);
  const { answer, reason } = await context.waitForAnswer(id);
  await narrator.check(
    'Only dba was woken, because its role fits the question.',
    { woken: context.listWokenAgents(id), answeredBy: answer?.author, reason },
    (actual) => actual.woken.join() === 'dba' && actual.answeredBy === 'dba' && actual.reason?.includes('role fits'),
  );
  const [{ turnsToday }, { agents }] = await Promise.all([owner.status.get(), owner.agents.list()]);
  await narrator.check(
    'That cost 1 model turn. Waking the room costs 9, so 8 were saved.',
    { turns: turnsToday, agents: agents.length },
    (actual) => actual.turns === 1 && actual.agents === 9,
  );
}

async function runTakeoverScenario(context: DemoContext): Promise<void> {
  const { narrator, agents } = context;
  await narrator.beginScenario('takeover', '2. The right agent, ops, has hung. It still looks connected.');
  await context.setTimers({ 'routing.leaseSeconds': leaseSeconds });
  const recover = agents.ops.hang();
  const id = await context.ask('incidents', questions.failedDeploy);
  await narrator.waitAndCheck(
    `ops was woken, with ${leaseSeconds} s to take it up (normally 90).`,
    () => context.listWokenAgents(id),
    (woken) => woken.includes('ops'),
  );
  const { answer, election } = await context.waitForAnswer(id);
  await narrator.check(
    'Its lease ran out, and the next in line answered. You asked once.',
    { lineup: election?.lineup, answeredBy: answer?.author },
    (actual) => actual.lineup?.join() === 'ops,release' && actual.answeredBy === 'release',
  );
  recover();
  await narrator.waitAndCheck(
    'ops came back and was told to stand down, so there is no second answer.',
    () => agents.ops.lastAck,
    (status) => status === 'withdrawn',
  );
}

async function runStallScenario(context: DemoContext): Promise<void> {
  const { narrator, owner, agents, webhook } = context;
  await narrator.beginScenario('stall', '3. A worker takes a task and stalls. Nothing fails, so nothing is logged.');
  await context.setTimers({ ...fastChiefPolicy, 'report.idleMinutes': idleSeconds / 60 });
  const { ref } = await owner.items.create({ title: titles.stalls, assign: 'backend' });
  const getItem = () => owner.items.get({ ref });
  await narrator.waitAndCheck(`backend claimed ${ref} "${titles.stalls}".`, getItem, ({ fence }) => fence > 0);
  // Check the obligation, because the finding disappears as soon as it is mended.
  await narrator.waitAndCheck(
    `The fleet report found it idle after ${idleSeconds} s (normally 20 min).`,
    () => owner.obligations.list(),
    ({ obligations }) => obligations.some(({ kind, items }) => kind === 'idle-holder' && items.includes(ref)),
  );
  await narrator.waitAndCheck(
    'The chief, which follows rules and needs no model, nudged it.',
    async () => ({ runs: (await owner.chief.runs()).runs, wakes: agents.backend.wakes.length }),
    ({ runs, wakes }) =>
      wakes > 1 && runs.some((run) => run.brain === 'rules' && run.decisions[0]?.action === 'resend'),
  );
  const { notes } = await narrator.waitUntil('backend reports.', getItem, ({ status }) => status === 'in-review');
  await narrator.printQuote('backend', notes.findLast(({ kind }) => kind === 'outcome')?.text ?? '');
  await context.setTimers({});
  await narrator.waitAndCheck(
    `${ref} is ready for review. That is the only notice that you got.`,
    () => webhook.deliveries,
    ([first, ...others]) => first?.text.includes(ref) && others.length === 0,
  );
}

async function runCrashScenario(context: DemoContext): Promise<void> {
  const { narrator, owner, server, webhook } = context;
  await narrator.beginScenario('crash', '4. An agent needs your decision, and your webhook is down.');
  webhook.isDown = true;
  const { ref } = await owner.items.create({ title: titles.asks, assign: 'dba' });
  const attempts = () => webhook.deliveries.filter(({ text }) => text.includes(ref));
  await narrator.waitAndCheck(
    'The webhook answered 503, so the notice waits for a retry.',
    async () => (await owner.channels.list()).channels[0],
    (channel) => channel?.waiting === 1 && channel.lastError?.includes('503'),
  );
  await narrator.printStep('Then things get worse.');
  await narrator.printQuote('shell', `kill -9 ${server.summary.pid}`);
  // The kill occurs during the 5 s backoff. An interrupted attempt would be retried only after 12 s.
  await server.kill();
  await narrator.check(
    'The server is dead, with the notice undelivered.',
    { status: await owner.status.get().catch(({ code }) => code), attempts: attempts() },
    (actual) => actual.status === 'server_unreachable' && !actual.attempts.some(({ isAccepted }) => isAccepted),
  );
  await narrator.printStep('Starting it again, and the webhook too…');
  webhook.isDown = false;
  await server.start();
  const actual = await narrator.waitUntil('The notice arrives.', attempts, (all) => all.at(-1)?.isAccepted);
  await narrator.printQuote('webhook', actual.at(-1)?.text ?? '');
  await narrator.check(
    'The notice arrived, once, under the id that it had before the crash.',
    attempts(),
    (all) => all.filter(({ isAccepted }) => isAccepted).length === 1 && new Set(all.map(({ id }) => id)).size === 1,
  );
  await narrator.waitAndCheck(
    'All nine agents reconnected by themselves.',
    async () => (await owner.status.get()).agents,
    ({ free }) => free === 9,
  );
}

async function runTopicScenario({ narrator, owner, agents }: DemoContext): Promise<void> {
  const [first, again] = ['Speeding up slow checkout queries', 'How to speed up a slow checkout query'];
  await narrator.beginScenario('topics', '5. An agent looks for things to write about, and forgets between runs.');
  await agents.docs.api.topics.record({ run: 'first', topics: [{ name: first, domain: 'databases' }] });
  await narrator.printQuote('run 1', first);
  await owner.topics.cover({ name: first });
  await narrator.printStep('You mark that as covered.');
  const { topics } = await agents.docs.api.topics.record({
    run: 'second',
    topics: [{ name: again, domain: 'databases' }],
  });
  await narrator.printQuote('run 2', again);
  await narrator.check(
    'Other words, same topic: the agent learns that it is covered already.',
    topics[0],
    (topic) => topic?.times === 2 && topic.covered && topic.match?.grade === 'same',
  );
}
