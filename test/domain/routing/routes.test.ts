import { describe, expect, test } from 'vitest';
import { createModelRouter } from '../../../src/adapters/model-router.ts';
import { getWakeCounts, minute, second, useFleet } from '../../support/fleet.ts';
import { startModelServer } from '../../support/model-server.ts';

const start = useFleet();

describe('routing modes', () => {
  test.each([
    ['@b can you look?', 'me', ['b']],
    ['B: can you look?', 'me', ['b']],
    ['@a and @C, thoughts?', 'me', ['a', 'c']],
    ['请@b看一下', 'me', ['b']],
    ['what does `@b` mean?', 'one-of-us', ['a']],
    ['write to someone@b.example please', 'one-of-us', ['a']],
    ['why is it slow?', 'one-of-us', ['a']],
    ['@all the freeze starts now', 'each', ['a', 'b', 'c']],
    ['roll call: who is here?', 'each', ['a', 'b', 'c']],
  ])('routes "%s" in mode %s', async (text, mode, woken) => {
    const fleet = await start();
    const agents = await fleet.lobby('a', 'b', 'c');
    expect(await fleet.owner.messages.preview({ room: 'lobby', text })).toMatchObject({ mode, woken });
    expect(await fleet.lines()).toEqual([]);
    expect(getWakeCounts(agents)).toEqual([0, 0, 0]);

    expect((await fleet.say(text)).routing).toMatchObject({ mode, woken });
    expect(agents.filter(({ wakes }) => wakes.length > 0).map(({ name }) => name)).toEqual(woken);
  });

  test('routes a reply to the agent that wrote the parent message', async () => {
    const fleet = await start();
    const [, b] = await fleet.lobby('a', 'b');
    const remark = await b.api.messages.post({ room: 'lobby', text: 'the build is green' });
    expect(remark.routing.woken).toEqual([]);
    expect((await fleet.say('which build?', 'asker', { replyTo: remark.id })).routing).toMatchObject({
      mode: 'me',
      woken: ['b'],
    });
  });

  test('wakes no agent and creates no notice for a message addressed only to a person', async () => {
    const fleet = await start();
    const [a, b] = await fleet.lobby('a', 'b');
    const hello = await fleet.say('hello', 'colleague');
    await a.reply(hello.id);
    expect((await fleet.say('@colleague lunch?')).routing.woken).toEqual([]);
    expect((await fleet.say('hello back', 'asker', { replyTo: hello.id })).routing.woken).toEqual([]);
    await fleet.advanceClock(10 * minute);
    expect(getWakeCounts([a, b])).toEqual([1, 0]);
    expect(await fleet.notices()).toEqual([]);
  });

  test('ranks the agent with the matching role first, and routes a follow-up to it', async () => {
    const fleet = await start();
    await fleet.lobby('a');
    const dba = await fleet.agent('dba', { role: 'SQL queries and indexes', rooms: ['lobby'] });
    const question = await fleet.say('which index would help this query?');
    expect((await fleet.election(question.id)).lineup).toEqual(['dba', 'a']);
    await dba.reply(question.id);
    expect((await fleet.say('and how long will that take?')).routing.woken).toEqual(['dba']);
  });

  test('wakes only mentioned agents for an agent’s post, and wakes the asker with the reply', async () => {
    const fleet = await start();
    const [a, b, c] = await fleet.lobby('a', 'b', 'c');
    expect(
      (await a.api.messages.post({ room: 'lobby', text: '@all does anyone know the port?' })).routing.woken,
    ).toEqual([]);
    const question = await a.api.messages.post({ room: 'lobby', text: '@b which port is it?' });
    const answer = await b.reply(question.id as string, '5432');
    expect(answer.routing.woken).toEqual(['a']);
    expect((await a.reply(answer.id as string, 'thanks')).routing.woken).toEqual([]);
    expect(getWakeCounts([a, b, c])).toEqual([1, 1, 0]);
  });
});

