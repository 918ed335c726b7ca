import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { getCACertificates, setDefaultCACertificates, TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import { scratchDirectory } from '../../cli/local/support.ts';
import type { Service } from './service.ts';

/** Creates a self-signed certificate that this process trusts until the test ends. */
function createTrustedCertificate(hostnames: string[]) {
  const keyFile = join(scratchDirectory(), 'key.pem');
  const cert = execFileSync(
    'openssl',
    [
      ...'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=chat.test'.split(' '),
      ...['-keyout', keyFile, '-addext', `subjectAltName=${hostnames.map((name) => `DNS:${name}`).join()}`],
    ],
    { encoding: 'utf8', stdio: 'pipe' },
  );
  const originalCertificates = getCACertificates();
  setDefaultCACertificates([cert]);
  onTestFinished(() => setDefaultCACertificates(originalCertificates));
  return { cert, key: readFileSync(keyFile) };
}

/** A CONNECT proxy on loopback. It terminates TLS for `hostnames` and forwards every tunnel to `service`. */
export async function startProxy(service: Service, hostnames: string[]) {
  const certificate = createTrustedCertificate(hostnames);
  const targets = new Set<string | undefined>();
  const sockets: Socket[] = [];
  const server = createServer().on('connect', (request, socket: Socket) => {
    targets.add(request.url);
    sockets.push(socket);
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    const tunnel = new TLSSocket(socket, { isServer: true, ...certificate });
    pipeline(tunnel, connect(Number(new URL(service.url).port), '127.0.0.1'), tunnel, () => socket.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, targets };
}
