import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import { loadSettings } from '../settings/settings.ts';
import type { Connection } from './call.ts';

/** Fills the fields missing from `overrides` from the settings, then from the files of `watchbill up` in its home. */
export function findConnection(overrides: Partial<Connection>): Connection {
  if (overrides.url !== undefined && overrides.token !== undefined)
    return { ...overrides, url: overrides.url, token: overrides.token };
  const settings = loadSettings();
  const upFile = join(settings.home, 'up.json');
  const localUrl: string | undefined = existsSync(upFile) ? JSON.parse(readFileSync(upFile, 'utf8')).url : undefined;
  const url = overrides.url ?? settings.url ?? localUrl ?? `http://127.0.0.1:${settings.port}`;
  const project = overrides.project ?? settings.project;
  const token = overrides.token ?? settings.token;
  if (token !== undefined) return { url, token, project };

  // An untrusted repository's `.env` can set any URL, so the owner's token is sent only to `localUrl`.
  if (localUrl === undefined && (overrides.url ?? settings.url) === undefined) {
    throw new WatchbillError(
      'server_unreachable',
      `Watchbill is not running in ${settings.home}. Start it with \`watchbill up\`.`,
    );
  }
  if (url.replace('//localhost:', '//127.0.0.1:').replace(/\/$/, '') !== localUrl) {
    throw new WatchbillError('unauthenticated', `There is no token for ${url}. Set WATCHBILL_TOKEN.`);
  }
  try {
    return { url, project, token: readFileSync(join(settings.home, 'owner.token'), 'utf8').trim() };
  } catch (cause) {
    throw new WatchbillError(
      'unauthenticated',
      `The owner's token cannot be read (${getErrorMessage(cause)}). Set WATCHBILL_TOKEN.`,
    );
  }
}
