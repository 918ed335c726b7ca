import { describe, expect, test } from 'vitest';
import { runUpkeep } from '../../../src/domain/upkeep/upkeep.ts';
import { getWakeCounts, hour, minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();
const lease = 90 * second;

describe('election leases', () => {
  test('extends the lease to 10 minutes when the holder acknowledges the wake', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    await fleet.say('anyone?');
    await a.ack();
    await fleet.advanceClock(10 * minute - 1);
    expect(b.wakes).toEqual([]);
    await fleet.advanceClock(1);
    expect(b.getWakeTexts()).toEqual([['anyone?']]);
  });

  test('withdraws the wake when the lease expires, and moves its message to the backlog', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('anyone?');
    await fleet.advanceClock(lease);
    expect(await a.ack()).toEqual({ status: 'withdrawn' });
    await b.reply(id);
    await fleet.say('@a next');
    expect(a.lastWake().backlog.map(({ text }) => text)).toEqual(['anyone?', 'b answers']);
  });

  test('ranks an agent last after its lease expires, until its next activity', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('anyone?');
    await fleet.advanceClock(lease);
    await b.reply(id);
    const lineup = async () =>
      (await fleet.owner.messages.preview({ room: 'lobby', text: 'new subject', author: 'other' })).lineup;
    expect(await lineup()).toEqual(['b', 'a']);
    await a.ack();
    expect((await fleet.owner.agents.list()).agents[0]).toMatchObject({ name: 'a', availability: 'free' });
  });

  test.each(['pass', 'ended', 'error', 'stop'] as const)('%s advances the election immediately', async (how) => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('anyone?');
    await a.ack();
    if (how === 'pass') await a.api.elections.pass({ messageId: id });
    else if (how === 'stop') await fleet.owner.agents.stop({ name: 'a' });
    else await a.api.turns.end({ outcome: how });
    expect(b.getWakeTexts()).toEqual([['anyone?']]);
    expect(await fleet.election(id)).toMatchObject({ state: 'pending', holder: 'b' });
  });

  test('ignores elections.pass and elections.dismiss from an agent that is not the holder', async () => {
    const fleet = await start();
    const [, b, c] = await fleet.lobby('a', 'b', 'c');
    const { id } = await fleet.say('anyone?');
    expect(await c.api.elections.pass({ messageId: id })).toEqual({ applied: false });
    expect(await c.api.elections.dismiss({ messageId: id })).toEqual({ applied: false });
    expect(await fleet.election(id)).toMatchObject({ state: 'pending', holder: 'a' });
    expect(b.wakes).toEqual([]);
  });

  test('elections.dismiss marks the election served and wakes no other agent', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('thanks');
    await a.api.elections.dismiss({ messageId: id });
    await fleet.advanceClock(hour);
    expect((await fleet.election(id)).state).toBe('served');
    expect(getWakeCounts([a, b])).toEqual([1, 0]);
  });

  test('keeps the election pending when the holder posts without replyTo', async () => {
    const fleet = await start();
    const [a] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('anyone?');
    await a.ack();
    await a.api.messages.post({ room: 'lobby', text: 'looking' });
    await fleet.advanceClock(5 * minute);
    expect(await fleet.election(id)).toMatchObject({ state: 'pending', holder: 'a' });
  });
});

