import { WatchbillError } from '../common/errors.ts';
import type { Effect } from '../db/transaction.ts';
import type { Principal } from '../runtime/principal.ts';
import type { Policy } from './projects/policy.ts';

export interface TransitionContext {
  readonly nowMs: number;
  readonly policy: Policy;
  readonly principal: Principal;
}

export interface Transition<State, StateEffect> {
  readonly state: State;
  readonly effects: readonly StateEffect[];
}

export function transitionTo<State, StateEffect = never>(
  state: State,
  ...effects: StateEffect[]
): Transition<State, StateEffect> {
  return { state, effects };
}

/** Refuses an event that the actor's status does not allow. The transaction rolls back, so nothing changes. */
export function rejectEvent(
  subject: string,
  { status }: { readonly status: string },
  event: Effect,
  remedy = '',
): never {
  throw new WatchbillError(
    'conflict',
    `${subject} is ${status}, which does not allow "${event.type}". ${remedy}`.trim(),
  );
}
