import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import type { ModelSettings } from '../../src/settings/settings.ts';

/** The scripted response to one request. `text` is the model output, which may be malformed. */
export type ModelStep =
  | { readonly kind: 'answer'; readonly text: string }
  /** Stops at the output token limit. */
  | { readonly kind: 'truncate'; readonly text: string }
  | { readonly kind: 'fail'; readonly status: number; readonly message: string }
  | { readonly kind: 'hang' };

export interface ModelRequest {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: {
    readonly model: string;
    readonly messages: readonly { readonly role: string; readonly content: unknown }[];
    readonly tools?: readonly { readonly name: string }[];
    readonly [field: string]: unknown;
  };
}

export interface ModelServer {
  readonly url: string;
  readonly requests: readonly ModelRequest[];
  settings(provider: ModelSettings['provider']): ModelSettings;
  /** Resolves when the next request has been read. */
  nextRequest(): Promise<unknown>;
  close(): Promise<void>;
}

export const scriptedKey = 'scripted-key-0123456789';
export const scriptedUsage = { inputTokens: 120, outputTokens: 15 } as const;

export function answer(value: unknown): ModelStep {
  return { kind: 'answer', text: JSON.stringify(value) };
}

/** Starts a loopback server for the Anthropic and OpenAI APIs that responds with one `script` step per request. */
export async function startModelServer(script: readonly ModelStep[]): Promise<ModelServer> {
  const requests: ModelRequest[] = [];
  const server = createServer(async (incoming, response) => {
    const body = (await json(incoming)) as ModelRequest['body'];
    const request: ModelRequest = { path: incoming.url ?? '', headers: incoming.headers, body };
    const step = script[requests.length] ?? { kind: 'fail', status: 500, message: 'The script has run out.' };
    requests.push(request);
    server.emit('recorded');
    play(step, request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  return {
    url,
    requests,
    settings: (provider) =>
      provider === 'anthropic'
        ? { provider, model: 'claude-haiku-4-5', apiKey: scriptedKey, baseUrl: url }
        : { provider, model: 'small', apiKey: scriptedKey, baseUrl: `${url}/v1` },
    nextRequest: () => once(server, 'recorded'),
    close: async () => {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

function play(step: ModelStep, request: ModelRequest, response: ServerResponse): void {
  const send = (status: number, body: object): void => {
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  };
  const fail = (status: number, message: string): void =>
    send(status, { type: 'error', error: { type: 'api_error', message } });

  if (step.kind === 'hang') return;
  if (step.kind === 'fail') fail(step.status, step.message);
  else if (request.path === '/v1/messages') send(200, anthropicMessage(step, request));
  else if (request.path === '/v1/chat/completions') send(200, chatCompletion(step, request));
  else fail(404, `No route ${request.path}.`);
}

type TextStep = Extract<ModelStep, { readonly text: string }>;

function anthropicMessage({ kind, text }: TextStep, { body }: ModelRequest): object {
  // For a model without native structured output, the provider asks for a call to a tool named `json`.
  const callsTool = body.tools?.some(({ name }) => name === 'json') && text.startsWith('{');
  return {
    type: 'message',
    id: 'msg_1',
    role: 'assistant',
    model: body.model,
    content: [
      callsTool ? { type: 'tool_use', id: 'toolu_1', name: 'json', input: JSON.parse(text) } : { type: 'text', text },
    ],
    stop_reason: kind === 'truncate' ? 'max_tokens' : callsTool ? 'tool_use' : 'end_turn',
    usage: { input_tokens: scriptedUsage.inputTokens, output_tokens: scriptedUsage.outputTokens },
  };
}

function chatCompletion({ kind, text }: TextStep, { body }: ModelRequest): object {
  return {
    id: 'chatcmpl-1',
    model: body.model,
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content: text },
        finish_reason: kind === 'truncate' ? 'length' : 'stop',
      },
    ],
    usage: { prompt_tokens: scriptedUsage.inputTokens, completion_tokens: scriptedUsage.outputTokens },
  };
}
