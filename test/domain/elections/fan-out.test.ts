import { expect, test } from 'vitest';
import { type Fleet, hour, type TestAgent, useFleet } from '../../support/fleet.ts';

const start = useFleet();

function createNames(agentCount: number): string[] {
  return Array.from({ length: agentCount }, (_, index) => `agent${index}`);
}

function countWakes(agents: readonly TestAgent[]): number {
  return agents.reduce((count, { wakes }) => count + wakes.length, 0);
}

/** Has each woken agent pass, until no agent has a new wake. */
async function passAll(agents: readonly TestAgent[], messageId: string): Promise<void> {
  const passCounts = new Map<TestAgent, number>();
  for (;;) {
    const agent = agents.find((candidate) => candidate.wakes.length > (passCounts.get(candidate) ?? 0));
    if (!agent) return;
    passCounts.set(agent, agent.wakes.length);
    await agent.api.elections.pass({ messageId });
  }
}

async function listNoticeTexts(fleet: Fleet): Promise<string[]> {
  return (await fleet.notices()).map(({ text }) => text);
}

test.each([
  { agentCount: 12, wokenCount: 12 },
  { agentCount: 500, wokenCount: 24 },
])(
  'a question that all $agentCount agents pass costs 24 turns, and then notifies the owner',
  async ({ agentCount, wokenCount }) => {
    const fleet = await start();
    const agents = await fleet.lobby(...createNames(agentCount));
    const { id } = await fleet.say('anyone?');
    await passAll(agents, id);

    expect(countWakes(agents)).toBe(24);
    expect(agents.filter(({ wakes }) => wakes.length > 0)).toHaveLength(wokenCount);
    expect(await listNoticeTexts(fleet)).toEqual([expect.stringContaining('Nobody answered asker')]);
  },
);

test.each([
  ['@all', '@all status?'],
  ['a roll call', 'can everyone check in'],
  ['a list of names', `@${createNames(15).join(' @')} status?`],
])('messages.post of %s wakes 12 agents, available ones first, and names the rest', async (_, text) => {
  const fleet = await start();
  const names = createNames(15);
  const agents = await fleet.lobby(...names);
  await agents[0].disconnect();
  const preview = await fleet.owner.messages.preview({ room: 'lobby', text, author: 'asker' });
  const { id, routing } = await fleet.say(text);

  expect(routing).toMatchObject({ woken: names.slice(1, 13), notWoken: ['agent0', 'agent13', 'agent14'] });
  expect(routing.reason).toContain('routing.agentsPerMessage is 12, so it does not wake agent0, agent13, agent14');
  expect(preview).toMatchObject(routing);
  await passAll(agents, id);
  await fleet.advanceClock(hour);
  expect(countWakes(agents)).toBe(12);
  expect(await listNoticeTexts(fleet)).toEqual([expect.stringContaining('Nobody answered asker')]);
});

test.each([
  ['the router fails', { router: () => Promise.reject(new Error('overloaded')) }],
  ['elections are off', { oneOfUs: false }],
])('messages.post wakes at most routing.agentsPerMessage agents when %s', async (_, options) => {
  const fleet = await start({ ...options, policy: { 'routing.agentsPerMessage': 2 } });
  const agents = await fleet.lobby('a', 'b', 'c');
  expect((await fleet.say('anyone?')).routing).toMatchObject({ mode: 'each', woken: ['a', 'b'], notWoken: ['c'] });
  expect(countWakes(agents)).toBe(2);
});

test('catch-up wakes at most routing.agentsPerMessage agents', async () => {
  const fleet = await start({ policy: { 'routing.agentsPerMessage': 2 } });
  const [holder, ...others] = await fleet.lobby('a', 'b', 'c', 'd', 'e');
  await fleet.owner.rooms.update({ name: 'lobby', catchUp: 'wake' });
  await holder.reply((await fleet.say('anyone?')).id);
  expect(countWakes(others)).toBe(2);
});

test('an agent’s reply that names the whole room wakes at most mail.chainWakes agents', async () => {
  const fleet = await start({ policy: { 'mail.chainWakes': 2 } });
  const [holder, ...others] = await fleet.lobby('a', 'b', 'c', 'd', 'e');
  await holder.reply((await fleet.say('anyone?')).id, '@b @c @d @e do you know?');
  expect(countWakes(others)).toBe(2);
});
