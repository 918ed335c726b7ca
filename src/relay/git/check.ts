import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { formatDuration, toSingleLine } from '../../common/text.ts';
import type { Launcher } from '../launcher.ts';
import { readLines } from '../line-reader.ts';
import type { AgentSandbox } from '../sandbox/agent-sandbox.ts';
import { Transcript } from '../transcript.ts';

export interface Check {
  readonly cwd: string;
  readonly line: string;
  readonly timeoutMs: number;
}

export interface CheckFailure {
  readonly why: string;
  readonly output: string;
}

const outputLengthMax = 3_500;

// Without a sandbox, the check leads a process group, with a watchdog that kills the group when stdin closes. That
// happens even if this process is killed, so neither a check nor a server that it started overlaps with the next check.
const watchdogScript = 'exec 3<&0; { read _ <&3; kill -KILL 0; } >/dev/null 2>&1 & exec "$@" 3<&-';

const launchInProcessGroup: Launcher = async ({ command, cwd, env }) => {
  const child = spawn('sh', ['-c', watchdogScript, 'sh', ...command], { cwd, env, detached: true });
  const exited = once(child, 'exit').then(([exitCode]): number | null => exitCode);
  const kill = (): void => void child.stdin.destroy();
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited, terminate: kill, kill };
};

/** Returns undefined if `line` exits with 0 within `timeoutMs`, and otherwise the reason and its last output. */
export async function runCheck(
  { cwd, line, timeoutMs }: Check,
  sandbox?: AgentSandbox,
): Promise<CheckFailure | undefined> {
  const transcript = new Transcript(process.env);
  await using openSandbox = await sandbox?.openForCheck(cwd, line, (text) => transcript.add(text));
  const command = ['sh', '-c', 'exec sh -c "$1" </dev/null 2>&1', 'sh', line] as const;
  const check = await (openSandbox?.launch ?? launchInProcessGroup)({ command, cwd, env: process.env });
  using _timeout = setTimeout(check.kill, Math.min(Math.ceil(timeoutMs), 2 ** 31 - 1));
  const lineReader = readLines(check.stdout, (text) => transcript.add(stripVTControlCharacters(text)));
  const outputClosed = once(check.stdout, 'close');
  // Wait for the exit, not for the output: a daemon that left the process group could hold stdout open indefinitely.
  const exitCode = await check.exited;
  check.stdin.destroy();
  await Promise.race([outputClosed, sleep(200)]);
  check.stdout.destroy();
  lineReader.flush();
  if (exitCode === 0) return undefined;
  const exitDescription =
    exitCode === null
      ? `was killed, or ran longer than ${formatDuration(timeoutMs / 1_000)}`
      : `exited with ${exitCode}`;
  const output = transcript.lines.join('\n');
  return {
    why: `the check \`${toSingleLine(line, 200)}\` ${exitDescription}.`,
    output: output.length > outputLengthMax ? `…${output.slice(1 - outputLengthMax).toWellFormed()}` : output,
  };
}

/** What an agent that is told the check `line` may run: all of it, or one of its steps, with no other arguments. */
export function listCheckCommands(line: string): string[] {
  const steps = line.split('&&').map((step) => step.trim());
  return steps.every((step) => /^[\w./:=@+, -]+$/.test(step)) ? [...new Set([line, ...steps])] : [line];
}
