import { mkdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ApprovalRequest } from '../../protocol/approval.ts';
import type { Variables } from '../../settings/settings.ts';
import { getHarnessName, parseRun } from '../commands.ts';
import type { Driver, Turn, TurnResult } from '../drivers/driver.ts';
import { attachPrivateGit, detachPrivateGit } from '../git/private-git.ts';
import { runWithGitConfiner } from '../git/run-git.ts';
import { prepareTurnWorkspace, type Workspace } from '../git/turn-workspace.ts';
import { launchUnconfined } from '../launcher.ts';
import { readMachineTrust } from '../machine-trust.ts';
import { getInitialAccess } from '../sandbox/access.ts';
import { AgentSandbox, type OpenSandbox } from '../sandbox/agent-sandbox.ts';
import { findHarnessProfile, listEndpointUrls } from '../sandbox/harness-profiles.ts';
import { parseUrlHost } from '../sandbox/hosts.ts';
import type { SandboxRuntime } from '../sandbox/runtime.ts';
import { listSecretPaths } from '../sandbox/visible-paths.ts';
import type { TurnInput } from '../turn-process-store.ts';
import type { Decision } from './approval-client.ts';
import { Authorizer } from './authorizer.ts';
import type { UsageMeter } from './usage-meter.ts';

/** What the turn's process gives each run of the harness. */
export interface TurnContext
  extends Pick<Turn, 'env' | 'signal' | 'log' | 'onStarted' | 'reportEvent' | 'getHookCommand' | 'askInBackground'> {
  readonly meter: UsageMeter;
  /** Keeps the secrets among `variables` out of the turn's report. */
  redact(variables: Variables): void;
  getNativeId(): string | null;
  getRuntime(): Promise<SandboxRuntime>;
  askOwner(request: ApprovalRequest): Promise<Decision>;
}

export const driverLoaders = {
  'claude-cli': async () => (await import('../drivers/claude.ts')).runClaude,
  'codex-cli': async () => (await import('../drivers/codex.ts')).runCodex,
  acp: async () => (await import('../drivers/acp.ts')).runAcp,
  exec: async () => (await import('../drivers/exec.ts')).runExec,
} satisfies Record<string, () => Promise<Driver>>;

