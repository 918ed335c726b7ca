// Entry point of a job's process. It leads a process group and kills it on completion or when the relay disconnects, so
// that git never runs concurrently with the job that the next relay starts.
import { getErrorMessage } from '../../common/errors.ts';
import type { LandingResult } from '../../protocol/landing.ts';
import type { AgentCommand } from '../commands.ts';
import type { RelayPaths } from '../sandbox/agent-rules.ts';
import { AgentSandbox } from '../sandbox/agent-sandbox.ts';
import { runCheck } from './check.ts';
import { type Job, runLanding } from './land.ts';
import { Repository } from './repository.ts';
import { runWithGitConfiner } from './run-git.ts';
import { tidyWorktree } from './tidy.ts';

export interface JobInput {
  readonly job: Job;
  readonly command: AgentCommand;
  readonly relayPaths: RelayPaths;
}

async function runJob({ job, command, relayPaths }: JobInput): Promise<LandingResult> {
  const { repo, check } = command;
  if (repo === undefined) throw new Error(`${job.agent} no longer has a --repo on this machine.`);
  const repository = new Repository(repo, relayPaths.home);
  const sandbox = command.sandbox === 'off' ? undefined : await createSandbox(relayPaths, job.agent, command);
  return runWithGitConfiner(sandbox?.confineGit, () => {
    if (job.action === 'tidy') return tidyWorktree(repository, job, check !== undefined);
    if (check === undefined) throw new Error(`${job.agent} has no --check on this machine.`);
    return runLanding(repository, job, (cwd) => runCheck({ cwd, line: check, timeoutMs: job.checkMs }, sandbox));
  });
}

async function createSandbox(relayPaths: RelayPaths, agent: string, command: AgentCommand): Promise<AgentSandbox> {
  const { verifySandbox } = await import('../sandbox/probe.ts');
  // Otherwise git would fail with bubblewrap's error, and the agent would be blamed for it.
  const runtime = await verifySandbox({ cache: relayPaths.cache, report: () => undefined });
  return AgentSandbox.create(runtime, relayPaths, agent, command);
}

function killProcessGroup(): void {
  // Git removes its lock files on SIGTERM.
  process.on('SIGTERM', () => undefined).kill(0, 'SIGTERM');
  setTimeout(() => process.kill(0, 'SIGKILL'), 50);
}

process.once('disconnect', killProcessGroup);
process.once('message', async (input: JobInput) => {
  const createHeldResult = (error: unknown): LandingResult => ({
    result: 'held',
    why: getErrorMessage(error),
    output: '',
    commit: null,
  });
  process.send?.(await runJob(input).catch(createHeldResult), undefined, undefined, killProcessGroup);
});
