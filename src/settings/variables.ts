import { join } from 'node:path';
import { readEnvFile } from './env-file.ts';

export type Variables = Readonly<Record<string, string | undefined>>;

export interface ResolvedVariables {
  /** By standard name: the value of `WATCHBILL_DATABASE_URL` is under `DATABASE_URL`. */
  readonly values: Readonly<Record<string, string>>;
  /** For each key of `values`, the name that it was set under. */
  readonly sourceNames: Variables;
  /** The standard names that `.env` sets without the prefix, and that nothing else sets. */
  readonly ignoredNames: readonly string[];
}

const prefix = 'WATCHBILL_';
const ownName = /^(WATCHBILL_|ROUTING_ONE_OF_US$)/;
/** Names that other applications use too. `WATCHBILL_TEMPORAL_UI_URL` is not one of Temporal's variables. */
const standardName =
  /^(DATABASE_URL|TEMPORAL_(?!UI_URL$)\w+|GITHUB_(TOKEN|API_URL)|(ANTHROPIC|OPENAI)_(API_KEY|BASE_URL)|(TELEGRAM|SLACK|DISCORD)_(BOT|APP)_TOKEN)$/;

/**
 * Merges `environment` over the `.env` in `directory`. Within each, a prefixed name overrides the standard one, and an
 * empty value counts as unset. The file may be another application's, so a standard name in it needs the prefix.
 */
export function resolveVariables(environment: Variables, directory: string): ResolvedVariables {
  const file = readEnvFile(join(directory, '.env'));
  // A file that selects a model for Watchbill also supplies that vendor's key and URL.
  const vendorPrefixes = [file.WATCHBILL_ROUTER_MODEL, file.WATCHBILL_CHIEF_MODEL].flatMap(
    (model) => /^\s*(anthropic|openai):/i.exec(model ?? '')?.[1]?.toUpperCase() ?? [],
  );
  const fileEntries = listNonEmpty(file);
  const acceptedEntries = fileEntries.filter(
    ([name]) => ownName.test(name) || vendorPrefixes.some((vendor) => name.startsWith(`${vendor}_`)),
  );

  const values: Record<string, string> = {};
  const sourceNames: Record<string, string> = {};
  for (const entries of [acceptedEntries, listNonEmpty(environment)]) {
    const prefixedEntries = entries.filter(([name]) => name.startsWith(prefix));
    for (const [name, value] of [...entries, ...prefixedEntries]) {
      const suffix = name.slice(prefix.length);
      const key = name.startsWith(prefix) && standardName.test(suffix) ? suffix : name;
      values[key] = value;
      sourceNames[key] = name;
    }
  }
  const ignoredNames = fileEntries.map(([name]) => name).filter((name) => standardName.test(name) && !(name in values));
  return { values, sourceNames, ignoredNames };
}

/** Returns a sentence that tells how to apply `ignoredNames`, or an empty string if there are none. */
export function describeIgnoredNames(ignoredNames: readonly string[]): string {
  if (ignoredNames.length === 0) return '';
  const prefixedNames = ignoredNames.map((name) => prefix + name);
  return `Watchbill ignores ${ignoredNames.join(', ')} in .env, which may be another application's. To apply a value, set ${prefixedNames.join(', ')} there.`;
}

function listNonEmpty(variables: Variables): [string, string][] {
  return Object.entries(variables).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : []));
}
