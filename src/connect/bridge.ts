// `bridge.js [CONNECTION_FILE]`: proxies the server's MCP tools over stdio. Unlike a URL in a harness's settings, it
// starts while the server is down, follows port changes, and keeps the token out of those settings.
import { type CallToolResult, Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { getErrorMessage } from '../common/errors.ts';
import { version } from '../common/version.ts';
import { resolveEndpoint } from '../hook/endpoint.ts';
import { applyProxyEnvironment } from '../settings/proxy.ts';
import { callMcp } from './mcp-call.ts';
import { fetchToolset, loadCachedToolset } from './toolset.ts';

const callTimeoutMs = 30_000;

applyProxyEnvironment();

// A launched session that loads its user's settings must still use its own token.
const connectionFile: string | undefined = process.env.WATCHBILL_SESSION ? undefined : process.argv[2];
const { instructions, tools } = await fetchToolset(connectionFile, connectionFile ? 800 : callTimeoutMs).catch(() =>
  loadCachedToolset(connectionFile),
);

serveStdio(() => {
  const server = new Server({ name: 'watchbill', version }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', async ({ params }) => {
    // The `io.modelcontextprotocol/` keys apply only to this hop. The rest of `_meta` identifies the harness's session.
    const meta = Object.entries(params._meta ?? {}).filter(([key]) => !key.startsWith('io.modelcontextprotocol/'));
    try {
      const forwarded = { ...params, _meta: Object.fromEntries(meta) };
      return await callMcp<CallToolResult>(resolveEndpoint(connectionFile), 'tools/call', forwarded, callTimeoutMs);
    } catch (error) {
      return { isError: true, content: [{ type: 'text', text: getErrorMessage(error) }] };
    }
  });
  return server;
});
