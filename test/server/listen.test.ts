import { once } from 'node:events';
import { connect } from 'node:net';
import { fastify } from 'fastify';
import { expect, test } from 'vitest';
import { bindServer } from '../../src/server/listen.ts';

test('server.stop closes a connection that never sends a request', async () => {
  const app = fastify();
  const server = await bindServer(app, { host: '127.0.0.1', port: 0 }, 'WATCHBILL_PORT');
  const silent = connect(Number(new URL(server.url).port), '127.0.0.1');
  await Promise.all([once(app.server, 'connection'), once(silent, 'connect')]);
  await Promise.all([server.stop(), once(silent, 'close')]);
  expect(silent.destroyed).toBe(true);
});
