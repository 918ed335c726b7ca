import type { Effect, Transaction } from '../db/transaction.ts';
import type { Policy } from '../domain/projects/policy.ts';
import type { Transition, TransitionContext } from '../domain/transition.ts';
import { getPrincipal } from './principal.ts';
import type { Identified, Table } from './table.ts';
import { findTrackedRow, trackRow, updateRow } from './unit-of-work.ts';

interface ActorState extends Identified {
  readonly status: string;
  readonly deadlineAtMs: number | null;
}

/** Something that can wait: one row, and one pure function that changes it. */
export interface Actor<State extends ActorState, ActorEvent extends Effect> {
  readonly table: Table<State>;
  readonly transition: (state: State, event: ActorEvent, context: TransitionContext) => Transition<State, Effect>;
  /** Takes the lock that covers the row. */
  readonly lock: (tx: Transaction, state: State) => unknown;
  readonly getPolicy: (tx: Transaction, state: State) => Promise<Policy>;
}

export type EffectHandlers<Handled extends Effect> = {
  readonly [Type in Handled['type']]: (
    tx: Transaction,
    effect: Handled & { readonly type: Type },
  ) => Promise<unknown> | undefined;
};

/** Locks the row that `state` is a copy of, and returns its current state. Later events keep that object current. */
export async function lockActor<State extends ActorState>(
  tx: Transaction,
  { table, lock }: Pick<Actor<State, never>, 'table' | 'lock'>,
  state: State,
): Promise<State> {
  const tracked = findTrackedRow(tx, table, state.id);
  if (tracked) return tracked;
  const [, current] = await Promise.all([lock(tx, state), tx.one(table.getSelect(state.id))]);
  return trackRow(tx, table, Object.assign(state, current));
}

/** Applies `event` under the actor's lock, and runs its effects, and theirs, to completion. */
export async function sendEvent<State extends ActorState, ActorEvent extends Effect>(
  tx: Transaction,
  actor: Actor<State, ActorEvent>,
  target: NoInfer<State>,
  event: NoInfer<ActorEvent>,
): Promise<void> {
  const current = await lockActor(tx, actor, target);
  const context = { nowMs: tx.nowMs, policy: await actor.getPolicy(tx, current), principal: getPrincipal(tx) };
  const before = { ...current };
  const { state, effects } = actor.transition(before, event, context);
  // A timer would otherwise fire again at once, for ever.
  if (event.type === 'timeout' && isDue(state, tx.nowMs))
    throw new Error(`The timeout of row ${state.id} of ${actor.table.options.name} left its deadline in the past.`);
  if (state !== before) updateRow(tx, actor.table, current, state);
  if (target !== current) Object.assign(target, current);
  for (const effect of effects) await tx.handleEffect(effect);
}

export function isDue({ deadlineAtMs }: Pick<ActorState, 'deadlineAtMs'>, nowMs: number): boolean {
  return deadlineAtMs !== null && deadlineAtMs <= nowMs;
}
