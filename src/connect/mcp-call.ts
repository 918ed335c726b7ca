import { createParser } from 'eventsource-parser';
import { postJson, type ServerEndpoint } from '../hook/endpoint.ts';
import { createUnreachableError, parseResult } from '../http/call.ts';

/** Sends one request to the server's MCP endpoint, which is stateless and needs no `initialize`. */
export async function callMcp<Result>(
  endpoint: ServerEndpoint,
  method: string,
  params: object,
  timeoutMs: number,
): Promise<Result> {
  const request = { jsonrpc: '2.0', id: 1, method, params };
  const { status, text } = await postJson(endpoint, '/mcp', request, AbortSignal.timeout(timeoutMs)).catch(
    (error): never => {
      throw createUnreachableError(endpoint, error);
    },
  );
  let lastEventData = text;
  createParser({
    onEvent({ data }) {
      lastEventData = data;
    },
  }).feed(text);
  const { result, error } = parseResult(endpoint, status, lastEventData) as {
    result: Result;
    error?: { message: string };
  };
  if (error) throw new Error(error.message);
  return result;
}
