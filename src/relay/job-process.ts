import { fork } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { getErrorMessage } from '../common/errors.ts';
import { getBuiltPath } from '../hook/command.ts';
import type { LandingResult } from '../protocol/landing.ts';
import { buildTurnEnvironment } from './environment.ts';
import type { JobInput } from './git/job-main.ts';
import type { Job } from './git/land.ts';
import { killMarkedProcesses, markerVariable, signalProcess } from './stray-processes.ts';
import { getProcessDirectory } from './turn-process-pool.ts';

/** A result can arrive after `exit`, and a system shutdown can signal the job just before the relay. */
const exitGraceMs = 1_000;

/** Runs a job in a child process, and returns a failure if that dies. Returns undefined if `signal` cancelled it first. */
export async function runJobProcess(input: JobInput, signal: AbortSignal): Promise<LandingResult | undefined> {
  let result: LandingResult | undefined;
  let exitDescription: string;
  const marker = randomUUID();
  try {
    const child = fork(getBuiltPath('relay/git/job-main.js'), {
      // The check runs code that an agent wrote, so it gets only the variables that the agent's own tools get.
      env: { ...buildTurnEnvironment(undefined, input.command.env), CI: 'true', [markerVariable]: marker },
      cwd: getProcessDirectory(input.relayPaths.home),
      execArgv: [],
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    child.on('message', (message: LandingResult) => {
      result = message;
    });
    signal.addEventListener('abort', () => child.connected && child.disconnect());
    await once(child, 'spawn');
    child.send(input, () => undefined);
    const [exitCode, exitSignal] = await once(child, 'exit');
    // A job that was killed has not terminated its git processes.
    if (child.pid !== undefined) signalProcess(-child.pid, 'SIGTERM');
    // After git has had time to remove its lock files.
    void sleep(100).then(() => killMarkedProcesses(marker));
    exitDescription = exitSignal ? `was killed by ${exitSignal}` : `exited with ${exitCode}`;
  } catch (error) {
    // The agent cannot correct a failure to spawn, so the owner is notified and the job is retried.
    return {
      result: 'held',
      why: `its process cannot be started: ${getErrorMessage(error)}`,
      output: '',
      commit: null,
    };
  }
  if (!result) await sleep(exitGraceMs, undefined, { signal }).catch(() => undefined);
  return result ?? (signal.aborted ? undefined : createCrashResult(input.job, exitDescription));
}

function createCrashResult({ action }: Job, exitDescription: string): LandingResult {
  // The server ignores `failed` for a `tidy` job, whereas `stranded` ends the job and notifies the owner.
  const [result, why] =
    action === 'tidy'
      ? ([
          'stranded',
          `the process that removes its worktree ${exitDescription}, so uncommitted files may remain there.`,
        ] as const)
      : (['failed', `the process that merges and checks it ${exitDescription} before it had a result.`] as const);
  return { result, why, output: '', commit: null };
}
