import type { FastifyInstance } from 'fastify';
import { WatchbillError } from '../common/errors.ts';
import type { Engine } from '../runtime/engine.ts';
import { Metrics } from './metrics.ts';

/** What an orchestrator and a monitor ask of a server or a worker. None of it needs a token. */
export function serveProbes(app: FastifyInstance, engine: Engine, { needsTemporal = false } = {}): void {
  const metrics = new Metrics();
  engine.onOperation = (name, result) => metrics.time(name, result);

  // Readiness covers this process alone, whereas an overdue deadline fails /healthz on every replica.
  app.get('/readyz', async () => {
    await engine.ping();
    const fault = needsTemporal && engine.context.temporalFault();
    if (fault) throw new WatchbillError('temporal_unavailable', fault);
    return { status: 'ready' };
  });
  app.get('/healthz', async (_, reply) => {
    const { faults, queues } = await engine.health();
    if (faults.length === 0) return { status: 'ok', queues };
    return reply.code(503).send({ error: { code: 'unhealthy', message: faults.join(' ') }, queues });
  });
  app.get('/metrics', async (_, reply) =>
    reply.type(metrics.contentType).send(await metrics.text(await engine.health())),
  );
}
