import { mkdtempDisposableSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { FetchOptions } from '../../cli/local/program-cache.ts';
import { getInitialAccess } from './access.ts';
import { AgentSandbox } from './agent-sandbox.ts';
import { createSandboxStartError } from './diagnosis.ts';
import { SandboxRuntime } from './runtime.ts';
import { spawnSandboxed } from './spawn.ts';

/** Builds a turn's sandbox without starting it, so that the code for the real one is compiled. That halves its cost. */
export async function warmUpSandbox(runtime: SandboxRuntime, cache: string): Promise<void> {
  using directory = mkdtempDisposableSync(join(realpathSync(tmpdir()), 'watchbill-'));
  const [cwd, home] = [directory.path, join(directory.path, 'home')];
  const command = { run: 'exec:true', cwd, allow: 'edit', commands: [], env: [] } as const;
  const sandbox = await AgentSandbox.create(runtime, { home, cache }, 'warm-up', command);
  const access = getInitialAccess(command, { ...command, isWorktree: false });
  await using openSandbox = await sandbox.open({ commandLine: 'true', cwd, isWorktree: false, access, hosts: 'all' });
  await runtime.wrapScript('true', openSandbox.rules);
}

/** Throws the cause and the remedy unless a sandbox starts here, and hides a file. */
export async function verifySandbox(options: FetchOptions): Promise<SandboxRuntime> {
  const runtime = await SandboxRuntime.create(options);
  const { socatPath } = runtime.programs;
  const socat = socatPath === undefined ? undefined : await execa(socatPath, ['-V'], { reject: false });
  if (socat?.failed)
    throw createSandboxStartError(`${socatPath} does not run (${socat.stderr}). Install the package socat`);
  using directory = mkdtempDisposableSync(join(realpathSync(tmpdir()), 'watchbill-'));
  const secretPath = join(directory.path, 'secret');
  writeFileSync(secretPath, 'secret');
  const rules = { hiddenPaths: [directory.path], readablePaths: [], writablePaths: [], protectedPaths: [], hosts: [] };
  const launch = { command: ['/bin/sh', '-c', 'test ! -r "$0"', secretPath], cwd: '/', env: process.env } as const;
  const { exited } = await spawnSandboxed(runtime, launch, { rules, temporaryDirectory: '/tmp' });
  if ((await exited) !== 0) throw createSandboxStartError('a file that it should hide is readable');
  return runtime;
}
