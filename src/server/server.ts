import { isUtf8 } from 'node:buffer';
import rateLimit from '@fastify/rate-limit';
import { type FastifyBaseLogger, type FastifyInstance, fastify, LogController } from 'fastify';
import { WatchbillError } from '../common/errors.ts';
import type { Engine } from '../runtime/engine.ts';
import { createAuthenticator } from './auth.ts';
import { createChangeStreams } from './change-stream.ts';
import { serveDashboard } from './dashboard.ts';
import { sendError } from './errors.ts';
import { bindServer, type Server } from './listen.ts';
import type { createMcpRoute } from './mcp.ts';
import { openApiDocument } from './openapi.ts';
import { serveProbes } from './probes.ts';
import { serveWakeStream } from './wake-stream.ts';

export interface ServerOptions {
  readonly host: string;
  readonly port: number;
  readonly log: FastifyBaseLogger;
  readonly requestsPerSecond?: number | undefined;
}

export type { Server };

export async function startServer(engine: Engine, options: ServerOptions): Promise<Server> {
  const app = fastify({
    loggerInstance: options.log,
    logController: new LogController({ disableRequestLogging: true }),
    bodyLimit: 2 ** 20,
    requestTimeout: 60_000,
    frameworkErrors: sendError,
    // Fastify's own 503 has another shape than Watchbill's errors, and a request in flight can still be served.
    return503OnClosing: false,
  });
  app.setErrorHandler(sendError);
  app.setNotFoundHandler(() => {
    throw new WatchbillError(
      'not_found',
      'Nothing is served here. An operation is POST /api/v1/<name>; /openapi.json lists them.',
    );
  });
  app.addHook('preClose', () => engine.streams.stop());

  let openApi: object | undefined;
  app.get('/openapi.json', async () => (openApi ??= openApiDocument()));
  serveProbes(app, engine);
  await serveDashboard(app, engine.context.database);
  await app.register((api) => serveApi(api, engine, options));

  return bindServer(app, options, 'WATCHBILL_PORT');
}

async function serveApi(
  api: FastifyInstance,
  engine: Engine,
  { requestsPerSecond = 5_000 }: ServerOptions,
): Promise<void> {
  // Every body is JSON, whatever it is labelled: `curl -d` calls it a form, and an empty one stands for `{}`.
  const parseJson = api.getDefaultJsonParser('error', 'error');
  api.removeAllContentTypeParsers();
  api.addContentTypeParser<Buffer>('*', { parseAs: 'buffer' }, (request, body, done) => {
    if (isUtf8(body)) void parseJson(request, body.toString() || '{}', done);
    else done(new WatchbillError('invalid_json', 'The body is not UTF-8 text. Send JSON as UTF-8.'));
  });

  api.decorateRequest('caller');
  api.addHook('onRequest', createAuthenticator(engine.context.database));
  await api.register(rateLimit, {
    max: requestsPerSecond,
    timeWindow: 1_000,
    keyGenerator: (request) => request.caller.tokenId,
    addHeadersOnExceeding: { 'x-ratelimit-limit': false, 'x-ratelimit-remaining': false, 'x-ratelimit-reset': false },
    errorResponseBuilder: () =>
      new WatchbillError('rate_limited', `A token may make ${requestsPerSecond} requests a second. Slow down.`),
  });

  api.get('/api/v1/wakes', { exposeHeadRoute: false }, (request, reply) => serveWakeStream(engine, request, reply));
  const changes = createChangeStreams(engine.changes);
  api.addHook('preClose', async () => changes.close());
  api.get('/api/v1/changes', { exposeHeadRoute: false }, changes.serve);
  let mcp: Promise<ReturnType<typeof createMcpRoute>> | undefined;
  api.all('/mcp', async (request, reply) => {
    mcp ??= import('./mcp.ts').then((loaded) => loaded.createMcpRoute(engine));
    return (await mcp)(request, reply);
  });
  api.post<{ Params: { name: string } }>('/api/v1/:name', ({ params, caller, body }) =>
    engine.perform(params.name, caller, body),
  );
}
