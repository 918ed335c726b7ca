import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { WatchbillError } from '../common/errors.ts';
import { toConnectionError } from './faults.ts';

/** For each `sslmode` that has a fallback, the modes that libpq tries in order. pg tries only one. */
const attemptsByMode: Readonly<Record<string, readonly string[]>> = {
  prefer: ['prefer', 'disable'],
  allow: ['disable', 'prefer'],
};
// `no-verify` is pg's own.
const sslModes = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];

/** The configurations to try in order, so that the TLS parameters of `url` mean what they do in `psql`. */
export function getConnectionConfigs(url: string): pg.ClientConfig[] {
  const [address = '', query = ''] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  // `ssl` is pg's own parameter, and a Unix socket never has TLS.
  const isSocket = /^(\/|socket:)|[/@]%2f/i.test(address) || parameters.get('host')?.startsWith('/');
  if (isSocket || (parameters.has('ssl') && !parameters.has('sslmode'))) return [createConfig(url)];

  const mode = resolveSslMode(parameters);
  return (attemptsByMode[mode] ?? [mode]).map((attempt) => {
    parameters.set('sslmode', attempt);
    parameters.set('uselibpqcompat', String(attempt !== 'no-verify'));
    return createConfig(`${address}?${parameters}`);
  });
}

/** Returns the effective `sslmode`, and sets `sslrootcert` in `parameters` to the file that libpq would read. */
function resolveSslMode(parameters: URLSearchParams): string {
  const defaultRoot = join(homedir(), '.postgresql', 'root.crt');
  const root = parameters.get('sslrootcert') ?? process.env.PGSSLROOTCERT ?? (existsSync(defaultRoot) && defaultRoot);
  const mode = parameters.get('sslmode') ?? process.env.PGSSLMODE ?? (root === 'system' ? 'verify-full' : 'prefer');
  if (!sslModes.includes(mode))
    throw new WatchbillError('invalid_setting', `sslmode "${mode}" is unknown. Use one of: ${sslModes.join(', ')}.`);

  if (root && root !== 'system') {
    parameters.set('sslrootcert', root);
    return mode;
  }
  parameters.delete('sslrootcert');
  // Anyone can get a certificate from a public authority, so against those only the host name proves anything.
  return mode === 'verify-ca' || root === 'system' ? 'verify-full' : mode;
}

function createConfig(connectionString: string): pg.ClientConfig {
  return { connectionString, application_name: 'watchbill', connectionTimeoutMillis: 5_000, keepAlive: true };
}

/** Connects with the first of `candidates`, and with the next if the server refuses that choice of TLS. */
export async function connectWithFallback<Candidate, Connection>(
  candidates: readonly Candidate[],
  connect: (candidate: Candidate) => Promise<Connection>,
): Promise<Connection> {
  let refusal: unknown;
  for (const candidate of candidates) {
    try {
      return await connect(candidate);
    } catch (error) {
      refusal = error;
      if (!isTlsChoiceRefused(error)) break;
    }
  }
  throw toConnectionError(refusal);
}

function isTlsChoiceRefused(error: unknown): boolean {
  // 28000: pg_hba.conf has no entry for this connection, which may depend on its encryption.
  if (error instanceof pg.DatabaseError) return error.code === '28000';
  return error instanceof Error && error.message === 'The server does not support SSL connections';
}

/** A connection outside the pool. Disposal closes it. */
export function openConnection(url: string, overrides: pg.ClientConfig = {}): Promise<pg.Client & AsyncDisposable> {
  return connectWithFallback(getConnectionConfigs(url), async (config) => {
    const client = new pg.Client({ ...config, ...overrides });
    // A broken connection also fails the query that is using it, which reports the error.
    client.on('error', () => undefined);
    await client.connect();
    return Object.assign(client, { [Symbol.asyncDispose]: () => client.end() });
  });
}
