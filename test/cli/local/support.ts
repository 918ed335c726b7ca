import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { onTestFinished } from 'vitest';
import type { DaemonOptions } from '../../../src/cli/local/daemon.ts';
import type { ProcessIdentity } from '../../../src/cli/local/process-identity.ts';
import { loadSettings } from '../../../src/settings/settings.ts';

export const cache: string = loadSettings().cache;

export const pollOptions: { timeout: number; interval: number } = { timeout: 45_000, interval: 50 };

/** Creates a directory with mode 0700, which is removed when the test ends. */
export function scratchDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'watchbill-local-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Options for a server on a path too long for a socket, with characters that a shell or a URL would misread. */
export function daemonOptions(): DaemonOptions & { readonly reports: string[] } {
  const reports: string[] = [];
  const directory = join(scratchDirectory(), `it's #1? ${'long '.repeat(25)}path`);
  return { directory, cache, reports, report: (message) => reports.push(message) };
}

export function daemonIn(directory: string): ProcessIdentity {
  return readFileSync(join(directory, 'process'), 'utf8');
}

export async function query(url: string, sql: string): Promise<unknown[]> {
  const client = new pg.Client(url);
  try {
    await client.connect();
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}
