import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { WatchbillError } from '../common/errors.ts';
import { resolveVariables, type Variables } from './variables.ts';

export type { Variables };

/** A model and its endpoint. `openai` means any OpenAI-compatible server. */
export interface ModelSettings {
  readonly provider: 'anthropic' | 'openai';
  readonly model: string;
  readonly apiKey: string | undefined;
  readonly baseUrl: string | undefined;
}

export interface GitHubSettings {
  readonly token: string;
  readonly apiUrl: string;
}

export interface Settings {
  readonly home: string;
  readonly cache: string;
  readonly host: string;
  readonly port: number;
  /** The port on which `watchbill worker` serves health probes. */
  readonly workerPort: number;
  readonly url: string | undefined;
  readonly token: string | undefined;
  readonly project: string | undefined;
  readonly databaseUrl: string | undefined;
  /** `WATCHBILL_DATABASE_URL=private`, which selects the private database even for a home that ran on another. */
  readonly selectsPrivateDatabase: boolean;
  /** Temporal's standard `TEMPORAL_*` variables, which its own loader interprets. */
  readonly temporal: Readonly<Record<string, string>>;
  readonly temporalUiUrl: string | undefined;
  readonly taskQueue: string;
  readonly workflowPrefix: string;
  readonly oneOfUs: boolean;
  readonly topicsOn: boolean;
  readonly routerModel: ModelSettings | undefined;
  readonly chiefModel: ModelSettings | undefined;
  /** The maximum number of concurrent sessions on this machine's relay. */
  readonly lanes: number | undefined;
  /** For reading pull requests. */
  readonly github: GitHubSettings | undefined;
  /** The tokens that `watchbill connect` sends to the server, by variable name. */
  readonly chatTokens: Variables;
  readonly logLevel: string;
  /** Variables in `.env` that have no effect because they lack the `WATCHBILL_` prefix. */
  readonly ignoredNames: readonly string[];
}

const trueValues = ['true', 'on', 'yes', '1'];
const falseValues = ['false', 'off', 'no', '0'];

/**
 * Validates the variables of `environment` and of the `.env` in `directory`, and applies the defaults.
 * It does without zod because every CLI command loads it, and zod would double a command's start-up time.
 */
export function loadSettings(environment: Variables = process.env, directory: string = process.cwd()): Settings {
  const { values: variables, sourceNames, ignoredNames } = resolveVariables(environment, directory);
  const read = createVariableReaders(variables, sourceNames, directory);
  const selectsPrivateDatabase = variables.DATABASE_URL?.toLowerCase() === 'private';

  // PostgreSQL refuses to run as root, and the account that it runs under cannot enter root's home.
  const isRoot = process.getuid?.() === 0;
  return {
    home: read.path('WATCHBILL_HOME') ?? (isRoot ? '/var/lib/watchbill' : join(homedir(), '.watchbill')),
    cache: read.path('WATCHBILL_CACHE') ?? (isRoot ? '/var/cache/watchbill' : join(homedir(), '.cache', 'watchbill')),
    host: variables.WATCHBILL_HOST ?? '127.0.0.1',
    port: read.integer('WATCHBILL_PORT', 65_535) ?? 7420,
    workerPort: read.integer('WATCHBILL_WORKER_PORT', 65_535) ?? 7421,
    url: read.url('WATCHBILL_URL', ['http', 'https']),
    token: variables.WATCHBILL_TOKEN,
    project: variables.WATCHBILL_PROJECT,
    // Checked only when it is used, because a shell may export another application's DATABASE_URL.
    get databaseUrl() {
      return selectsPrivateDatabase ? undefined : read.url('DATABASE_URL', ['postgres', 'postgresql']);
    },
    selectsPrivateDatabase,
    temporal: Object.fromEntries(Object.entries(variables).filter(([name]) => name.startsWith('TEMPORAL_'))),
    temporalUiUrl: read.url('WATCHBILL_TEMPORAL_UI_URL', ['http', 'https']),
    taskQueue: variables.WATCHBILL_TASK_QUEUE ?? 'watchbill',
    workflowPrefix: variables.WATCHBILL_WORKFLOW_PREFIX ?? '',
    oneOfUs: read.flag('ROUTING_ONE_OF_US') ?? true,
    topicsOn: read.flag('WATCHBILL_TOPICS') ?? true,
    routerModel: read.model('WATCHBILL_ROUTER_MODEL'),
    chiefModel: read.model('WATCHBILL_CHIEF_MODEL'),
    lanes: read.integer('WATCHBILL_LANES', 100_000),
    github: variables.GITHUB_TOKEN
      ? {
          token: variables.GITHUB_TOKEN,
          apiUrl: read.url('GITHUB_API_URL', ['https', 'http']) ?? 'https://api.github.com',
        }
      : undefined,
    chatTokens: Object.fromEntries(
      Object.entries(variables).filter(([name]) => /^(TELEGRAM|SLACK|DISCORD)_(BOT|APP)_TOKEN$/.test(name)),
    ),
    logLevel: read.choice('WATCHBILL_LOG_LEVEL', ['debug', 'info', 'warn', 'error', 'silent']) ?? 'info',
    ignoredNames,
  };
}

