import { toIsoTimestamp } from '../../common/time.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { TransitionContext } from '../transition.ts';

export interface Attempt {
  readonly at: string;
  readonly route: 'stream' | 'webhook' | 'hook' | 'none';
  readonly reason: 'new mail' | 'reconnected' | 'not acknowledged' | 'resent';
  /** What came of it, where the route can tell. */
  readonly result?: string;
}

/** An agent that keeps reconnecting must not grow the row without limit. */
const attemptsMax = 20;

/** Attempts since the last `resent`, without reconnections. */
export function countAttempts(attempts: readonly Attempt[]): number {
  const roundStart = Math.max(
    0,
    attempts.findLastIndex(({ reason }) => reason === 'resent'),
  );
  return attempts.slice(roundStart).filter(({ reason }) => reason !== 'reconnected').length;
}

export function addAttempt<Wake extends { readonly attempts: readonly Attempt[]; readonly retryAtMs: number | null }>(
  turn: Wake,
  route: Attempt['route'],
  reason: Attempt['reason'],
  { nowMs, policy }: Pick<TransitionContext, 'nowMs' | 'policy'>,
): Wake {
  const attempt = {
    at: toIsoTimestamp(nowMs),
    route,
    reason,
    ...(route === 'none' && { result: 'no stream or webhook' }),
  };
  // A hook makes its own retries: each later hook carries the wake again.
  if (route === 'hook') return { ...turn, attempts: [...turn.attempts.slice(1 - attemptsMax), attempt] };
  const isSurplus = reason === 'reconnected' && turn.attempts.length >= attemptsMax;
  const attempts = isSurplus ? turn.attempts : [...turn.attempts, attempt];
  const mayRetry = countAttempts(attempts) < policy['mail.attempts'];
  return { ...turn, attempts, retryAtMs: mayRetry ? nowMs + getDurationMs(policy, 'mail.ackGraceSeconds') : null };
}
