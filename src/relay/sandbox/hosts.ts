import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Variables } from '../../settings/settings.ts';

/** Where package managers download from when they are not configured otherwise. */
const defaultPackageHosts = [
  'registry.npmjs.org',
  'registry.yarnpkg.com',
  'repo.yarnpkg.com',
  'pypi.org',
  'files.pythonhosted.org',
  'index.crates.io',
  'static.crates.io',
  'proxy.golang.org',
  'sum.golang.org',
  'rubygems.org',
  'index.rubygems.org',
  'repo.maven.apache.org',
];

/** Relative to the home directory. They are readable in the sandbox, since a private registry needs its token. */
export const packageSettingsPaths: readonly string[] = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  '.bunfig.toml',
  '.config/pnpm',
  '.config/pip/pip.conf',
  '.pip/pip.conf',
  '.config/uv/uv.toml',
  '.cargo/config.toml',
  '.config/go/env',
  '.m2/settings.xml',
];

/** The variables that select a registry. */
export const registryVariablePattern =
  /^(npm_config_registry|(YARN_NPM|YARN|COREPACK_NPM)_REGISTRY(_SERVER)?|(PIP|UV)_(EXTRA_)?INDEX_URL|UV_DEFAULT_INDEX|GOPROXY)$/i;

const defaultPortByProtocol: Readonly<Record<string, string>> = {
  'http:': '80',
  'https:': '443',
  'ssh:': '22',
  'git:': '9418',
};

/** Returns `HOST:PORT` for a URL, or for git's `user@host:path`. Returns nothing for a local path. */
export function parseUrlHost(text: string): string[] {
  const scpHost = /^(?:[^@/]+@)?([^:/]+):(?!\/\/)/.exec(text)?.[1];
  if (scpHost !== undefined) return [`${scpHost}:22`];
  const url = URL.parse(text);
  const port = url?.port || defaultPortByProtocol[url?.protocol ?? ''];
  return url?.hostname && port ? [`${url.hostname}:${port}`] : [];
}

/** `checkout` is the owner's, if no agent can write to it: a worktree's `.npmrc` would let an agent name any host. */
export function listPackageHosts(env: Variables, checkout: string | undefined): string[] {
  const settingsFiles = [
    ...packageSettingsPaths.map((path) => join(homedir(), path === '.config/pnpm' ? `${path}/rc` : path)),
    join(dirname(process.execPath), '..', 'etc', 'npmrc'),
    '/etc/pip.conf',
    ...(checkout === undefined ? [] : ['.npmrc', '.yarnrc.yml'].map((name) => join(checkout, name))),
  ];
  const settingLines = settingsFiles
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, 'utf8').split('\n'))
    .filter((line) => /^[^#;]*(registry|index|goproxy|url)/i.test(line));
  const values = Object.entries(env).flatMap(([name, value = '']) => (registryVariablePattern.test(name) ? value : []));
  const urls = [...settingLines, ...values].flatMap((text) => text.match(/https?:\/\/[^\s"'<,|]+/g) ?? []);
  return [...defaultPackageHosts.map((host) => `${host}:443`), ...urls.flatMap(parseUrlHost)];
}

/** Returns `input` as `HOST` or `HOST:PORT`, or undefined if it is neither that nor a URL. */
export function normalizeHost(input: string): string | undefined {
  const text = input.trim().toLowerCase();
  if (text.includes('://')) return parseUrlHost(text)[0];
  const match = /^(?:(?:\*\.[a-z\d-]+\.)?[a-z\d_][a-z\d_.-]*|\[[a-f\d:]+\])(?::([1-9]\d{0,4}))?$/.exec(text);
  return match && Number(match[1] ?? 0) <= 65_535 ? text : undefined;
}

/** Whether `pattern`, as `normalizeHost` returns it, covers the destination `HOST:PORT`. */
export function matchesHost(pattern: string, destination: string): boolean {
  const candidate = /:\d+$/.test(pattern) ? destination : destination.replace(/:\d+$/, '');
  return pattern.startsWith('*.') ? candidate.endsWith(pattern.slice(1)) : candidate === pattern;
}
