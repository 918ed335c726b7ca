// What a sandbox can read. Directories of personal files and of sockets are hidden whole, and then given exceptions.
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { findExecutables } from '../../cli/local/executables.ts';
import { getBuiltPath } from '../../hook/command.ts';
import type { Variables } from '../../settings/settings.ts';
import { resolvePhysicalPath } from '../symlinks.ts';
import { harnessProfiles } from './harness-profiles.ts';
import { isWithin, isWithinAny } from './rules.ts';

const splitWords = (text: string): string[] => text.trim().split(/\s+/);

/** Relative to the home directory. They stay hidden when a readable directory contains them. */
const credentialPaths = splitWords(`
  .ssh .gnupg .netrc .pgpass .git-credentials .password-store .pki .vault-token .pypirc .Xauthority
  .aws .azure .kube .docker .oci .terraform.d .cargo/credentials .cargo/credentials.toml .gem/credentials
  .claude .claude.json .codex .gemini .copilot .cursor .mozilla .thunderbird .config .var snap Library
  .local/share/keyrings .local/share/opencode .watchbill`);

/** Relative to the home directory. Their programs find them through HOME. */
export const toolchainPaths: readonly string[] = splitWords(`
  .asdf .bun/bin .cargo/bin .deno/bin .nix-profile .nvm .pyenv .rbenv .rustup .sdkman .tool-versions .volta
  .config/mise .local/bin .local/lib .local/share/fnm .local/share/mise .local/share/pipx .local/share/uv`);

export function getUserHome(): string {
  return resolvePhysicalPath(homedir());
}

function listHiddenRoots(): string[] {
  const roots = ['/home', '/root', '/Users', '/mnt/c/Users', '/tmp', '/var/tmp', '/run', homedir(), tmpdir()];
  return roots.map(resolvePhysicalPath).filter((path) => path !== '/');
}

/** A server behind a Unix socket, such as Docker's, would run a request outside the sandbox. */
function listListeningSockets(): string[] {
  if (process.platform !== 'linux') return [];
  return [...readFileSync('/proc/net/unix', 'utf8').matchAll(/ 00010000 \S+ \S+ +\d+ (\/.*)$/gm)].flatMap(
    ([, path]) => path ?? [],
  );
}

/** What no approval reveals: Watchbill's own files, and the user's credentials, wherever `env` moves them. */
export function listSecretPaths(
  { home, envFile }: { home: string; envFile?: string | undefined },
  env: Variables,
): string[] {
  const variables = [...harnessProfiles.flatMap(({ relocation }) => relocation?.[0] ?? []), 'XDG_CONFIG_HOME'];
  const movedPaths = variables.flatMap((name) => env[name] || []);
  return [
    home,
    ...(envFile === undefined ? [] : [envFile]),
    ...credentialPaths.map((path) => join(homedir(), path)),
    ...movedPaths,
  ].map(resolvePhysicalPath);
}

/** `secretPaths` are hidden by name, so that a readable ancestor does not reveal them. */
export function listHiddenPaths(secretPaths: readonly string[], grantedPaths: readonly string[]): string[] {
  const roots = listHiddenRoots();
  const isRevealed = (path: string): boolean =>
    !isWithinAny(path, roots) || grantedPaths.some((granted) => isWithin(path, granted) && path !== granted);
  const sockets = listListeningSockets().filter(
    (path) => !isWithinAny(path, roots) && !isWithinAny(path, grantedPaths),
  );
  // An ancestor that is granted replaces a root, and of nested roots the outer one is enough unless it is revealed.
  const neededRoots = roots.filter(
    (root) =>
      !grantedPaths.includes(root) &&
      (!roots.some((other) => other !== root && isWithin(root, other)) || isRevealed(root)),
  );
  return [
    ...neededRoots,
    ...sockets,
    ...secretPaths.filter((path) => isRevealed(path) && !grantedPaths.includes(path)),
  ];
}

