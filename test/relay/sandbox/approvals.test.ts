import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useFleet } from '../../support/fleet.ts';
import { getAcpRun, slowPollOptions, startSandboxFixture, writeFiles } from '../../support/sandbox.ts';

const startFleet = useFleet();
const start = async (policy = {}, options = {}) =>
  startSandboxFixture(await startFleet({ timers: 'workflows', policy }), options);
const askToRun = (command: string) => ({
  ask: { toolCallId: command, kind: 'execute', title: 'Run', rawInput: { command } },
});

test('an approval suspends the turn’s time limit, and reaches a turn whose relay was restarted', async () => {
  const { fleet, addAgent, ask, waitForApproval, listReplies, getRelay, startRelay } = await start({
    'sessions.turnHours': 6 / 3_600,
  });
  await addAgent('a', 'acp', '--run', getAcpRun({ steps: [askToRun('make deploy')] }));
  await ask('a');
  const { id, at, subject } = await waitForApproval();
  getRelay().process.kill('SIGKILL');
  await getRelay().process;
  await startRelay();
  await expect.poll(() => Date.now() - Date.parse(at), slowPollOptions).toBeGreaterThan(6_000);

  await fleet.owner.approvals.decide({ id, decision: 'once' });

  expect(subject).toBe('make deploy');
  await expect.poll(() => listReplies('a'), slowPollOptions).toEqual(['allow_once']);
});

test('an ACP agent is told the owner’s reason in a second prompt of the same turn', async () => {
  const { fleet, addAgent, ask, runTurn, waitForApproval } = await start();
  await addAgent('a', 'acp', '--run', getAcpRun({ steps: [{ ...askToRun('make deploy'), once: true }] }));

  const turn = await runTurn('a', async () => {
    await ask('a');
    await fleet.owner.approvals.decide({
      id: (await waitForApproval()).id,
      decision: 'deny',
      reason: 'Not on Fridays.',
    });
  });

  expect(turn.lines.at(-1)).toMatch(/session\/prompt.*make deploy.*Not on Fridays/);
});

test('a blocked host waits for the owner, once for each turn', async () => {
  const { fleet, addAgent, ask, runScript, waitForApproval, model } = await start();
  await addAgent('a', 'acp');
  const fetchStatus = (host: string) => `node -e 'fetch("http://${host}/").then((r) => console.log(r.status))'`;
  const subjects: string[] = [];

  const output = await runScript(
    'a',
    ['tides.test', 'tides.test', 'other.test', 'other.test'].map(fetchStatus).join('\n'),
    async () => {
      await ask('a');
      for (const decision of ['once', 'deny'] as const) {
        const { id, subject } = await waitForApproval();
        subjects.push(subject);
        await fleet.owner.approvals.decide({ id, decision });
      }
    },
  );

  expect(subjects).toEqual(['tides.test:80', 'other.test:80']);
  // The scripted model is the user's own proxy, and answers 404 to what the sandbox lets through.
  expect([output, model.blockedHosts]).toEqual(['404\n404\n403\n403\n', ['tides.test', 'tides.test']]);
});

test('a path that is always allowed becomes readable, and is from the start of the next turn', async () => {
  const { fleet, addAgent, ask, runTurn, waitForApproval, user, listReplies } = await start();
  writeFiles(user.home, { 'notes/tide.txt': 'noon', 'notes/diary.txt': 'private' });
  const steps = [
    { ask: { toolCallId: 'c1', kind: 'read', locations: [{ path: join(user.home, 'notes/tide.txt') }] } },
    { run: `cat ${user.home}/no?es/*` },
  ];
  // In a file, since a path in the command itself would be readable.
  writeFiles(user.home, { 'shop/script.json': JSON.stringify({ steps }) });
  await addAgent('a', 'acp', '--run', getAcpRun({}).replace("'{}'", '"$(cat script.json)"'));

  await runTurn('a', async () => {
    await ask('a');
    await fleet.owner.approvals.decide({ id: (await waitForApproval()).id, decision: 'always' });
  });
  const secondTurn = await runTurn('a');

  expect(await listReplies('a')).toEqual(['allow_oncenoon', 'allow_oncenoon']);
  expect(secondTurn.lines.filter((line) => line.includes('session/prompt'))).toHaveLength(1);
});

test.each([
  ['no trust.toml', '', 0],
  ['a trust.toml that names another command', 'commands = ["make test"]', 0],
  ['a trust.toml that names another harness', 'commands = ["*"]\nharnesses = ["claude"]', 0],
  ['a trust.toml that names the command', 'commands = ["make"]', 1],
])('a remote relay with %s opens that many approvals', async (_, trust, approvalCount) => {
  const { fleet, addAgent, runTurn, listReplies } = await start({ 'approvals.timeoutMinutes': 0.005 }, { trust });
  await addAgent('a', 'acp', '--run', getAcpRun({ steps: [askToRun('make deploy')] }));

  await runTurn('a');

  expect(await listReplies('a')).toEqual(['reject_once']);
  expect((await fleet.owner.approvals.list()).approvals).toHaveLength(approvalCount);
});

test('an ACP agent that streams usage past a cap is stopped, and what it reported is booked', async () => {
  const { fleet, addAgent, runTurn, repository } = await start({ 'budget.agentDollarsPerDay': 1 });
  const spend = (amount: number) => ({
    update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } },
  });
  await addAgent(
    'a',
    'acp',
    '--allow',
    'edit',
    '--run',
    getAcpRun({ steps: [spend(0.5), spend(5), { run: 'sleep 5; touch late' }, { hang: true }] }),
  );

  expect(await runTurn('a')).toMatchObject({ ending: 'over-budget' });

  expect(Number((await fleet.sql('select dollars from watchbill.agents'))[0].dollars)).toBe(5);
  expect(existsSync(join(repository, 'late'))).toBe(false);
});