interface Readers {
  path(name: string): string | undefined;
  integer(name: string, max: number): number | undefined;
  url(name: string, schemes: readonly string[]): string | undefined;
  choice(name: string, choices: readonly string[]): string | undefined;
  flag(name: string): boolean | undefined;
  model(name: string): ModelSettings | undefined;
}

function createVariableReaders(variables: Variables, sourceNames: Variables, directory: string): Readers {
  const throwInvalid = (name: string, expected: string): never => {
    throw new WatchbillError(
      'invalid_setting',
      `${sourceNames[name] ?? name} must be ${expected}. Correct it in the environment or .env.`,
    );
  };
  const parseIfSet = <T>(name: string, convert: (value: string) => T): T | undefined => {
    const value = variables[name];
    return value === undefined ? undefined : convert(value);
  };
  const read: Readers = {
    path: (name) => parseIfSet(name, (value) => resolve(directory, value.replace(/^~(?=\/|$)/, homedir))),
    integer: (name, max) =>
      parseIfSet(name, (value) =>
        /^\d+$/.test(value) && Number(value) <= max
          ? Number(value)
          : throwInvalid(name, `a whole number from 0 to ${max}, not "${value}"`),
      ),
    // The error omits the value because a URL may contain a password.
    url: (name, schemes) =>
      parseIfSet(name, (value) =>
        schemes.some((scheme) => value.startsWith(`${scheme}://`))
          ? value
          : throwInvalid(name, `a URL that starts with ${schemes[0]}://`),
      ),
    choice: (name, choices) =>
      parseIfSet(name, (value) =>
        choices.includes(value.toLowerCase())
          ? value.toLowerCase()
          : throwInvalid(name, `one of ${choices.join(', ')}, not "${value}"`),
      ),
    flag: (name) =>
      parseIfSet(name, () => trueValues.includes(read.choice(name, [...trueValues, ...falseValues]) ?? '')),
    model: (name) =>
      parseIfSet(name, (value): ModelSettings => {
        const [, prefix, model] = /^(anthropic|openai):(.+)$/i.exec(value) ?? [];
        if (!prefix || !model) return throwInvalid(name, `anthropic:MODEL or openai:MODEL, not "${value}"`);
        const vendor = prefix.toUpperCase();
        const apiKey = variables[`${vendor}_API_KEY`];
        const baseUrl = read.url(`${vendor}_BASE_URL`, ['https', 'http']);
        if (!apiKey && !baseUrl)
          return throwInvalid(
            `WATCHBILL_${vendor}_API_KEY`,
            `set (or ${vendor}_API_KEY exported), because ${name} is "${value}"`,
          );
        return { provider: vendor === 'ANTHROPIC' ? 'anthropic' : 'openai', model, apiKey, baseUrl };
      }),
  };
  return read;
}
