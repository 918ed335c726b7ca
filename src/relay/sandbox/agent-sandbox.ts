import { existsSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { formatShellCommand } from '../../common/text.ts';
import type { Variables } from '../../settings/settings.ts';
import { type AgentCommand, getAgentDirectory } from '../commands.ts';
import { type GitSettings, readGitSettings } from '../git/checkout.ts';
import { getPrivateGitPath, listProtectedGitPaths } from '../git/private-git.ts';
import type { GitConfiner } from '../git/run-git.ts';
import type { Launcher, StartedProcess } from '../launcher.ts';
import { replaceFile } from '../regular-file.ts';
import { type Access, getInitialAccess } from './access.ts';
import { AgentRules, type RelayPaths } from './agent-rules.ts';
import { buildSandboxEnvironment } from './environment.ts';
import { getUserPath, type HarnessProfile } from './harness-profiles.ts';
import { listPackageHosts } from './hosts.ts';
import { syncLogin } from './login-sync.ts';
import { watchMountPoints } from './mount-watch.ts';
import { holdPlaceholders } from './placeholders.ts';
import { PrivateHome } from './private-home.ts';
import {
  getCheckoutGitAccess,
  getLocalRemoteAccess,
  getOwnerDirectoryAccess,
  getWorktreeAccess,
  type WriteAccess,
} from './protected-paths.ts';
import { getPushAccess, noPushAccess } from './push-access.ts';
import type { SandboxRules } from './rules.ts';
import type { HostDecider, SandboxRuntime } from './runtime.ts';
import { spawnSandboxed } from './spawn.ts';
import { getUserHome } from './visible-paths.ts';

export interface SandboxRequest {
  /** The shell line that will run, whose paths are readable. */
  readonly commandLine: string;
  readonly cwd: string;
  /** Whether `cwd` is a worktree of Watchbill's. With `access.canCommit`, its private git directory is attached. */
  readonly isWorktree: boolean;
  readonly access: Access;
  /** In addition to the package registries and the agent's own. */
  readonly hosts: readonly string[] | 'all';
  readonly decideHost?: HostDecider;
  /** A protected or hidden `path` was replaced from outside, so the sandbox has been killed. */
  readonly onExposed?: (path: string) => void;
  /** Absent for a check, whose home directory is temporary. */
  readonly conversation?: {
    /** Relative to the agent's directory. */
    readonly homeName: string;
    readonly profile: HarnessProfile | undefined;
    readonly nativeId: string | null;
    readonly scratchPath: string;
  };
}

export interface OpenSandbox extends AsyncDisposable {
  readonly launch: Launcher;
  readonly rules: SandboxRules;
  /** The variables that it adds for a push. */
  readonly credentials: Variables;
}

/** Builds the sandboxes of one agent: for its turns, for its checks, and for git in its worktrees. */
export class AgentSandbox {
  readonly gitSettings: GitSettings;
  readonly #runtime: SandboxRuntime;
  readonly #rules: AgentRules;
  readonly #agentDirectory: string;
  readonly #command: AgentCommand;
  readonly #env: Variables = process.env;

  static async create(
    runtime: SandboxRuntime,
    relayPaths: RelayPaths,
    agent: string,
    command: AgentCommand,
  ): Promise<AgentSandbox> {
    return new AgentSandbox(runtime, relayPaths, agent, command, await readGitSettings(command.cwd));
  }

  private constructor(
    runtime: SandboxRuntime,
    relayPaths: RelayPaths,
    agent: string,
    command: AgentCommand,
    gitSettings: GitSettings,
  ) {
    this.#runtime = runtime;
    this.#rules = new AgentRules(relayPaths, command, gitSettings, runtime.programs);
    this.#agentDirectory = getAgentDirectory(this.#rules.home, agent);
    this.#command = command;
    this.gitSettings = gitSettings;
  }

  readonly confineGit: GitConfiner = async (command, cwd) => {
    const rules = this.#rules.getGitRules(cwd);
    return rules ? this.#runtime.wrapScript(`unset TMPDIR; exec ${formatShellCommand(command)}`, rules) : command;
  };

  /** A check writes its worktree and the agent's allowed paths. Nobody is asked about a host: `log` is told of it. */
  openForCheck(cwd: string, commandLine: string, log: (line: string) => void): Promise<OpenSandbox> {
    const access = getInitialAccess(this.#command, { allow: 'edit', commands: [], isWorktree: true });
    const decideHost: HostDecider = async (host, port) => {
      const reason = `The sandbox blocked ${host}:${port}. The owner can allow it with --allow-host.`;
      log(reason);
      return reason;
    };
    return this.open({
      commandLine,
      cwd,
      isWorktree: true,
      access: { ...access, canCommit: false },
      hosts: [],
      decideHost,
      onExposed: (path) => log(`The check was ended because ${path} was replaced while it ran.`),
    });
  }

  async open(request: SandboxRequest): Promise<OpenSandbox> {
    const { cwd, access, conversation, decideHost } = request;
    const { checkout } = this.gitSettings;
    await using stack = new AsyncDisposableStack();
    const temporaryDirectory = realpathSync(mkdtempSync(join(tmpdir(), 'watchbill-')));
    // A directory that the agent made unreadable must not fail its turn.
    stack.defer(() => rm(temporaryDirectory, { recursive: true, force: true }).catch(() => undefined));

    const push = access.canPush && checkout ? await getPushAccess(checkout, this.#env) : noPushAccess;
    const writes = [...(await this.#listWriteAccess(request)), ...push.localRemotes.map(getLocalRemoteAccess)];
    for (const { placeholders, writablePaths } of writes.filter(({ placeholders }) => placeholders.length > 0))
      stack.use(await holdPlaceholders(placeholders, writablePaths.at(-1) ?? cwd, this.#rules.home));

    const home = new PrivateHome(
      conversation ? join(this.#agentDirectory, conversation.homeName) : join(temporaryDirectory, 'home'),
    );
    const harness =
      conversation?.profile && this.#installHarness(home, conversation.profile, conversation.nativeId, stack);
    const cacheDirectory = join(this.#agentDirectory, 'caches');
    home.linkCaches(cacheDirectory);
    const userPaths = [cwd, ...this.#rules.listUserPaths(request.commandLine, cwd, access), ...push.readablePaths];
    home.mirrorPaths(
      userPaths.filter((path) => existsSync(path)),
      getUserHome(),
    );

    const registrySource = request.isWorktree || !access.canEdit ? checkout?.topLevel : undefined;
    const rules = this.#rules.completeRules({
      readablePaths: [...this.#rules.listBasePaths(cwd), ...userPaths, ...(harness?.readablePaths ?? [])],
      writablePaths: [
        temporaryDirectory,
        home.path,
        cacheDirectory,
        conversation?.scratchPath ?? [],
        writes.flatMap(({ writablePaths }) => writablePaths),
      ].flat(),
      protectedPaths: [
        ...writes.flatMap(({ placeholders, existingPaths }) => [
          ...placeholders.map(({ path }) => path),
          ...existingPaths,
        ]),
        ...(harness?.protectedPaths ?? []),
      ],
      hosts:
        request.hosts === 'all'
          ? 'all'
          : [
              ...request.hosts,
              ...(this.#command.hosts ?? []),
              ...listPackageHosts(this.#env, registrySource),
              ...push.hosts,
            ],
    });
    const processes: StartedProcess[] = [];
    let isExposed = false;
    const hiddenFiles = rules.hiddenPaths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
    stack.use(
      watchMountPoints([...rules.protectedPaths, ...hiddenFiles], (path) => {
        isExposed = true;
        for (const started of processes) started.kill();
        request.onExposed?.(path);
      }),
    );

    const resources = stack.move();
    const environmentOptions = { ...this.#runtime.programs, home: home.path, push, profile: conversation?.profile };
    return {
      rules,
      credentials: push.env,
      launch: async (launch) => {
        const env = buildSandboxEnvironment(launch.env, environmentOptions);
        const started = await spawnSandboxed(
          this.#runtime,
          { ...launch, env },
          { rules, temporaryDirectory, decideHost },
        );
        processes.push(started);
        if (isExposed) started.kill();
        return started;
      },
      [Symbol.asyncDispose]: () => resources.disposeAsync(),
    };
  }

  async #listWriteAccess({ cwd, isWorktree, access, conversation }: SandboxRequest): Promise<WriteAccess[]> {
    const { checkout } = this.gitSettings;
    const getOwnerAccess = (path: string): WriteAccess =>
      statSync(path).isDirectory()
        ? getOwnerDirectoryAccess(path, {
            checkout,
            userHome: getUserHome(),
            isGitWritable: access.canCommit && !isWorktree,
          })
        : { writablePaths: [path], placeholders: [], existingPaths: [] };
    const writes = access.writablePaths.filter((path) => existsSync(path)).map(getOwnerAccess);
    if (access.canEdit)
      writes.push(
        isWorktree ? getWorktreeAccess(cwd, { protectsSettings: conversation !== undefined }) : getOwnerAccess(cwd),
      );
    if (access.canCommit && isWorktree)
      writes.push({
        writablePaths: [getPrivateGitPath(cwd)],
        placeholders: [],
        existingPaths: listProtectedGitPaths(cwd),
      });
    else if (access.canCommit && checkout) writes.push(await getCheckoutGitAccess(checkout));
    return writes;
  }

  #installHarness(
    home: PrivateHome,
    profile: HarnessProfile,
    nativeId: string | null,
    stack: AsyncDisposableStack,
  ): { readablePaths: string[]; protectedPaths: string[] } {
    const readablePaths = home.installSettings(profile, this.#env);
    if (nativeId !== null) home.importConversation(profile, nativeId, this.#env);
    const protectedPaths = profile.loginPaths.map((path) => {
      const copyPath = home.preparePath(path);
      stack.use(syncLogin(getUserPath(path, profile, this.#env), copyPath));
      // A protected file keeps its directory from being replaced with a symlink while the login is copied.
      replaceFile(join(dirname(copyPath), '.watchbill'), '');
      return join(dirname(copyPath), '.watchbill');
    });
    return { readablePaths, protectedPaths };
  }
}
