import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { getErrorMessage, WatchbillError } from '../../common/errors.ts';
import type { Settings } from '../../settings/settings.ts';
import { describeIgnoredNames } from '../../settings/variables.ts';
import { startBackends } from './backends.ts';
import { requireDatabaseSelection } from './database-selection.ts';
import { ensureOwnerToken, getHomePaths, type Home, lockHome } from './home.ts';
import { openLogFile } from './log-file.ts';
import { claimPort } from './ports.ts';
import { writePrivateFile } from './private-file.ts';
import { redactPassword, type UpSummary } from './summary.ts';
import { upgradeWithBackup } from './upgrade.ts';

export interface UpListener {
  /** Progress, warnings and errors. */
  show(text: string): void;
  ready(summary: UpSummary): void;
}

const serviceStopTimeoutMs = 15_000;

/** Runs Watchbill in this process until a signal arrives, then stops the service and its backends. */
export async function startLocalStack(settings: Settings, listener: UpListener): Promise<void> {
  const stopping = new AbortController();
  // Not `once`: under npm, SIGINT arrives from both the terminal and npm, and an unhandled second one kills the process.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stopping.abort());

  const home = getHomePaths(settings.home);
  using _homeLock = lockHome(home);
  requireDatabaseSelection(settings, home);
  await using logFile = openLogFile(home.logFile, settings.logLevel, listener.show);
  let crash: WatchbillError | undefined;
  process.on('uncaughtException', (err) => {
    if (crash) return;
    logFile.log.fatal({ err }, 'Stopping after an unexpected error.');
    crash = new WatchbillError('internal', `Watchbill crashed: ${getErrorMessage(err)}. See \`watchbill logs\`.`);
    stopping.abort();
  });

  try {
    await serveHome(settings, home, logFile.log, listener, stopping.signal);
  } catch (error) {
    if (!stopping.signal.aborted) throw error;
  }
  if (crash) throw crash;
}

async function serveHome(
  settings: Settings,
  home: Home,
  log: Logger,
  listener: UpListener,
  signal: AbortSignal,
): Promise<void> {
  const stopped = once(signal, 'abort').then(() => undefined);
  await claimApiPort(settings);
  const ownerToken = ensureOwnerToken(home);

  let report = listener.show;
  const starting = startBackends(settings, home, { log, signal, report: (message) => report(message) });
  // Import concurrently: loading the service takes about as long as starting Temporal.
  const loading = import('../../server/service.ts');
  await Promise.allSettled([starting, loading]);
  await using backends = await starting;
  const { startService } = await loading;
  signal.throwIfAborted();

  const { databaseUrl, temporalUiUrl } = backends.settings;
  const backupFile = await Promise.race([upgradeWithBackup(databaseUrl, home, signal), stopped]);
  signal.throwIfAborted();
  if (backupFile) {
    log.info({ backupFile }, 'Backed up the database, then upgraded it.');
    listener.show(
      `Upgraded the database, after saving a backup to ${backupFile}. To return to the previous release, restore that file with it into a new home or an empty database.`,
    );
  }

  const service = await Promise.race([startService(backends.settings, { ownerToken, log }), stopped]);
  if (!service) return;

  const summary: UpSummary = {
    pid: process.pid,
    url: service.url,
    openApiUrl: `${service.url}/openapi.json`,
    temporalUiUrl,
    database: redactPassword(databaseUrl),
    home: home.root,
    tokenFile: home.tokenFile,
    logFile: home.logFile,
    hints: [describeIgnoredNames(settings.ignoredNames), ...service.hints].filter(Boolean),
  };
  writePrivateFile(home.upFile, JSON.stringify(summary, undefined, 2));
  report = (message) => log.warn(message);
  log.info({ url: service.url }, 'Watchbill is up.');
  listener.ready({ ...summary, signInUrl: service.signInUrl });

  await stopped;
  log.info('Stopping.');
  await Promise.race([service.stop(), sleep(serviceStopTimeoutMs)]);
}

/** Reserves `port` until the process exits, so that a conflict is reported before the backends start. */
async function claimApiPort({ host, port }: Settings): Promise<void> {
  if (port === 0) return;
  await claimPort(port, host).catch((cause: NodeJS.ErrnoException) => {
    const message =
      cause.code === 'EADDRINUSE'
        ? `Port ${port} on ${host} is already in use. Stop what is using it, or set WATCHBILL_PORT to another port.`
        : `Cannot listen on port ${port} of ${host} (${cause.message}). Check WATCHBILL_HOST and WATCHBILL_PORT.`;
    throw new WatchbillError('start_failed', message, { cause });
  });
}
