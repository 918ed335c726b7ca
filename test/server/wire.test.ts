import { createParser } from 'eventsource-parser';
import { expect, onTestFinished, test } from 'vitest';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { startReceiver } from '../support/web.ts';

// Checks the wire format that non-TypeScript callers rely on. Uses raw HTTP, since the client would hide a rename.

const start = useFleet();

async function startWire(options = {}) {
  const { url, token } = await (await start(options)).serve();
  const callerWith = (secret: string) => {
    const headers = { authorization: `Bearer ${secret}`, 'content-type': 'application/json' };
    const send = async (name: string, input = {}) => {
      const response = await fetch(`${url}/api/v1/${name}`, { method: 'POST', headers, body: JSON.stringify(input) });
      return { status: response.status, body: await response.json() };
    };
    const call = async (name: string, input = {}) => {
      const { status, body } = await send(name, input);
      expect(status, JSON.stringify(body)).toBe(200);
      return body;
    };
    return { headers, send, call };
  };
  const owner = callerWith(token);

  async function agent(name: string) {
    const created = await owner.call('agents.create', { name, role: 'Helps' });
    expect(created.name).toBe(name);
    const caller = callerWith(created.token);
    const closing = new AbortController();
    onTestFinished(() => closing.abort());
    const { body } = await fetch(`${url}/api/v1/wakes`, { headers: caller.headers, signal: closing.signal });
    const wakes = [];
    const parser = createParser({ onEvent: ({ event, data }) => event === 'wake' && wakes.push(JSON.parse(data)) });
    const sink = new WritableStream({ write: (chunk) => parser.feed(chunk) });
    body
      .pipeThrough(new TextDecoderStream())
      .pipeTo(sink)
      .catch(() => undefined);
    const nextWake = async () => {
      await expect.poll(() => wakes.length, pollOptions).toBeGreaterThan(0);
      return wakes.shift();
    };
    return { ...caller, nextWake };
  }
  return { owner, agent, callerWith };
}

test('message preview, post, election pass, reply and direct mail keep their wire format', async () => {
  const { owner, agent, callerWith } = await startWire();
  const [a, b] = [await agent('a'), await agent('b')];
  await owner.call('rooms.create', { name: 'lobby', agents: ['a', 'b'] });
  const chat = callerWith((await owner.call('tokens.create', { kind: 'chat', name: 'site' })).token);
  const question = { room: 'lobby', text: 'Why is it slow?', author: 'customer', key: 'k' };
  const routing = { mode: 'one-of-us', woken: ['a'] };

  for (const caller of [owner, chat]) expect(await caller.call('messages.preview', question)).toMatchObject(routing);
  const posted = await chat.call('messages.post', question);
  expect(posted).toMatchObject({ id: expect.any(String), routing });
  expect(await chat.call('messages.post', question)).toEqual(posted);
  const messageId = posted.id;
  expect(await a.nextWake()).toMatchObject({
    id: expect.any(String),
    messages: [{ id: messageId, room: 'lobby', author: 'customer', text: question.text }],
    backlog: [],
  });
  expect(await owner.call('elections.get', { messageId })).toMatchObject({
    state: 'pending',
    lineup: ['a', 'b'],
    workflowId: expect.stringContaining(`election/${messageId}`),
  });

  await a.call('elections.pass', { messageId });
  await b.call('wakes.ack', { id: (await b.nextWake()).id });
  await b.call('messages.post', { room: 'lobby', text: 'An index is missing.', replyTo: messageId });
  expect((await owner.call('elections.get', { messageId })).state).toBe('served');

  const { id } = await owner.call('messages.send', { to: 'b', text: 'Add it.' });
  expect((await b.nextWake()).messages).toMatchObject([{ id, text: 'Add it.' }]);
  const thanks = await b.call('messages.send', { to: 'a', text: 'Done.' });
  expect((await a.nextWake()).messages).toMatchObject([{ id: thanks.id, author: 'b' }]);
});

test('item claim, release, report and the webhook notice keep their wire format', async () => {
  const { owner, agent } = await startWire({ timers: 'workflows' });
  const { url, received } = await startReceiver();
  await owner.call('channels.add', { kind: 'webhook', url });
  const [a, b] = [await agent('a'), await agent('b')];
  const { ref } = await a.call('items.create', { title: 'Add the index' });

  const first = await a.call('items.claim', { ref });
  await owner.call('items.release', { ref });
  await b.call('items.release', { ref, fence: (await b.call('items.claim', { ref })).fence });
  const { fence } = await b.call('items.claim', { ref });
  expect(await a.send('items.report', { ref, fence: first.fence, kind: 'outcome', text: 'Late' })).toEqual({
    status: 409,
    body: { error: { code: 'stale_fence', message: expect.any(String) } },
  });
  await b.call('items.report', { ref, fence, kind: 'outcome', text: 'It is in' });

  expect(await owner.call('obligations.list')).toMatchObject({
    obligations: [{ id: expect.anything(), kind: 'outcome', status: 'pending' }],
  });
  await expect.poll(() => received.length, pollOptions).toBeGreaterThan(0);
  expect(JSON.parse(received[0].body).text).toContain('It is in');
  expect(received[0].headers['webhook-id']).toEqual(expect.any(String));
});

test('policy.set accepts fractional durations, and report.get shows overdue work to owner and seat', async () => {
  const { owner, agent } = await startWire({ timers: 'workflows' });
  const values = {
    'routing.leaseSeconds': 0.5,
    'routing.answerSeconds': 0.5,
    'report.staffingMinutes': 0.001,
    'report.idleMinutes': 0.001,
    'report.intervalMinutes': 0.5,
    'budget.agentTurnsPerDay': 3,
    'budget.projectTurnsPerDay': 5,
  };
  await owner.call('policy.set', { values });
  const lead = await agent('lead');
  await lead.call('seats.take');
  await owner.call('items.create', { title: 'Add the index' });

  const finding = { id: expect.any(String), kind: 'overdue-work', actionable: true, remedy: expect.any(String) };
  for (const reader of [owner, lead]) {
    await expect
      .poll(() => reader.call('report.get'), pollOptions)
      .toMatchObject({ text: expect.stringContaining('Add the index'), actionable: true, findings: [finding] });
  }
});

test('topics.record matches a rewording of a covered topic', async () => {
  const { owner, agent } = await startWire();
  const name = 'Redis 8 cluster upgrades';
  expect(await (await agent('scout')).call('topics.record', { run: '1', topics: [{ name }] })).toMatchObject({
    topics: [{ name, times: 1, covered: false, match: null }],
  });
  await owner.call('topics.cover', { name });
  expect(
    await owner.call('topics.record', { run: '2', topics: [{ name: 'The Redis 8 cluster upgrade' }] }),
  ).toMatchObject({
    topics: [{ times: 2, covered: true, match: { name, grade: 'same' } }],
  });
});
