import { EventEmitter, once } from 'node:events';
import { getErrorMessage } from '../../common/errors.ts';
import type { Api } from '../../protocol/api.ts';
import type { ApprovalOutcome, ApprovalRequest } from '../../protocol/approval.ts';
import { retryWithBackoff } from '../retry.ts';

export type Decision = Exclude<ApprovalOutcome, { status: 'pending' }>;

/** For a turn whose relay has died, and so cannot call `notify`. */
const pollIntervalMs = 10_000;

/** Asks the server, and waits for the owner. */
export class ApprovalClient {
  readonly #api: Api;
  readonly #signal: AbortSignal;
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(api: Api, signal: AbortSignal) {
    this.#api = api;
    this.#signal = signal;
  }

  /** An outcome may have changed. */
  notify(): void {
    this.#events.emit('change');
  }

  /** Never rejects. It waits out an outage of the server, whose timer is what ends the wait. */
  async request(request: ApprovalRequest, { isBlocking = true } = {}): Promise<Decision> {
    const { relay } = this.#api;
    const retry = <Result>(call: () => Promise<Result>): Promise<Result> => retryWithBackoff(call, this.#signal);
    try {
      // Subscribed before each read, so that no change falls between the read and the wait.
      let changed = this.#waitForChange();
      let { id, outcome } = await retry(() => relay.requestApproval({ ...request, isBlocking }));
      while (outcome.status === 'pending' && id !== null && isBlocking) {
        await changed;
        this.#signal.throwIfAborted();
        changed = this.#waitForChange();
        ({ outcome } = await retry(() => relay.getApproval({ id })));
      }
      return outcome.status === 'pending' ? { status: 'denied', reason: 'The owner has not answered yet.' } : outcome;
    } catch (error) {
      return { status: 'denied', reason: `The owner could not be asked: ${getErrorMessage(error)}` };
    }
  }

  #waitForChange(): Promise<unknown> {
    const signal = AbortSignal.any([this.#signal, AbortSignal.timeout(pollIntervalMs)]);
    return once(this.#events, 'change', { signal }).catch(() => undefined);
  }
}
