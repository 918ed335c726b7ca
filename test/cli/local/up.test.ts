import { once } from 'node:events';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { isRunning } from '../../../src/cli/local/process-identity.ts';
import type { UpSummary } from '../../../src/cli/local/summary.ts';
import { install, summaryOf } from '../../support/installation.ts';
import { daemonIn, pollOptions, query } from './support.ts';

async function getHealthStatus({ url }: UpSummary): Promise<number> {
  return (await fetch(`${url}/healthz`)).status;
}

test('SIGKILL leaves no process running, and the next up keeps the token and data', async () => {
  const { home, watchbill } = install();
  const servers = (): string[] => [home.postgres, home.temporal].map(daemonIn);
  const first = watchbill('up', '--json');
  const { url } = await summaryOf(first);
  const token = readFileSync(home.tokenFile, 'utf8');
  const createAgent = (at: string): Promise<Response> =>
    fetch(`${at}/api/v1/agents.create`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ name: 'ada', role: 'Databases' }),
    });
  expect(statSync(home.tokenFile).mode & 0o777).toBe(0o600);
  expect((await createAgent(url)).status).toBe(200);

  first.kill('SIGKILL');
  await expect.poll(() => servers().filter(isRunning), pollOptions).toEqual([]);

  const second = watchbill('up', '--json');
  expect((await createAgent((await summaryOf(second)).url)).status).toBe(409);

  const running = servers();
  second.kill('SIGTERM');
  expect((await second).exitCode).toBe(0);
  expect(running.filter(isRunning)).toEqual([]);
  expect(existsSync(home.upFile)).toBe(false);
});

test('only one of two concurrent up --detach commands starts, and down stops it', async () => {
  const { home, watchbill } = install();
  const results = await Promise.all([watchbill('up', '--detach'), watchbill('up', '--detach')]);
  const [started, refused] = results.sort((a, b) => Number(a.failed) - Number(b.failed));
  expect(refused).toMatchObject({ failed: true, stderr: expect.stringContaining('already running') });
  expect(started.stdout).toContain(home.tokenFile);
  expect(started.stdout).not.toContain(readFileSync(join(home.postgres, 'password'), 'utf8'));
  const summary: UpSummary = JSON.parse(readFileSync(home.upFile, 'utf8'));
  expect(await getHealthStatus(summary)).toBe(200);

  const running = [home.postgres, home.temporal].map(daemonIn);
  expect(JSON.parse((await watchbill('down', '--json')).stdout)).toMatchObject({ stopped: true });
  expect(running.filter(isRunning)).toEqual([]);
  await expect(getHealthStatus(summary)).rejects.toThrow('fetch failed');
  expect((await watchbill('down')).stdout).toContain('not running');
  expect((await watchbill('logs')).stdout).toMatch(/INFO +Watchbill is up/);
});

test('a port in use is reported before any server is started', async () => {
  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  const { home, watchbill } = install({ WATCHBILL_PORT: String((squatter.address() as AddressInfo).port) });

  expect(await watchbill('up')).toMatchObject({
    failed: true,
    stderr: expect.stringMatching(/already in use.*WATCHBILL_PORT/),
  });
  expect([home.postgres, home.temporal].filter(existsSync)).toEqual([]);
});

test('DATABASE_URL and TEMPORAL_ADDRESS replace the private servers, and logs -f follows the run', async () => {
  await query(inject('postgresUrl'), 'CREATE DATABASE up_external');
  const { home, watchbill } = install({
    DATABASE_URL: new URL('/up_external', inject('postgresUrl')).href,
    TEMPORAL_ADDRESS: inject('temporalAddress'),
    WATCHBILL_TASK_QUEUE: 'up-external',
    WATCHBILL_WORKFLOW_PREFIX: 'up-external/',
  });
  const up = watchbill('up', '--json');
  expect(await getHealthStatus(await summaryOf(up))).toBe(200);
  expect([home.postgres, home.temporal].filter(existsSync)).toEqual([]);

  const logs = watchbill('logs', '-f');
  onTestFinished(() => void logs.kill());
  let followed = '';
  logs.stdout.on('data', (chunk) => {
    followed += chunk;
  });
  await expect.poll(() => followed, pollOptions).toContain('Watchbill is up.');
  up.kill('SIGINT');
  expect((await up).exitCode).toBe(0);
  await expect.poll(() => followed, pollOptions).toContain('Stopping.');
});
