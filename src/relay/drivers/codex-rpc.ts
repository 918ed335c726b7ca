import { z } from 'zod';
import { version } from '../../common/version.ts';
import type { Program } from './exec-program.ts';
import { readJsonLines } from './json-lines.ts';

const rpcMessage = z.object({
  id: z.union([z.string(), z.number()]).optional(),
  method: z.string().optional(),
  params: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

export interface CodexListener {
  /** Handles each notification and request. The return value is a request's result; undefined sends an error. */
  read(message: unknown): Promise<object> | undefined;
}

export interface CodexRpc {
  /** Rejects with Codex's error message, or when the program exits. */
  request(method: string, params: object): Promise<unknown>;
}

/** A client for `codex app-server`, whose JSON-RPC omits the `jsonrpc` member that libraries require. */
export async function connectToCodex(
  program: Program,
  listener: CodexListener,
  log: (line: string) => void,
): Promise<CodexRpc> {
  const resolversById = new Map<unknown, (reply: z.infer<typeof rpcMessage>) => void>();
  const send = (message: object): void => void program.stdin.write(`${JSON.stringify(message)}\n`);
  const receive = (line: object): void => {
    const message = rpcMessage.safeParse(line).data;
    if (message?.method === undefined) return void (message && resolversById.get(message.id)?.(message));
    const result = listener.read(message);
    if (message.id === undefined) return;
    const methodNotFound = { code: -32601, message: `Watchbill does not answer ${message.method}.` };
    if (result !== undefined) void result.then((value) => send({ id: message.id, result: value }));
    else send({ id: message.id, error: methodNotFound });
  };
  readJsonLines(program.stdout, receive, log);

  const request: CodexRpc['request'] = async (method, params) => {
    const id = resolversById.size + 1;
    const reply = new Promise<z.infer<typeof rpcMessage>>((resolve) => resolversById.set(id, resolve));
    send({ id, method, params });
    const response = await Promise.race([reply, program.ended.then(() => undefined)]);
    if (!response) throw new Error(`Codex ended before it answered ${method}.`);
    if (response.error) throw new Error(`Codex refused ${method}: ${response.error.message}`);
    return response.result;
  };
  await request('initialize', { clientInfo: { name: 'watchbill', version }, capabilities: { experimentalApi: true } });
  send({ method: 'initialized' });
  return { request };
}
