import { EventEmitter, once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import { json } from 'node:stream/consumers';
import { anthropic } from './anthropic.ts';
import { openai } from './openai.ts';
import type { Protocol, Reply } from './protocol.ts';
import { fail, type ModelRequest, type Script, say } from './script.ts';

export interface ScriptedModel {
  readonly url: string;
  /** Tests may replace the script at any time. */
  script: Script;
  /** The requests passed to `script`, in order of arrival. */
  readonly requests: readonly ModelRequest[];
  /** Hosts that a harness requested through this server as its proxy. They get no connection. */
  readonly blockedHosts: readonly string[];
  /** By `HOST:PORT`, the loopback port that a proxied connection goes to instead. */
  readonly tunnels: Map<string, number>;
  /** Resolves with the first past or future request that satisfies `matches`. */
  request(matches: (request: ModelRequest) => boolean): Promise<ModelRequest>;
  /** Throws the first error that the script threw, so that an `expect` in a script fails the test. */
  close(): Promise<void>;
}

const protocols: Record<string, Protocol> = { '/v1/messages': anthropic, '/v1/responses': openai };

/** One loopback server for any number of sessions of both harnesses. */
export async function startModel(script: Script = () => say('Done.')): Promise<ScriptedModel> {
  const requests: ModelRequest[] = [];
  const blockedHosts: string[] = [];
  const errors: unknown[] = [];
  const arrivals = new EventEmitter().setMaxListeners(0);

  async function handleRequest(protocol: Protocol, incoming: IncomingMessage): Promise<Reply> {
    const body = (await json(incoming)) as ModelRequest['body'];
    const texts = protocol.read(body);
    if (!texts) return protocol.reply(say('{"title":"Untitled"}'), body);

    const { headers } = incoming;
    const conversation = String(headers[protocol.conversationHeader]);
    const count = requests.filter((earlier) => earlier.conversation === conversation).length + 1;
    const request = { harness: protocol.harness, conversation, count, headers, body, ...texts };
    requests.push(request);
    arrivals.emit('request');
    try {
      return protocol.reply(await model.script(request), body);
    } catch (error) {
      errors.push(error);
      return protocol.reply(fail('bad-request'), body);
    }
  }

  const server = createServer((incoming, response) => {
    const target = new URL(incoming.url ?? '', url);
    if (target.origin !== url) blockedHosts.push(target.host);
    const protocol = target.origin === url ? protocols[target.pathname] : undefined;
    if (!protocol || incoming.method !== 'POST') return void response.writeHead(404).end();
    handleRequest(protocol, incoming).then(
      (reply) => sendReply(reply, response),
      () => response.destroy(),
    );
  });
  server.on('connect', (incoming, socket) => {
    const port = model.tunnels.get(incoming.url ?? '');
    if (port !== undefined) {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      return void pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined);
    }
    blockedHosts.push(incoming.url ?? '');
    socket.destroy();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const model: ScriptedModel = {
    url,
    script,
    requests,
    blockedHosts,
    tunnels: new Map(),
    async request(matches) {
      while (!requests.some(matches)) await once(arrivals, 'request');
      return requests.find(matches) as ModelRequest;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
      if (errors.length > 0) throw errors[0];
    },
  };
  return model;
}

function sendReply(reply: Reply, response: ServerResponse): void {
  if ('error' in reply) {
    response.writeHead(reply.status, { ...reply.headers, 'content-type': 'application/json' });
    response.end(JSON.stringify(reply.error));
    return;
  }
  response.writeHead(200, { ...reply.headers, 'content-type': 'text/event-stream' });
  response.end(reply.events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}
