import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { expect, inject, onTestFinished, test } from 'vitest';
import { connect as connectTo } from '../src/http/index.ts';
import { pollOptions, scratchDirectory } from './cli/local/support.ts';
import { useDatabase } from './support/database.ts';
import { install, sharedServers } from './support/installation.ts';
import { startLink } from './support/web.ts';

const emptyUrl = useDatabase({ migrated: false });
const databaseUrl = useDatabase();

function fleetOn(url: string, more = {}) {
  const { watchbill, run, home } = install({ ...sharedServers(url), WATCHBILL_WORKER_PORT: '0', ...more });
  const replica = (role: string) => {
    const child = watchbill(role);
    const log = [];
    createInterface(child.stdout).on('line', (line) => log.push(JSON.parse(line)));
    onTestFinished(async () => void (child.kill('SIGKILL') && (await child)));
    const logged = async (start: string) => {
      const find = () => log.find(({ msg }) => msg.startsWith(start));
      await expect.poll(find, pollOptions).toBeDefined();
      return find();
    };
    return { child, log, logged, ready: async () => (await logged('Ready')).url };
  };
  const ownerToken = async () => JSON.parse(await run('migrate', '--owner-token', '--json')).token;
  return { watchbill, run, home, replica, ownerToken };
}

const statusOf = async (url: string) => (await fetch(url)).status;

test('servers and a worker start after migrate, need no home directory, and exit cleanly on SIGTERM', async () => {
  const { watchbill, run, home, replica } = fleetOn(emptyUrl);
  expect((await install().watchbill('server')).stderr).toContain('Set WATCHBILL_DATABASE_URL');
  for (const role of ['server', 'worker']) {
    const { exitCode, stdout } = await watchbill(role);
    expect([exitCode, JSON.parse(stdout)]).toMatchObject([
      1,
      { level: 'fatal', msg: expect.stringContaining('watchbill migrate') },
    ]);
  }
  expect(await run('migrate')).toBe('The database is up to date.');
  const [, token] = /^WATCHBILL_TOKEN=(wb_\S+)$/.exec(await run('migrate', '--owner-token'));

  const servers = [replica('server'), replica('server')];
  const urls = await Promise.all(servers.map(({ ready }) => ready()));
  const [one, other] = urls.map((url) => connectTo({ url, token }));
  await one.policy.set({ values: { 'health.overdueSeconds': 1, 'mail.expiryHours': 1 / 3_600 } });
  await one.agents.create({ name: 'absent', role: 'Never connects' });
  await one.messages.send({ to: 'absent', text: 'Hello' });
  await expect(one.messages.send({ to: 'nobody', text: 'Hello' })).rejects.toMatchObject({ code: 'not_found' });

  // With no worker the deadline becomes overdue, so /healthz fails, but /readyz still succeeds.
  await expect.poll(() => statusOf(`${urls[1]}/healthz`), pollOptions).toBe(503);
  expect(await statusOf(`${urls[1]}/readyz`)).toBe(200);
  const worker = replica('worker');
  const workerUrl = await worker.ready();
  await expect.poll(() => statusOf(`${urls[1]}/healthz`), pollOptions).toBe(200);
  expect((await other.status.get()).faults).toEqual([]);
  expect(await statusOf(`${workerUrl}/readyz`)).toBe(200);
  expect(await (await fetch(`${workerUrl}/metrics`)).text()).toContain('\nwatchbill_healthy 1\n');
  expect((await (await fetch(`${urls[0]}/metrics`)).text()).split('\n')).toEqual(
    expect.arrayContaining([
      'watchbill_operations_total{operation="messages.send",outcome="ok"} 1',
      'watchbill_operations_total{operation="messages.send",outcome="not_found"} 1',
      'watchbill_operation_seconds_count{operation="messages.send"} 2',
    ]),
  );

  for (const { child, log } of [...servers, worker]) {
    child.kill('SIGTERM');
    expect(await child).toMatchObject({ exitCode: 0, stderr: '' });
    expect(log.at(-1)).toMatchObject({ level: 'info', msg: 'Stopped.' });
    expect(JSON.stringify(log)).not.toContain(token);
  }
  expect(existsSync(home.root)).toBe(false);
});

