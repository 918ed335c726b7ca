// The only module that calls the sandbox library. The library is a singleton, so a process runs one sandbox at a time.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { type SandboxAskCallback, SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { listTrustedDirectories } from '../../cli/local/executables.ts';
import type { FetchOptions } from '../../cli/local/program-cache.ts';
import { createSandboxStartError } from './diagnosis.ts';
import { ensureSandboxPrograms, type SandboxPrograms } from './programs.ts';
import { isWithinAny, type SandboxRules } from './rules.ts';

/** Resolves with true to allow the connection, or with the reason for its denial. */
export type HostDecider = (host: string, port: number) => Promise<true | string>;

/** The library makes this writable by default, and shares it with every other user of the library. */
const sharedTemporaryDirectory = '/tmp/claude';

/** The library quotes its command four times over, which makes each quote in it 600 characters. */
const scriptRunner = 'eval "unset WATCHBILL_SCRIPT; $WATCHBILL_SCRIPT"';

let lastLibraryCall: Promise<unknown> = Promise.resolve();

/** The library runs `which` and bash from PATH, where npm and npx put a directory that an agent may write to. */
function callWithTrustedPath<Result>(callLibrary: () => Promise<Result>): Promise<Result> {
  const result = lastLibraryCall.then(async () => {
    const { PATH } = process.env;
    process.env.PATH = [...listTrustedDirectories(), '/usr/bin', '/bin'].join(delimiter);
    try {
      return await callLibrary();
    } finally {
      process.env.PATH = PATH;
    }
  });
  lastLibraryCall = result.catch(() => undefined);
  return result;
}

function toLiteralPaths(paths: readonly string[]): { path: string; literal: true }[] {
  return [...new Set(paths)].filter((path) => existsSync(path)).map((path) => ({ path, literal: true }));
}

/**
 * On Linux the library mounts a hidden directory's writable paths first, so a readable ancestor would cover them. Each
 * hidden directory is mounted after its ancestors, so hiding such a path, or a file's directory, brings it back on top.
 */
function uncoverWritablePaths(rules: SandboxRules): SandboxRules {
  if (process.platform !== 'linux') return rules;
  let { hiddenPaths, readablePaths } = rules;
  for (const path of rules.writablePaths.filter((each) => existsSync(each) && isWithinAny(each, rules.readablePaths))) {
    const directory = statSync(path).isDirectory() ? path : dirname(path);
    const siblings = directory === path ? [] : readdirSync(directory).map((name) => join(directory, name));
    hiddenPaths = [...hiddenPaths, directory];
    readablePaths = [
      ...readablePaths.filter((each) => each !== directory),
      ...siblings.filter((each) => !rules.hiddenPaths.includes(each)),
    ];
  }
  return { ...rules, hiddenPaths, readablePaths };
}

export class SandboxRuntime {
  readonly programs: SandboxPrograms;
  /** A landing runs dozens of git commands under the same rules. */
  readonly #wrappedCommandByConfig = new Map<string, Promise<string>>();
  #proxyStart: Promise<void> | undefined;
  #decideHost: HostDecider | undefined;

  /** Call in an empty directory: the library puts mount points for its own denials into a writable `process.cwd()`. */
  static async create(options: FetchOptions): Promise<SandboxRuntime> {
    if (!['linux', 'darwin'].includes(process.platform)) throw createSandboxStartError(`${process.platform} has none`);
    return new SandboxRuntime(await ensureSandboxPrograms(options));
  }

  private constructor(programs: SandboxPrograms) {
    this.programs = programs;
  }

  /** Starts the filtering proxy, which takes about 100 ms. A sandbox that has no host to reach does without it. */
  startProxy(): Promise<void> {
    const noRules = { hiddenPaths: [], readablePaths: [], writablePaths: [], protectedPaths: [], hosts: [] };
    const askAboutHost: SandboxAskCallback = async ({ host, port = 443 }) => {
      const decision = (await this.#decideHost?.(host, port)) ?? `${host} is not among its allowed hosts`;
      return decision === true || { allow: false, reason: decision };
    };
    this.#proxyStart ??= callWithTrustedPath(() => SandboxManager.initialize(this.#toConfig(noRules), askAboutHost));
    return this.#proxyStart;
  }

  /** Returns the command that runs the bash `script` under `rules`. `decideHost` is asked about every other host. */
  async wrapScript(script: string, rules: SandboxRules, decideHost?: HostDecider): Promise<[string, ...string[]]> {
    if (rules.hosts !== 'all' && rules.hosts.length > 0) await this.startProxy();
    await this.#proxyStart;
    this.#decideHost = decideHost;
    const config = this.#toConfig(uncoverWritablePaths(rules));
    // The proxy reads the hosts from here, also when the command is cached.
    SandboxManager.updateConfig(config);
    const wrappedCommand = await this.#wrappedCommandByConfig.getOrInsertComputed(JSON.stringify(config), () =>
      callWithTrustedPath(() => {
        SandboxManager.updateConfig(config);
        return SandboxManager.wrapWithSandbox(scriptRunner);
      }),
    );
    // The library returns a script as it is when it finds nothing to restrict.
    if (wrappedCommand === scriptRunner) throw new Error('The sandbox library did not confine the command.');
    return [
      '/bin/sh',
      '-c',
      `export WATCHBILL_SCRIPT="$1"; exec ${wrappedCommand.replace(/^env /, '/usr/bin/env ')}`,
      'sh',
      script,
    ];
  }

  #toConfig(rules: SandboxRules): SandboxRuntimeConfig {
    const ownPaths = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
    return {
      ...this.programs,
      // It would scan `process.cwd()`, which is empty. protected-paths.ts covers the real working directory.
      ripgrep: { command: '/bin/sh', args: ['-c', ':'] },
      allowPty: true,
      filesystem: {
        denyRead: toLiteralPaths(rules.hiddenPaths),
        allowRead: toLiteralPaths([
          ...rules.readablePaths,
          ...rules.writablePaths,
          ...ownPaths.filter((path) => path !== undefined),
        ]),
        allowWrite: toLiteralPaths(rules.writablePaths),
        denyWrite: toLiteralPaths([...rules.protectedPaths, sharedTemporaryDirectory]),
      },
      network: {
        // @ts-expect-error The library leaves the network alone if this is undefined, which its type does not say.
        allowedDomains: rules.hosts === 'all' ? undefined : [...rules.hosts],
        deniedDomains: [],
        // Test runners talk to their workers over Unix sockets. On Linux the machine's own are among `hiddenPaths`.
        allowAllUnixSockets: process.platform === 'linux',
        allowUnixSockets: [...rules.writablePaths, ...rules.readablePaths],
        allowLocalBinding: true,
      },
    };
  }
}
