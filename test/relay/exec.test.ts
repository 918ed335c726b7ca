import { expect, onTestFinished, test } from 'vitest';
import { runExec } from '../../src/relay/drivers/exec.ts';
import { pollOptions } from '../cli/local/support.ts';
import { createTurnFixture } from './turn-fixture.ts';

const createScriptTurn = (source, overrides = {}) => createTurnFixture(['-e', source], overrides);

test('passes the prompt and the wake to the command, and returns its stdout as the reply', async () => {
  const source = `console.log(fs.readFileSync(0) + fs.readFileSync(process.env.WATCHBILL_WAKE_FILE)); console.error('a\\nb')`;
  const { turn, captured } = createScriptTurn(source, { nativeId: 'n1' });
  expect(await runExec(turn)).toEqual({ exitCode: 0, text: 'You are ada.\n\nWhy is it slow?\n{"id":"w1"}' });
  expect(captured).toMatchObject({ started: ['n1'], log: ['a', 'b'] });
});

test('tolerates an unread prompt, and truncates an oversized reply', async () => {
  const { turn } = createScriptTurn(`console.log('é'.repeat(5e6))`, { prompt: 'x'.repeat(5e6) });
  expect(await runExec(turn)).toEqual({ exitCode: 0, text: `${'é'.repeat(80_000)}\n[cut at 80,000 characters]` });
});

test('logs a failing command’s stdout, and returns no reply', async () => {
  const { turn, captured } = createScriptTurn(`console.log('usage: x'); process.exitCode = 3`);
  expect(await runExec(turn)).toEqual({ exitCode: 3, text: '' });
  expect(captured.log).toEqual(['usage: x']);
});

test('logs the last lines of a failing command whose output exceeds the reply limit', async () => {
  const { turn, captured } = createScriptTurn(`console.log('line\\n'.repeat(1e5) + 'the cause'); process.exitCode = 3`);
  await runExec(turn);
  expect(captured.log.at(-1)).toBe('the cause');
});

test('rejects without calling onStarted when the program is missing', async () => {
  const { turn, captured } = createTurnFixture([], { command: ['/no/such/program'] });
  await expect(runExec(turn)).rejects.toThrow(/program cannot be started .*ENOENT/);
  expect(captured.started).toEqual([]);
});

test('kills an aborted command that ignores SIGTERM', async () => {
  const { turn, captured, stop } = createScriptTurn(
    `process.on('SIGTERM', () => console.error('no')); setInterval(() => {}, 1e3); console.error('ready')`,
  );
  const result = runExec(turn);
  await expect.poll(() => captured.log, pollOptions).toEqual(['ready']);
  stop.abort();
  expect(await result).toEqual({ exitCode: null, text: '' });
  expect(captured.log).toEqual(['ready', 'no']);
});

test('returns when the command exits, even if a descendant holds stdout open', async () => {
  const { turn } = createTurnFixture([], { command: ['/bin/sh', '-c', '/bin/sleep 300 & echo $!'] });
  const { exitCode, text } = await runExec(turn);
  expect(text).toMatch(/^[1-9]\d+$/);
  onTestFinished(() => void process.kill(Number(text)));
  expect(exitCode).toBe(0);
});
