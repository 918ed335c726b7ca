import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { WatchbillError } from '../../common/errors.ts';

export const loopback: string = '127.0.0.1';

export interface PortClaim {
  readonly port: number;
  release(): void;
}

const portSearchCount = 500;

/**
 * Reserves a free TCP port for a server that is yet to listen, or is restarting, and throws if it is taken.
 * The reservation is the UDP port of the same number: other homes see it, and it ends with this process.
 */
export async function claimPort(port: number, host: string = loopback): Promise<PortClaim> {
  const reservation = createSocket('udp4').unref();
  try {
    await once(reservation.bind(port, loopback), 'listening');
    const probe = createServer((socket) => socket.destroy());
    await once(probe.listen(port, host), 'listening');
    await once(probe.close(), 'close');
    return { port, release: () => reservation.close() };
  } catch (error) {
    reservation.close();
    throw error;
  }
}

/** Searches upward from `preferred`, since an outgoing connection could take an ephemeral port during a restart. */
export async function claimFreePort(preferred: number): Promise<PortClaim> {
  for (let port = preferred; port < preferred + portSearchCount; port++) {
    const claim = await claimPort(port).catch(() => undefined);
    if (claim) return claim;
  }
  throw new WatchbillError('start_failed', `None of the ${portSearchCount} ports from ${preferred} is free. Free one.`);
}
