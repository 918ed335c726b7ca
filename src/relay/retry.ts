import { setTimeout as sleep } from 'node:timers/promises';
import { statusOfCode, WatchbillError } from '../common/errors.ts';

/** Retries `request` after 5xx and rate-limit errors until `signal` aborts. Always makes at least one attempt. */
export async function retryWithBackoff<Result>(request: () => Promise<Result>, signal: AbortSignal): Promise<Result> {
  for (let delayMs = 200; ; delayMs = Math.min(delayMs * 2, 5_000)) {
    try {
      return await request();
    } catch (error) {
      const isTransient =
        error instanceof WatchbillError && (statusOfCode[error.code] >= 500 || error.code === 'rate_limited');
      if (!isTransient || signal.aborted) throw error;
      await sleep(delayMs, undefined, { signal }).catch(() => undefined);
    }
  }
}
