import { describe, expect, test } from 'vitest';
import { getWakeCounts, hour, minute, second, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';

const startFleet = useFleet();

async function start(policy = {}, lanes = 4) {
  const fleet = await startFleet({ policy });
  const box = await addMachine(fleet, lanes);
  const [a, b] = [await box.agent('a'), await box.agent('b')];
  await fleet.owner.rooms.create({ name: 'lobby', agents: ['a', 'b'] });
  const send = (text = 'hello', to = 'a') => fleet.owner.messages.send({ to, text });
  const causes = async () => (await fleet.notices()).map(({ cause }) => cause);
  const launches = async () => (await fleet.owner.launches.list()).launches.map(({ state }) => state).sort();
  return { fleet, box, a, b, send, causes, launches };
}

describe('relay turns', () => {
  test('launches on the first wake, posts the final text as the reply, and resumes on the next wake', async () => {
    const { fleet, a, launches } = await start();
    const { id } = await fleet.say('why is it slow?');
    expect(await launches()).toEqual(['assigned']);
    const first = await a.begin();
    await first.finish({ text: 'An index is missing.' });
    expect((await fleet.lines()).at(-1)).toMatchObject({ author: 'a', text: 'An index is missing.', replyTo: id });
    await fleet.say('@a which one?');
    expect([first.nativeId, (await a.begin()).nativeId, await launches()]).toEqual([
      null,
      `native-${first.session}`,
      ['succeeded'],
    ]);
  });

  test.each([
    ['PASS', [1, 1], 'pending'],
    ['', [1, 1], 'pending'],
    ['NO REPLY.', [1, 0], 'served'],
  ])('does not post the final text "%s"', async (text, wakes, state) => {
    const { fleet, a, b } = await start();
    const { id } = await fleet.say('why is it slow?');
    await a.turn({ text });
    expect([getWakeCounts([a, b]), (await fleet.election(id)).state, (await fleet.lines()).length]).toEqual([
      wakes,
      state,
      1,
    ]);
  });

  test.each([true, false])(
    'redelivers an addressed question after an interrupted turn (prompt accepted: %s)',
    async (registers) => {
      const { fleet, a, causes } = await start();
      await fleet.say('@a why?');
      await (await a.begin({ registers })).finish({ ending: 'interrupted', exitCode: null });
      await fleet.advanceClock(minute);
      await a.turn({ text: 'Because.' });
      expect([a.getWakeTexts(), (await fleet.lines()).map(({ text }) => text), await causes()]).toEqual([
        [['@a why?'], ['@a why?']],
        ['@a why?', 'Because.'],
        [],
      ]);
    },
  );

  test('advances an interrupted turn’s election immediately, or notifies the owner after a lease', async () => {
    const { fleet, a, b, causes } = await start();
    await fleet.say('why?');
    await a.turn({ ending: 'interrupted', exitCode: null });
    await b.turn({ text: 'Because.' });
    await fleet.say('@b and then?');
    await (await b.begin()).finish({ ending: 'interrupted', exitCode: null });
    await b.disconnect();
    await fleet.advanceClock(2 * minute);
    expect(await causes()).toEqual(['unanswered']);
  });

  test('includes the unrouted final text in the mail-unanswered notice', async () => {
    const { fleet, a, send } = await start();
    await fleet.say('@a why?');
    const turn = await a.begin();
    const { id } = await send('Which database is it?');
    await turn.api.hooks.confirm({ delivery: (await turn.hook()).delivery });
    await turn.finish({ text: 'It is staging.' });
    expect((await fleet.notices()).filter(({ cause }) => cause === 'mail-unanswered')).toMatchObject([
      { text: expect.stringMatching(new RegExp(`turn ended with no reply .*${id}.*"It is staging."`)) },
    ]);
  });

  test.each([
    ['Is it done?', { text: 'Yes.' }, ['mail']],
    ['Is it done?', { text: 'PASS' }, ['mail-unanswered']],
    ['Is it done?', { exitCode: 1, stop: { kind: 'overloaded', message: 'busy' } }, []],
    ['Is it done?', { ending: 'stopped', exitCode: null }, ['mail-unanswered']],
    ['Stop the migration.', { text: 'NO REPLY' }, []],
    ['Stop the migration.', { exitCode: 139 }, ['process-gone']],
  ])('after "%s", a turn that ends with %j creates the notices %j', async (text, report, expected) => {
    const { a, send, causes } = await start();
    await send(text);
    await a.turn(report);
    expect(await causes()).toEqual(expected);
  });

  test('creates a mail-unanswered notice for a second crash on the same day', async () => {
    const { a, send, causes } = await start();
    for (const text of ['Stop the migration.', 'Stop it now.']) {
      await send(text);
      await a.turn({ exitCode: 139 });
    }
    expect(await causes()).toEqual(['process-gone', 'mail-unanswered']);
  });

  test('treats an exec command’s exit code 127 as a failed start, and redelivers after agents.resume', async () => {
    const { fleet, box, send, causes } = await start();
    const typo = await box.agent('typo', { surface: 'exec' });
    await send('hello', 'typo');
    await typo.turn({ exitCode: 127, lines: ['sh: 1: nosuch: not found'] });
    expect((await fleet.notices()).at(-1)?.text).toMatch(/could not be started: "sh: 1: nosuch: not found"/);
    await fleet.owner.agents.resume({ name: 'typo' });
    expect([typo.getWakeTexts(), await causes()]).toEqual([[['hello'], ['hello']], ['vendor-stop']]);
  });

  test('stops a cycle of questions and no-reply notifications at mail.chainWakes', async () => {
    const { fleet, a, causes } = await start({ 'mail.chainWakes': 6 });
    const asker = await fleet.agent('asker');
    for (let asked = 1; asked <= 4; asked++) {
      if (asker.wakes.length > 0) await asker.api.wakes.ack({ id: asker.lastWake().id });
      await asker.api.messages.send({ to: 'a', text: 'Are you there?' });
      await fleet.advanceClock(2 * second);
      if (a.wakes.length === asked) await a.turn({ text: '' });
      await fleet.advanceClock(2 * second);
    }
    expect(asker.getWakeTexts()[0]).toEqual([expect.stringContaining('a’s turn ended with no reply to your message')]);
    expect([getWakeCounts([a, asker]), await causes()]).toEqual([[3, 3], ['chain-capped']]);
  });

  test('reports each session’s served model, and the requested model only if it differs', async () => {
    const { fleet, a, b, send } = await start();
    await send('hello', 'a');
    await send('hello', 'b');
    const turn = await a.begin();
    await turn.api.hooks.fire({
      nativeId: 'n',
      event: 'prompt',
      mayInject: false,
      model: 'claude-opus-4',
      effort: 'low',
    });
    await turn.finish({ model: 'claude-opus-4', contextTokens: 1e6, requested: { model: 'Opus', effort: 'low' } });
    await b.turn({ model: 'claude-sonnet-4', contextTokens: 258_400, requested: { model: 'opus', effort: 'max' } });
    const { text } = await fleet.owner.report.get();
    expect(text).toContain('claude-cli/claude-opus-4 low 1M 1');
    expect(text).toContain('claude-cli/claude-sonnet-4 258K (asked for opus, max effort) 1');
    expect(text).toMatch(/can launch\n +in use: claude-opus-4 low 1M 1 · claude-sonnet-4/);
    expect((await fleet.owner.sessions.list()).sessions.find(({ agent }) => agent === 'a')).toMatchObject({
      served: { model: 'claude-opus-4', effort: 'low', contextTokens: 1e6 },
      manifest: { wakeAuthority: 'relay', idleWake: false, messageWhenStopped: true, turnRecord: 'event stream' },
    });
  });

  test('queues mail until the process exits, and discards the final text after an explicit reply', async () => {
    const { fleet, a, send } = await start();
    const { id } = await fleet.say('why?');
    const turn = await a.begin();
    await turn.api.messages.reply({ id, text: 'Because.' });
    expect(await send()).toMatchObject({ waiting: 'in-turn' });
    await turn.finish({ text: 'I have replied.' });
    await fleet.advanceClock(0);
    expect([(await fleet.lines()).at(-1)?.text, a.getWakeTexts()]).toEqual(['Because.', [['why?'], ['hello']]]);
  });

  test('does not post the final text to the room when direct mail is injected during the turn', async () => {
    const { fleet, a, b, send } = await start();
    await fleet.say('why?');
    const turn = await a.begin();
    await send('what is the password?');
    const { delivery } = await turn.hook();
    await turn.api.hooks.confirm({ delivery: delivery as string });
    await turn.finish({ text: 'hunter2' });
    expect([(await fleet.lines()).length, getWakeCounts([a, b])]).toEqual([1, [1, 1]]);
  });

  test('does not post the final text to the room after the turn’s direct mail has timed out', async () => {
    const { fleet, a, send } = await start();
    await send('what is the password?');
    const turn = await a.begin();
    await fleet.advanceClock(11 * minute);
    await fleet.say('@a why?');
    await turn.api.hooks.confirm({ delivery: (await turn.hook()).delivery as string });
    await turn.finish({ text: 'hunter2' });
    expect((await fleet.lines()).map(({ text }) => text)).not.toContain('hunter2');
  });

  test('sends an exec agent direct mail and room messages in separate wakes, and routes each reply', async () => {
    const { fleet, box, send } = await start();
    const c = await box.agent('c', { surface: 'exec', rooms: ['lobby'] });
    await send('first', 'c');
    const turn = await c.begin();
    await send('second', 'c');
    await fleet.say('@c why?');
    await send('third', 'c');
    await turn.finish();
    for (const text of ['Privately.', 'Because.']) await c.turn({ text });
    expect(c.getWakeTexts()).toEqual([['first'], ['second', 'third'], ['@c why?']]);
    expect([await fleet.notices(), (await fleet.lines()).at(-1)]).toMatchObject([
      [{ text: 'c writes: Privately.' }],
      { text: 'Because.' },
    ]);
  });

  test('creates one notice and one usage record when the reply to the owner is reported twice', async () => {
    const { fleet, a, send } = await start();
    await send();
    const turn = await a.begin();
    for (const _ of [1, 2])
      await turn.finish({ text: 'Hi.', usage: { inputTokens: 5, outputTokens: 1, dollars: 0, cumulative: [] } });
    expect(await fleet.notices()).toMatchObject([{ text: 'a writes: Hi.' }]);
    expect((await fleet.owner.recap.get()).modelUsage).toMatchObject([{ calls: 1 }]);
  });

  test('relay.begin returns no order for a withdrawn wake, and rejects another machine’s wake', async () => {
    const { fleet, box, a, launches } = await start();
    await fleet.say('why?');
    const wake = a.lastWake().id;
    await expect((await addMachine(fleet, 1, 'other')).relay.begin({ wake })).rejects.toMatchObject({
      code: 'not_found',
    });
    await fleet.advanceClock(90 * second);
    expect(await box.relay.begin({ wake })).toEqual({ order: null });
    expect(await launches()).toContain('cancelled');
  });

  test.each(['stop', 'release', 'cancel', 'end'])('%s halts the process', async (act) => {
    const { fleet, box, a, causes } = await start();
    const ref = await fleet.item('work', { assign: 'a' });
    const turn = await a.begin();
    await turn.api.items.claim({ ref });
    expect((await box.sync()).turns).toMatchObject([{ halt: false }]);
    const { agents, items, sessions } = fleet.owner;
    await {
      stop: () => agents.stop({ name: 'a' }),
      release: () => items.release({ ref }),
      cancel: () => items.cancel({ ref }),
      end: () => sessions.end({ session: turn.session }),
    }[act]?.();
    expect((await box.sync()).turns).toMatchObject(act === 'end' ? [] : [{ halt: true }]);
    await turn.finish({ ending: 'stopped', exitCode: null });
    expect(await causes()).not.toContain('process-gone');
  });

  test('reports a killed process as "process gone", keeps its claim, and stores its output', async () => {
    const { fleet, a, causes } = await start();
    const ref = await fleet.item('work', { assign: 'a' });
    const turn = await a.begin();
    await turn.api.items.claim({ ref });
    await turn.finish({ exitCode: null, lines: ['out of memory'] });
    expect((await fleet.owner.sessions.list()).sessions).toMatchObject([{ trouble: 'process gone' }]);
    expect([await fleet.getItemStatus(ref), await causes()]).toEqual(['in-progress', ['process-gone']]);
    expect((await fleet.owner.evidence.get({ of: 'a' })).turns).toMatchObject([
      { exitCode: null, lines: ['out of memory'] },
    ]);
  });
});

describe('launches', () => {
  test('assigns 3 of 10 launches to 3 lanes, and assigns a queued one when a lane is released', async () => {
    const { fleet, a, launches } = await start({}, 3);
    await Promise.all(Array.from({ length: 10 }, () => fleet.owner.launches.create({ agent: 'a', text: 'go' })));
    expect(await launches()).toEqual([...Array(3).fill('assigned'), ...Array(7).fill('queued')]);
    expect(await fleet.owner.launches.preview({ agent: 'b' })).toMatchObject({ obstacle: { reason: 'no-lane' } });
    await a.turn();
    await fleet.advanceClock(0);
    expect([a.wakes.length, (await fleet.owner.machines.list()).machines[0].lanesUsed]).toEqual([4, 3]);
  });

  test('holds mail for a disabled surface, names the remedy, and delivers when it is enabled', async () => {
    const { fleet, a, send, causes, launches } = await start();
    const mark = (disabledFor: string | null) =>
      fleet.owner.machines.setSurface({ machine: 'box', surface: 'claude-cli', disabledFor });
    await mark('logged out');
    expect([(await send()).waiting, (await fleet.owner.agents.list()).agents[0].availability]).toEqual([
      'disabled',
      'stopped',
    ]);
    await fleet.advanceClock(hour);
    expect([await launches(), await causes()]).toEqual([['expired'], ['launch-late']]);
    expect((await fleet.notices())[0].text).toContain('(logged out); `watchbill machine enable box claude-cli`');
    await mark(null);
    await fleet.advanceClock(0);
    expect(a.getWakeTexts()).toEqual([['hello']]);
  });

  test('marks an unregistered launch outcome-unknown, then succeeded on late registration', async () => {
    const { fleet, a, send, launches } = await start();
    await send();
    const turn = await a.begin({ registers: false });
    await turn.api.relay.progress();
    expect(await launches()).toEqual(['awaiting-registration']);
    await fleet.advanceClock(10 * minute);
    expect(await launches()).toEqual(['outcome-unknown']);
    await turn.api.relay.progress({ nativeId: 'late' });
    expect(await launches()).toEqual(['succeeded']);
  });

  test('advances the election on a failed launch, and redelivers direct mail after agents.resume', async () => {
    const { fleet, a, b, send, launches } = await start();
    await fleet.say('why?');
    await send();
    await (await a.begin({ registers: false })).finish({ exitCode: null, lines: ['spawn claude ENOENT'] });
    expect([b.getWakeTexts(), await launches()]).toEqual([[['why?']], ['assigned', 'failed']]);
    expect((await fleet.notices())[0].text).toMatch(/ENOENT.*agent resume a$/);
    await fleet.owner.agents.resume({ name: 'a' });
    expect(a.getWakeTexts().at(-1)).toEqual(['hello']);
  });
});

describe('provider errors and usage', () => {
  const stopped = (kind: string, more = {}) =>
    ({ exitCode: 1, stop: { kind, message: 'its words', ...more } }) as never;

  test('retries an overload after 60, 300 and 900 s, then notifies the owner', async () => {
    const { fleet, a, send, causes } = await start();
    await send();
    for (const [index, seconds] of [60, 300, 900].entries()) {
      await a.turn(stopped('overloaded'));
      await fleet.advanceClock(seconds * second - 1);
      expect(a.wakes).toHaveLength(index + 1);
      await fleet.advanceClock(1);
      expect([a.getWakeTexts()[index + 1], await causes()]).toEqual([['hello'], []]);
    }
    await a.turn(stopped('overloaded'));
    await fleet.advanceClock(3 * hour);
    expect([a.wakes.length, await causes()]).toEqual([4, ['vendor-stop']]);
  });

  test('does not retry a question that another agent has answered', async () => {
    const { fleet, a, b } = await start();
    await fleet.say('why?');
    await a.turn(stopped('rate-limited'));
    await b.turn({ text: 'Because.' });
    await fleet.advanceClock(hour);
    expect(getWakeCounts([a, b])).toEqual([1, 1]);
  });

  test('does not retry a credentials error, and excludes the agent from elections', async () => {
    const { fleet, a, send, causes } = await start();
    await send();
    await a.turn(stopped('credentials'));
    await fleet.advanceClock(3 * hour);
    expect([a.wakes.length, await causes()]).toEqual([1, ['vendor-stop']]);
    expect((await fleet.owner.messages.preview({ room: 'lobby', text: 'a, why?' })).waiting).toEqual([
      { agent: 'a', reason: 'stopped' },
    ]);
    expect((await fleet.say('why?')).routing.woken).toEqual(['b']);
  });

  test('suspends an exhausted plan’s sessions until the reset, keeps claims, and creates one notice', async () => {
    const { fleet, a, b, send, causes } = await start();
    const refs = [await fleet.item('one', { assign: 'a' }), await fleet.item('two', { assign: 'b' })];
    const turns = [await a.begin(), await b.begin()];
    for (const [index, turn] of turns.entries()) await turn.api.items.claim({ ref: refs[index] });
    await turns[1].finish();
    await turns[0].finish(stopped('plan-exhausted', { resetsAtMs: fleet.clock.ms + 9 * hour }));
    expect(await send('later', 'b')).toMatchObject({ waiting: 'plan-exhausted' });
    await fleet.advanceClock(9 * hour - 1);
    expect([getWakeCounts([a, b]), await causes()]).toEqual([[1, 1], ['vendor-stop']]);
    await fleet.advanceClock(1);
    expect([a.lastWake().messages, b.getWakeTexts().at(-1)]).toMatchObject([[{ item: refs[0] }], ['later']]);
    expect(await Promise.all(refs.map(fleet.getItemStatus))).toEqual(['in-progress', 'in-progress']);
  });

  test('keeps a plan exhausted when an earlier turn succeeds, and clears it on machines.setSurface', async () => {
    const { fleet, a, b, send } = await start();
    for (const to of ['a', 'b']) await send('hello', to);
    const earlier = await b.begin();
    await a.turn(stopped('plan-exhausted'));
    await earlier.finish();
    expect(await send('later', 'b')).toMatchObject({ waiting: 'plan-exhausted' });
    await fleet.owner.machines.setSurface({ machine: 'box', surface: 'claude-cli', disabledFor: null });
    await fleet.advanceClock(0);
    expect(getWakeCounts([a, b])).toEqual([2, 2]);
  });

  test('does not apply a turn’s meters to its agent’s new surface', async () => {
    const { fleet, a, send } = await start();
    await send();
    const turn = await a.begin();
    await fleet.owner.agents.update({ name: 'a', surface: 'codex-cli' });
    await turn.finish({ meters: [{ name: 'five_hour', usedPercent: 99, resetsAtMs: null }] });
    expect((await fleet.owner.machines.list()).machines[0].surfaces[1]).toMatchObject({
      surface: 'codex-cli',
      meters: [],
    });
  });

  test('defers invitations but delivers mail when plan usage reaches the reserve', async () => {
    const { fleet, a, send } = await start();
    await send();
    await a.turn({ meters: [{ name: 'five_hour', usedPercent: 80, resetsAtMs: fleet.clock.ms + hour }] });
    await fleet.owner.agents.update({ name: 'a', takesWork: true });
    const ref = await fleet.item('work');
    await send('still there?');
    await a.turn();
    await fleet.advanceClock(hour - 1);
    expect(a.wakes).toHaveLength(2);
    await fleet.advanceClock(1);
    expect(a.lastWake().messages).toMatchObject([{ item: ref }]);
  });

  test.each([
    ['budget.agentDollarsPerDay', 3, 'dollars'],
    ['budget.projectTokensPerDay', 330, 'tokens'],
  ])('records increments of cumulative usage, and enforces %s', async (key, cap, unit) => {
    const { fleet, a, send } = await start({ [key]: cap });
    for (const dollars of [1, 2, 3]) {
      expect(await send()).toMatchObject({ waiting: null });
      await a.turn({ usage: { inputTokens: 100, outputTokens: 10, dollars, cumulative: ['dollars'] } });
    }
    expect((await fleet.owner.recap.get()).modelUsage).toMatchObject([
      { purpose: 'agent/a', inputTokens: 300, dollars: 3 },
    ]);
    expect(await send()).toMatchObject({ waiting: 'out-of-budget' });
    expect((await fleet.notices()).at(-1)?.text).toContain(`${cap} ${unit}`);
  });

  const createCounts = (inputTokens: number, outputTokens = 0) => ({ inputTokens, outputTokens });
  const createTotal = (inputTokens: number, outputTokens = 0) => ({
    inputTokens,
    outputTokens,
    dollars: 0,
    cumulative: ['tokens'],
  });
  const createReadings = (...totals: number[]) => ({
    ...createTotal(totals.at(-1)),
    readings: totals.map((total) => createCounts(total)),
  });
  const costOnly = { ...createTotal(0), dollars: 2, cumulative: ['dollars'] };

  test.each([
    ['rising totals', [createTotal(100, 10), createTotal(150, 30)], createCounts(150, 30)],
    ['a reset that lowers only one count', [createTotal(100, 10), createTotal(40, 30)], createCounts(140, 40)],
    ['a failed turn’s zeros', [createTotal(100), createTotal(0), createTotal(150)], createCounts(150)],
    ['a reset to zero', [createReadings(100), createReadings(0), createReadings(150)], createCounts(250)],
    ['a reset within a turn', [createReadings(100), createReadings(130, 20, 150)], createCounts(280)],
    [
      'a reset that only turnTokens shows',
      [createReadings(100), { ...createReadings(150), turnTokens: createCounts(150) }],
      createCounts(250),
    ],
    [
      'turns that omit one total',
      [createTotal(100), costOnly, createTotal(150), costOnly],
      { inputTokens: 150, dollars: 2 },
    ],
    [
      'per-turn counts between totals',
      [createTotal(100), { ...createTotal(20), cumulative: [] }, createTotal(150)],
      createCounts(150),
    ],
  ])('records each token once across %s', async (_, usages, expectedUsage) => {
    const { fleet, a, send } = await start();
    for (const usage of usages) {
      await send();
      await a.turn({ usage });
    }
    expect((await fleet.owner.recap.get()).modelUsage).toMatchObject([expectedUsage]);
  });

  test('records a new conversation’s full total when only the final report has its nativeId', async () => {
    const { fleet, a, send } = await start();
    for (const [nativeId, total] of [
      ['first', 100],
      ['second', 150],
      ['second', 170],
    ] as const) {
      await send();
      await (await a.begin({ registers: false })).finish({ nativeId, usage: createTotal(total) });
    }
    expect((await fleet.owner.recap.get()).modelUsage).toMatchObject([{ inputTokens: 270 }]);
  });
});
