import { Agent, type IncomingMessage, request } from 'node:http';
import { createParser } from 'eventsource-parser';
import type { Scope } from './scope.ts';
import { timeoutMs } from './wait.ts';

export interface EventStream {
  close(): void;
}

/** The client for both baselines and product. On two cores the CPU cost of `fetch` would dominate the measurement. */
export class Http {
  readonly #scope: Scope;
  readonly url: string;
  readonly #agent = new Agent({ keepAlive: true });
  readonly #host: string;
  readonly #port: string;

  constructor(scope: Scope, url: string) {
    this.#scope = scope;
    this.url = url;
    ({ hostname: this.#host, port: this.#port } = new URL(url));
    scope.defer(() => this.#agent.destroy());
  }

  /** Sends a POST if `body` is given, else a GET. Throws unless the status is 200. */
  async json(path: string, token = '', body?: object): Promise<unknown> {
    const response = await this.#send(path, token, body);
    const text = await readBody(response);
    if (response.statusCode !== 200) throw new Error(`${path} returned HTTP ${response.statusCode}: ${text}`);
    return JSON.parse(text);
  }

  /** Reads server-sent events. A listener that throws, or a stream that the server ends, fails the measurement. */
  async events<Data>(
    path: string,
    token: string,
    listener: (data: Data, atMs: number) => unknown,
  ): Promise<EventStream> {
    const response = await this.#send(path, token);
    if (response.statusCode !== 200)
      throw new Error(`${path} returned HTTP ${response.statusCode}: ${await readBody(response)}`);

    const fail = (error: unknown): void => this.#scope.fail(error);
    const onClose = (): void => fail(new Error(`The server ended the stream ${path}.`));
    const handleEvent = async (data: string, atMs: number): Promise<unknown> => listener(JSON.parse(data), atMs);
    const parser = createParser({ onEvent: ({ data }) => void handleEvent(data, performance.now()).catch(fail) });
    response.setTimeout(0).on('data', parser.feed).on('close', onClose);
    return { close: () => void response.off('close', onClose).destroy() };
  }

  #send(path: string, token: string, body?: object): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      this.#scope.signal.throwIfAborted();
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const target = { host: this.#host, port: this.#port, path, method: body ? 'POST' : 'GET' };
      const call = request({ ...target, headers, agent: this.#agent, timeout: timeoutMs });
      call.on('response', (response) => resolve(response.setEncoding('utf8')));
      call.on('timeout', () => call.destroy(new Error(`${path} timed out after ${timeoutMs} ms.`)));
      call.on('error', reject).end(body && JSON.stringify(body));
    });
  }
}

function readBody(response: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    let text = '';
    response.on('data', (chunk: string) => {
      text += chunk;
    });
    response.on('end', () => resolve(text)).on('error', reject);
  });
}