describe('election lineups', () => {
  test('orders free, busy, then recently disconnected agents, and excludes unreachable ones', async () => {
    const fleet = await start();
    const [gone, dropped, busy] = await fleet.lobby('gone', 'dropped', 'busy', 'free');
    await gone.disconnect();
    await fleet.advanceClock(2 * minute);
    await dropped.disconnect();
    await busy.startUnrelatedTurn();
    const { id } = await fleet.say('anyone?');
    expect((await fleet.election(id)).lineup).toEqual(['free', 'busy', 'dropped']);
  });

  test('skips a candidate that left the room before the election advanced', async () => {
    const fleet = await start();
    const [, , c] = await fleet.lobby('a', 'b', 'c');
    await fleet.say('anyone?');
    await fleet.owner.rooms.update({ name: 'lobby', remove: ['b'] });
    await fleet.advanceClock(lease);
    expect(c.getWakeTexts()).toEqual([['anyone?']]);
  });

  test('notifies a removed holder without an election, and passes its lease to the next agent', async () => {
    const fleet = await start();
    const [a, b, c] = await fleet.lobby('a', 'b', 'c');
    await fleet.say('anyone?');
    await fleet.advanceClock(2 * second);
    await fleet.owner.rooms.update({ name: 'lobby', remove: ['a'] });

    const [removal] = a.lastWake().messages;
    expect(removal).toMatchObject({ from: 'system', text: 'a was removed from the room lobby.' });
    await expect(fleet.election(removal.id)).rejects.toMatchObject({ code: 'not_found' });
    expect(b.getWakeTexts()).toEqual([['anyone?']]);
    expect(c.wakes).toEqual([]);
    await expect(a.api.messages.post({ room: 'lobby', text: 'still here' })).rejects.toMatchObject({
      code: 'forbidden',
    });
  });

  test('queues the message when all agents are busy, posts one status, and grants a full lease later', async () => {
    const fleet = await start({ policy: { 'routing.aliveSeconds': 600 } });
    const [a, b] = await fleet.lobby('a', 'b');
    await a.startUnrelatedTurn();
    await b.startUnrelatedTurn();
    const { id } = await fleet.say('anyone?');
    await fleet.advanceClock(3 * lease + 80 * second);
    expect(await fleet.election(id)).toMatchObject({ holder: 'a' });
    expect((await fleet.lines()).filter(({ from }) => from === 'system')).toMatchObject([
      { text: expect.stringContaining('Queued') },
    ]);

    await a.api.turns.end();
    expect(a.getWakeTexts().at(-1)).toEqual(['anyone?']);
    await fleet.advanceClock(lease - 1);
    expect(await fleet.election(id)).toMatchObject({ holder: 'a' });
  });

  test('reassigns a queued message to an agent that becomes free', async () => {
    const fleet = await start({ policy: { 'routing.aliveSeconds': 600 } });
    const [a, b] = await fleet.lobby('a', 'b');
    await a.startUnrelatedTurn();
    await b.startUnrelatedTurn();
    await fleet.say('anyone?');
    await b.api.turns.end();
    await fleet.advanceClock(lease);
    expect(b.getWakeTexts().at(-1)).toEqual(['anyone?']);
  });
});

describe('replies', () => {
  test('posts the first reply, and holds another agent’s reply unless anyway is set', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('anyone?');
    await a.reply(id);
    expect(await b.reply(id)).toMatchObject({ id: null, held: { answer: { author: 'a', text: 'a answers' } } });
    expect(await fleet.lines()).toHaveLength(2);
    expect((await b.reply(id, 'a correction', { anyway: true })).id).not.toBeNull();
    expect((await a.reply(id, 'and one more thing')).id).not.toBeNull();
  });

  test('posts exactly one of 9 concurrent replies', async () => {
    const fleet = await start();
    const agents = await fleet.lobby(...'abcdefghi');
    const { id } = await fleet.say('why is it slow?');
    const replies = await Promise.all(agents.map((agent) => agent.reply(id)));
    expect(replies.filter((reply) => reply.id !== null)).toHaveLength(1);
  });

  test('posts every agent’s reply to an @all message', async () => {
    const fleet = await start();
    const agents = await fleet.lobby('a', 'b', 'c');
    const { id } = await fleet.say('@all status?');
    for (const agent of agents) expect((await agent.reply(id)).id).not.toBeNull();
  });

  test('marks an escalated election served on a late reply', async () => {
    const fleet = await start();
    const [a] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('@a there?');
    await fleet.advanceClock(hour);
    await a.reply(id);
    expect((await fleet.election(id)).state).toBe('served');
  });

  test.each(['@a there?', '@all there?'])(
    '%s creates one system reply and one notice when no agent acknowledges it within the lease',
    async (text) => {
      const fleet = await start();
      await fleet.lobby('a', 'b');
      const { id } = await fleet.say(text);
      await fleet.advanceClock(lease - 1);
      expect(await fleet.notices()).toEqual([]);
      await fleet.advanceClock(hour);
      expect(await fleet.notices()).toMatchObject([{ cause: 'unanswered', text: expect.stringContaining(id) }]);
      expect((await fleet.lines()).at(-1)).toMatchObject({ from: 'system', replyTo: id });
    },
  );
});