describe('routing fallback', () => {
  test('uses mode each in a room with one agent', async () => {
    const fleet = await start();
    await fleet.lobby('a');
    expect((await fleet.say('anyone?')).routing).toMatchObject({ mode: 'each', woken: ['a'] });
  });

  test('notifies the owner immediately in a room with no agent', async () => {
    const fleet = await start();
    await fleet.lobby();
    await fleet.say('anyone?');
    expect(await fleet.notices()).toMatchObject([{ cause: 'unanswered' }]);
  });

  test('uses mode each when ROUTING_ONE_OF_US is off', async () => {
    const fleet = await start({ oneOfUs: false });
    await fleet.lobby('a', 'b');
    expect((await fleet.say('anyone?')).routing).toMatchObject({ mode: 'each', woken: ['a', 'b'] });
  });

  test('continues a pending election after the room switches to mode each', async () => {
    const fleet = await start();
    const [, b] = await fleet.lobby('a', 'b');
    await fleet.say('first?');
    await fleet.owner.rooms.update({ name: 'lobby', routing: 'each' });
    await fleet.advanceClock(90 * second);
    expect(b.getWakeTexts()).toEqual([['first?']]);
    expect((await fleet.say('second?')).routing.mode).toBe('each');
  });

  test('uses mode each and notifies the owner when the election insert fails', async () => {
    const fleet = await start();
    const agents = await fleet.lobby('a', 'b');
    await fleet.sql('alter table watchbill.elections add constraint broken check (false)');
    const { routing } = await fleet
      .say('anyone?')
      .finally(() => fleet.sql('alter table watchbill.elections drop constraint broken'));
    expect(routing.mode).toBe('each');
    expect(getWakeCounts(agents)).toEqual([1, 1]);
    expect(await fleet.lines()).toHaveLength(1);
    expect(await fleet.notices()).toMatchObject([{ cause: 'election-failed' }]);
  });

  test.each([
    ['throws', () => Promise.reject(new Error('overloaded'))],
    ['never answers', () => new Promise<never>(() => undefined)],
  ])('uses mode each when the router %s', async (_, router) => {
    const fleet = await start({ router, policy: { 'routing.routerSeconds': 0.05 } });
    await fleet.lobby('a', 'b');
    expect((await fleet.say('anyone?')).routing).toMatchObject({ mode: 'each', woken: ['a', 'b'] });
  });
});

describe('a custom router', () => {
  test('elects another agent when the proposed one is removed during the router call', async () => {
    const fleet = await start({
      async router() {
        await fleet.owner.agents.remove({ name: 'c' });
        return { mode: 'one-of-us', proposals: [{ agent: 'c', reason: 'it fits' }] };
      },
    });
    const agents = await fleet.lobby('a', 'b', 'c');
    const { id, routing } = await fleet.say('anyone?');
    expect(routing).toMatchObject({ mode: 'one-of-us', woken: ['a'] });
    expect((await fleet.election(id)).lineup).toEqual(['a', 'b']);
    expect(getWakeCounts(agents)).toEqual([1, 0, 0]);
  });

  test('logs a warning and still routes the message when recording token usage fails', async () => {
    const usage = { model: 'small', inputTokens: 1, outputTokens: 1 };
    const fleet = await start({
      router: async () => ({ mode: 'one-of-us', proposals: [{ agent: 'b', reason: 'it fits' }], usage }),
    });
    const agents = await fleet.lobby('a', 'b');
    await fleet.sql('alter table watchbill.model_usage add constraint broken check (false)');
    await fleet.say('anyone?').finally(() => fleet.sql('alter table watchbill.model_usage drop constraint broken'));
    expect(getWakeCounts(agents)).toEqual([0, 1]);
    expect(fleet.warnings).toEqual([expect.stringContaining('not booked')]);
  });

  test('calls the model only when no rule decides the route, and records its usage', async () => {
    const server = await startModelServer([
      { kind: 'answer', text: JSON.stringify({ mode: 'one-of-us', agents: ['b'], reason: 'fits' }) },
    ]);
    const fleet = await start({
      router: createModelRouter(server.settings('anthropic')),
      policy: { 'routing.routerSeconds': 30 },
    });
    await fleet.lobby('a', 'b');
    await fleet.say('@a hello', 'other');
    expect((await fleet.say('anyone?', 'asker', { key: 'k' })).routing.woken).toEqual(['b']);
    await fleet.say('anyone?', 'asker', { key: 'k' });
    await fleet.say('one more line');
    expect(server.requests).toHaveLength(1);
    expect((await fleet.owner.elections.figures()).modelUsage).toMatchObject([
      { purpose: 'message-routing', calls: 1 },
    ]);
    await server.close();
  });
});

test('a room stores its 200 most recent human authors', async () => {
  const fleet = await start();
  await fleet.lobby('a', 'b');
  await fleet.sql(`update watchbill.rooms set people = array(select 'p' || generate_series(1, 199))`);
  for (const author of ['p200', 'p201', 'p200']) await fleet.say('@owner hello', author);
  const [{ people }] = await fleet.sql('select people from watchbill.rooms');
  expect(people).toEqual(Array.from({ length: 200 }, (_, index) => `p${index + 2}`));
});

test.each([
  ['José', '@Jose\u0301 are you there?'],
  ['www.bot', '@www.bot are you there?'],
])('resolves the agent %s from the mention in "%s"', async (name, text) => {
  const fleet = await start();
  await fleet.lobby('first', name);
  expect((await fleet.say(text)).routing).toMatchObject({ mode: 'me', woken: [name] });
});

test.each([undefined, { mode: 'one-of-us' }, { mode: 'one-of-us', proposals: ['a'] }])(
  'uses mode each when a custom router returns the invalid verdict %j',
  async (verdict) => {
    const fleet = await start({ router: async () => verdict });
    await fleet.lobby('a', 'b');
    expect((await fleet.say('why?')).routing).toMatchObject({ mode: 'each', woken: ['a', 'b'] });
  },
);
