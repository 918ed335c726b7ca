import { type FastifyBaseLogger, fastify, LogController } from 'fastify';
import { runWorker } from '../runtime/temporal-worker.ts';
import { sendError } from '../server/errors.ts';
import { bindServer } from '../server/listen.ts';
import { serveProbes } from '../server/probes.ts';
import type { StartRole } from './replica.ts';
import { startEngine } from './start-engine.ts';

export const start: StartRole = async (settings, log, stops) => {
  const engine = await startEngine(settings, { log, servesAgents: false });
  stops.push(() => engine.stop());
  stops.push((await runWorker(engine.context, settings)).stop);

  const app = fastify({
    loggerInstance: log as FastifyBaseLogger,
    logController: new LogController({ disableRequestLogging: true }),
  });
  app.setErrorHandler(sendError);
  serveProbes(app, engine, { needsTemporal: true });
  const probes = await bindServer(app, { host: settings.host, port: settings.workerPort }, 'WATCHBILL_WORKER_PORT');
  stops.push(probes.stop);
  return probes.url;
};
