import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { System, type SystemOptions } from './system.ts';

/** The far side of everything that the product calls. Each run installs its own. */
export interface Peer {
  handleRequest(path: string, body: unknown): { status: number; body?: object };
  readonly decideAsModel: SystemOptions['brain'];
  handleError(description: string): void;
}

/** What the runs of one process share. */
export interface Environment extends AsyncDisposable {
  readonly system: System;
  /** Of the loopback server for agent webhooks, notice channels and GitHub. */
  readonly url: string;
  peer: Peer | undefined;
}

export async function startEnvironment(postgresUrl: string): Promise<Environment> {
  const server = createServer((request, response) => {
    json(request).then(
      (requestBody) => {
        const { status, body = {} } = environment.peer?.handleRequest(request.url ?? '', requestBody) ?? {
          status: 503,
        };
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
      },
      () => response.writeHead(400).end(),
    );
  });
  // With a timeout, a socket could close as the product reuses it, which would fail a request that no seed explains.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const system = new System({
    postgresUrl,
    githubUrl: url,
    brain: async (...parameters) =>
      (await environment.peer?.decideAsModel(...parameters)) ?? { kind: 'failed', error: 'No run is active.' },
    onError: (description) => environment.peer?.handleError(description),
  });
  const environment: Environment = {
    system,
    url,
    peer: undefined,
    async [Symbol.asyncDispose]() {
      await system.stop();
      server.close().closeAllConnections();
    },
  };
  await system.start();
  return environment;
}
