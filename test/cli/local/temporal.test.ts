import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, onTestFinished, test } from 'vitest';
import { getIdentityPid } from '../../../src/cli/local/process-identity.ts';
import { startTemporal } from '../../../src/cli/local/temporal.ts';
import { daemonIn, daemonOptions, pollOptions } from './support.ts';

async function fetchNamespaces(uiUrl: string): Promise<string> {
  return (await fetch(`${uiUrl}/api/v1/namespaces`)).text();
}

test('a second Temporal takes other ports, and keeps them when it is killed', async () => {
  const options = daemonOptions();
  const { address, uiUrl, stop } = await startTemporal(options);
  onTestFinished(stop);
  expect(address).not.toBe(inject('temporalAddress'));

  process.kill(getIdentityPid(daemonIn(options.directory)), 'SIGKILL');

  await expect.poll(() => options.reports, pollOptions).toContain('Temporal is running again.');
  await expect.poll(() => fetchNamespaces(uiUrl), pollOptions).toContain('"default"');
});

test('an unusable data file is replaced', async () => {
  const options = daemonOptions();
  mkdirSync(options.directory);
  writeFileSync(join(options.directory, 'temporal.db'), 'what a crash left of a database');

  const { uiUrl, stop } = await startTemporal(options);
  onTestFinished(stop);

  expect(options.reports).toEqual([expect.stringContaining('data file is unusable')]);
  await expect.poll(() => fetchNamespaces(uiUrl), pollOptions).toContain('"default"');
});