describe('message bursts', () => {
  test.each(['any idea?', 'b, any idea?'])('routes a burst to the agent woken for "%s"', async (first) => {
    const fleet = await start();
    await fleet.lobby('a', 'b');
    const c = await fleet.agent('dba', { role: 'slow database queries', rooms: ['lobby'] });
    const { id, routing } = await fleet.say(first);
    await fleet.advanceClock(second);
    expect((await fleet.say('the database queries are slow')).routing.woken).toEqual(routing.woken);
    expect([(await fleet.election(id)).state, c.wakes]).toEqual(['pending', []]);
  });

  test('routes 3 messages sent within 2 seconds to one agent', async () => {
    const fleet = await start();
    const [a, b, c] = await fleet.lobby('a', 'b', 'c');
    const first = await fleet.say('quick question');
    await a.ack();
    await fleet.advanceClock(second);
    await fleet.say('the deploy failed');
    await fleet.advanceClock(second);
    const last = await fleet.say('any idea why?');
    expect((await fleet.election(last.id)).workflowId).toBe((await fleet.election(first.id)).workflowId);

    await a.reply(first.id);
    expect(a.getWakeTexts()).toEqual([['quick question'], ['the deploy failed', 'any idea why?']]);
    expect((await fleet.election(first.id)).state).toBe('served');
    expect(await fleet.election(last.id)).toMatchObject({ state: 'pending', holder: 'a' });

    await a.reply(last.id);
    await fleet.advanceClock(hour);
    expect(getWakeCounts([a, b, c])).toEqual([2, 0, 0]);
    expect(await fleet.notices()).toEqual([]);
  });

  test('sends the whole burst to the next holder in one wake, and serves it with one reply', async () => {
    const fleet = await start();
    const [, b] = await fleet.lobby('a', 'b');
    const first = await fleet.say('one');
    const last = await fleet.say('two');
    await fleet.advanceClock(lease);
    expect(b.getWakeTexts()).toEqual([['one', 'two']]);
    await b.reply(first.id);
    expect((await fleet.election(last.id)).state).toBe('served');
  });

  test('routes a message that follows a mention to the mentioned agent', async () => {
    const fleet = await start();
    const [, b] = await fleet.lobby('a', 'b');
    await fleet.say('@b look at this');
    await b.ack();
    expect((await fleet.say('it is in production')).routing.woken).toEqual(['b']);
  });

  test('creates a separate election for each author', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    await fleet.say('one?', 'first');
    await fleet.say('two?', 'second');
    expect([a.getWakeTexts(), b.getWakeTexts()]).toEqual([[['one?']], [['two?']]]);
  });

  test('keeps a wake’s second election pending for one lease after the reply to the first', async () => {
    const fleet = await start();
    const [a] = await fleet.lobby('a', 'b');
    await a.startUnrelatedTurn();
    const one = await fleet.say('@a one?', 'first');
    const two = await fleet.say('@a two?', 'second');
    await a.api.turns.end();
    await a.reply(one.id);
    await fleet.advanceClock(lease - 1);
    expect((await fleet.election(two.id)).state).toBe('pending');
    await fleet.advanceClock(1);
    expect((await fleet.election(two.id)).state).toBe('exhausted');
  });
});

describe('catch-up', () => {
  test('includes missed messages once, as the backlog of an agent’s next wake', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    await a.reply((await fleet.say('anyone?')).id);
    const mine = await fleet.say('@b and you?');
    expect(b.lastWake().backlog.map(({ text }) => text)).toEqual(['anyone?', 'a answers']);
    await b.reply(mine.id);
    await fleet.say('@b again');
    expect(b.lastWake().backlog).toEqual([]);
  });

  test('advances the backlog cursor only past delivered messages', async () => {
    const fleet = await start({ policy: { 'mail.backlogMessages': 2 } });
    const [a, b] = await fleet.lobby('a', 'b');
    for (const text of ['1', '2', '3']) await a.api.messages.post({ room: 'lobby', text });
    const shown = [];
    for (let round = 0; round < 2; round++) {
      await b.startUnrelatedTurn();
      await b.api.turns.end();
      shown.push([b.lastWake().backlog.map(({ text }) => text), b.lastWake().moreBacklog]);
    }
    expect(shown).toEqual([
      [['1', '2'], true],
      [['3'], false],
    ]);
  });

  test('wakes the other members after the reply when catchUp is "wake"', async () => {
    const fleet = await start();
    const [a, b, c] = await fleet.lobby('a', 'b', 'c');
    await fleet.owner.rooms.update({ name: 'lobby', catchUp: 'wake' });
    await a.reply((await fleet.say('anyone?')).id);
    expect(getWakeCounts([a, b, c])).toEqual([1, 1, 1]);
    expect(b.lastWake().backlog).toMatchObject([{ text: 'a answers' }]);
  });
});

test('elections.figures separates addressed from unaddressed messages, and survives election cleanup', async () => {
  const fleet = await start();
  const [a, b] = await fleet.lobby('a', 'b');
  const slow = await fleet.say('anyone?');
  await fleet.advanceClock(lease + 10 * second);
  await b.reply(slow.id);
  await a.reply((await fleet.say('@a you?')).id);

  await fleet.advanceClock(25 * hour);
  await runUpkeep(fleet.engine.context.database);
  await expect(fleet.election(slow.id)).rejects.toThrow('reaped');
  expect(await fleet.owner.messages.why({ messageId: slow.id })).toMatchObject({
    mode: 'one-of-us',
    answer: { author: 'b' },
  });
  expect(await fleet.owner.elections.figures({ hours: 48 })).toMatchObject({
    addressed: { messages: 1, turns: { mean: 1, histogram: { 1: 1 } }, silentWakeShare: 0 },
    unaddressed: {
      messages: 1,
      turns: { median: 2, histogram: { 2: 1 } },
      silentWakeShare: 0.5,
      secondsToAnswer: { median: 100 },
    },
  });
});

