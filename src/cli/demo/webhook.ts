import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { loopback } from '../local/ports.ts';

export interface Delivery {
  readonly id: string;
  readonly text: string;
  readonly isAccepted: boolean;
}

/** The owner's notification endpoint. It responds with 503 while `isDown` is true. */
export interface Webhook extends Disposable {
  readonly url: string;
  readonly deliveries: Delivery[];
  isDown: boolean;
}

export async function startWebhook(): Promise<Webhook> {
  const server = createServer(async (request, response) => {
    const body = (await json(request).catch(() => null)) as { text?: string } | null;
    if (typeof body?.text !== 'string') return void response.writeHead(400).end();
    const isAccepted = !webhook.isDown;
    webhook.deliveries.push({ id: String(request.headers['webhook-id']), text: body.text, isAccepted });
    response.writeHead(isAccepted ? 204 : 503).end();
  });
  await once(server.listen(0, loopback), 'listening');
  const webhook: Webhook = {
    url: `http://${loopback}:${(server.address() as AddressInfo).port}/notices`,
    deliveries: [],
    isDown: false,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
  return webhook;
}
