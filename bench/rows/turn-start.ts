import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { loadSettings } from '../../src/settings/settings.ts';
import type { Bench } from '../harness/bench.ts';
import { computeLatency, measureElapsedMs } from '../harness/load.ts';
import { cliFile, type Product, startProduct } from '../harness/product.ts';
import { checkAtMost, type Result } from '../harness/result.ts';
import { timeoutMs, waitUntil } from '../harness/wait.ts';

const roundCount = 12;
/** Longer than `mail.gatherSeconds`, and than the relay takes to have another process ready. */
const pauseMs = 1_500;
const overheadMaxMs = 150;

/** Writes to `started`, and then says the least that ends a turn of Claude Code. */
const program = `echo >> started
echo '{"type":"system","subtype":"init","session_id":"bench"}'
echo '{"type":"result","is_error":false,"result":"NO REPLY"}'`;

const optionsByAgent = {
  plain: ['--run', 'exec:echo >> started'],
  unconfined: ['--run', 'exec:echo >> started', '--sandbox', 'off'],
  // A harness's sandbox also has a network namespace, a proxy, a forwarded port and a login.
  harness: ['--run', 'claude:sh program.sh', '--allow', 'edit'],
};

async function timeTurnStart({ owner }: Product, agent: string, cwd: string): Promise<number> {
  await sleep(pauseMs);
  const watcher = watch(join(cwd, 'started'));
  const started = once(watcher, 'change', { signal: AbortSignal.timeout(timeoutMs) }).finally(() => watcher.close());
  const elapsedMs = await measureElapsedMs(() =>
    Promise.race([started, owner.messages.send({ to: agent, text: 'Go.' }).then(() => started)]),
  );
  await waitUntil('the turn to end', async () => (await owner.sessions.list()).sessions.every(({ inTurn }) => !inTurn));
  return elapsedMs;
}

/** Measures the time from mail to the first line of a launched agent's program. */
export async function measureTurnStart(bench: Bench): Promise<Result[]> {
  const [cwd, userHome] = [join(bench.directory, 'work'), join(bench.directory, 'user')];
  for (const directory of [cwd, userHome]) mkdirSync(directory);
  writeFileSync(join(cwd, 'started'), '');
  writeFileSync(join(cwd, 'program.sh'), program);
  const product = await startProduct(bench, {}, { HOME: userHome });
  const env = {
    PATH: process.env.PATH,
    WATCHBILL_HOME: join(bench.directory, 'home'),
    WATCHBILL_CACHE: loadSettings().cache,
  };
  const runNode = (...args: string[]): Promise<unknown> =>
    promisify(execFile)(process.execPath, args, { cwd, env, timeout: timeoutMs });
  for (const [name, options] of Object.entries(optionsByAgent))
    await runNode(cliFile, 'agent', 'add', name, ...options);

  const samplesMs = new Map<string, number[]>();
  // Samples are interleaved, so that noise affects all equally. The first round is the warm-up.
  for (let round = 0; round <= roundCount; round++) {
    for (const name of Object.keys(optionsByAgent))
      samplesMs.getOrInsert(name, []).push(await timeTurnStart(product, name, cwd));
    await sleep(pauseMs);
    samplesMs.getOrInsert('empty', []).push(await measureElapsedMs(() => runNode('-e', '')));
  }

  const getMedianMs = (name: string): number => computeLatency(samplesMs.get(name)?.slice(1) ?? []).p50Ms;
  const [baseline, unconfinedMs] = [getMedianMs('empty'), getMedianMs('unconfined')];
  const checkOverhead = (name: string, agent: string, note: string): Result =>
    checkAtMost({
      name,
      value: getMedianMs(agent),
      unit: 'ms',
      baseline: unconfinedMs,
      target: unconfinedMs + overheadMaxMs,
      note,
    });
  return [
    checkAtMost({
      name: 'turn.start',
      value: getMedianMs('plain'),
      unit: 'ms',
      baseline,
      target: 4 * baseline,
      note: 'mail → a plain command running in its sandbox, against `node -e ""`',
    }),
    checkOverhead('turn.start.sandbox', 'plain', 'the same, against one with --sandbox off'),
    checkOverhead('turn.start.harness', 'harness', 'mail → a program running in a harness’s sandbox, against the same'),
  ];
}
