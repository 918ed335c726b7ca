import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { execa, type ResultPromise } from 'execa';
import { expect, inject, onTestFinished } from 'vitest';
import { getHomePaths } from '../../src/cli/local/home.ts';
import type { UpSummary } from '../../src/cli/local/summary.ts';
import { cache, scratchDirectory } from '../cli/local/support.ts';

type Command = ResultPromise<{ reject: false }>;

/** Creates a scratch home, and returns functions that run the built CLI and examples as child processes. */
export function install(variables: Record<string, string> = {}) {
  const cwd = scratchDirectory();
  const home = getHomePaths(join(cwd, 'a home'));
  const env = { PATH: process.env.PATH, WATCHBILL_HOME: home.root, WATCHBILL_CACHE: cache, WATCHBILL_PORT: '0' };
  const node = (script: string, args: string[], more = {}): Command =>
    execa(process.execPath, [resolve(script), ...args], {
      cwd,
      env: { ...env, ...variables, ...more },
      extendEnv: false,
      reject: false,
    });
  const watchbill = (...args: string[]) => node('dist/cli/main.js', args);
  onTestFinished(async () => void (await watchbill('down')));
  /** Runs a command, asserts that it succeeds, and returns its stdout. */
  async function run(...args: string[]) {
    const { exitCode, stdout, stderr } = await watchbill(...args);
    expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
    return stdout;
  }
  return {
    cwd,
    home,
    watchbill,
    run,
    /** Polls a command's stdout. The 500 ms interval limits the CPU cost of process startup. */
    sees: (...args: string[]) => expect.poll(() => run(...args), { timeout: 45_000, interval: 500 }),
    /** Runs an example until the test ends. `lines` collects its stdout and stderr. */
    example(name: string, more = {}, args: string[] = []) {
      const child = node(`examples/${name}.js`, args, more);
      const lines: string[] = [];
      for (const stream of [child.stdout, child.stderr]) createInterface(stream).on('line', (line) => lines.push(line));
      onTestFinished(async () => void (child.kill() && (await child)));
      return { child, lines };
    },
  };
}

/** Returns environment variables for the shared PostgreSQL and Temporal servers, with a unique task queue. */
export function sharedServers(databaseUrl: string) {
  const name = randomUUID();
  return {
    DATABASE_URL: databaseUrl,
    TEMPORAL_ADDRESS: inject('temporalAddress'),
    WATCHBILL_TASK_QUEUE: name,
    WATCHBILL_WORKFLOW_PREFIX: `${name}/`,
  };
}

export async function summaryOf(up: Command): Promise<UpSummary> {
  const ended = up.then(({ stderr }) => Promise.reject(new Error(`up ended: ${stderr}`)));
  const [line] = await Promise.race([once(createInterface(up.stdout), 'line'), ended]);
  const summary = JSON.parse(line);
  expect(summary.error).toBeUndefined();
  return summary;
}
