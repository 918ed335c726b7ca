import { hash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { operations } from '../../src/domain/operations.ts';
import { connect, type Wake } from '../../src/http/index.ts';
import { pollOptions, useFleet } from '../support/fleet.ts';

const start = useFleet();

async function send({ url, token }: { url: string; token?: string }, name: string, body: string | Buffer) {
  const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`${url}/api/v1/${name}`, { method: 'POST', headers, body });
  return { status: response.status, ...((await response.json()) as { error?: object }).error };
}

const post = (fields: object) => JSON.stringify({ room: 'lobby', text: 'hello', ...fields });

test('invalid requests return an error code and its cause, and write nothing', async () => {
  const fleet = await start();
  const [a] = await fleet.lobby('a', 'b');
  const server = await fleet.serve();
  const cases: [string, string | Buffer, number, string, string][] = [
    ['messages.post', post({ room: 'loby' }), 404, 'not_found', 'Did you mean "lobby"?'],
    ['messages.post', post({ text: ' \n' }), 400, 'invalid_input', '"text" must not be empty'],
    ['messages.post', post({ text: undefined }), 400, 'invalid_input', '"text" is required'],
    ['messages.post', post({ text: '界'.repeat(21_846) }), 413, 'too_large', '64 KiB'],
    ['messages.post', post({ text: 'x'.repeat(2 ** 20) }), 413, 'too_large', '1 MiB'],
    ['messages.post', post({ text: 'a\0b' }), 400, 'invalid_input', 'NUL'],
    ['messages.post', post({ text: '\ud800' }), 400, 'invalid_input', 'surrogate'],
    ['messages.post', post({ reply_to: 'x' }), 400, 'invalid_input', 'unknown field "reply_to"'],
    ['messages.post', post({ replyTo: 'msg_none' }), 404, 'not_found', 'no message "msg_none"'],
    ['messages.post', post({ project: 'defualt' }), 404, 'not_found', 'Did you mean "default"?'],
    ['messages.post', '{"room": "lobby",', 400, 'invalid_json', 'not valid JSON'],
    ['messages.post', Buffer.from(post({ text: 'café' }), 'latin1'), 400, 'invalid_json', 'UTF-8'],
    ['messages.post', '[]', 400, 'invalid_input', 'must be of type object'],
    ['messages.post', `{"text":${'['.repeat(10_000)}${']'.repeat(10_000)}}`, 400, 'invalid_input', '32 levels'],
    ['messages.psot', '{}', 404, 'not_found', 'Did you mean "messages.post"'],
    ['rooms.create', '{"name":"new","agents":["a","nobody"]}', 404, 'not_found', '"nobody"'],
    [
      'rooms.create',
      JSON.stringify({ name: 'new', agents: Array(501).fill('a') }),
      400,
      'invalid_input',
      'at most 500',
    ],
    ['rooms.create', '{"name":"LOBBY"}', 409, 'already_exists', 'exists already'],
    ['agents.create', '{"name":"two words","role":""}', 400, 'invalid_input', 'letters, digits'],
    ['agents.create', '{"name":"c","role":"","webhook":"file:///etc"}', 400, 'invalid_input', 'http://'],
    [
      'policy.set',
      '{"values":{"routing.leaseSeconds":5,"routing.leaseSecond":5}}',
      404,
      'not_found',
      '"routing.leaseSeconds"',
    ],
    ['policy.set', '{"values":{"routing.leaseSeconds":0}}', 400, 'invalid_input', 'more than 0'],
    ['wakes.ack', '{"id":"x"}', 403, 'forbidden', 'kind agent'],
  ];
  for (const [name, body, status, code, cause] of cases) {
    expect(await send(server, name, body)).toEqual({ status, code, message: expect.stringContaining(cause) });
  }
  expect(await send({ url: server.url }, 'messages.post', post({}))).toMatchObject({
    status: 401,
    message: expect.stringContaining('no token'),
  });
  expect(await send({ ...server, token: 'wrong' }, 'messages.post', post({}))).toMatchObject({
    status: 401,
    code: 'unauthenticated',
  });
  expect(await send({ ...server, token: a.token }, 'messages.post', post({ author: 'b' }))).toMatchObject({
    status: 403,
  });

  expect(await fleet.lines()).toEqual([]);
  expect((await fleet.owner.rooms.list()).rooms).toHaveLength(1);
  expect((await fleet.owner.policy.get()).values['routing.leaseSeconds']).toBe(90);
  expect(await send(server, 'messages.post', post({ text: 'x'.repeat(65_536) }))).toEqual({ status: 200 });
});

describe('idempotency keys', () => {
  test('are scoped to the caller and operation, and reject reuse with a different body', async () => {
    const fleet = await start();
    const [a] = await fleet.lobby('a', 'b');
    const first = await fleet.say('hello', 'asker', { key: 'k' });
    expect(await fleet.say('hello', 'asker', { key: 'k' })).toEqual(first);
    await expect(fleet.say('other', 'asker', { key: 'k' })).rejects.toMatchObject({ code: 'key_reused' });
    await a.api.messages.post({ room: 'lobby', text: 'mine', key: 'k' });
    await fleet.owner.rooms.create({ name: 'second', key: 'k' });
    expect(await fleet.lines()).toHaveLength(2);
  });

  test('store no secret, and a repeated agents.create returns a valid token', async () => {
    const fleet = await start();
    const { url } = await fleet.serve();
    const input = { name: 'a', role: '', webhook: 'http://127.0.0.1:9/', key: 'k' };
    const [first, repeat] = [await fleet.owner.agents.create(input), await fleet.owner.agents.create(input)];
    expect(repeat.webhookSecret).toBe(first.webhookSecret);
    for (const { token } of [first, repeat])
      expect((await connect({ url, token }).agents.list()).agents).toHaveLength(1);
    const secretHashes = {
      token: [first, repeat].map(({ token }) => hash('sha256', token)),
      webhookSecret: [hash('sha256', first.webhookSecret)],
    };
    expect(await fleet.sql('select result from watchbill.idempotency_keys')).toEqual([
      { result: { name: 'a', secretHashes } },
    ]);
    expect(JSON.stringify(await fleet.sql('select t::text from watchbill.tokens t'))).not.toContain(first.token);
  });
});

