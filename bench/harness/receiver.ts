import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { Bench } from './bench.ts';

/** Starts a server that accepts every JSON POST, and returns its URL. A listener that throws fails the measurement. */
export async function startReceiver<Body>(
  { scope }: Bench,
  listener: (body: Body, atMs: number) => unknown,
): Promise<string> {
  const server = createServer((request, response) => {
    json(request)
      .then((body) => listener(body as Body, performance.now()))
      .catch((error: unknown) => scope.fail(error))
      .finally(() => response.end());
  });
  scope.defer(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
