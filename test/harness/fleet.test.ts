import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getIdentityPid } from '../../src/cli/local/process-identity.ts';
import { pollOptions } from '../support/fleet.ts';
import { findProcesses } from '../support/sandbox.ts';
import { startReceiver } from '../support/web.ts';
import { createSequentialScript, fail, harnesses, type Step, say, shell, tool } from './support/index.ts';
import { startTeam } from './support/team.ts';

const neverResolves = new Promise<Step>(() => {});

test('routes each room question to one matching agent, which replies', async () => {
  const { run, add, model, owner } = await startTeam(({ harness }) => say(`${harness} says: add an index.`));
  await add('dba', 'claude', '--role', 'Slow database queries', '--room', 'lobby');
  await add('web', 'codex', '--role', 'Pages and CSS', '--room', 'lobby');
  expect(await run('say', 'lobby', 'Why are the queries slow?', '--wait', '40')).toMatch(
    /\ndba: claude says: add an index\.$/,
  );
  expect(await run('say', 'lobby', 'Which CSS breaks the pages?', '--as', 'designer', '--wait', '40')).toMatch(
    /\nweb: codex says/,
  );
  expect(model.requests.map(({ harness }) => harness)).toEqual(['claude', 'codex']);
  expect(model.requests[1].text).toContain('claude says: add an index.');
  expect((await owner.recap.get()).modelUsage).toMatchObject([
    { purpose: 'agent/dba', outputTokens: 10 },
    { purpose: 'agent/web' },
  ]);
  expect(model.blockedHosts).toEqual([]);
});

describe.each(harnesses)('%s', (harness) => {
  test('closes an item that is claimed over MCP, reported and reviewed by a chief, and notifies the owner', async () => {
    const work = createSequentialScript(
      tool('items_claim', { ref: 'WB-1' }),
      tool('items_report', { ref: 'WB-1', fence: 1, kind: 'outcome', text: 'Index added.' }),
      say('Done.'),
    );
    const review = createSequentialScript(
      tool('chief_decide', { run: 1, decisions: [{ obligation: 1, action: 'close' }] }),
      say('Done.'),
    );
    const { run, add, owner } = await startTeam((request) =>
      (request.text.includes('You are the chief') ? review : work)(request),
    );
    const receiver = await startReceiver();
    await run('channel', 'add', 'webhook', receiver.url);
    await run('policy', 'set', 'chief.gatherSeconds', '0.1');
    await add('coder', harness);
    await add('lead', harness);
    await run('chief', 'set', '--agent', 'lead');
    await run('item', 'add', 'Add an index', '--assign', 'coder');
    await expect.poll(async () => (await owner.items.get({ ref: 'WB-1' })).status, pollOptions).toBe('done');
    expect(receiver.received.map(({ body }) => JSON.parse(body).text)).toEqual([
      expect.stringMatching(/coder finished WB-1.*Index added/),
    ]);
  });

  test('includes mail sent mid-turn in the next model request', async () => {
    const { add, model, owner } = await startTeam(() => neverResolves);
    await add('coder', harness);
    model.script = async ({ count }) => {
      if (count > 1) return say('Seen.');
      await owner.messages.send({ to: 'coder', text: 'Use the staging database.' });
      return shell('echo working');
    };
    await owner.messages.send({ to: 'coder', text: 'Start.' });
    expect((await model.request(({ count }) => count === 2)).newText).toContain('Use the staging database.');
    await expect
      .poll(async () => (await owner.notices.list()).notices, pollOptions)
      .toMatchObject([{ text: 'coder writes: Seen.' }]);
    expect((await owner.status.get()).turnsToday).toBe(1);
  });

  test('resumes after an overload, and notifies the owner without resuming after a 401', async () => {
    const { run, add, model, owner } = await startTeam(() => fail('overloaded'));
    const getNoticeTexts = async () => (await owner.notices.list()).notices.map(({ text }) => text);
    await run('policy', 'set', 'vendor.firstRetrySeconds', '2');
    await add('coder', harness);
    await run('send', 'coder', 'Hello.');
    await expect.poll(() => run('session'), pollOptions).toContain('stopped (overloaded)');
    model.script = () => say('Back again.');
    await expect.poll(getNoticeTexts, pollOptions).toEqual(['coder writes: Back again.']);

    model.script = () => fail('unauthorized');
    await run('send', 'coder', 'And now?');
    await expect
      .poll(async () => (await getNoticeTexts())[1], pollOptions)
      .toMatch(/stopped by its provider \(credentials\).*agent resume coder$/);
    expect(await run('session')).toContain('waits for the owner');
    expect(new Set(model.requests.map(({ conversation }) => conversation)).size).toBe(1);
  });

  test('reports "process gone" when the harness is killed', async () => {
    const { run, add, model, home } = await startTeam(() => neverResolves);
    await add('coder', harness);
    await run('send', 'coder', 'Hello.');
    await model.request(() => true);
    const [session] = readdirSync(join(home.root, 'turns'));
    const pid = getIdentityPid(
      JSON.parse(readFileSync(join(home.root, 'turns', session, 'custody.json'), 'utf8')).process,
    );
    // Its other child is the bridge to the sandbox's proxy.
    const childPids = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').trim().split(' ').map(Number);
    for (const sandboxPid of findProcesses('bwrap').filter((each) => childPids.includes(each)))
      process.kill(sandboxPid, 'SIGKILL');
    await expect.poll(() => run('session'), pollOptions).toContain('process gone');
    expect(await run('evidence', 'coder')).toContain('with no exit code');
  });

  test('delivers the reply without a second turn after the server and relay are killed mid-turn', async () => {
    let resolveStep = (_: Step) => {};
    const pendingStep = new Promise<Step>((resolve) => (resolveStep = resolve));
    const team = await startTeam(() => pendingStep);
    await team.add('coder', harness);
    await team.run('send', 'coder', 'Hello.');
    await team.model.request(() => true);
    team.process.kill('SIGKILL');
    await team.process;
    const { owner } = await team.up();
    expect((await owner.sessions.list()).sessions).toMatchObject([{ inTurn: true }]);
    resolveStep(say('Still here.'));
    await expect
      .poll(async () => (await owner.notices.list()).notices, pollOptions)
      .toMatchObject([{ text: 'coder writes: Still here.' }]);
    expect(team.model.requests).toHaveLength(1);
  });
});

test('starts 3 of 10 launches on a machine with 3 lanes, and queues the rest', async () => {
  const { add, model, owner } = await startTeam(() => neverResolves, { WATCHBILL_LANES: '3' });
  for (const harness of harnesses) await add(harness, harness);
  await Promise.all(
    Array.from({ length: 10 }, (_, n) => owner.launches.create({ agent: harnesses[n % 2], text: 'Go.' })),
  );
  const getLaunchStates = async () => (await owner.launches.list()).launches.map(({ state }) => state).sort();
  await expect.poll(() => model.requests.length, pollOptions).toBe(3);
  await expect.poll(getLaunchStates, pollOptions).toEqual([...Array(7).fill('queued'), ...Array(3).fill('succeeded')]);
});
