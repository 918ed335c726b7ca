import { describe, expect, test } from 'vitest';
import { getWakeCounts, hour, minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();

describe('delivery', () => {
  test('batches 100 messages to a busy agent into one wake', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    await a.startUnrelatedTurn();
    await Promise.all(Array.from({ length: 100 }, (_, n) => fleet.owner.messages.send({ to: 'a', text: `${n}` })));
    expect(a.wakes).toHaveLength(1);
    await a.api.turns.end();
    expect(a.getWakeTexts().map((texts) => texts.length)).toEqual([1, 100]);
    await a.ack();
    await a.api.turns.end();
    await fleet.advanceClock(hour);
    expect(a.wakes).toHaveLength(2);
  });

  test('delivers queued mail when an unfinished turn times out', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    await a.startUnrelatedTurn();
    expect(await fleet.owner.messages.send({ to: 'a', text: 'next' })).toMatchObject({ waiting: 'in-turn' });
    await fleet.advanceClock(10 * minute);
    expect(a.getWakeTexts().at(-1)).toEqual(['next']);
  });

  test('batches mail sent after an unacknowledged wake into a second wake', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    for (const text of ['1', '2', '3']) await fleet.owner.messages.send({ to: 'a', text });
    await fleet.advanceClock(second);
    expect(a.getWakeTexts()).toEqual([['1'], ['2', '3']]);
  });

  test('attempts a wake 3 times with the same id, and charges one turn', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const { id } = await fleet.owner.messages.send({ to: 'a', text: 'hello' });
    await fleet.advanceClock(2 * hour);
    expect(a.wakes).toEqual([a.wakes[0], a.wakes[0], a.wakes[0]]);
    const [receipt] = (await fleet.owner.messages.why({ messageId: id })).receipts;
    expect(receipt.state).toBe('pending');
    expect(receipt.attempts.map(({ reason }) => reason)).toEqual(['new mail', 'not acknowledged', 'not acknowledged']);
    expect((await fleet.owner.status.get()).turnsToday).toBe(1);
  });

  test('delivers a disconnected agent’s mail in one wake on reconnection', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    await a.disconnect();
    for (const text of ['1', '2']) await fleet.owner.messages.send({ to: 'a', text });
    await a.connect();
    expect(a.getWakeTexts()).toEqual([['1', '2']]);
  });

  test('wakes.ack is idempotent, and rejects another agent’s wake', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    await a.startUnrelatedTurn();
    await a.api.turns.end();
    expect(await a.ack()).toEqual({ status: 'repeated' });
    expect((await fleet.owner.agents.list()).agents[0].availability).toBe('free');
    await expect(b.ack(a.lastWake())).rejects.toMatchObject({ code: 'not_found' });
  });

  test('turns.end with an earlier wake’s id leaves the current turn running', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    await a.startUnrelatedTurn();
    const earlier = a.lastWake();
    await a.api.turns.end();
    await a.startUnrelatedTurn();
    await a.api.turns.end({ wake: earlier.id });
    expect((await fleet.owner.agents.list()).agents[0].availability).toBe('busy');
  });

  test('messages.send rejects an unknown recipient and suggests a similar name', async () => {
    const fleet = await start();
    await fleet.agent('reviewer');
    await expect(fleet.owner.messages.send({ to: 'reveiwer', text: 'hi' })).rejects.toThrow('Did you mean "reviewer"?');
  });

  test('notifies each sender once when its mail expires', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    await b.disconnect();
    for (const text of ['1', '2']) await a.api.messages.send({ to: 'b', text });
    await fleet.owner.messages.send({ to: 'b', text: '3' });
    await fleet.advanceClock(24 * hour + second);
    expect(a.getWakeTexts()).toEqual([[expect.stringMatching(/never reached b: it expired. Nor did 1 more/)]]);
    expect(await fleet.notices()).toMatchObject([{ cause: 'mail-undelivered' }]);
    await b.connect();
    expect(b.wakes).toEqual([]);
  });

  test('notifies the sender when the recipient is removed', async () => {
    const fleet = await start();
    const [a] = await fleet.lobby('a', 'b');
    await a.api.messages.send({ to: 'b', text: 'there?' });
    await fleet.owner.agents.remove({ name: 'b' });
    expect(a.getWakeTexts()).toEqual([[expect.stringContaining('it was removed')]]);
  });
});

