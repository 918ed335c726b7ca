// On Linux a sandbox has a loopback interface of its own. A port of the machine's is forwarded through a Unix socket.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { formatShellCommand } from '../../common/text.ts';
import { isLoopbackAddress } from '../../settings/proxy.ts';

export interface LoopbackForwarding extends Disposable {
  /** Run it in the sandbox. It ends once each port listens there. */
  readonly script: string;
}

/**
 * Waits until each forwarder listens or has failed, in addition to the library's two. It counts sockets in sockstat,
 * since reading /proc/net/tcp takes tens of milliseconds.
 */
const waitScript = `
while :; do
  missing=2
  for pid in \${forwarders[@]}; do kill -0 $pid 2>&- && ((missing++)); done
  for file in /proc/net/sockstat{,6}; do
    while read -r name _ count _; do [[ $name == TCP?(6): ]] && ((missing -= count)); done <$file
  done 2>&-
  ((missing > 0 && SECONDS < 5)) || break
done`;

/** Forwards the loopback entries of `hosts`. The sockets are created in `directory`, which the sandbox must see. */
export async function forwardLoopbackPorts(
  hosts: readonly string[],
  directory: string,
  socatPath: string,
): Promise<LoopbackForwarding> {
  const hostByPort = new Map<number, string>();
  for (const entry of hosts.filter(isLoopbackAddress)) {
    const [, host, port] = /^\[?(.+?)\]?:(\d+)$/.exec(entry) ?? [];
    if (host !== undefined) hostByPort.getOrInsert(Number(port), host);
  }

  const stack = new DisposableStack();
  const listenLines: string[] = [];
  for (const [port, host] of hostByPort) {
    const socketPath = join(directory, `${port}.sock`);
    const server = createServer({ allowHalfOpen: true }, (client) => {
      const upstream = connect({ host, port, allowHalfOpen: true, noDelay: true });
      pipeline(client, upstream, client, () => undefined);
    });
    await once(server.listen(socketPath).unref(), 'listening');
    stack.defer(() => server.close());

    const listen = (address: string): string =>
      formatShellCommand([socatPath, `${address},fork,reuseaddr,nodelay,backlog=512`, `UNIX-CONNECT:${socketPath}`]);
    listenLines.push(
      `{ ${listen(`TCP6-LISTEN:${port},ipv6only=0`)} || exec ${listen(`TCP4-LISTEN:${port}`)}; } </dev/null >/dev/null 2>&1 3<&- & forwarders+=($!)`,
    );
  }
  return {
    script: listenLines.length > 0 ? [...listenLines, waitScript].join('\n') : '',
    [Symbol.dispose]: () => stack.dispose(),
  };
}
