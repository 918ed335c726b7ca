// A sandbox's HOME. It holds the harness's conversation, and links to what the sandbox may read of the user's home.
import {
  existsSync,
  globSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type { Variables } from '../../settings/settings.ts';
import { replaceFile } from '../regular-file.ts';
import { getUserPath, type HarnessProfile } from './harness-profiles.ts';
import { isWithin } from './rules.ts';

/** Relative to the home directory. Each agent has its own, so that none can poison another's or the user's. */
const cachePaths = [
  '.npm',
  '.cache',
  '.cargo/registry',
  '.yarn/berry',
  '.local/share/pnpm/store',
  '.bun/install',
  '.m2/repository',
  '.gradle/caches',
  'go/pkg',
];
/** As long as Claude Code keeps a conversation by default. */
const itemHomeLifetimeMs = 30 * 86_400_000;

/** A directory that an agent has had write access to, so that any path in it may be a symlink. */
export class PrivateHome {
  readonly path: string;
  readonly #linkedPaths: string[] = [];

  constructor(path: string) {
    this.path = path;
    mkdirSync(path, { recursive: true, mode: 0o700 });
    utimesSync(path, new Date(), new Date());
  }

  /** Makes each ancestor of `relativePath` a real directory, and returns the absolute path. */
  preparePath(relativePath: string): string {
    let directory = this.path;
    for (const name of relativePath.split('/').slice(0, -1)) {
      directory = join(directory, name);
      if (lstatSync(directory, { throwIfNoEntry: false })?.isDirectory()) continue;
      rmSync(directory, { force: true });
      mkdirSync(directory);
    }
    return join(directory, relativePath.split('/').at(-1) ?? '');
  }

  /** Does nothing if `target` is missing, or an earlier link covers `relativePath` or lies beneath it. */
  addLink(relativePath: string, target: string): void {
    const overlaps = (linked: string): boolean => isWithin(relativePath, linked) || isWithin(linked, relativePath);
    if (!existsSync(target) || this.#linkedPaths.some(overlaps)) return;
    this.#linkedPaths.push(relativePath);
    const path = this.preparePath(relativePath);
    replaceFile(path, undefined);
    symlinkSync(target, path);
  }

  linkCaches(cacheDirectory: string): void {
    for (const path of cachePaths) {
      const target = join(cacheDirectory, path.replace(/^\./, '').replaceAll('/', '-'));
      if (!lstatSync(target, { throwIfNoEntry: false })) mkdirSync(target, { recursive: true });
      this.addLink(path, target);
    }
  }

  /** Resets the harness's settings to the user's. Returns the user's paths that must be readable. */
  installSettings(profile: HarnessProfile, env: Variables): string[] {
    for (const path of profile.copiedPaths ?? []) {
      const source = getUserPath(path, profile, env);
      replaceFile(this.preparePath(path), existsSync(source) ? readFileSync(source) : undefined);
    }
    const sources = profile.settingsPaths.map((path) => {
      // What the agent put here would otherwise configure its next turn.
      replaceFile(this.preparePath(path), undefined);
      this.addLink(path, getUserPath(path, profile, env));
      return getUserPath(path, profile, env);
    });
    // Keeps a later link from replacing the harness's directory with the user's.
    this.#linkedPaths.push(...profile.loginPaths);
    return sources;
  }

  /** Copies a conversation that began outside a sandbox, unless this home has it. */
  importConversation(profile: HarnessProfile, nativeId: string, env: Variables): void {
    const pattern = /^[\w-]+$/.test(nativeId) ? profile.getConversationPattern?.(nativeId) : undefined;
    if (pattern === undefined || globSync(pattern, { cwd: this.path }).length > 0) return;
    const [directory = '', ...segments] = pattern.split('/');
    const userDirectory = dirname(getUserPath(`${directory}/any`, profile, env));
    for (const path of globSync(segments.join('/'), { cwd: userDirectory }))
      replaceFile(this.preparePath(join(directory, path)), readFileSync(join(userDirectory, path)));
  }

  /** Gives each of `paths` that lies in `userHome` the same name here, so that `~/shop` keeps its meaning. */
  mirrorPaths(paths: readonly string[], userHome: string): void {
    const mirroredPaths = paths.flatMap((path) =>
      isWithin(userHome, path) ? readdirSync(userHome).map((name) => join(userHome, name)) : [path],
    );
    for (const path of mirroredPaths.toSorted((a, b) => a.length - b.length)) {
      const isMirrorable = isWithin(path, userHome) && !isWithin(this.path, path) && !isWithin(path, this.path);
      if (isMirrorable) this.addLink(relative(userHome, path), path);
    }
  }
}

/** Deletes the homes of item sessions that have had no turn for `itemHomeLifetimeMs`. */
export async function pruneItemHomes(home: string): Promise<void> {
  const paths = globSync('sandboxes/*/items/*', { cwd: home }).map((name) => join(home, name));
  const expiredPaths = paths.filter((path) => lstatSync(path).mtimeMs < Date.now() - itemHomeLifetimeMs);
  await Promise.allSettled(expiredPaths.map((path) => rm(path, { recursive: true })));
}
