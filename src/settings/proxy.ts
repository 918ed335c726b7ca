// Hooks load this file on every tool call, so it loads Node's modules only when a proxy is set.
import { getErrorMessage } from '../common/errors.ts';

const loopbackHosts: readonly string[] = ['localhost', '127.0.0.1', '::1'];

/** `address` is a host with an optional port, such as `[::1]:7233`. */
export function isLoopbackAddress(address: string): boolean {
  const hostname = URL.parse(`http://${address}`)?.hostname ?? '';
  return /^((.+\.)?localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/.test(hostname);
}

/**
 * Sends `fetch`, `node:http` and `node:https` through `HTTP_PROXY` and `HTTPS_PROXY`, except to `NO_PROXY` and this
 * machine. It changes process-wide state, so only entry points call it, and never code that a library host loads.
 */
export function applyProxyEnvironment(): void {
  const { env } = process;
  const httpProxy = env.http_proxy || env.HTTP_PROXY;
  const httpsProxy = env.https_proxy || env.HTTPS_PROXY;
  if (!httpProxy && !httpsProxy) return;

  const configuredHosts = (env.no_proxy || env.NO_PROXY || '').split(/[,\s]+/).filter(Boolean);
  // For child processes: a harness calls the server's MCP endpoint itself. curl accepts `*` only as the whole list.
  const noProxy = configuredHosts.includes('*') ? '*' : [...new Set([...configuredHosts, ...loopbackHosts])].join(',');
  env.no_proxy = noProxy;
  env.NO_PROXY = noProxy;

  try {
    process.getBuiltinModule('node:http').setGlobalProxyFromEnv({
      http_proxy: addDefaultScheme(httpProxy),
      // `fetch` defaults to `httpProxy` for HTTPS by itself, and `node:https` does not.
      https_proxy: addDefaultScheme(httpsProxy || httpProxy),
      no_proxy: [noProxy, ...listLocalHosts()].join(','),
    });
  } catch (error) {
    // Not fatal: the variable may be meant for other programs, and most commands connect only to loopback.
    console.error(
      `warning: Connecting without a proxy. Set HTTP_PROXY and HTTPS_PROXY to http:// or https:// URLs (${getErrorMessage(error)}).`,
    );
  }
}

/** curl accepts `proxy:3128`, and Node does not. */
function addDefaultScheme(proxy: string | undefined): string | undefined {
  return proxy && !proxy.includes('://') ? `http://${proxy}` : proxy;
}

function listLocalHosts(): string[] {
  // `node:http` matches ranges. `fetch` does not, so it gets 127.0.0.0/24 and Debian's 127.0.1.1 one by one.
  const loopbackAddresses = Array.from({ length: 256 }, (_, index) => `127.0.0.${index}`);
  const hosts = ['.localhost', '127.0.0.0-127.255.255.255', ...loopbackAddresses, '127.0.1.1', '0.0.0.0', '::'];
  try {
    // WATCHBILL_HOST may be any of these, and the relay inside `up` connects to it.
    const { hostname, networkInterfaces } = process.getBuiltinModule('node:os');
    const interfaces = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
    return [...hosts, hostname(), ...interfaces.map(({ address }) => address)];
  } catch {
    // A sandbox can deny the netlink socket that lists the interfaces.
    return hosts;
  }
}
