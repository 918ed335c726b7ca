import { existsSync, readFileSync } from 'node:fs';
import { getAuthorizationHeaders } from '../http/call.ts';
import { sendNodeRequest } from '../http/node-transport.ts';

/** The private file that `watchbill connect` writes. */
export type ConnectionFile = { readonly agent: string; readonly token: string } & (
  | { readonly url: string }
  /** A local server's port can change at each start. `upFile` has its URL, and is absent while it is stopped. */
  | { readonly upFile: string }
);

export interface ServerEndpoint {
  readonly url: string;
  readonly token: string;
}

/**
 * Reads `connectionFile` for a connected session, or the environment for a launched one. Throws if no URL is available.
 */
export function resolveEndpoint(connectionFile: string | undefined): ServerEndpoint {
  if (connectionFile === undefined) {
    const { WATCHBILL_URL: url, WATCHBILL_TOKEN: token } = process.env;
    if (!url || !token) throw new Error('WATCHBILL_URL and WATCHBILL_TOKEN are not set');
    return { url, token };
  }
  const stored: ConnectionFile = JSON.parse(readFileSync(connectionFile, 'utf8'));
  if ('url' in stored) return stored;
  if (!existsSync(stored.upFile)) throw new Error('Watchbill is not running.');
  return { token: stored.token, url: JSON.parse(readFileSync(stored.upFile, 'utf8')).url };
}

export async function postJson(
  endpoint: ServerEndpoint,
  path: string,
  body: object,
  signal?: AbortSignal,
): Promise<{ status: number; text: string }> {
  const headers = {
    ...getAuthorizationHeaders(endpoint),
    'content-type': 'application/json',
    accept: 'application/json, text/event-stream',
  };
  const init = { method: 'POST', headers, body: JSON.stringify(body), signal };
  const { status, text } = await sendNodeRequest(`${endpoint.url.replace(/\/+$/, '')}${path}`, init);
  return { status, text: await text() };
}
