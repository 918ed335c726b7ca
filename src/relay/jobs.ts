import { getErrorMessage } from '../common/errors.ts';
import type { Api } from '../protocol/api.ts';
import type { LandingResult } from '../protocol/landing.ts';
import { type AgentCommand, readCommand } from './commands.ts';
import type { Job } from './git/land.ts';
import { runJobProcess } from './job-process.ts';
import { getRelayPaths, type RelayOptions } from './relay-options.ts';
import { retryWithBackoff } from './retry.ts';
import { truncateWithEllipsis } from './truncate.ts';

/** Just under the sync interval, so that a job which the server still lists is retried once a minute. */
const retryDelayMs = 55_000;

function getJobKey({ action, id }: Job): string {
  return `${action} ${id}`;
}

/** Fits `why` and `output` to the limits of `relay.landed`. A rejected report would leave the landing open. */
function sanitizeResult(result: LandingResult): LandingResult {
  const sanitize = (text: string, lengthMax: number): string =>
    truncateWithEllipsis(text.replaceAll('\0', ''), lengthMax);
  return { ...result, why: sanitize(result.why, 2_000), output: sanitize(result.output, 20_000) };
}

/** Runs this machine's landing jobs in order, with one queue per repository and integration branch. */
export class Jobs {
  readonly #api: Api;
  readonly #options: RelayOptions;
  readonly #onDone: () => void;
  readonly #runningByQueue = new Map<string, { id: number; controller: AbortController; done: Promise<void> }>();
  readonly #retryAtMsByJobKey = new Map<string, number>();
  readonly #stopController = new AbortController();

  constructor(api: Api, options: RelayOptions, onDone: () => void) {
    this.#api = api;
    this.#options = options;
    this.#onDone = onDone;
  }

  /** `jobs` is the server's complete list, so a running job that is absent from it was withdrawn and is cancelled. */
  reconcile(jobs: readonly Job[]): void {
    for (const { id, controller } of this.#runningByQueue.values())
      if (!jobs.some((job) => job.id === id)) controller.abort();
    for (const [key, retryAtMs] of this.#retryAtMsByJobKey)
      if (retryAtMs < Date.now()) this.#retryAtMsByJobKey.delete(key);
    for (const job of jobs) {
      if (this.#stopController.signal.aborted || job.isInTurn || this.#retryAtMsByJobKey.has(getJobKey(job))) continue;
      try {
        const command = readCommand(this.#options.home, job.agent);
        const queue = `${command.repo} ${job.into}`;
        if (!this.#runningByQueue.has(queue)) this.#startJob(queue, job, command);
      } catch (error) {
        void this.#reportResult(job, { result: 'held', why: getErrorMessage(error), output: '', commit: null });
      }
    }
  }

  async stop(): Promise<void> {
    this.#stopController.abort();
    for (const { controller } of this.#runningByQueue.values()) controller.abort();
    await Promise.all([...this.#runningByQueue.values()].map(({ done }) => done));
  }

  #startJob(queue: string, job: Job, command: AgentCommand): void {
    const controller = new AbortController();
    const done = runJobProcess({ job, command, relayPaths: getRelayPaths(this.#options) }, controller.signal)
      .then((result) => (result ? this.#reportResult(job, result) : this.#delayRetry(job)))
      .finally(() => {
        this.#runningByQueue.delete(queue);
        this.#onDone();
      });
    this.#runningByQueue.set(queue, { id: job.id, controller, done });
  }

  #delayRetry(job: Job): void {
    this.#retryAtMsByJobKey.set(getJobKey(job), Date.now() + retryDelayMs);
  }

  async #reportResult(job: Job, result: LandingResult): Promise<void> {
    const report = { id: job.id, ref: job.ref, ...sanitizeResult(result) };
    // Also after a success, since a sync response that predates the report may still list the job.
    this.#delayRetry(job);
    try {
      await retryWithBackoff(() => this.#api.relay.landed(report), this.#stopController.signal);
      // `tidy` is idempotent, and the server requests it again if a later turn recreates the worktree.
      if (job.action === 'tidy' && result.result !== 'held') this.#retryAtMsByJobKey.delete(getJobKey(job));
    } catch (error) {
      this.#options.warn(error, `The landing of ${job.ref} could not be reported, and is tried again`);
    }
  }
}
