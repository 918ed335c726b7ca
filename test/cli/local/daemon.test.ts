import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { type DaemonCommand, type DaemonOptions, endDaemon, launchDaemon } from '../../../src/cli/local/daemon.ts';
import { getProcessIdentity, isRunning } from '../../../src/cli/local/process-identity.ts';
import { cache, scratchDirectory } from './support.ts';

function createShellCommand(script: string): DaemonCommand {
  return { name: 'Example', file: '/bin/sh', args: ['-c', script], spawnOptions: {}, readyLine: /ready/ };
}

function createScratchOptions(): DaemonOptions {
  return { directory: scratchDirectory(), cache, report: () => {} };
}

test('launchDaemon fails with the last output lines if the server exits before it is ready', async () => {
  await expect(launchDaemon(createShellCommand('echo no space left >&2'), createScratchOptions())).rejects.toThrow(
    'no space left',
  );
});

test('launchDaemon rejects when its signal aborts', async () => {
  const abandon = new AbortController();
  const options: DaemonOptions = { ...createScratchOptions(), signal: abandon.signal, output: () => abandon.abort() };
  await expect(launchDaemon(createShellCommand('echo starting; exec sleep 600'), options)).rejects.toThrow('aborted');
});

test('endDaemon terminates an orphaned server, but not another process with its pid', async () => {
  const directory = scratchDirectory();
  const child = spawn('sleep', ['600']);
  onTestFinished(() => void child.kill());
  const identity = getProcessIdentity(Number(child.pid)) ?? expect.unreachable();

  writeFileSync(join(directory, 'process'), `${child.pid}@an-earlier-start`);
  await endDaemon(directory);
  expect(isRunning(identity)).toBe(true);

  writeFileSync(join(directory, 'process'), identity);
  await endDaemon(directory);
  expect(isRunning(identity)).toBe(false);
});
