import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { launchDaemon } from '../../src/cli/local/daemon.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import type { Bench } from './bench.ts';

export type Environment = Readonly<Record<string, string>>;

export interface NodeCommand {
  readonly name: string;
  readonly args: readonly string[];
  readonly env: Environment;
}

export interface NodeProcess<Ready> {
  readonly ready: Ready;
  stop(): Promise<void>;
}

const readyLine = /^\{.*\}$/;

/**
 * Runs a program that prints a line of JSON once it is ready, and shows whatever else it prints. It sees neither the
 * caller's environment nor a `.env`, which could name a real database or a paid model.
 */
export async function startNode<Ready>(bench: Bench, { name, args, env }: NodeCommand): Promise<NodeProcess<Ready>> {
  const directory = mkdtempSync(join(bench.directory, 'process-'));
  const { cache } = loadSettings();
  const spawnOptions = { cwd: directory, env: { PATH: process.env.PATH, WATCHBILL_CACHE: cache, ...env } };
  let ready: Ready | undefined;
  const output = (line: string): void => {
    if (ready === undefined && readyLine.test(line)) ready = JSON.parse(line);
    else console.error(`  ${name}: ${line}`);
  };
  const { stop } = await bench.scope.manage(
    launchDaemon(
      { name, file: process.execPath, args, spawnOptions, readyLine },
      { directory, cache, output, report: console.error, signal: bench.scope.signal },
    ),
  );
  return { ready: ready as Ready, stop };
}
