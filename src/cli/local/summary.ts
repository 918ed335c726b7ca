import { existsSync } from 'node:fs';

/** Printed by `up`, and stored without secrets in `up.json` while it runs. */
export interface UpSummary {
  readonly pid: number;
  readonly url: string;
  /** Single-use. It is printed but not stored. */
  readonly signInUrl?: string;
  readonly openApiUrl: string;
  readonly temporalUiUrl: string | undefined;
  readonly database: string;
  readonly home: string;
  readonly tokenFile: string;
  readonly logFile: string;
  readonly hints: readonly string[];
}

export function redactPassword(databaseUrl: string): string {
  // Not parsed with URL, which rejects forms that PostgreSQL accepts. The query may hold a password too.
  return databaseUrl.replace(/^(\w+:\/\/[^:/]*):.*@/, '$1@').replace(/\?.*/, '');
}

export function formatSummary(summary: UpSummary, stopHint: string): string {
  const locationLines = Object.entries({
    Dashboard: summary.signInUrl,
    API: summary.url,
    OpenAPI: summary.openApiUrl,
    'Temporal UI': summary.temporalUiUrl,
    Database: summary.database,
    Home: summary.home,
    'Owner token': summary.tokenFile,
    Log: summary.logFile,
  }).flatMap(([label, location]) => (location ? [`  ${label.padEnd(12)} ${location}`] : []));

  const commands = ['npx watchbill status'];
  // The example's path in a clone, and in a project that depends on the package.
  const team = ['examples/team.js', 'node_modules/watchbill/examples/team.js'].find((path) => existsSync(path));
  if (team) {
    commands.push(`node ${team} &`, 'npx watchbill say lobby "Why is the checkout query slow?"');
  }
  commands.push('npx watchbill agent add coder --run claude --room dev');

  const paragraphs = [
    ['Watchbill is up.'],
    locationLines,
    summary.hints,
    ['Try next:', ...commands.map((command) => `  ${command}`)],
    [stopHint],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
