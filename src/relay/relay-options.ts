import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Connection } from '../http/call.ts';
import type { RelayPaths } from './sandbox/agent-rules.ts';

export interface RelayOptions {
  /** Must carry a machine token. */
  readonly connection: Connection;
  readonly home: string;
  readonly cache: string;
  readonly lanes: number | undefined;
  /** Whether this is the relay inside `up`, whose server is its own user's. */
  readonly isLocal?: boolean;
  readonly warn: (error: unknown, message: string) => void;
}

/** An application's own `.env` in the same directory is left readable. */
const secretNamePattern = /WATCHBILL_|GITHUB_TOKEN|(ANTHROPIC|OPENAI)_API_KEY|_(BOT|APP)_TOKEN/i;

export function getRelayPaths({ home, cache }: Pick<RelayOptions, 'home' | 'cache'>): RelayPaths {
  const envFile = resolve('.env');
  const hasSecret =
    existsSync(envFile) && statSync(envFile).isFile() && secretNamePattern.test(readFileSync(envFile, 'utf8'));
  return { home, cache, envFile: hasSecret ? envFile : undefined };
}
