import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

export type FaultProxy = Awaited<ReturnType<typeof startFaultProxy>>;

/** A TCP proxy to the loopback port that `getTargetPort` returns. Each fault method returns a function that reverts it. */
export async function startFaultProxy(getTargetPort: () => number | undefined) {
  const pairs = new Set<readonly [client: Socket, upstream: Socket]>();
  let state: 'open' | 'cut' | 'stalled' = 'open';
  const pipePair = ([client, upstream]: readonly Socket[]) => client.pipe(upstream).pipe(client);
  const unpipePair = ([client, upstream]: readonly Socket[]) => [client.unpipe(upstream), upstream.unpipe(client)];

  const server = createServer({ noDelay: true }, (client) => {
    const port = getTargetPort();
    if (state === 'cut' || port === undefined) return client.destroy();
    const pair = [client, connect({ port, host: '127.0.0.1', noDelay: true })] as const;
    pairs.add(pair);
    for (const socket of pair) {
      socket.on('error', () => undefined);
      socket.on('close', () => pairs.delete(pair) && pair.map((end) => end.destroy()));
    }
    if (state === 'open') pipePair(pair);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const destroyAll = () => [...pairs].flat().map((socket) => socket.destroy());
  onTestFinished(() => void [destroyAll(), server.close()]);

  return {
    port: (server.address() as AddressInfo).port,
    /** Closes both ends of every connection, and refuses new connections. */
    cut() {
      state = 'cut';
      destroyAll();
      return () => {
        state = 'open';
      };
    },
    /** Buffers all data until the fault is reverted. */
    stall() {
      state = 'stalled';
      pairs.forEach(unpipePair);
      return () => {
        state = 'open';
        pairs.forEach(pipePair);
      };
    },
    /** Simulates an expired NAT mapping: the client gets a reset only on its next write. */
    makeHalfOpen() {
      for (const pair of pairs) {
        const [client, upstream] = pair;
        pairs.delete(pair);
        unpipePair(pair);
        upstream.destroy();
        client.on('data', () => client.resetAndDestroy()).resume();
      }
      return () => undefined;
    },
  };
}
