import { describe, expect, test } from 'vitest';
import { runUpkeep } from '../../../src/domain/upkeep/upkeep.ts';
import { type Fleet, hour, minute, pollOptions, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';
import { startReceiver } from '../../support/web.ts';

const start = useFleet();

async function listNoticeCauses(fleet: Fleet, messageId: string) {
  return (await fleet.notices()).filter(({ text }) => text.includes(messageId)).map(({ cause }) => cause);
}

describe('an acknowledged direct question with no reply is reported to the owner', () => {
  test.each([
    ['ends its turn', ({ agent }) => agent.api.turns.end({})],
    ['hangs', ({ fleet }) => fleet.advanceClock(hour)],
    ['is removed', ({ fleet }) => fleet.owner.agents.remove({ name: 'a' })],
    ['ends its session', ({ agent }) => agent.api.sessions.end({ session: agent.lastWake().session })],
  ])('when its agent %s', async (_, act) => {
    const fleet = await start();
    const agent = await fleet.agent('a');
    const { id } = await fleet.owner.messages.send({ to: 'a', text: 'Is the deploy done?' });
    await agent.ack();
    await act({ fleet, agent });

    expect(await listNoticeCauses(fleet, id)).toEqual(['mail-unanswered']);
  });

  test('when its agent’s harness is changed during the turn', async () => {
    const fleet = await start();
    const agent = await (await addMachine(fleet)).agent('a');
    const { id } = await fleet.owner.messages.send({ to: 'a', text: 'Is the deploy done?' });
    await agent.begin();
    await fleet.owner.agents.update({ name: 'a', surface: 'codex-cli', machine: 'box' });

    expect(await listNoticeCauses(fleet, id)).toEqual(['mail-unanswered']);
  });
});

test('mail that a webhook accepted and its agent never acknowledged expires, and the sender is notified', async () => {
  const fleet = await start();
  await fleet.owner.agents.create({ name: 'a', role: '', webhook: (await startReceiver()).url });
  const { id } = await fleet.owner.messages.send({ to: 'a', text: 'Is the deploy done?' });
  const getReceiptState = async () => (await fleet.owner.messages.why({ messageId: id })).receipts[0].state;
  await expect.poll(getReceiptState, pollOptions).toBe('injected');
  await fleet.advanceClock(25 * hour);

  expect([await getReceiptState(), await listNoticeCauses(fleet, id)]).toEqual(['expired', ['mail-undelivered']]);
});

test('messages.send that races sessions.end is delivered, refused or reported, and sends no empty wake', async () => {
  const fleet = await start();
  const agent = await fleet.agent('a');
  for (let round = 0; round < 20; round++) {
    const { session } = await agent.api.sessions.start({});
    const end = () => fleet.owner.sessions.end({ session });
    const send = () => fleet.owner.messages.send({ to: session, text: 'Still there?' });
    const results = await Promise.allSettled(round % 2 ? [end(), send()].reverse() : [send(), end()]);
    const [sent] = results;
    if (sent.status === 'fulfilled') expect(await listNoticeCauses(fleet, sent.value.id)).toEqual(['mail-undelivered']);
    else expect(sent.reason.code).toMatch(/conflict|not_found/);
  }
  await fleet.advanceClock(minute);

  expect(agent.wakes.filter(({ messages }) => messages.length === 0)).toEqual([]);
  expect((await fleet.owner.waits.list()).waits).toEqual([]);
});

test('a large backlog reaches a reconnecting agent in order, in wakes of bounded size', async () => {
  const fleet = await start();
  const agent = await fleet.agent('a');
  await agent.disconnect();
  const sentIds = [];
  for (let index = 0; index < 160; index++)
    sentIds.push((await fleet.owner.messages.send({ to: 'a', text: 'x'.repeat(63_000) })).id);
  await agent.connect();
  expect(agent.wakes).toHaveLength(1);
  for (const wake of agent.wakes) {
    expect(JSON.stringify(wake).length).toBeLessThan(9 * 2 ** 20);
    await agent.ack(wake);
    await agent.api.turns.end({});
  }

  expect(agent.wakes.flatMap(({ messages }) => messages.map(({ id }) => id))).toEqual(sentIds);
});

test('a stop hook holds mail whose own project has spent its turn budget', async () => {
  const fleet = await start();
  await fleet.owner.projects.create({ name: 'second' });
  await fleet.owner.policy.set({ project: 'second', values: { 'budget.projectTurnsPerDay': 1 } });
  const other = await fleet.agent('other', { projects: ['second'] });
  await fleet.owner.messages.send({ project: 'second', to: other.name, text: 'Spend the budget' });
  const operator = await fleet.agent('me', { surface: 'claude-operator', projects: ['default', 'second'] });
  const fire = (event) => operator.api.hooks.fire({ harness: 'claude', nativeId: 'n1', event, mayInject: true });
  await fire('prompt');
  const { id } = await fleet.owner.messages.send({ project: 'second', to: 'me', text: 'Held' });

  expect(await fire('stop')).toEqual({ context: null, delivery: null });
  expect((await fleet.owner.messages.why({ project: 'second', messageId: id })).receipts[0].state).toBe('pending');
});

describe('text that an agent wrote to the owner', () => {
  test('is stored untruncated in its notice', async () => {
    const fleet = await start();
    const text = `${'word '.repeat(600)}end`;
    await (await fleet.agent('a')).api.messages.send({ to: 'owner', text });

    expect(await fleet.notices()).toMatchObject([{ text: expect.stringContaining(text) }]);
  });

  test('is retained after keep.recordsHours', async () => {
    const fleet = await start({ policy: { 'keep.recordsHours': 1 } });
    await (await fleet.agent('a')).api.notices.create({ text: 'My findings' });
    await fleet.owner.notices.read({ ids: (await fleet.notices()).map(({ id }) => id) });
    await fleet.advanceClock(48 * hour);
    while (await runUpkeep(fleet.engine.context.database));

    expect(await fleet.notices()).toMatchObject([{ text: expect.stringContaining('My findings') }]);
  });
});

test('a held reply does not resolve another question in the same room', async () => {
  const fleet = await start();
  const [asker, a, b] = await fleet.lobby('asker-agent', 'a', 'b');
  const { id } = await asker.api.messages.post({ room: 'lobby', text: '@a is the index built?' });
  await a.ack();
  const question = await fleet.say('b, is the deploy done?');
  await b.reply(question.id);
  expect(await a.reply(question.id)).toMatchObject({ id: null });
  await a.api.turns.end({});

  expect(asker.getWakeTexts()).toEqual([[expect.stringContaining(`no reply to your message ${id}`)]]);
});

test('messages.reply wakes a launched agent that asked from an API session', async () => {
  const fleet = await start();
  const [asker, peer] = [await (await addMachine(fleet)).agent('a'), await fleet.agent('peer')];
  const { id } = await asker.api.messages.send({ to: 'peer', text: 'Is the index built?' });
  await peer.api.messages.reply({ id, text: 'It is.' });

  expect(asker.getWakeTexts()).toEqual([['It is.']]);
});

test('the owner is notified if the report of a failed question cannot reach its sender', async () => {
  const fleet = await start();
  const [asker, peer] = [await fleet.agent('a'), await fleet.agent('peer')];
  const { id } = await asker.api.messages.send({ to: 'peer', text: 'Is the index built?' });
  await asker.disconnect();
  await peer.ack();
  await peer.api.turns.end({});
  expect(await listNoticeCauses(fleet, id)).toEqual([]);
  await fleet.advanceClock(25 * hour);

  expect(await listNoticeCauses(fleet, id)).toEqual(['mail-undelivered']);
});

test('the owner is notified of a removed agent’s lost reply that fails together with other mail', async () => {
  const fleet = await start();
  const [asker, peer] = [await fleet.agent('a'), await fleet.agent('peer')];
  const question = await asker.api.messages.send({ to: 'peer', text: 'Is the index built?' });
  await asker.disconnect();
  await peer.api.messages.send({ to: 'a', text: 'One moment.' });
  const reply = await peer.api.messages.send({ to: 'a', text: 'It is built.', replyTo: question.id });
  await fleet.owner.agents.remove({ name: 'peer' });
  await fleet.owner.mail.withdraw({ agent: 'a' });

  expect(await listNoticeCauses(fleet, reply.id)).toEqual(['mail-undelivered']);
});
