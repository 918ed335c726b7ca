// What each harness needs from its user's home directory and from the network.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Variables } from '../../settings/settings.ts';
import { parseRun } from '../commands.ts';

/** Paths are relative to the home directory. */
export interface HarnessProfile {
  /** Matches the command of an ACP agent that uses this harness's login. */
  readonly commandPattern: RegExp;
  /** Linked read-only. */
  readonly settingsPaths: readonly string[];
  /** Copied, since the harness rewrites them. Its changes are discarded. */
  readonly copiedPaths?: readonly string[];
  /** JSON files. A change on either side is copied to the other. */
  readonly loginPaths: readonly string[];
  /** Matches the files of the conversation `nativeId`, for one that began outside a sandbox. */
  readonly getConversationPattern?: (nativeId: string) => string;
  /** The variable that moves the harness's directory, and that directory. */
  readonly relocation?: readonly [variable: string, directory: string];
  readonly hosts: readonly string[];
  /** Telemetry and update checks, which are denied without a question. */
  readonly ignoredHostPattern?: RegExp;
}

const prefixAll = (directory: string, names: string): string[] =>
  names.split(' ').map((name) => `${directory}/${name}`);

const claude: HarnessProfile = {
  commandPattern: /\bclaude/,
  settingsPaths: prefixAll(
    '.claude',
    'settings.json CLAUDE.md agents commands hooks output-styles plugins rules skills',
  ),
  copiedPaths: ['.claude.json'],
  loginPaths: ['.claude/.credentials.json'],
  getConversationPattern: (nativeId) => `.claude/projects/*/${nativeId}.jsonl`,
  relocation: ['CLAUDE_CONFIG_DIR', '.claude'],
  hosts: ['api.anthropic.com', 'platform.claude.com', 'console.anthropic.com', 'claude.ai', 'claude.com'],
  ignoredHostPattern: /(^|\.)(datadoghq\.com|sentry\.io|statsig\.anthropic\.com|downloads\.claude\.ai)$/,
};

const codex: HarnessProfile = {
  commandPattern: /\bcodex/,
  settingsPaths: prefixAll('.codex', 'AGENTS.md AGENTS.override.md agents hooks.json prompts rules').concat(
    '.agents/skills',
  ),
  copiedPaths: ['.codex/config.toml'],
  loginPaths: ['.codex/auth.json'],
  getConversationPattern: (nativeId) => `.codex/sessions/*/*/*/rollout-*${nativeId}.jsonl*`,
  relocation: ['CODEX_HOME', '.codex'],
  hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
  ignoredHostPattern: /(^|\.)(ab\.chatgpt\.com|sentry\.io)$/,
};

const gemini: HarnessProfile = {
  commandPattern: /\bgemini/,
  settingsPaths: prefixAll('.gemini', 'GEMINI.md commands extensions'),
  copiedPaths: prefixAll('.gemini', 'settings.json google_accounts.json trustedFolders.json .env'),
  loginPaths: ['.gemini/oauth_creds.json'],
  hosts: ['generativelanguage', 'cloudcode-pa', 'oauth2', 'www', 'aiplatform'].map((name) => `${name}.googleapis.com`),
  ignoredHostPattern: /^play\.googleapis\.com$/,
};

const opencode: HarnessProfile = {
  commandPattern: /\bopencode/,
  settingsPaths: prefixAll('.config/opencode', 'opencode.json opencode.jsonc AGENTS.md agents commands skills'),
  loginPaths: ['.local/share/opencode/auth.json'],
  hosts: [
    'opencode.ai',
    '*.opencode.ai',
    'models.dev',
    'openrouter.ai',
    ...claude.hosts,
    ...codex.hosts,
    ...gemini.hosts,
  ],
};

export const harnessProfiles: readonly HarnessProfile[] = [claude, codex, gemini, opencode];

/** Undefined for a plain command, and for an ACP agent that is none of the known harnesses. */
export function findHarnessProfile(run: string): HarnessProfile | undefined {
  const { surface } = parseRun(run);
  if (surface !== 'acp') return { 'claude-cli': claude, 'codex-cli': codex, exec: undefined }[surface];
  // Only the last component of each word: a directory named after a harness must not unlock its login.
  const names = run.split(/\s+/).map((word) => word.split('/').at(-1) ?? '');
  return harnessProfiles.find(({ commandPattern }) => names.some((name) => commandPattern.test(name)));
}

/** Where the user keeps what the harness expects at `path` in a home directory. */
export function getUserPath(path: string, { relocation }: HarnessProfile, env: Variables): string {
  const [variable = '', directory = ''] = relocation ?? [];
  const movedDirectory = env[variable];
  if (!movedDirectory || !path.startsWith(directory)) return join(homedir(), path);
  return resolve(movedDirectory, path.startsWith(`${directory}/`) ? path.slice(directory.length + 1) : path);
}

/** The URLs of the gateways and providers that the user's settings or `env` select in place of the vendor's. */
export function listEndpointUrls(profile: HarnessProfile | undefined, env: Variables): string[] {
  const settingsFiles = profile
    ? [...profile.settingsPaths, ...(profile.copiedPaths ?? [])]
        .filter((path) => /\/(settings|config|opencode)\.\w+$/.test(path))
        .map((path) => getUserPath(path, profile, env))
    : [];
  const texts = [
    ...settingsFiles.filter((path) => existsSync(path)).map((path) => readFileSync(path, 'utf8')),
    ...Object.entries(env).map(([name, value]) => `${name}=${value}`),
  ];
  const urlPattern = /(?:base_?url|api_base|endpoint|url_override)["']?\s*[:=]\s*["']?(https?:\/\/[^\s"']+)/gi;
  return texts.flatMap((text) => [...text.matchAll(urlPattern)].flatMap(([, url]) => url ?? []));
}
