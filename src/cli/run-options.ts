import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { WatchbillError } from '../common/errors.ts';
import { type AgentCommand, hasCommand, parseRun, readCommand } from '../relay/commands.ts';
import { type Allow, allowLevels } from '../relay/drivers/driver.ts';
import { loadSettings } from '../settings/settings.ts';
import { parseChoice, parseList } from './command.ts';
import { InvalidArgumentError } from './commander.ts';
import { type GrantOptions, updateGrantLists } from './grant-lists.ts';
import { findExecutables } from './local/executables.ts';

export interface RunOptions extends GrantOptions {
  run?: string;
  cwd?: string;
  allow?: Allow;
  sandbox?: 'on' | 'off';
  env?: string[];
  model?: string;
  effort?: string;
  repo?: string;
  check?: string;
}

function parseAllowLevel(input: string): Allow {
  const level = allowLevels.find((known) => known === parseChoice(input));
  if (!level) throw new InvalidArgumentError(`It must be one of ${allowLevels.join(', ')}.`);
  return level;
}

function parseSandboxChoice(input: string): 'on' | 'off' {
  const choice = parseChoice(input);
  if (choice !== 'on' && choice !== 'off') throw new InvalidArgumentError('It must be on or off.');
  return choice;
}

function appendValue(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export const runOptions = [
  ['--run <harness>', 'have the relay run it: claude, codex, acp:COMMAND or exec:COMMAND'],
  ['--cwd <directory>', 'where it runs; by default here'],
  ['--repo <directory>', 'instead: give each item a branch and a worktree of this git repository'],
  ['--check <command>', 'with --repo: merge each outcome that passes this into watchbill/<project>; "" ends that'],
  ['--allow <level>', 'read (the default), edit, commit or push', parseAllowLevel],
  ['--allow-command <words>', 'add a command that it may run, such as "npm test"; may be repeated', appendValue],
  ['--allow-host <host>', 'add a HOST or HOST:PORT that its sandbox may reach; may be repeated', appendValue],
  ['--allow-path <path>', 'add a path that its sandbox may use, or with :ro only read; may be repeated', appendValue],
  ['--revoke-command <words>', 'remove an --allow-command', appendValue],
  ['--revoke-host <host>', 'remove an --allow-host', appendValue],
  ['--revoke-path <path>', 'remove an --allow-path', appendValue],
  ['--sandbox <choice>', 'on (the default), or off to run it with all the access that you have', parseSandboxChoice],
  ['--env <names>', 'variables to pass on from the relay’s environment', parseList],
  ['--model <name>', 'the model to ask its harness for'],
  ['--effort <level>', 'the reasoning effort to ask it for, such as low or high', parseChoice],
] as const;

function throwOptionError(message: string): never {
  throw new WatchbillError('invalid_input', message);
}

function findRepositoryRoot(directory: string): string {
  const { status, stdout, stderr, error } = spawnSync(
    'git',
    ['-C', directory, 'rev-parse', '--show-toplevel', 'HEAD'],
    {
      encoding: 'utf8',
    },
  );
  if (status !== 0)
    throwOptionError(
      `--repo needs a git repository with a commit, and git says of ${directory}: ${error?.message ?? stderr.split('\n')[0]}`,
    );
  return stdout.split('\n')[0] as string;
}

/** Whether any option is set that only the agent's own machine stores. */
export function hasMachineOption(options: RunOptions): boolean {
  const { cwd, allow, env, model, effort, sandbox } = options;
  const { allowCommand, allowHost, allowPath, revokeCommand, revokeHost, revokePath } = options;
  return [
    cwd,
    allow,
    env,
    model,
    effort,
    sandbox,
    allowCommand,
    allowHost,
    allowPath,
    revokeCommand,
    revokeHost,
    revokePath,
  ].some((option) => option !== undefined);
}

/** Throws the cause and the remedy if `command` needs a sandbox that cannot start here. */
export async function requireSandbox(command: AgentCommand): Promise<void> {
  if (command.sandbox === 'off') return;
  const { verifySandbox } = await import('../relay/sandbox/probe.ts');
  await verifySandbox({ cache: loadSettings().cache, report: (message) => console.error(message) });
}

/** What the agent may do, in a few sentences. */
export function describeAccess(command: AgentCommand): string {
  const { commands, hosts = [], paths = [] } = command;
  const lists = Object.entries({ command: commands, host: hosts, path: paths }).flatMap(([name, entries]) =>
    entries.length > 0 ? `--allow-${name}: ${entries.map((entry) => JSON.stringify(entry)).join(', ')}.` : [],
  );
  return [describeLevel(command), ...lists].join(' ');
}

function describeLevel({ run, allow, sandbox }: AgentCommand): string {
  const isPlainCommand = parseRun(run).surface === 'exec';
  if (sandbox === 'off')
    return `Its sandbox is OFF, so ${isPlainCommand ? 'it may' : `only its harness keeps it to ${allow}: what it runs may`} do all that you can.`;
  return `It is sandboxed, and may ${isPlainCommand && allow === 'read' ? 'edit' : allow}.`;
}

/** Returns the agent's local command with `options` applied, or undefined if no option is set. */
export function parseCommand(
  home: string,
  agent: string,
  options: RunOptions,
  isNew: boolean,
): AgentCommand | undefined {
  const { run, cwd, allow, env, model, effort, repo, check, sandbox } = options;
  if (![run, repo, check].some((option) => option !== undefined) && !hasMachineOption(options)) return undefined;
  const previousCommand = !isNew && hasCommand(home, agent) ? readCommand(home, agent) : undefined;
  if (cwd !== undefined && repo !== undefined) throwOptionError('Give --cwd or --repo, not both.');
  const root = repo === undefined ? (cwd === undefined ? previousCommand?.repo : undefined) : findRepositoryRoot(repo);
  const command: AgentCommand = {
    run:
      run ??
      previousCommand?.run ??
      throwOptionError(`This machine has no command for ${agent}. Add --run, such as --run claude.`),
    repo: root,
    check: (check ?? (root && previousCommand?.check))?.trim() || undefined,
    cwd: resolve(root ?? cwd ?? previousCommand?.cwd ?? '.'),
    allow: allow ?? previousCommand?.allow ?? 'read',
    ...updateGrantLists(home, previousCommand, options),
    sandbox: sandbox ?? previousCommand?.sandbox,
    env: env ?? previousCommand?.env ?? [],
    model: (model ?? previousCommand?.model) || undefined,
    effort: (effort ?? previousCommand?.effort) || undefined,
  };
  const [program] = parseRun(command.run).command;
  if (findExecutables(program).length === 0)
    throwOptionError(`${program} is not on PATH. Install it, or name it with --run ${program}:/path/to/${program}.`);
  if (!existsSync(command.cwd) || !statSync(command.cwd).isDirectory())
    throwOptionError(`${command.cwd} is not a directory.`);
  if (command.env.some((name) => !/^\w+$/.test(name)))
    throwOptionError('--env takes the names of variables, and no values.');
  if (!/^[\w-]{0,40}$/.test(command.effort ?? '')) throwOptionError('--effort takes one word, such as low or high.');
  if (command.check && !root) throwOptionError('--check needs --repo.');
  const isHarness = parseRun(command.run).surface !== 'exec';
  if (command.check && isHarness && command.allow === 'read')
    throwOptionError('An agent that may only read has nothing to land. Add --allow edit, or --allow commit.');
  return command;
}
