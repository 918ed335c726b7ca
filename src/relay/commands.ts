import { existsSync, globSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { writePrivateFile } from '../cli/local/private-file.ts';
import { getErrorMessage, WatchbillError } from '../common/errors.ts';
import type { launchedSurfaces } from '../protocol/surfaces.ts';
import type { Allow } from './drivers/driver.ts';

/**
 * How this machine runs one agent. It is stored only locally, so a server cannot make a relay run any other command.
 */
export interface AgentCommand {
  /** `claude` or `codex`, either with `:COMMAND` to name the program; or `acp:COMMAND`, or `exec:COMMAND`. */
  readonly run: string;
  readonly cwd: string;
  readonly allow: Allow;
  readonly commands: readonly string[];
  /** Names of additional variables to pass from the relay's environment. */
  readonly env: readonly string[];
  readonly model?: string | undefined;
  readonly effort?: string | undefined;
  /** The repository in which each item gets a worktree, and the shell command that its branch must pass to land. */
  readonly repo?: string | undefined;
  readonly check?: string | undefined;
  /** Absent means `on`. */
  readonly sandbox?: 'on' | 'off' | undefined;
  /** What the sandbox may reach and use in addition: `HOST[:PORT]`, and `PATH[:ro]`. */
  readonly hosts?: readonly string[] | undefined;
  readonly paths?: readonly string[] | undefined;
}

const surfaceByKind = { claude: 'claude-cli', codex: 'codex-cli', acp: 'acp', exec: 'exec' } as const;

export function parseRun(run: string): { surface: (typeof launchedSurfaces)[number]; command: [string, ...string[]] } {
  const [, rawKind = '', shellCommand] = /^\s*(claude|codex|acp|exec)\s*(?::\s*(\S.*))?$/is.exec(run) ?? [];
  const kind = rawKind.toLowerCase() as keyof typeof surfaceByKind;
  const isHarness = kind === 'claude' || kind === 'codex';
  if (!isHarness && shellCommand === undefined) {
    throw new WatchbillError(
      'invalid_input',
      `--run must be claude, codex, acp:COMMAND or exec:COMMAND, not "${run}".`,
    );
  }
  // Only the owner's `shellCommand` is parsed by the shell. The harness's arguments are positional parameters.
  const command: [string, ...string[]] =
    shellCommand === undefined ? [kind] : ['sh', '-c', isHarness ? `exec ${shellCommand} "$@"` : shellCommand, 'sh'];
  return { surface: surfaceByKind[kind], command };
}

export function getCommandsDirectory(home: string): string {
  const directory = join(home, 'agents');
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  return directory;
}

/** The word before the colon of `--run`. */
export function getHarnessName(run: string): string {
  return parseRun(run).surface.replace('-cli', '');
}

function toFileName(agent: string): string {
  return agent.normalize('NFKC').toLowerCase().replaceAll('/', '_');
}

function getCommandPath(home: string, agent: string): string {
  return join(home, 'agents', `${toFileName(agent)}.json`);
}

/** Holds the agent's package caches, and the home directory of each of its sandboxed sessions. */
export function getAgentDirectory(home: string, agent: string): string {
  return join(home, 'sandboxes', `${toFileName(agent)}.d`);
}

export function hasCommand(home: string, agent: string): boolean {
  return existsSync(getCommandPath(home, agent));
}

export function readCommand(home: string, agent: string): AgentCommand {
  const file = getCommandPath(home, agent);
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (cause) {
    throw new WatchbillError(
      'invalid_setting',
      `${file} cannot be read (${getErrorMessage(cause)}). Write it again with \`watchbill agent set ${agent} --run …\`.`,
    );
  }
}

/** By the lower-case name of each agent. An invalid file is left out, and the agent's next turn reports it. */
export function readCommands(home: string): Map<string, AgentCommand> {
  const commands = new Map<string, AgentCommand>();
  for (const file of globSync('*.json', { cwd: join(home, 'agents') })) {
    try {
      const command = readCommand(home, basename(file, '.json'));
      parseRun(command.run);
      commands.set(basename(file, '.json'), command);
    } catch {}
  }
  return commands;
}

/**
 * Returns the option in which the local command differs from the server's `agent`, if any. A different `--run` kind
 * would bypass that surface's policy and be charged to the wrong plan. With a `--repo` or `--check` unknown to the
 * server, items would run in the user's checkout or close unchecked.
 */
export function findCommandMismatch(
  home: string,
  agent: { name: string; surface: string; perItem: boolean; lands: boolean },
): string | undefined {
  try {
    const { run, repo, check } = readCommand(home, agent.name);
    if (parseRun(run).surface !== agent.surface) return '--run';
    if (repo !== undefined && !agent.perItem) return '--repo';
    return check !== undefined && !agent.lands ? '--check' : undefined;
  } catch {
    // The agent's next turn reports the invalid file.
    return undefined;
  }
}

export function saveCommand(home: string, agent: string, command: AgentCommand): void {
  getCommandsDirectory(home);
  writePrivateFile(getCommandPath(home, agent), JSON.stringify(command, undefined, 2));
}

export function removeCommand(home: string, agent: string): void {
  rmSync(getCommandPath(home, agent), { force: true });
  rmSync(join(getAgentDirectory(home, agent), 'caches'), { recursive: true, force: true, maxRetries: 3 });
}

/** The machine name of a home's relay. `watchbill up` also stores its token here. */
export interface MachineFile {
  readonly name: string;
  readonly token?: string;
}

export function readMachineFile(home: string): MachineFile | undefined {
  const file = join(home, 'machine.json');
  return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : undefined;
}

export function saveMachineFile(home: string, machine: MachineFile): void {
  writePrivateFile(join(home, 'machine.json'), JSON.stringify(machine));
}
