import { existsSync, mkdirSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { listTrustedDirectories } from '../../cli/local/executables.ts';
import type { Variables } from '../../settings/settings.ts';
import type { AgentCommand } from '../commands.ts';
import type { GitSettings } from '../git/checkout.ts';
import { getLinkedGitDirectory, getPrivateGitPath } from '../git/private-git.ts';
import { resolvePhysicalPath } from '../symlinks.ts';
import type { Access } from './access.ts';
import { packageSettingsPaths } from './hosts.ts';
import type { SandboxPrograms } from './programs.ts';
import { isWithin, isWithinAny, type SandboxRules } from './rules.ts';
import {
  getUserHome,
  listCommandPaths,
  listHiddenPaths,
  listOwnPaths,
  listProgramPaths,
  listSecretPaths,
  toolchainPaths,
} from './visible-paths.ts';

/** The paths of the relay that runs the agent. */
export interface RelayPaths {
  readonly home: string;
  readonly cache: string;
  /** The `.env` from which the relay took a secret, if any. */
  readonly envFile?: string | undefined;
}

/** The parts of the rules that all sandboxes of one agent share. */
export class AgentRules {
  /** Watchbill's home, with symlinks resolved. */
  readonly home: string;
  readonly #cache: string;
  readonly #command: AgentCommand;
  readonly #gitSettings: GitSettings;
  readonly #programs: SandboxPrograms;
  readonly #secretPaths: readonly string[];
  readonly #env: Variables = process.env;

  constructor(relayPaths: RelayPaths, command: AgentCommand, gitSettings: GitSettings, programs: SandboxPrograms) {
    this.home = resolvePhysicalPath(relayPaths.home);
    this.#cache = relayPaths.cache;
    this.#command = command;
    this.#gitSettings = gitSettings;
    this.#programs = programs;
    this.#secretPaths = listSecretPaths(relayPaths, this.#env);
  }

  /** The relay's own git commands may write a worktree, new objects and Watchbill's branches, and have no network. Undefined outside a worktree. */
  getGitRules(cwd: string): SandboxRules | undefined {
    const worktreesDirectory = resolvePhysicalPath(join(this.home, 'worktrees'));
    const physicalCwd = resolvePhysicalPath(cwd);
    const { checkout } = this.#gitSettings;
    if (!checkout || !isWithin(physicalCwd, worktreesDirectory)) return undefined;
    const worktree = join(worktreesDirectory, ...physicalCwd.slice(worktreesDirectory.length + 1).split('/', 2));
    const gitDirectory = getLinkedGitDirectory(worktree);
    const inCommon = (names: string): string[] => names.split(' ').map((name) => join(checkout.commonDirectory, name));
    for (const path of inCommon('refs/heads/watchbill logs/refs/heads/watchbill'))
      if (!existsSync(join(checkout.commonDirectory, 'reftable'))) mkdirSync(path, { recursive: true });
    return this.completeRules({
      readablePaths: [...this.listBasePaths(worktree), getPrivateGitPath(worktree)],
      writablePaths: [worktree, gitDirectory, ...inCommon('objects refs/heads/watchbill logs reftable rr-cache lfs')],
      protectedPaths: [
        join(worktree, '.git'),
        ...['commondir', 'gitdir', 'config.worktree'].map((name) => join(gitDirectory, name)),
        ...inCommon('objects/info objects/pack'),
      ],
      hosts: [],
    });
  }

  /** What every process of the agent's reads: programs, the repository and git's settings. */
  listBasePaths(cwd: string): string[] {
    const { paths, checkout } = this.#gitSettings;
    const { socatPath } = this.#programs;
    return [
      ...listProgramPaths(this.#env, cwd, this.#secretPaths),
      ...(socatPath === undefined ? [] : [dirname(dirname(socatPath))]),
      ...paths,
      ...(checkout ? [checkout.commonDirectory, ...checkout.alternatePaths] : []),
      // A repository of dotfiles has the home directory as its top level.
      ...(checkout && !isWithin(getUserHome(), checkout.topLevel) ? [checkout.topLevel] : []),
    ];
  }

  /** The readable paths that a program may look for under HOME. */
  listUserPaths(commandLine: string, cwd: string, access: Access): string[] {
    const variableNames = [...this.#command.env, 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS'];
    return [
      ...listCommandPaths(commandLine, cwd, this.#secretPaths),
      ...[...toolchainPaths, ...packageSettingsPaths].map((path) => join(getUserHome(), path)),
      ...this.#gitSettings.paths,
      ...variableNames.map((name) => this.#env[name] ?? '').filter((value) => isAbsolute(value) && value !== '/'),
      ...access.readablePaths,
      ...access.writablePaths,
    ].filter((path) => !isWithin(resolvePhysicalPath(path), this.home));
  }

  completeRules(rules: Omit<SandboxRules, 'hiddenPaths'>): SandboxRules {
    const toPhysicalPaths = (paths: readonly string[]): string[] => [...new Set(paths.map(resolvePhysicalPath))];
    const writablePaths = toPhysicalPaths(rules.writablePaths);
    // Both names of a symlink are needed. One that an agent can replace is not followed.
    const fixedPaths = rules.readablePaths.filter((path) => !isWithinAny(path, writablePaths));
    const readablePaths = [...new Set([...fixedPaths, ...toPhysicalPaths(fixedPaths)])];
    const hiddenPaths = listHiddenPaths(this.#secretPaths, [...readablePaths, ...writablePaths]);
    const protectedPaths = [
      ...rules.protectedPaths,
      ...this.#listTrustedPaths().filter((path) =>
        writablePaths.some((writable) => isWithin(path, writable) && path !== writable),
      ),
    ];
    return { ...rules, hiddenPaths, readablePaths, writablePaths, protectedPaths };
  }

  /** What the relay runs or reads outside a sandbox. An agent's directory may contain it, as in Watchbill's own clone. */
  #listTrustedPaths(): string[] {
    return [...listOwnPaths(), this.#cache, ...listTrustedDirectories(), ...this.#gitSettings.paths].map(
      resolvePhysicalPath,
    );
  }
}
