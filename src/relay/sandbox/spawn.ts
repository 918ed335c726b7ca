import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { formatShellCommand } from '../../common/text.ts';
import type { Launch, StartedProcess } from '../launcher.ts';
import { createSandboxStartError } from './diagnosis.ts';
import { forwardLoopbackPorts } from './loopback.ts';
import type { SandboxRules } from './rules.ts';
import type { HostDecider, SandboxRuntime } from './runtime.ts';

export interface SpawnOptions {
  readonly rules: SandboxRules;
  /** Writable in the sandbox, and short enough for the path of a Unix socket. */
  readonly temporaryDirectory: string;
  readonly decideHost?: HostDecider | undefined;
}

/** 4 GiB, in bash's blocks of 1,024 bytes. It bounds the file that a harness writes a background task's output to. */
const fileSizeLimitBlocks = 4 * 2 ** 20;

/**
 * The script that runs inside the sandbox. Descriptor 3 is a socket to this process: the script writes a line once the
 * sandbox is up, and reads one as the request for SIGTERM, since a signal to bubblewrap would kill everything at once.
 */
function buildScript({ command, cwd }: Launch, { rules, temporaryDirectory }: SpawnOptions, prelude: string): string {
  const hasProxy = rules.hosts !== 'all';
  // The library exempts private address ranges from its proxy, which leaves them unreachable even when allowed.
  const noProxy = 'localhost,127.0.0.1,::1,0.0.0.0';
  return [
    formatShellCommand(['export', `TMPDIR=${temporaryDirectory}`]),
    hasProxy ? `export NO_PROXY=${noProxy} no_proxy=${noProxy} NODE_USE_ENV_PROXY=1` : '',
    hasProxy ? `ulimit -f ${fileSizeLimitBlocks} 2>&-` : '',
    `${formatShellCommand(['cd', cwd])} || exit`,
    prelude,
    '( { read -r _ <&3 && kill -TERM $$; } <&- >&- 2>&- & )',
    'echo >&3',
    `exec ${formatShellCommand(command)} 3<&-`,
  ].join('\n');
}

/** Resolves once the sandbox is up. On Linux, everything in it dies with `launch.command` or with this process. */
export async function spawnSandboxed(
  runtime: SandboxRuntime,
  launch: Launch,
  options: SpawnOptions,
): Promise<StartedProcess> {
  const { rules, temporaryDirectory, decideHost } = options;
  const { socatPath } = runtime.programs;
  const forwarding =
    socatPath !== undefined && rules.hosts !== 'all'
      ? await forwardLoopbackPorts(rules.hosts, temporaryDirectory, socatPath)
      : undefined;
  const script = buildScript(launch, options, forwarding?.script ?? '');
  const [file, ...args] = await runtime.wrapScript(script, rules, decideHost);

  const child: ChildProcessWithoutNullStreams = spawn(file, args, {
    env: launch.env,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  child.once('exit', () => forwarding?.[Symbol.dispose]());
  await once(child, 'spawn');
  const control = child.stdio[3];
  if (!(control instanceof Duplex)) throw new Error('The sandbox has no control socket.');
  control.on('error', () => undefined);
  // A listener keeps Node from discarding unread output when the child exits.
  const holdOutput = (): void => undefined;
  for (const stream of [child.stdout, child.stderr]) stream.on('readable', holdOutput);
  const exited = new Promise<number | null>((resolve) => child.once('exit', resolve));
  const isUp = await new Promise<boolean>((resolve) => {
    control.once('data', () => resolve(true)).once('close', () => resolve(false));
  });
  for (const stream of [child.stdout, child.stderr]) stream.off('readable', holdOutput);
  if (!isUp) throw createSandboxStartError(await text(child.stderr));

  return {
    stdin: child.stdin,
    stdout: child.stdout,
    stderr: child.stderr,
    // The shells in between report a signal as 128 plus its number. These are SIGKILL and SIGTERM.
    exited: exited
      .then((exitCode) => (exitCode === 137 || exitCode === 143 ? null : exitCode))
      .finally(() => control.destroy()),
    terminate: () => void control.write('\n'),
    kill: () => void child.kill('SIGKILL'),
  };
}
