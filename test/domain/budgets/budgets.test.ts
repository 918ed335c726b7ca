import { expect, test } from 'vitest';
import type { Usage } from '../../../src/protocol/turn.ts';
import { hour, minute, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const start = useFleet();

const perTurn = (inputTokens: number, dollars = 0): Usage => ({
  inputTokens,
  outputTokens: 0,
  dollars,
  cumulative: [],
});
const cumulative = (inputTokens: number): Usage => ({ ...perTurn(inputTokens), cumulative: ['tokens', 'dollars'] });
const overBudget = { ending: 'over-budget', exitCode: null } as const;

async function startMachine(policy = {}, options = {}) {
  const fleet = await start({ policy });
  const machine = await addMachine(fleet);
  return {
    ...{ fleet, machine, agent: await machine.agent('a', options) },
    send: (text = 'Is it done?', to = 'a') => fleet.owner.messages.send({ to, text }),
    getBookedTokens: async () => Number((await fleet.sql('select sum(tokens) from watchbill.project_turns'))[0].sum),
    listCauses: async () => (await fleet.notices()).map(({ cause }) => cause),
  };
}

test('usage is booked as it streams, and the final report books only the rest', async () => {
  const { fleet, agent, send, getBookedTokens } = await startMachine();
  await send();
  await agent.turn({ usage: cumulative(1_000), text: 'No.' });
  await send();
  const turn = await agent.begin();
  for (const tokenCount of [100, 300, 300, 100]) await turn.api.relay.progress({ usage: perTurn(tokenCount) });
  expect(await getBookedTokens()).toBe(1_300);
  await turn.finish({ usage: cumulative(1_350) });
  expect((await fleet.owner.recap.get()).modelUsage).toMatchObject([{ calls: 2, inputTokens: 1_350 }]);
});

test.each([
  ['include', 100, 1_400],
  ['omit', 100, 1_100],
  ['omit', 500, 1_500],
])('a turn that died is booked once if the next totals %s it (next turn: %i tokens)', async (_, tokenCount, total) => {
  const { agent, send, getBookedTokens } = await startMachine();
  await send();
  await agent.turn({ usage: cumulative(1_000), text: 'No.' });
  await send();
  const dying = await agent.begin();
  await dying.api.relay.progress({ usage: perTurn(300) });
  await dying.finish({ ending: 'lost', exitCode: null });
  await send();
  const next = await agent.begin();
  await next.api.relay.progress({ usage: perTurn(tokenCount) });
  await next.finish({ usage: cumulative(total) });
  expect(await getBookedTokens()).toBe(1_300 + tokenCount);
});

test('a failed turn is booked, and holds the next wake', async () => {
  const { agent, send } = await startMachine({ 'budget.agentDollarsPerDay': 1 });
  await send();
  await agent.turn({ exitCode: 1, usage: perTurn(0, 5) });
  await send();
  expect(agent.wakes).toHaveLength(1);
});

test.each(['is raised', 'resets'])('a turn halts at the cap, and its work goes on when the cap %s', async (how) => {
  const { fleet, agent, send, listCauses } = await startMachine({ 'budget.agentTokensPerDay': 1_000 });
  const ref = await fleet.item('Migrate');
  await send();
  const turn = await agent.begin();
  expect(turn.budget).toEqual({ tokens: 1_000, dollars: null, baseline: null });
  await turn.api.items.claim({ ref });
  expect(await turn.api.relay.progress({ usage: perTurn(999) })).toEqual({ halt: false });
  expect(await turn.api.relay.progress({ usage: perTurn(1_200) })).toEqual({ halt: true });
  await turn.finish({ ...overBudget, usage: perTurn(1_200) });
  await fleet.advanceClock(14 * hour);
  expect(agent.wakes).toHaveLength(1);
  expect(await listCauses()).toEqual(['budget-spent']);

  if (how === 'resets') await fleet.advanceClock(hour);
  else await fleet.owner.policy.set({ values: { 'budget.agentTokensPerDay': 5_000 } });
  expect(agent.getWakeTexts().slice(1)).toEqual([['Is it done?', expect.stringContaining('carry on')]]);
  expect(await fleet.owner.items.get({ ref })).toMatchObject({ holder: 'a', usage: { tokens: 1_200 } });
});

test('a turn that crosses the cap and ends cleanly keeps its answer', async () => {
  const { fleet, machine, agent } = await startMachine({ 'budget.agentTokensPerDay': 10 }, { rooms: ['lobby'] });
  await fleet.say('Is it done?');
  const turn = await agent.begin();
  await turn.api.relay.progress({ usage: perTurn(20) });
  expect((await machine.sync()).turns).toMatchObject([{ halt: false }]);
  await turn.finish({ text: 'Yes.' });
  expect((await fleet.lines()).at(-1)).toMatchObject({ author: 'a', text: 'Yes.' });
});

test('a project’s cap halts its other turns, and keeps a dispatched wake from beginning', async () => {
  const { fleet, machine, agent, send, listCauses } = await startMachine({ 'budget.projectTokensPerDay': 100 });
  const [b, c] = [await machine.agent('b'), await machine.agent('c')];
  for (const name of ['a', 'b', 'c']) await send('Is it done?', name);
  const [first, second] = [await agent.begin(), await b.begin()];
  await first.api.relay.progress({ usage: perTurn(100) });
  expect((await machine.sync()).turns).toContainEqual({ wake: second.wake.id, halt: true });
  expect(await machine.relay.begin({ wake: c.lastWake().id })).toEqual({ order: null });
  await first.finish(overBudget);
  await second.finish({ ending: 'stopped', exitCode: null });
  await fleet.advanceClock(minute);
  expect(await listCauses()).toEqual(['budget-spent']);

  await fleet.owner.policy.set({ values: { 'budget.projectTokensPerDay': 1_000 } });
  for (const each of [agent, b, c]) expect(each.getWakeTexts()).toEqual([['Is it done?'], ['Is it done?']]);
});

test('a message that has used its share waits for the next day, while other mail is delivered', async () => {
  const { fleet, agent, send } = await startMachine({ 'budget.projectTokensPerDay': 1_000 });
  await send('Read everything?');
  const turn = await agent.begin();
  expect(turn.budget.tokens).toBe(500);
  expect(await turn.api.relay.progress({ usage: perTurn(500) })).toEqual({ halt: true });
  await turn.finish(overBudget);
  expect(await fleet.notices()).toMatchObject([{ text: expect.stringContaining('budget.messageSharePercent') }]);
  await send('Hello.');
  await agent.turn();
  await fleet.advanceClock(hour);
  expect((await fleet.owner.report.get()).findings.filter(({ actionable }) => actionable)).toEqual([]);
  await fleet.advanceClock(14 * hour);
  expect(agent.getWakeTexts()).toEqual([['Read everything?'], ['Hello.'], ['Read everything?']]);
});

test('a message’s share covers every agent that it wakes, and the owner is told of the mail that it holds', async () => {
  const { fleet, machine, agent, listCauses } = await startMachine(
    { 'budget.projectTokensPerDay': 1_000 },
    { rooms: ['lobby'] },
  );
  const peer = await machine.agent('b', { rooms: ['lobby'] });
  await fleet.say('Who reads the logs?');
  await agent.turn({ text: 'PASS', usage: perTurn(600) });
  expect(peer.wakes).toEqual([]);
  expect(await listCauses()).toEqual(['budget-spent']);
});

test('work on an item may use the whole of the project’s cap', async () => {
  const { fleet, agent } = await startMachine({ 'budget.projectTokensPerDay': 1_000 });
  await fleet.item('Migrate', { assign: 'a' });
  expect((await agent.begin()).budget.tokens).toBe(1_000);
});

test.each([
  ['an answer', true, 100],
  ['an answer', false, 100],
  ['a higher cap', true, 380],
])('an item at its cap asks the owner, and goes on only after %s (perItem: %s)', async (how, perItem, remaining) => {
  const { fleet, agent } = await startMachine({ 'budget.itemTokens': 100 }, { perItem });
  const ref = await fleet.item('Migrate', { assign: 'a' });
  const turn = await agent.begin();
  await turn.api.items.claim({ ref });
  expect(await turn.api.relay.progress({ usage: perTurn(120) })).toEqual({ halt: true });
  await turn.finish(overBudget);
  expect(await fleet.notices()).toMatchObject([{ item: ref, awaitsAnswer: true }]);
  await fleet.advanceClock(30 * hour);
  expect(agent.wakes).toHaveLength(1);

  if (how === 'an answer') await fleet.owner.notices.answer({ item: ref, text: 'Go on.' });
  else await fleet.owner.policy.set({ values: { 'budget.itemTokens': 500 } });
  expect((await agent.begin()).budget.tokens).toBe(remaining);
  expect(await fleet.owner.items.get({ ref })).toMatchObject({ holder: 'a', blocked: null, usage: { tokens: 120 } });
});