/** The project or installation that `path` belongs to, short of a hidden root. */
function findEnclosingProject(path: string, roots: readonly string[]): string {
  const modulesIndex = path.indexOf('/node_modules/');
  if (modulesIndex >= 0) return `${path.slice(0, modulesIndex)}/node_modules`;
  const isTooWide = (directory: string): boolean =>
    roots.some((root) => isWithin(root, directory)) || directory === join(getUserHome(), '.local');
  const start = statSync(path).isDirectory() ? path : dirname(path);
  if (isTooWide(start)) return path;
  for (let directory = start; !isTooWide(directory); directory = dirname(directory))
    if (['package.json', 'pyproject.toml', '.git'].some((name) => existsSync(join(directory, name)))) return directory;
  return ['bin', 'shims'].includes(basename(start)) && !isTooWide(dirname(start)) ? dirname(start) : start;
}

/** The paths that the shell line `line` names, with the projects that they belong to. */
export function listCommandPaths(line: string, cwd: string, secretPaths: readonly string[]): string[] {
  const roots = listHiddenRoots();
  const words = [...line.matchAll(/'([^']*)'|"([^"]*)"|([^\s'";&|<>()=]+)/g)].map(
    ([, singleQuoted, doubleQuoted, bare]) =>
      (singleQuoted ?? doubleQuoted ?? bare ?? '').replace(/^(~|\$HOME|\$\{HOME\})(?=\/)/, homedir),
  );
  // An agent may have replaced a path in `cwd` with a symlink, so those are never resolved.
  const paths = words
    .flatMap((word) =>
      word.includes('/') ? [resolve(cwd, word)] : word === '' ? [] : findExecutables(word).slice(0, 1),
    )
    .filter((path) => !isWithin(path, cwd) && existsSync(path) && !roots.some((root) => isWithin(root, path)));
  return paths
    .flatMap((path) => [path, realpathSync(path)])
    .flatMap((path) => {
      const project = findEnclosingProject(path, roots);
      if (!isWithinAny(project, secretPaths)) return project;
      // A harness may be installed in the directory of its own settings.
      if (/\/(node_modules|packages|local)(\/|$)/.test(project.slice(getUserHome().length))) return project;
      const stats = statSync(path);
      return stats.isFile() && (stats.mode & 0o100 || /\.([cm]?[jt]s|py|rb|sh)$/.test(path)) ? path : [];
    });
}

/** Watchbill's own code, with its dependencies. */
export function listOwnPaths(): string[] {
  const packageDirectory = resolve(getBuiltPath('..'));
  return packageDirectory.includes('/node_modules/')
    ? [findEnclosingProject(packageDirectory, [])]
    : ['dist', 'node_modules', 'package.json'].map((name) => join(packageDirectory, name));
}

/** The programs on PATH, Node.js, and Watchbill's own hook and MCP commands. */
export function listProgramPaths(env: Variables, cwd: string, secretPaths: readonly string[]): string[] {
  const roots = listHiddenRoots();
  const directories = [...(env.PATH ?? '').split(delimiter), dirname(process.execPath)].filter(
    (path) =>
      isAbsolute(path) && !isWithin(path, cwd) && existsSync(path) && !roots.some((root) => isWithin(root, path)),
  );
  const prefixes = directories.map((directory) => {
    const prefix = dirname(directory);
    const isPrefix = /^(\.?bin|shims)$/.test(basename(directory)) && !roots.some((root) => isWithin(root, prefix));
    return isPrefix && prefix !== join(getUserHome(), '.local') && !isWithinAny(prefix, secretPaths)
      ? prefix
      : directory;
  });
  // With systemd-resolved, it is a symlink into /run.
  return [
    ...listOwnPaths(),
    ...prefixes,
    ...prefixes.map(resolvePhysicalPath),
    resolvePhysicalPath('/etc/resolv.conf'),
  ];
}
