import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { WatchbillError } from '../common/errors.ts';
import { version } from '../common/version.ts';
import { findOperatedSession, findSession } from '../domain/sessions/queries.ts';
import type { AgentCaller } from '../domain/tokens/queries.ts';
import type { Engine } from '../runtime/engine.ts';
import { getToolOperation, listTools } from './mcp-tools.ts';

const instructions =
  'Watchbill coordinates the team of agents that you belong to. Its mail reaches you by itself. It names these tools with a dot: items.claim is items_claim.';

/** Serves MCP without state: each request gets a server of its own, which acts as that request's token. */
export function createMcpRoute(engine: Engine): (request: FastifyRequest, reply: FastifyReply) => Promise<void> {
  const serve = toNodeHandler(
    createMcpHandler(({ authInfo }) => createMcpServer(engine, authInfo?.extra?.caller as AgentCaller)),
  );
  return async ({ caller, raw, body }, reply) => {
    if (caller.kind !== 'agent')
      throw new WatchbillError('forbidden', `MCP needs an agent’s token, and this one is of kind ${caller.kind}.`);
    reply.hijack();
    await serve(
      Object.assign(raw, { auth: { token: '', clientId: caller.name, scopes: [], extra: { caller } } }) as never,
      reply.raw,
      body,
    );
  };
}

function createMcpServer(engine: Engine, caller: AgentCaller): McpServer {
  const { database, warn } = engine.context;
  const mcp = new McpServer({ name: 'watchbill', version }, { instructions });
  mcp.server.registerCapabilities({ tools: {} });

  mcp.server.setRequestHandler('tools/list', async () => {
    const { sessionId } = caller;
    return { tools: listTools(sessionId ? await database.transaction((tx) => findSession(tx, sessionId)) : undefined) };
  });

  mcp.server.setRequestHandler('tools/call', async ({ params: { name, arguments: input = {}, _meta } }) => {
    try {
      const operation = getToolOperation(name);
      if (!operation) throw new WatchbillError('not_found', `There is no tool "${name}".`);
      // Claude Code names the call, which its hook has recorded, and Codex names the conversation.
      const [callId, nativeId] = [_meta?.['claudecode/toolUseId'], _meta?.threadId].map((hint) =>
        String(hint ?? '').replaceAll('\0', ''),
      );
      const sessionId =
        caller.sessionId ??
        (await database.transaction((tx) => findOperatedSession(tx, caller.agentId, { callId, nativeId })));
      const result = await engine.perform(operation, { ...caller, sessionId }, input);
      return {
        content: [
          {
            type: 'text',
            text: operation === 'report.get' ? (result as { text: string }).text : JSON.stringify(result),
          },
        ],
      };
    } catch (error) {
      if (!(error instanceof WatchbillError)) warn(error, 'An MCP call failed');
      const text = error instanceof WatchbillError ? error.message : 'Watchbill failed, and changed nothing.';
      return { isError: true, content: [{ type: 'text', text }] };
    }
  });
  return mcp;
}
