import { getErrorMessage } from '../common/errors.ts';
import { loadSettings } from '../settings/settings.ts';
import { requireDatabaseUrl, requireTemporalSelection } from '../settings/shared-backends.ts';
import type { EngineOptions } from './engine.ts';

/** Whatever is left out comes from the environment and `.env`. */
export type Options = Partial<Omit<EngineOptions, 'servesAgents'>>;

export function resolveOptions(options: Options): EngineOptions {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  const warn = (error: unknown, message: string): void =>
    console.warn(`watchbill: ${message}: ${getErrorMessage(error)}`);
  const settings = { ...loadSettings(), warn, ...given };
  const databaseUrl = resolveDatabaseUrl(settings.databaseUrl);
  if (options.temporal === undefined) requireTemporalSelection(settings);
  return { ...settings, databaseUrl };
}

export function resolveDatabaseUrl(databaseUrl: string | undefined): string {
  const remedy = 'No database is set. Pass databaseUrl, or set WATCHBILL_DATABASE_URL.';
  return databaseUrl ?? requireDatabaseUrl(loadSettings(), remedy);
}