test('routes a new question after a reply by role, and a continuation to the agent that replied', async () => {
  const fleet = await start();
  const [dba] = await fleet.lobby('dba', 'ops');
  await fleet.owner.agents.update({ name: 'ops', role: 'Deploys and servers' });
  await dba.reply((await fleet.say('Why is the query slow?')).id);
  const woken = async (text: string) =>
    (await fleet.owner.messages.preview({ room: 'lobby', author: 'asker', text })).woken;
  expect([await woken('Is the deploy failing?'), await woken('since the deploy')]).toEqual([['ops'], ['dba']]);
});

describe('election isolation between messages', () => {
  test('keeps a passed election pending when the agent replies to a different message', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const first = await fleet.say('@a is the index built?');
    await fleet.advanceClock(2 * second);
    const later = await fleet.say('Why is the page broken?');
    for (const wake of a.wakes) await a.ack(wake);
    expect(await a.api.elections.pass({ messageId: later.id })).toEqual({ applied: true });
    await a.reply(first.id);
    expect([(await fleet.election(later.id)).holder, (await b.reply(later.id)).id]).toEqual(['b', expect.any(String)]);
  });

  test('keeps a question pending when the preceding greeting is dismissed', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    await fleet.owner.projects.pause();
    const [greeting, question] = [await fleet.say('hi'), await fleet.say('Is it down?')];
    await fleet.owner.projects.resume();
    expect(a.getWakeTexts()).toEqual([['hi', 'Is it down?']]);
    await a.api.elections.dismiss({ messageId: greeting.id });
    await fleet.advanceClock(5 * minute);
    expect(await a.api.elections.pass({ messageId: question.id })).toEqual({ applied: true });
    expect(b.getWakeTexts()).toEqual([['Is it down?']]);
  });

  test('keeps the election while its holder waits for a peer, and wakes it with the peer’s reply', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const { id } = await fleet.say('@a why is it slow?');
    await a.ack();
    const asked = await a.api.messages.post({ room: 'lobby', text: '@b which index is there?' });
    for (const isAnswered of [false, true]) {
      const { id: aside } = await fleet.owner.messages.send({ to: 'a', text: 'By the way.' });
      await a.ack();
      await (isAnswered
        ? a.api.messages.reply({ id: aside, text: 'Noted.' })
        : a.api.turns.end({ wake: a.lastWake().id }));
      await fleet.advanceClock(2 * minute);
    }
    await b.reply(asked.id, 'None.');
    expect([a.getWakeTexts().at(-1), (await fleet.election(id)).waitingOn]).toEqual([['None.'], ['a']]);
    await a.ack();
    await a.reply(id);
    expect((await fleet.election(id)).state).toBe('served');
  });
});

test.each(['a pause', 'an outage'])('defers the unanswered notice for a mention until after %s', async (what) => {
  const fleet = await start();
  await fleet.lobby('a', 'b');
  await fleet.advanceClock(0);
  await fleet.simulateDowntime(0);
  await fleet.say('@a why?');
  if (what === 'an outage') await fleet.simulateDowntime(hour);
  else await fleet.owner.projects.pause().then(() => fleet.advanceClock(hour));
  expect(await fleet.notices()).toEqual([]);
  await fleet.owner.projects.resume();
  await fleet.advanceClock(6 * minute);
  expect(await fleet.notices()).toMatchObject([{ cause: 'unanswered' }]);
});

test('reassigns a pending message when rooms.sync replaces every member', async () => {
  const fleet = await start();
  await fleet.lobby('a', 'b');
  const c = await fleet.agent('c');
  await fleet.say('why?');
  await fleet.owner.rooms.sync({ name: 'lobby', agents: [{ name: 'c' }] });
  expect([c.getWakeTexts(), await fleet.notices()]).toEqual([[['why?']], []]);
});

test('wakes every member, including the last to pass, after all have passed', async () => {
  const fleet = await start();
  const [a, b] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('why?');
  for (const agent of [a, b]) await agent.api.elections.pass({ messageId: id });
  await fleet.advanceClock(2 * second);
  expect(getWakeCounts([a, b])).toEqual([2, 2]);
});