export async function runTurn(input: TurnInput, context: TurnContext): Promise<TurnResult> {
  const { agent, command, order, relayPaths } = input;
  if (!statSync(command.cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`The working directory ${command.cwd} does not exist.`);
  const sandbox =
    command.sandbox === 'off'
      ? undefined
      : await AgentSandbox.create(await context.getRuntime(), relayPaths, agent, command);
  return runWithGitConfiner(sandbox?.confineGit, async () => {
    const workspace = await prepareTurnWorkspace(command, order, relayPaths.home, context.signal);
    return runUntilFinished({ input, context, workspace, sandbox });
  });
}

interface Run {
  readonly input: TurnInput;
  readonly context: TurnContext;
  readonly workspace: Workspace;
  readonly sandbox: AgentSandbox | undefined;
}

/** A sandbox is fixed once it runs. When an approval needs a wider one or it loses a mount, the conversation resumes in that. */
async function runUntilFinished(run: Run): Promise<TurnResult> {
  const { input, context, workspace } = run;
  const { command, relayPaths, order } = input;
  const authorizer = new Authorizer({
    cwd: workspace.cwd,
    access: getInitialAccess(command, workspace),
    harness: getHarnessName(command.run),
    trust: readMachineTrust(relayPaths.home, input),
    secretPaths: listSecretPaths(relayPaths, process.env),
    grants: order.grants,
    askOwner: context.askOwner,
  });
  using stack = new DisposableStack();
  stack.defer(() => {
    for (const path of authorizer.listUnusedFiles()) rmSync(path);
  });

  const firstPrompt = workspace.prompt ?? order.prompt;
  for (let prompt = firstPrompt; ;) {
    const restart = new AbortController();
    authorizer.onAccessWidened = ({ subject }) =>
      restart.abort(
        `The owner approved ${JSON.stringify(subject)}, and your sandbox was restarted to allow it. That call has not run: make it again.`,
      );
    const result = await runHarness(run, authorizer, prompt, restart).catch((error: unknown): TurnResult => {
      if (!restart.signal.aborted) throw error;
      return { exitCode: null, text: '' };
    });
    context.meter.endRun(result.usage);
    if (!restart.signal.aborted || context.signal.aborted) return result;
    // The first prompt is repeated for an agent that cannot resume a conversation.
    prompt = `${restart.signal.reason} Go on with what you were doing for this:\n\n${firstPrompt}`;
  }
}

async function runHarness(
  run: Run,
  authorizer: Authorizer,
  prompt: string,
  restart: AbortController,
): Promise<TurnResult> {
  const { input, context, workspace } = run;
  const { command, order, url, turnDirectory } = input;
  const { surface, command: argv } = parseRun(command.run);
  const scratchPath = join(turnDirectory, 'scratch');
  rmSync(scratchPath, { recursive: true, force: true });
  mkdirSync(scratchPath);

  await using stack = new AsyncDisposableStack();
  const [driver, openSandbox] = await Promise.all([
    driverLoaders[surface](),
    openTurnSandbox(run, authorizer, scratchPath, stack, restart),
  ]);
  authorizer.rules = openSandbox?.rules;
  return await driver({
    ...command,
    ...order,
    ...workspace,
    ...context,
    command: argv,
    prompt,
    signal: AbortSignal.any([context.signal, restart.signal]),
    scratchPath,
    nativeId: context.getNativeId() ?? order.nativeId,
    mcpUrl: `${url.replace(/\/+$/, '')}/mcp`,
    isSandboxed: openSandbox !== undefined,
    hasDollarCap: order.budget.dollars !== null,
    launch: openSandbox?.launch ?? launchUnconfined,
    authorize: (request) => authorizer.authorize(request),
    reportUsage: (progress) => context.meter.record(progress),
  });
}

async function openTurnSandbox(
  { input, context, workspace, sandbox }: Run,
  authorizer: Authorizer,
  scratchPath: string,
  stack: AsyncDisposableStack,
  restart: AbortController,
): Promise<OpenSandbox | undefined> {
  if (!sandbox) return undefined;
  const { command, order, url } = input;
  const { cwd, isWorktree } = workspace;
  const { access } = authorizer;
  const [{ checkout }, branch] = [sandbox.gitSettings, order.item?.branch];
  if (isWorktree && access.canCommit && checkout && branch) {
    await attachPrivateGit(cwd, branch, checkout);
    stack.defer(() => detachPrivateGit(cwd, branch));
  }

  const profile = findHarnessProfile(command.run);
  const endpointHosts = [url, ...listEndpointUrls(profile, process.env)].flatMap(parseUrlHost);
  const openSandbox = await sandbox.open({
    commandLine: command.run.replace(/^\s*\w+\s*:/, ''),
    cwd,
    isWorktree,
    access,
    hosts:
      parseRun(command.run).surface === 'exec'
        ? 'all'
        : [...endpointHosts, ...(profile?.hosts ?? []).map((host) => `${host}:443`)],
    onExposed(path) {
      context.log(`The sandbox was restarted because ${path} was replaced from outside it.`);
      restart.abort('Your sandbox was restarted, which ended your commands.');
    },
    async decideHost(host, port) {
      if (profile?.ignoredHostPattern?.test(host)) return `${host} is not among its allowed hosts`;
      const decision = await authorizer.authorize({
        kind: 'host',
        subject: `${host.includes(':') ? `[${host}]` : host.toLowerCase()}:${port}`,
      });
      if (decision.status === 'approved') return true;
      context.log(`A connection to ${host}:${port} was denied. ${decision.reason}`);
      return decision.reason;
    },
    conversation: {
      homeName: join(isWorktree ? 'items' : 'sessions', order.wake.session),
      profile,
      nativeId: order.nativeId,
      scratchPath,
    },
  });
  context.redact(openSandbox.credentials);
  return stack.use(openSandbox);
}