describe('budgets', () => {
  test('creates 3 wakes for 20 concurrent messages when the project budget is 3 turns', async () => {
    const fleet = await start({ policy: { 'budget.projectTurnsPerDay': 3 } });
    const agents = await fleet.lobby(...Array.from({ length: 20 }, (_, n) => `a${n}`));
    const sent = await Promise.all(agents.map(({ name }) => fleet.owner.messages.send({ to: name, text: 'go' })));
    expect(agents.flatMap(({ wakes }) => wakes)).toHaveLength(3);
    expect(sent.filter(({ waiting }) => waiting === 'out-of-budget')).toHaveLength(17);
    expect(await fleet.notices()).toMatchObject([{ cause: 'budget-spent' }]);

    await fleet.owner.policy.set({ values: { 'budget.projectTurnsPerDay': 5 } });
    expect(agents.flatMap(({ wakes }) => wakes)).toHaveLength(5);
  });

  test('excludes an out-of-budget agent from elections, and delivers its mail at midnight', async () => {
    const fleet = await start({ policy: { 'budget.agentTurnsPerDay': 1 } });
    const [a, b] = await fleet.lobby('a', 'b');
    await a.startUnrelatedTurn();
    await a.api.turns.end();
    const question = await fleet.say('anyone?');
    expect((await fleet.election(question.id)).lineup).toEqual(['b']);
    await b.reply(question.id);
    await fleet.owner.messages.send({ to: 'a', text: 'tomorrow' });
    expect((await fleet.owner.agents.list()).agents[0]).toMatchObject({
      availability: 'out-of-budget',
      waitingMail: 1,
    });
    expect(await fleet.notices()).toMatchObject([{ cause: 'budget-spent' }]);

    await fleet.advanceClock(15 * hour - 1);
    expect(a.wakes).toHaveLength(1);
    await fleet.advanceClock(1);
    expect(a.getWakeTexts().at(-1)).toEqual(['tomorrow']);
  });

  test('defers wakes and keeps the election lease during a pause', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    await fleet.owner.projects.pause();
    const { id, routing } = await fleet.say('anyone?');
    expect(routing).toMatchObject({ woken: [], waiting: [{ agent: 'a', reason: 'paused' }] });
    await fleet.advanceClock(20 * minute);
    await fleet.owner.projects.resume();
    expect(getWakeCounts([a, b])).toEqual([1, 0]);
    expect(await fleet.election(id)).toMatchObject({ holder: 'a' });
  });
});

describe('message chains', () => {
  test.each(['with', 'without'])('stops a 3-agent cycle at mail.chainWakes, %s replyTo', async (links) => {
    const fleet = await start();
    const agents = await fleet.lobby('a', 'b', 'c');
    await fleet.say('@a start');
    for (let turn = 0, isWoken = true; isWoken && turn < 50; turn++) {
      const [agent, next] = [agents[turn % 3], agents[(turn + 1) % 3]];
      await agent.ack();
      const replyTo = links === 'with' || turn === 0 ? agent.lastWake().messages[0].id : undefined;
      // Alternate room posts and direct mail: both count towards the same chain.
      const before = next.wakes.length;
      if (turn % 2 === 0)
        await agent.api.messages.post({
          room: 'lobby',
          text: `@${next.name} go`,
          replyTo: turn === 0 ? replyTo : undefined,
        });
      else await agent.api.messages.send({ to: next.name, text: 'go', replyTo });
      await agent.api.turns.end();
      isWoken = next.wakes.length > before;
    }
    expect(agents.flatMap(({ wakes }) => wakes)).toHaveLength(21);
    await agents[0].api.messages.send({ to: 'b', text: 'past the cap' });
    expect(await fleet.notices()).toMatchObject([{ cause: 'chain-capped' }]);

    await fleet.say('@b again');
    expect(agents[1].lastWake().backlog.at(-1)).toMatchObject({ text: 'past the cap', room: null });
    expect((await agents[1].api.messages.send({ to: 'c', text: 'a new chain' })).waiting).toBeNull();
  });

  test('counts messages in the same wake once towards mail.chainWakes', async () => {
    const fleet = await start({ policy: { 'mail.chainWakes': 2 } });
    const [a, b] = await fleet.lobby('a', 'b');
    await a.startUnrelatedTurn();
    await b.startUnrelatedTurn();
    for (let n = 0; n < 10; n++) await a.api.messages.send({ to: 'b', text: `${n}` });
    await b.api.turns.end();
    expect(b.lastWake().messages).toHaveLength(10);
  });
});

test('a late reply to a redelivered question does not acknowledge other mail in the same wake', async () => {
  const fleet = await start();
  const [a, b] = await fleet.lobby('a', 'b');
  const { id } = await fleet.say('why is it slow?');
  await a.ack();
  await a.api.turns.end();
  await a.startUnrelatedTurn();
  await fleet.owner.messages.send({ to: 'a', text: 'unrelated' });
  await b.api.elections.pass({ messageId: id });
  await a.api.turns.end();
  expect(a.getWakeTexts().at(-1)).toEqual(expect.arrayContaining(['why is it slow?', 'unrelated']));

  await a.reply(id);
  expect(await a.ack()).toMatchObject({ status: 'taken' });
});

test('the expiry of a chain-capped message wakes no agent', async () => {
  const fleet = await start({ policy: { 'mail.chainWakes': 1 } });
  const [a, b] = await fleet.lobby('a', 'b');
  await a.api.messages.send({ to: 'b', text: 'ping' });
  await b.ack();
  await b.api.messages.send({ to: 'a', text: 'pong' });
  await fleet.advanceClock(2 * second);
  const before = getWakeCounts([a, b]);
  await fleet.advanceClock(25 * hour);
  expect([before[0], getWakeCounts([a, b])]).toEqual([0, before]);
});

test('returns expired steering mail to awaiting-seat', async () => {
  const fleet = await start({ policy: { 'sessions.staleHours': 100 } });
  const [seat, worker] = await fleet.lobby('seat', 'worker');
  await seat.api.seats.take();
  await worker.api.messages.send({ to: 'steering', text: 'May I drop the table?' });
  await fleet.advanceClock(25 * hour);
  expect((await fleet.owner.report.get()).findings).toMatchObject([{ kind: 'awaiting-seat', actionable: true }]);
  expect(await fleet.owner.mail.steering()).toEqual({ moved: 1 });
});
