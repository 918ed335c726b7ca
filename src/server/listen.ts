import type { Socket } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';

export interface Server {
  readonly url: string;
  /** Takes no more connections, and resolves when the requests in flight are answered. */
  stop(): Promise<void>;
}

export async function bindServer(
  app: FastifyInstance,
  { host, port }: { readonly host: string; readonly port: number },
  portSetting: string,
): Promise<Server> {
  const sockets = new Set<Socket>();
  app.server.on('connection', (socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  const closeIdle = (): void => {
    app.server.closeIdleConnections();
    // Node does not count as idle one that has sent nothing yet, such as a browser or fetch opens ahead of need.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  };
  await app
    .listen({ host, port, listenTextResolver: (address) => `Listening on ${address}` })
    .catch((cause: unknown): never => {
      const message = `Cannot listen on ${host}:${port} (${getErrorMessage(cause)}). Check WATCHBILL_HOST and ${portSetting}.`;
      throw new WatchbillError('start_failed', message, { cause });
    });
  return {
    url: app.listeningOrigin.replace('//0.0.0.0', '//127.0.0.1'),
    async stop() {
      // Closing ends only the connections that are idle at that moment. One that was busy would be kept alive for 72 s.
      const reaping = setInterval(closeIdle, 50);
      await app.close().finally(() => clearInterval(reaping));
    },
  };
}
