import { existsSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { getHookCommand } from '../../src/hook/command.ts';
import { scratchDirectory } from '../cli/local/support.ts';
import { startReceiver } from '../support/web.ts';

const mailResponse = { body: { context: 'Mail für you', delivery: 'd1' } };
const silentSuccess = { exitCode: 0, stdout: '', stderr: '' };
const createPayload = (hook_event_name, overrides = {}) =>
  JSON.stringify({ session_id: 's1', hook_event_name, ...overrides });

/** Without the shell's `|| true`, which would hide a failure. */
async function runHook(input, env, file?) {
  const command = getHookCommand('claude', file).replace(/ 2>.*$/, '');
  const options = { input, env: { TMPDIR: scratchDirectory(), ...env }, extendEnv: false, reject: false };
  const { exitCode, stdout, stderr } = await execa('/bin/sh', ['-c', command], options);
  return { exitCode, stdout, stderr };
}

function writeConnectionFile(fields) {
  const file = join(scratchDirectory(), `it's a "$file".json`);
  writeFileSync(file, JSON.stringify({ agent: 'ada', token: 'kept', ...fields }));
  return file;
}

test.each([
  ['PostToolUse', { hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: 'Mail für you' } }],
  ['Stop', { decision: 'block', reason: 'Mail für you' }],
])('injects a launched session’s mail at %s, and then confirms it', async (name, reply) => {
  const server = await startReceiver(() => mailResponse);
  const { stdout } = await runHook(createPayload(name), { WATCHBILL_URL: `${server.url}/`, WATCHBILL_TOKEN: 'turn' });
  expect(JSON.parse(stdout)).toEqual(reply);
  expect(server.received.map(({ path, headers, body }) => [path, headers.authorization, JSON.parse(body)])).toEqual([
    ['/api/v1/hooks.fire', 'Bearer turn', expect.objectContaining({ nativeId: 's1', mayInject: true })],
    ['/api/v1/hooks.confirm', 'Bearer turn', { delivery: 'd1' }],
  ]);
});

test('does not confirm mail when stdout is closed', async () => {
  const server = await startReceiver(() => mailResponse);
  const env = { WATCHBILL_URL: server.url, WATCHBILL_TOKEN: 'turn' };
  const hook = execa('/bin/sh', ['-c', getHookCommand('claude')], { env, extendEnv: false, reject: false });
  hook.stdout.destroy();
  hook.stdin.end(createPayload('Stop'));
  await hook;
  expect(server.received.map(({ path }) => path)).toEqual(['/api/v1/hooks.fire']);
});

test('reads a connected session’s URL from upFile, and ignores the environment', async () => {
  const server = await startReceiver(() => ({ body: { context: null, delivery: null } }));
  const upFile = join(scratchDirectory(), 'up.json');
  const file = writeConnectionFile({ upFile });
  expect(await runHook(createPayload('Stop'), {}, file)).toEqual(silentSuccess);
  writeFileSync(upFile, JSON.stringify({ url: server.url }));
  expect(await runHook(createPayload('Stop'), { WATCHBILL_TOKEN: 'other' }, file)).toEqual(silentSuccess);
  expect(server.received.map(({ headers }) => headers.authorization)).toEqual(['Bearer kept']);
});

test('the user’s hooks do nothing in a launched session', async () => {
  const server = await startReceiver(() => mailResponse);
  expect(
    await runHook(createPayload('Stop'), { WATCHBILL_SESSION: 's' }, writeConnectionFile({ url: server.url })),
  ).toEqual(silentSuccess);
  expect(server.received).toEqual([]);
});

test('exits silently on invalid input, a 401, a non-JSON response or a stopped server', async () => {
  const responses = [{ ...mailResponse, status: 401 }, { body: '<html>' }];
  const server = await startReceiver((_, index) => responses[index]);
  const file = writeConnectionFile({ url: server.url });
  for (const input of ['', 'null', '{', createPayload('Stop'), createPayload('Stop')])
    expect(await runHook(input, {}, file)).toEqual(silentSuccess);
  expect(server.received).toHaveLength(2);
  await server.close();
  expect(await runHook(createPayload('Stop', { last_assistant_message: 'x'.repeat(5e6) }), {}, file)).toEqual(
    silentSuccess,
  );
  expect(await runHook(createPayload('Stop'), {}, `${file}.missing`)).toEqual(silentSuccess);
});

test('sends no requests for 30 s after a timeout, and then retries', async () => {
  const server = await startReceiver((_, index) => (index === 0 ? new Promise(() => {}) : mailResponse));
  const file = writeConnectionFile({ url: server.url });
  expect(await runHook(createPayload('Stop'), {}, file)).toEqual(silentSuccess);
  expect(existsSync(`${file}.stalled`)).toBe(true);
  expect(await runHook(createPayload('Stop'), {}, file)).toEqual(silentSuccess);
  expect(server.received).toHaveLength(1);

  utimesSync(`${file}.stalled`, new Date(0), new Date(Date.now() - 31_000));
  expect((await runHook(createPayload('Stop'), {}, file)).stdout).toContain('Mail für you');
});

test('exits silently after Watchbill is uninstalled', async () => {
  const command = getHookCommand('codex').replace('main.cjs', 'gone.cjs');
  expect(await execa('/bin/sh', ['-c', command], { input: '{}' })).toMatchObject(silentSuccess);
});

test('preserves the path prefix of the server’s URL', async () => {
  const server = await startReceiver(() => mailResponse);
  const { stdout } = await runHook(createPayload('Stop'), {}, writeConnectionFile({ url: `${server.url}/fleet` }));
  expect([JSON.parse(stdout).reason, server.received[0].path]).toEqual(['Mail für you', '/fleet/api/v1/hooks.fire']);
});
