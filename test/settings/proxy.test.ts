import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { isLoopbackAddress } from '../../src/settings/proxy.ts';
import { pollOptions, scratchDirectory } from '../cli/local/support.ts';
import { useDatabase } from '../support/database.ts';
import { install, sharedServers } from '../support/installation.ts';
import { answer, startModelServer } from '../support/model-server.ts';
import { startReceiver } from '../support/web.ts';

const databaseUrl = useDatabase();

/** A forward proxy that maps each host name in `ports` to that loopback port, and rejects every other host. */
async function startProxy(ports: Record<string, number>) {
  const requestedHosts: string[] = [];
  const resolvePort = (url: URL): number | undefined => {
    requestedHosts.push(url.hostname);
    return ports[url.hostname];
  };
  const server = createServer((incoming, response) => {
    const url = new URL(incoming.url ?? '');
    const port = resolvePort(url);
    if (port === undefined) return void response.writeHead(502).end();
    const { method, headers } = incoming;
    const outgoing = request({ host: '127.0.0.1', port, path: url.pathname, method, headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    incoming.pipe(outgoing.on('error', () => response.destroy()));
  });
  server.on('connect', ({ url }, socket) => {
    const port = resolvePort(new URL(`http://${url}`));
    socket.on('error', () => socket.destroy());
    if (port === undefined) return void socket.end('HTTP/1.1 502 Bad Gateway\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(port, '127.0.0.1').on('error', () => socket.destroy())).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requestedHosts };
}

test('up sends model calls and notices through http_proxy, and reaches its own servers directly', async () => {
  const model = await startModelServer([answer({ mode: 'one-of-us', agents: ['ada'], reason: 'A query' })]);
  onTestFinished(model.close);
  const receiver = await startReceiver();
  const proxy = await startProxy({ 'model.test': Number(new URL(model.url).port), 'notices.test': receiver.port });
  const { cwd, run } = install({
    http_proxy: proxy.url,
    NO_PROXY: 'intranet.test',
    WATCHBILL_ROUTER_MODEL: 'openai:small',
    OPENAI_BASE_URL: 'http://model.test/v1',
  });
  const { url } = JSON.parse(await run('up', '--detach', '--json'));
  await expect.poll(async () => (await fetch(`${url}/healthz`)).status, pollOptions).toBe(200);

  await run('channel', 'add', 'webhook', 'http://notices.test/hook');
  await run('notify', 'The build failed');
  await expect.poll(() => receiver.received.map(({ body }) => body).join(), pollOptions).toContain('The build failed');

  writeFileSync(join(cwd, 'agent.sh'), 'echo "$no_proxy $NO_PROXY" > draft && mv draft no-proxy; echo Done');
  for (const name of ['ada', 'bob']) await run('agent', 'add', name, '--run', 'exec:sh agent.sh', '--room', 'dev');
  await run('say', 'dev', 'Why is the query slow?');
  await expect.poll(() => model.requests.length, pollOptions).toBe(1);
  await expect.poll(() => existsSync(join(cwd, 'no-proxy')), pollOptions).toBe(true);
  const expectedHosts = 'intranet.test,localhost,127.0.0.1,::1';
  expect(readFileSync(join(cwd, 'no-proxy'), 'utf8')).toBe(`${expectedHosts} ${expectedHosts}\n`);
  expect(new Set(proxy.requestedHosts)).toEqual(new Set(['model.test', 'notices.test']));
});

test('the CLI and the hook reach a remote server through an HTTP_PROXY that has no scheme', async () => {
  const server = await startReceiver(() => ({ body: { machines: [] } }));
  const proxy = await startProxy({ 'watchbill.test': server.port });
  const env = {
    HTTP_PROXY: new URL(proxy.url).host,
    WATCHBILL_URL: 'http://watchbill.test',
    WATCHBILL_TOKEN: 'wb_dummy',
    TMPDIR: scratchDirectory(),
  };
  await install(env).run('machine', 'list');
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 'one', source: 'startup', cwd: '/' });
  await execa(process.execPath, ['dist/hook/main.cjs', 'claude'], { input, env, extendEnv: false });
  expect(server.received.map(({ path }) => path)).toEqual(['/api/v1/machines.list', '/api/v1/hooks.fire']);
});

test('a library host keeps its global agent and environment, and reaches a loopback Temporal directly', async () => {
  const proxy = await startProxy({});
  const script = `
    import http from 'node:http';
    import { createClient } from './dist/client.js';
    import { Temporal } from './dist/runtime/temporal.js';
    import { loadSettings } from './dist/settings/settings.js';
    const agent = http.globalAgent;
    await (await createClient()).close();
    const temporal = new Temporal(loadSettings());
    await temporal.hasUpkeep();
    await temporal.close();
    console.log(agent === http.globalAgent, process.env.no_proxy);`;
  const env = { ...sharedServers(databaseUrl), http_proxy: proxy.url };
  const { stdout } = await execa(process.execPath, ['--input-type=module', '--eval', script], {
    env,
    extendEnv: false,
  });
  expect([stdout, proxy.requestedHosts]).toEqual(['true undefined', []]);
});

test('an unsupported proxy scheme gives a warning without the password, and the command still runs', async () => {
  const result = await install({ https_proxy: 'ftp://user:secret@127.0.0.1:1' }).watchbill('down');
  expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringMatching(/^(?!.*secret)warning: .*HTTPS_PROXY/) });
});

test.each([
  ['localhost', true],
  ['127.8.0.1:7233', true],
  ['[::1]:7233', true],
  ['127.0.0.1.example.test:7233', false],
  ['temporal.test:7233', false],
])('isLoopbackAddress(%j) is %s', (address, expected) => {
  expect(isLoopbackAddress(address)).toBe(expected);
});
