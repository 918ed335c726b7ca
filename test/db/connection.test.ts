import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startPostgres } from '../../src/cli/local/postgres.ts';
import { createClient, migrate } from '../../src/client.ts';
import { Database } from '../../src/db/database.ts';
import { sql } from '../../src/db/sql.ts';
import { cache } from '../cli/local/support.ts';
import { query, useDatabase } from '../support/database.ts';

const plainUrl = useDatabase();

function openDatabase(url: string) {
  const database = new Database({ url });
  onTestFinished(() => database.close());
  return database;
}

async function isEncrypted(url: string) {
  const [{ ssl }] = await openDatabase(url).query(sql`select ssl from pg_stat_ssl where pid = pg_backend_pid()`);
  return ssl;
}

describe('a server without TLS', () => {
  test.each(['', '?sslmode=prefer', '?sslmode=allow', '?sslmode=disable'])('accepts "%s"', async (parameters) => {
    expect(await isEncrypted(plainUrl + parameters)).toBe(false);
  });

  test('is rejected with sslmode=require', async () => {
    await expect(isEncrypted(`${plainUrl}?sslmode=require`)).rejects.toThrow('does not support SSL');
  });

  test('rejects an unknown sslmode by name', () => {
    expect(() => openDatabase(`${plainUrl}?sslmode=required`)).toThrow('sslmode "required" is unknown');
  });
});

describe('a server that requires TLS and has a private certificate for another host name', () => {
  const directory = mkdtempSync(join(tmpdir(), 'watchbill-tls-'));
  const dataDirectory = join(directory, 'data');
  const certificate = join(dataDirectory, 'server.crt');
  const otherCertificate = join(dataDirectory, 'other.crt');
  let postgres: Awaited<ReturnType<typeof startPostgres>>;

  beforeAll(async () => {
    postgres = await startPostgres({ directory, cache, report: () => undefined });
    const { uid, gid } = statSync(dataDirectory);
    for (const name of ['server', 'other']) {
      await execa({ cwd: dataDirectory })`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=${name}.test
        -keyout ${name}.key -out ${name}.crt`;
      chownSync(join(dataDirectory, `${name}.key`), uid, gid);
    }
    await query(postgres.url, 'alter system set ssl = on');
    writeFileSync(join(dataDirectory, 'pg_hba.conf'), 'hostssl all all 127.0.0.1/32 scram-sha-256\n');
    await query(postgres.url, 'select pg_reload_conf()');
    await vi.waitUntil(async () => (await query(postgres.url, 'show ssl'))[0].ssl === 'on', 30_000);
  });
  afterAll(async () => {
    await postgres.stop();
    rmSync(directory, { recursive: true });
  });

  test.each(['', 'sslmode=allow', 'sslmode=prefer', 'sslmode=require', 'sslmode=no-verify'])(
    'accepts "%s"',
    async (parameters) => {
      expect(await isEncrypted(`${postgres.url}?${parameters}`)).toBe(true);
    },
  );

  test('accepts verify-ca with its root, for migrations too', async () => {
    const databaseUrl = `${postgres.url}?sslmode=verify-ca&sslrootcert=${certificate}`;
    await migrate({ databaseUrl });
    expect(await openDatabase(databaseUrl).query(sql`select name from watchbill.projects`)).toEqual([
      { name: 'default' },
    ]);
  });

  test.each([
    ['verify-full without a root', 'sslmode=verify-full'],
    ['verify-ca without a root', 'sslmode=verify-ca'],
    ['the system roots', 'sslrootcert=system'],
    ['require with another root', `sslmode=require&sslrootcert=${otherCertificate}`],
    ['verify-full with its root', `sslmode=verify-full&sslrootcert=${certificate}`],
  ])('reports a certificate error, not an outage, for %s', async (_, parameters) => {
    await expect(isEncrypted(`${postgres.url}?${parameters}`)).rejects.toMatchObject({
      code: 'invalid_setting',
      message: expect.stringContaining('TLS certificate was rejected'),
    });
  });
});

describe('a non-ISO DateStyle', () => {
  const selectTimestamp = sql`select '2030-02-01T09:00:00Z'::timestamptz as sent_at`;
  const url = `${plainUrl}?options=${encodeURIComponent('-c datestyle=SQL,DMY')}`;

  test('does not affect the pool', async () => {
    expect(await openDatabase(url).query(selectTimestamp)).toEqual([{ sentAtMs: Date.UTC(2030, 1, 1, 9) }]);
  });

  test('on a host connection fails the call, and leaves the host transaction usable', async () => {
    const host = new pg.Client(url);
    await host.connect();
    onTestFinished(() => host.end());
    await host.query('begin');
    await expect(openDatabase(url).transaction((tx) => tx.all(selectTimestamp), host)).rejects.toThrow(
      'set datestyle = iso',
    );
    expect((await host.query('commit')).command).toBe('COMMIT');
  });
});

test('createClient reports a transaction-mode pooler when notifications are not delivered', async () => {
  const notificationResponse = 'A'.charCodeAt(0);
  const proxy = createServer((client) => {
    const server = connect(Number(new URL(plainUrl).port), '127.0.0.1');
    client.on('error', () => server.destroy()).pipe(server);
    server.on('data', (chunk: Buffer) => chunk[0] === notificationResponse || client.write(chunk));
    server.on('close', () => client.end());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());

  const databaseUrl = Object.assign(new URL(plainUrl), { port: proxy.address().port }).href;
  await expect(createClient({ databaseUrl })).rejects.toMatchObject({
    code: 'invalid_setting',
    message: expect.stringContaining('pooler in transaction mode'),
  });
});