describe('tokens', () => {
  test('a chat token posts as any human author, only in its own project', async () => {
    const fleet = await start();
    await fleet.lobby('a', 'b');
    await fleet.owner.projects.create({ name: 'other' });
    const { url } = await fleet.serve();
    const [here, there] = await Promise.all(
      ['default', 'other'].map(async (project) =>
        connect({ url, ...(await fleet.owner.tokens.create({ kind: 'chat', name: 'site', project })) }),
      ),
    );
    const { id } = await here.messages.post({ room: 'lobby', text: 'hello', author: 'visitor' });
    await expect(here.policy.get()).rejects.toMatchObject({ code: 'forbidden' });
    await expect(there.messages.list({ room: 'lobby', project: 'default' })).rejects.toMatchObject({
      code: 'forbidden',
    });
    await expect(there.messages.why({ messageId: id as string })).rejects.toMatchObject({ code: 'not_found' });
  });

  test('tokens.revoke rejects later calls and closes the token’s stream', async () => {
    const fleet = await start();
    await fleet.owner.agents.create({ name: 'a', role: '' });
    const { id, token } = await fleet.owner.tokens.create({ kind: 'agent', name: 'a' });
    const agent = connect({ ...(await fleet.serve()), token });
    const { done } = await agent.listen(() => undefined);
    await fleet.owner.tokens.revoke({ id });
    await expect(done).rejects.toMatchObject({ code: 'unauthenticated' });
    await expect(agent.agents.list()).rejects.toMatchObject({ code: 'unauthenticated' });
  });

  test('enforces the request rate limit and the stream limit', async () => {
    const fleet = await start();
    const { token } = await fleet.owner.agents.create({ name: 'a', role: '' });
    const limited = await fleet.serve(fleet.engine, { requestsPerSecond: 1 });
    const replies = await Promise.all(Array.from({ length: 10 }, () => send(limited, 'projects.list', '')));
    expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200, 429]));

    const agent = connect({ ...(await fleet.serve()), token });
    const streams = await Promise.all(Array.from({ length: 16 }, () => agent.listen(() => undefined)));
    await expect(agent.listen(() => undefined)).rejects.toMatchObject({ code: 'rate_limited' });
    await Promise.all(streams.map((stream) => stream.close()));
  });
});

test('resends an unacknowledged wake with the same id after the stream reconnects', async () => {
  const fleet = await start();
  const { token } = await fleet.owner.agents.create({ name: 'a', role: '' });
  const agent = connect({ ...(await fleet.serve()), token });
  const wakes: Wake[] = [];
  const first = await agent.listen((wake) => wakes.push(wake));
  await fleet.owner.messages.send({ to: 'a', text: 'line one\n\nevent: wake' });
  await expect.poll(() => wakes, pollOptions).toHaveLength(1);
  await first.close();

  const second = await agent.listen((wake) => wakes.push(wake));
  await expect.poll(() => wakes, pollOptions).toHaveLength(2);
  expect(wakes[1]).toEqual(wakes[0]);
  await agent.wakes.ack({ id: wakes[0].id });
  await agent.turns.end();
  await second.close();

  const third = await agent.listen((wake) => wakes.push(wake));
  await fleet.owner.messages.send({ to: 'a', text: 'new' });
  await expect.poll(() => wakes.slice(2).map((wake) => wake.messages[0].text), pollOptions).toEqual(['new']);
  await third.close();
});

test('/openapi.json describes every operation', async () => {
  const { url } = await (await start()).serve();
  const { paths } = (await (await fetch(`${url}/openapi.json`)).json()) as { paths: Record<string, object> };
  expect(Object.keys(paths)).toEqual(expect.arrayContaining([...operations.keys()].map((name) => `/api/v1/${name}`)));
  expect(paths['/api/v1/messages.post']).toHaveProperty(
    ['post', 'requestBody', 'content', 'application/json', 'schema', 'required'],
    ['room', 'text'],
  );
});

test('tokens.revoke on one server invalidates only that token on another, even while it is in use', async () => {
  const fleet = await start();
  const server = await fleet.serve(await fleet.startEngine());
  const { id, token } = await fleet.owner.tokens.create({ kind: 'owner', name: 'brief' });
  const call = (secret: string) =>
    connect({ url: server.url, token: secret })
      .projects.list()
      .then(
        () => 'ok',
        ({ code }) => code,
      );
  expect([await call(token), await call(server.token)]).toEqual(['ok', 'ok']);
  await fleet.owner.tokens.revoke({ id });
  await expect.poll(() => call(token), pollOptions).toBe('unauthenticated');
  expect(await call(server.token)).toBe('ok');
});
