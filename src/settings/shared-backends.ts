// Checks for a process that has no private PostgreSQL or Temporal to default to: a replica, or a library host.
import { WatchbillError } from '../common/errors.ts';
import type { Settings } from './settings.ts';
import { describeIgnoredNames } from './variables.ts';

export function requireDatabaseUrl(settings: Pick<Settings, 'databaseUrl' | 'ignoredNames'>, remedy: string): string {
  if (settings.databaseUrl !== undefined) return settings.databaseUrl;
  throw new WatchbillError('invalid_setting', `${remedy} ${describeIgnoredNames(settings.ignoredNames)}`.trim());
}

/** Throws where `localhost:7233` and the namespace `default` would replace a Temporal that only `.env` selects. */
export function requireTemporalSelection({
  temporal,
  ignoredNames,
}: Pick<Settings, 'temporal' | 'ignoredNames'>): void {
  const temporalNames = ignoredNames.filter((name) => name.startsWith('TEMPORAL_'));
  const selectsTarget = (name: string): boolean => /^TEMPORAL_(ADDRESS|NAMESPACE|PROFILE|CONFIG_FILE)$/.test(name);
  if (!temporalNames.some(selectsTarget) || Object.keys(temporal).some(selectsTarget)) return;
  throw new WatchbillError(
    'invalid_setting',
    `${describeIgnoredNames(temporalNames)} For the default server, set WATCHBILL_TEMPORAL_ADDRESS=localhost:7233.`,
  );
}
