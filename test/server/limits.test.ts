import { expect, onTestFinished, test, vi } from 'vitest';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { startWorld, type World } from '../support/world.ts';

const start = useFleet();

const topics = (count: number) => ({
  run: 'run',
  topics: Array.from({ length: count }, (_, n) => ({ name: `t${n}` })),
});
const nested = (levels: number) => `{"values":{"a":${'['.repeat(levels - 2)}${']'.repeat(levels - 2)}}}`;

async function expectRefused(world: World, name: string, input: object | string, status: number, cause: string) {
  const before = await world.tables.version();
  const reply = await world.call(world.tokens.owner, name, input);
  expect(reply).toEqual({ status, text: expect.stringContaining(cause) });
  expect(await world.tables.version()).toBe(before);
}

test('each size limit accepts its maximum, and rejects one more without a write', async () => {
  const world = await startWorld(start);
  const { project, room } = world.ours;
  const accept = async (name: string, input: object | string) =>
    expect(await world.call(world.tokens.owner, name, input)).toMatchObject({ status: 200 });

  await accept('projects.list', '{}'.padEnd(2 ** 20));
  await expectRefused(world, 'projects.list', '{}'.padEnd(2 ** 20 + 1), 413, '1 MiB');

  const text = 'é'.repeat(2 ** 15);
  await accept('messages.post', { project, room, text });
  await expectRefused(world, 'messages.post', { project, room, text: `${text}.` }, 413, '64 KiB');
  await expectRefused(world, 'messages.send', { project, to: world.ours.agent, text: `${text}.` }, 413, '64 KiB');

  await accept('topics.record', topics(1_000));
  await expectRefused(world, 'topics.record', topics(1_001), 400, 'at most 1000');

  // No operation accepts 32 levels: the 404 shows that the request passed the depth check.
  await expectRefused(world, 'policy.set', nested(32), 404, 'no policy key');
  await expectRefused(world, 'policy.set', nested(33), 400, '32 levels');
  await expectRefused(world, 'policy.set', nested(500_000), 400, '32 levels');
});

test('rooms.create, rooms.update and agents.create enforce the limit of 500 agents per room', async () => {
  const world = await startWorld(start);
  const { owner } = world.fleet;
  const names = Array.from({ length: 501 }, (_, n) => `a${n}`);
  for (const name of names) await owner.agents.create({ name, role: '' });
  expect((await owner.rooms.create({ name: 'hall', agents: names.slice(1) })).agents).toHaveLength(500);

  await expectRefused(world, 'rooms.create', { name: 'other', agents: names }, 400, '500');
  await expectRefused(world, 'rooms.update', { name: 'hall', add: ['a0'] }, 413, '500');
  await expectRefused(world, 'agents.create', { name: 'new', role: '', rooms: ['hall'] }, 413, '500');
});

test('returns 429 to a token over its rate limit until the next second, and not to other tokens', async () => {
  const fleet = await start();
  const { url, token } = await fleet.serve(fleet.engine, { requestsPerSecond: 5 });
  const other = await fleet.owner.tokens.create({ kind: 'owner', name: 'other' });
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const statusFor = async (secret: string) => {
    const response = await fetch(`${url}/api/v1/projects.list`, {
      method: 'POST',
      headers: { authorization: `Bearer ${secret}` },
    });
    await response.text();
    return response.status;
  };

  const statuses = [];
  for (let n = 0; n < 6; n++) statuses.push(await statusFor(token));
  expect(statuses).toEqual([200, 200, 200, 200, 200, 429]);
  expect(await statusFor(other.token)).toBe(200);
  vi.advanceTimersByTime(1_001);
  expect(await statusFor(token)).toBe(200);
});

test.for([
  ['wakes', 16],
  ['changes', 200],
] as const)('the %s stream allows %i connections, and another after one closes', async ([stream, most]) => {
  const fleet = await start();
  const server = await fleet.serve();
  const { token } = stream === 'wakes' ? await fleet.owner.agents.create({ name: 'a', role: '' }) : server;
  const open = () => fetch(`${server.url}/api/v1/${stream}`, { headers: { authorization: `Bearer ${token}` } });

  const streams = await Promise.all(Array.from({ length: most }, open));
  expect(streams.filter(({ ok }) => ok)).toHaveLength(most);
  expect(await (await open()).json()).toMatchObject({ error: { code: 'rate_limited' } });
  await streams[0].body?.cancel();
  await expect.poll(async () => (await open()).status, pollOptions).toBe(200);
});
