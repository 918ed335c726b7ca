import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { WatchbillError } from '../../common/errors.ts';
import { readMachineFile } from '../../relay/commands.ts';
import type { Settings } from '../../settings/settings.ts';
import { describeIgnoredNames } from '../../settings/variables.ts';
import type { Home } from './home.ts';

export function hasPrivateDatabase(home: Home): boolean {
  return existsSync(join(home.postgres, 'data'));
}

/** Throws if `home` would default to its private database although its data is in an external one. */
export function requireDatabaseSelection(settings: Settings, home: Home): void {
  if (settings.databaseUrl !== undefined || settings.selectsPrivateDatabase) return;
  const isExternal = hasPrivateDatabase(home)
    ? settings.ignoredNames.includes('DATABASE_URL') && wasLastRunExternal(home)
    : // Only an `up` that has reached a database stores a token in machine.json.
      readMachineFile(home.root)?.token !== undefined || wasLastRunExternal(home);
  if (!isExternal) return;

  const sentences = [
    `${home.root} last ran on an external database, and none is set now.`,
    'Set WATCHBILL_DATABASE_URL to its URL, in .env or the environment.',
    'To use the private database instead, without that data, set WATCHBILL_DATABASE_URL=private.',
    describeIgnoredNames(settings.ignoredNames),
  ];
  throw new WatchbillError('invalid_setting', sentences.join(' ').trim());
}

/** The log is the only record of this in a home of 0.1.0: a private PostgreSQL logs its start before `up` does. */
function wasLastRunExternal({ logFile }: Home): boolean {
  const log = [`${logFile}.1`, logFile].map((path) => (existsSync(path) ? readFileSync(path, 'utf8') : '')).join('');
  const lastStartupLog = log.split('"msg":"Watchbill is up."').at(-2)?.split('"msg":"Stopping."').at(-1);
  return lastStartupLog !== undefined && !lastStartupLog.includes('database system is ready to accept connections');
}