test('a server completes an in-flight request after SIGTERM', async () => {
  const { replica, ownerToken } = fleetOn(databaseUrl);
  const server = replica('server');
  const [url, token] = await Promise.all([server.ready(), ownerToken()]);
  const headers = { authorization: `Bearer ${token}`, expect: '100-continue' };
  const call = request(`${url}/api/v1/items.create`, { method: 'POST', headers });
  await once(call, 'continue');
  server.child.kill('SIGTERM');
  await server.logged('Stopping');
  const [response] = await once(call.end('{"title":"late"}'), 'response');
  expect([response.statusCode, await text(response)]).toEqual([200, expect.stringContaining('WB-1')]);
  expect((await server.child).exitCode).toBe(0);
});

test('a worker waits for Temporal instead of exiting', async () => {
  const link = await startLink(Number(inject('temporalAddress').split(':')[1]));
  link.cut();
  const worker = fleetOn(databaseUrl, { TEMPORAL_ADDRESS: `127.0.0.1:${link.port}` }).replica('worker');
  await worker.logged('Waiting to start: Temporal');
  link.mend();
  expect(await statusOf(`${await worker.ready()}/readyz`)).toBe(200);
});

/** Starts a TLS proxy to the shared Temporal server that requires a client certificate, as a hosted one does. */
async function startTlsGate() {
  const directory = scratchDirectory();
  const subject = ['-subj', '/CN=temporal.test', '-addext', 'subjectAltName=DNS:temporal.test'];
  const leaf = ['-addext', 'basicConstraints=critical,CA:FALSE'];
  const [keyPath, certPath] = [join(directory, 'key.pem'), join(directory, 'cert.pem')];
  await execa`openssl req -x509 -newkey rsa:2048 -nodes -keyout ${keyPath} -out ${certPath} ${subject} ${leaf}`;
  const [key, cert] = [readFileSync(keyPath), readFileSync(certPath)];

  const calls = new Set<string>();
  const ignore = () => undefined;
  const temporal = connect(`http://${inject('temporalAddress')}`).on('error', ignore);
  const gate = createSecureServer({ key, cert, ca: cert, requestCert: true }).on('stream', (near, headers) => {
    calls.add(`${headers[':path'].split('/').at(-1)} ${headers.authorization}`);
    const far = temporal.request({ ...headers, ':scheme': 'http' });
    let trailers: object;
    far.on('trailers', (given) => (trailers = given));
    far.on('response', (given) => {
      if (near.destroyed) return;
      if (given['grpc-status']) return near.respond(given, { endStream: true });
      near.respond(given, { waitForTrailers: true });
      far.pipe(near.on('wantTrailers', () => near.sendTrailers({ ...trailers })));
    });
    near.on('error', ignore).pipe(far.on('error', ignore));
  });
  await once(gate.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void [gate.close(), temporal.destroy()]);
  const settings = {
    TEMPORAL_ADDRESS: `127.0.0.1:${(gate.address() as { port: number }).port}`,
    TEMPORAL_API_KEY: 'a-dummy-key',
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: certPath,
    TEMPORAL_TLS_CLIENT_CERT_PATH: certPath,
    TEMPORAL_TLS_CLIENT_KEY_PATH: keyPath,
  };
  return { calls, settings };
}

test('the Temporal client and worker both use the TLS settings and API key', async () => {
  const { calls, settings } = await startTlsGate();
  const worker = fleetOn(databaseUrl, settings).replica('worker');
  expect(await statusOf(`${await worker.ready()}/readyz`)).toBe(200);
  const wanted = ['CreateSchedule Bearer a-dummy-key', 'PollWorkflowTaskQueue Bearer a-dummy-key'];
  await expect.poll(() => [...calls], pollOptions).toEqual(expect.arrayContaining(wanted));
  expect([...calls].filter((call) => !call.endsWith('Bearer a-dummy-key'))).toEqual([]);
  expect(JSON.stringify(worker.log)).not.toContain('a-dummy-key');
});
