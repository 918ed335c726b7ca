import { once } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Logger, pino, stdTimeFunctions } from 'pino';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import { version } from '../common/version.ts';
import type { Server } from '../server/listen.ts';
import type { ReplicaSettings } from './start-engine.ts';

export type Role = 'server' | 'worker';

/** Starts a role's components, pushing each stop function onto `stops`. Resolves to the listening URL. */
export type StartRole = (settings: ReplicaSettings, log: Logger, stops: Server['stop'][]) => Promise<string>;

const retryDelayMs = 2_000;
/** Less than the 30 s that orchestrators commonly allow before SIGKILL. */
const stopTimeoutMs = 20_000;

/** Runs one replica until a signal arrives, and then ends the process. Every line that it prints is JSON. */
export async function runReplica(role: Role, settings: ReplicaSettings): Promise<never> {
  const log = pino({
    level: settings.logLevel,
    base: { role, hostname: hostname(), pid: process.pid },
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const fail = (err: unknown): never => {
    log.fatal({ err }, getErrorMessage(err));
    process.exit(1);
  };
  process.on('uncaughtException', fail);
  const stopping = new AbortController();
  // Not `once`: under npm a signal arrives twice, and an unhandled second one kills the process.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());
  const stopped = once(stopping.signal, 'abort');
  void stopped.then(async () => {
    log.info('Stopping.');
    await sleep(stopTimeoutMs);
    fail(new Error(`Work was still running after ${stopTimeoutMs / 1_000} s. Other replicas will retry it.`));
  });

  const stops: Server['stop'][] = [];
  const stop = async (): Promise<void> => {
    for (const stopOne of stops.splice(0).reverse()) await stopOne();
  };
  const { start } = await (role === 'server' ? import('./server.ts') : import('./worker.ts'));
  while (!stopping.signal.aborted) {
    try {
      log.info({ url: await start(settings, log, stops), version }, 'Ready.');
      await stopped;
    } catch (err) {
      if (!isOutage(err)) fail(err);
      // Retry in process, because a supervisor's restart backoff can outlast the outage by minutes.
      log.warn({ err }, `Waiting to start: ${getErrorMessage(err)}`);
      await Promise.race([sleep(retryDelayMs), stopped]);
    }
    await stop().catch(fail);
  }
  log.info('Stopped.');
  process.exit(0);
}

function isOutage(error: unknown): boolean {
  return error instanceof WatchbillError && ['database_unavailable', 'temporal_unavailable'].includes(error.code);
}
