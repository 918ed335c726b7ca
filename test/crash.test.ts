import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import type { Home } from '../src/cli/local/home.ts';
import { getIdentityPid } from '../src/cli/local/process-identity.ts';
import { connect, type Wake } from '../src/http/index.ts';
import { daemonIn } from './cli/local/support.ts';
import { pollOptions } from './support/fleet.ts';
import { install, summaryOf } from './support/installation.ts';
import { type Answer, startReceiver } from './support/web.ts';

function killEverything(home: Home, serverPid: number) {
  for (const pid of [
    serverPid,
    ...[home.postgres, home.temporal].map((directory) => getIdentityPid(daemonIn(directory))),
  ])
    process.kill(pid, 'SIGKILL');
}

test('wakes the next candidate once after all processes are killed during a lease', async () => {
  const { home, watchbill } = install();
  const first = watchbill('up', '--json');
  const before = await summaryOf(first);
  const token = readFileSync(home.tokenFile, 'utf8');
  const owner = connect({ url: before.url, token });
  await owner.policy.set({ values: { 'routing.leaseSeconds': 4 } });
  const agents = [];
  for (const name of ['a', 'b', 'c'])
    agents.push({ ...(await owner.agents.create({ name, role: '' })), wakes: [] as Wake[] });
  await owner.rooms.create({ name: 'lobby', agents: ['a', 'b', 'c'] });
  const [a, b, c] = agents;
  // Connect in order: if the lease expired with c connected and b not yet, it would correctly go to c.
  async function listenAll(url: string) {
    const streams = [];
    for (const { token, wakes } of agents)
      streams.push(await connect({ url, token }).listen((wake) => wakes.push(wake)));
    return streams;
  }

  const early = await listenAll(before.url);
  const { id } = await owner.messages.post({ room: 'lobby', text: 'why is it slow?' });
  await expect.poll(() => a.wakes, pollOptions).toHaveLength(1);
  killEverything(home, before.pid);
  await Promise.all([first, ...early.map((stream) => stream.close())]);

  const { url } = await summaryOf(watchbill('up', '--json'));
  const late = await listenAll(url);
  await expect.poll(() => b.wakes, pollOptions).toHaveLength(1);
  await connect({ url, token: b.token }).messages.post({
    room: 'lobby',
    text: 'an index is missing',
    replyTo: id as string,
  });

  const { election, receipts } = await connect({ url, token }).messages.why();
  expect(election?.state).toBe('served');
  expect(receipts.map(({ agent, state }) => `${agent} ${state}`)).toEqual(['a cancelled', 'b acknowledged']);
  expect([b.wakes.length, c.wakes.length]).toEqual([1, 0]);
  await Promise.all(late.map((stream) => stream.close()));
});

test('delivers a notice after a webhook outage and a restart following SIGKILL', async () => {
  const { home, watchbill, run, sees } = install();
  const first = watchbill('up', '--json');
  const before = await summaryOf(first);
  const down = await startReceiver();
  await down.close();
  expect(await run('status')).toContain('No notice channel');
  await run('channel', 'add', 'webhook', down.url);
  await run('notify', 'The build failed.');
  await sees('status').toContain('last failed with');
  killEverything(home, before.pid);
  await first;

  const { received } = await startReceiver(undefined, down.port);
  await summaryOf(watchbill('up', '--json'));
  await sees('inbox', '--peek', '--json').toContain('"delivered"');
  expect(received.map(({ body }) => JSON.parse(body).text)).toEqual(['The build failed.']);
  expect(await run('inbox')).toContain('The build failed.');
  expect(await run('inbox')).toBe('Nothing needs you.');
}, 120_000);

test('retries a delivery interrupted by SIGKILL with the same webhook id', async () => {
  const { home, watchbill, run, sees } = install();
  const first = watchbill('up', '--json');
  const before = await summaryOf(first);
  const { url, received } = await startReceiver((_, index) => {
    if (index > 0) return {};
    killEverything(home, before.pid);
    return new Promise<Answer>(() => undefined);
  });
  await run('channel', 'add', 'webhook', url);
  await Promise.all([watchbill('notify', 'The build failed.'), first]);

  await summaryOf(watchbill('up', '--json'));
  await expect.poll(() => received, pollOptions).toHaveLength(2);
  const [lost, repeat] = received.map(({ headers, body }) => [headers['webhook-id'], body]);
  expect(repeat).toEqual(lost);
  await sees('inbox', '--peek', '--json').toContain('"delivered"');
}, 120_000);
