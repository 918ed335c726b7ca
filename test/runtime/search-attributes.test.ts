import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { Client, Connection } from '@temporalio/client';
import { expect, inject, onTestFinished, test } from 'vitest';
import { Temporal } from '../../src/runtime/temporal.ts';
import { pollOptions } from '../cli/local/support.ts';

/** Forwards gRPC to Temporal, but rejects the first count query as a server with a stale attribute cache does. */
async function startStaleFrontend(): Promise<string> {
  const upstream = connect(`http://${inject('temporalAddress')}`);
  let isStale = true;
  const server = createServer().on('stream', (stream, headers) => {
    stream.on('error', () => undefined);
    if (isStale && headers[':path']?.endsWith('/CountWorkflowExecutions')) {
      isStale = false;
      return stream.respond({ 'content-type': 'application/grpc', 'grpc-status': 3 }, { endStream: true });
    }
    const call = upstream.request(headers).on('error', () => stream.destroy());
    let trailers = {};
    call.on('trailers', (received) => (trailers = received));
    call.on('response', (response) => {
      if ('grpc-status' in response) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      call.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    upstream.destroy();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test('signal sets search attributes once the server has refreshed its cache', async () => {
  const taskQueue = randomUUID();
  const settings = { temporal: { TEMPORAL_ADDRESS: await startStaleFrontend() }, taskQueue, workflowPrefix: '' };
  const temporal = new Temporal(settings);
  const client = new Client({ connection: Connection.lazy({ address: inject('temporalAddress') }) });
  onTestFinished(async () => void (await Promise.all([temporal.close(), client.connection.close()])));

  async function startElection(): Promise<string[]> {
    const subject = randomUUID();
    await temporal.signal({ kind: 'election', subject, version: 1, finished: false });
    const handle = client.workflow.getHandle(`election/${subject}`);
    const { typedSearchAttributes } = await handle.describe();
    await handle.terminate();
    return typedSearchAttributes.getAll().map(({ key }) => key.name);
  }

  expect(await startElection()).not.toContain('WatchbillState');
  await expect.poll(startElection, { ...pollOptions, interval: 500 }).toContain('WatchbillState');
});
