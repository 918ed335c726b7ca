import { randomInt } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { findProcesses, slowPollOptions, startSandboxFixture } from '../support/sandbox.ts';
import { harnesses, native, say, scriptedUsage, shell } from './support/index.ts';

const startFleet = useFleet();
const start = async (policy = {}) => startSandboxFixture(await startFleet({ timers: 'workflows', policy }));
const tokensPerResponse = scriptedUsage.inputTokens + scriptedUsage.outputTokens;

describe.each(harnesses)('a %s turn', (harness) => {
  test('stops within one response of the token cap, and goes on when the cap is raised', async () => {
    const { fleet, addAgent, runTurn, model, repository } = await start({
      'budget.agentTokensPerDay': 3.5 * tokensPerResponse,
    });
    await addAgent('a', harness, '--allow', 'edit');
    model.script = ({ count }) => shell(`echo ${count} >> log`);
    const getBookedTokens = async () => Number((await fleet.sql('select tokens from watchbill.agents'))[0].tokens);

    const turn = await runTurn('a', () => fleet.owner.messages.send({ to: 'a', text: 'Count for ever.' }));

    expect([turn.ending, await getBookedTokens()]).toEqual(['over-budget', 4 * tokensPerResponse]);
    expect(readFileSync(join(repository, 'log'), 'utf8')).toMatch(/^1\n2\n3\n(4\n)?$/);
    const requestCount = model.requests.length;
    expect(requestCount).toBe(4);

    model.script = () => say('Counted.');
    await runTurn('a', () => fleet.owner.policy.set({ values: { 'budget.agentTokensPerDay': 100_000 } }));

    expect(model.requests.at(-1)).toMatchObject({
      conversation: model.requests[0].conversation,
      newText: expect.stringContaining('Count for ever.'),
    });
    expect(await getBookedTokens()).toBe(5 * tokensPerResponse);
  });

  test('keeps an answer whose own response crosses the cap', async () => {
    const { addAgent, runTurn, listReplies } = await start({ 'budget.agentTokensPerDay': 1 });
    await addAgent('a', harness);

    expect(await runTurn('a')).toMatchObject({ ending: 'exited', exitCode: 0 });
    expect(await listReplies('a')).toEqual(['Done.']);
  });

  test('ends with its servers when the agent is stopped, and continues after a resume', async () => {
    const { fleet, addAgent, runTurn, model, toolsDirectory } = await start();
    const server = `sleep 600.${randomInt(1e9)}`;
    const command = `sh -c '${server} >&- 2>&- & setsid ${server} >&- 2>&- & wait' ${toolsDirectory}`;
    await addAgent('a', harness, '--allow-command', 'sh -c');
    model.script = () => shell(command);
    await fleet.owner.messages.send({ to: 'a', text: 'Serve the shop.' });
    await expect.poll(() => findProcesses(server).length, slowPollOptions).toBeGreaterThanOrEqual(3);

    expect(await runTurn('a', () => fleet.owner.agents.stop({ name: 'a' }))).toMatchObject({ ending: 'stopped' });
    expect(findProcesses(server)).toEqual([]);

    model.script = () => say('Served.');
    await runTurn('a', () => fleet.owner.agents.resume({ name: 'a' }));
    expect(model.requests.at(-1)).toMatchObject({
      conversation: model.requests[0].conversation,
      newText: expect.stringContaining('Serve the shop.'),
    });
  });
});

test('a Claude Code turn stops within one response of a dollar cap', async () => {
  const { fleet, addAgent, runTurn, model } = await start();
  await addAgent('a', 'claude');
  await runTurn('a');
  const getBookedDollars = async () => Number((await fleet.sql('select dollars from watchbill.agents'))[0].dollars);
  const dollarsPerResponse = await getBookedDollars();
  await fleet.owner.policy.set({ values: { 'budget.agentDollarsPerDay': 3.5 * dollarsPerResponse } });
  model.script = () => shell('ls');

  expect(await runTurn('a')).toMatchObject({ ending: 'over-budget' });

  expect(model.requests).toHaveLength(4);
  expect((await getBookedDollars()) / dollarsPerResponse).toBeCloseTo(4);
});

test.each(['on', 'off'])(
  'with --sandbox %s, Claude Code’s answer is posted although a background server runs',
  async (sandbox) => {
    const { addAgent, runTurn, model, listReplies } = await start();
    await addAgent('a', 'claude', '--sandbox', sandbox, '--allow-command', 'sleep');
    const server = `sleep 600.${randomInt(1e9)}`;
    model.script = async ({ count }) => {
      if (count === 1) return native('Bash', { command: server, run_in_background: true });
      if (count === 2) await expect.poll(() => findProcesses(server), slowPollOptions).not.toEqual([]);
      return say(count === 2 ? 'The server is up.' : 'A task has ended.');
    };

    expect(await runTurn('a')).toMatchObject({ ending: 'exited', exitCode: 0 });

    expect([await listReplies('a'), findProcesses(server)]).toEqual([['The server is up.'], []]);
  },
);
