import { setTimeout as sleep } from 'node:timers/promises';
import { WatchbillError } from '../common/errors.ts';
import type { Api } from '../protocol/api.ts';
import { parseRun, readMachineFile, removeCommand, saveCommand } from '../relay/commands.ts';
import { loadSettings } from '../settings/settings.ts';
import { describeAccess, hasMachineOption, parseCommand, type RunOptions, requireSandbox } from './run-options.ts';

export interface Placement {
  /** The placement fields for `agents.create` or `agents.update`. */
  readonly input: Pick<Parameters<Api['agents']['update']>[0], 'surface' | 'machine' | 'perItem' | 'lands'>;
  /** Call after the server has stored the agent. Updates the local command file and returns lines to print. */
  apply(api: Api): Promise<string[]>;
}

const connectTimeoutMs = 5_000;

/** Validates `--run` and the related options, and that its sandbox can start. */
export async function toPlacement(
  agent: string,
  options: RunOptions & { machine?: string },
  isNew: boolean,
): Promise<Placement | undefined> {
  const { home } = loadSettings();
  const localMachine = readMachineFile(home)?.name;
  const { machine = localMachine, run } = options;

  if (options.machine !== undefined && options.machine.toLowerCase() !== localMachine?.toLowerCase()) {
    if (!run || hasMachineOption(options)) {
      throw new WatchbillError(
        'invalid_input',
        `With --machine, give only --run, --repo and --check. The rest is set on ${machine}, with \`watchbill relay set\`.`,
      );
    }
    const next = `On ${machine}, say how it runs: watchbill relay set ${agent} --run …${options.repo ? ' --repo …' : ''}${options.check ? ' --check …' : ''}`;
    return {
      input: {
        surface: parseRun(run).surface,
        machine,
        perItem: options.repo !== undefined,
        lands: Boolean(options.check),
      },
      async apply() {
        // A stale command file would let a later `agent set --allow` move the agent back to this machine.
        removeCommand(home, agent);
        return [next];
      },
    };
  }

  const command = parseCommand(home, agent, options, isNew);
  if (!command && options.machine !== undefined)
    throw new WatchbillError('invalid_input', '--machine goes with --run.');
  if (!command) return undefined;
  if (machine === undefined)
    throw new WatchbillError(
      'conflict',
      `No relay has run in ${home}. Start \`watchbill up\` or \`watchbill relay\`, or name a --machine.`,
    );
  await requireSandbox(command);
  return {
    input: {
      surface: parseRun(command.run).surface,
      machine,
      perItem: command.repo !== undefined,
      lands: command.check !== undefined,
    },
    async apply(api) {
      saveCommand(home, agent, command);
      await api.agents.resume({ name: agent, keepsOwnerStop: true });
      const runDescription = `It runs ${command.run} in ${command.repo ? 'worktrees of ' : ''}${command.cwd} when it is woken. ${describeAccess(command)}`;
      // Wait for the relay to connect, so that the agent is reachable for the next command.
      for (const deadlineMs = Date.now() + connectTimeoutMs; Date.now() < deadlineMs; await sleep(20)) {
        // `launches.preview` fails for an agent of another project, although its placement succeeded.
        const { obstacle } = await api.launches.preview({ agent }).catch(() => ({ obstacle: null }));
        if (obstacle?.reason !== 'unreachable') return [runDescription];
      }
      return [runDescription, `The relay of ${machine} is not running. Its mail waits until it is.`];
    },
  };
}
