import type { Logger } from 'pino';
import type { Settings } from '../../settings/settings.ts';
import type { DaemonOptions } from './daemon.ts';
import type { Home } from './home.ts';
import { type LocalPostgres, startPostgres } from './postgres.ts';
import { type LocalTemporal, startTemporal } from './temporal.ts';

/** The PostgreSQL and Temporal servers of one `up`. Disposal stops the private ones. */
export interface Backends extends AsyncDisposable {
  readonly settings: Settings & { readonly databaseUrl: string };
}

export interface BackendOptions extends Pick<DaemonOptions, 'report'> {
  readonly log: Logger;
  readonly signal: AbortSignal;
}

const externalTemporalVariables = ['TEMPORAL_ADDRESS', 'TEMPORAL_PROFILE', 'TEMPORAL_CONFIG_FILE'];

/** Concurrently starts a private server for each backend that `settings` does not configure. */
export async function startBackends(settings: Settings, home: Home, options: BackendOptions): Promise<Backends> {
  const failure = new AbortController();
  const getDaemonOptions = (source: 'postgres' | 'temporal'): DaemonOptions => ({
    directory: home[source],
    cache: settings.cache,
    report: options.report,
    output: (line) => options.log.info({ source }, line),
    signal: AbortSignal.any([options.signal, failure.signal]),
  });
  const starts: [Promise<LocalPostgres>, Promise<LocalTemporal | undefined>] = [
    settings.databaseUrl
      ? Promise.resolve({ url: settings.databaseUrl, stop: async () => {} })
      : startPostgres(getDaemonOptions('postgres')),
    externalTemporalVariables.some((name) => name in settings.temporal)
      ? Promise.resolve(undefined)
      : startTemporal(getDaemonOptions('temporal')),
  ];
  const stop = async (): Promise<void> => {
    await Promise.allSettled(starts.map(async (start) => (await start)?.stop()));
  };

  try {
    const [postgres, temporal] = await Promise.all(starts);
    return {
      settings: {
        ...settings,
        databaseUrl: postgres.url,
        // Drop `settings.temporal`: an external server's namespace or API key is invalid on the private one.
        temporal: temporal ? { TEMPORAL_ADDRESS: temporal.address } : settings.temporal,
        temporalUiUrl: temporal?.uiUrl ?? settings.temporalUiUrl,
      },
      [Symbol.asyncDispose]: stop,
    };
  } catch (error) {
    failure.abort();
    await stop();
    throw error;
  }
}
