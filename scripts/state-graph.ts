import { WatchbillError } from '../src/common/errors.ts';
import { defaultPolicy } from '../src/domain/projects/policy.ts';
import type { Transition, TransitionContext } from '../src/domain/transition.ts';

export interface ActorState {
  readonly status: string;
  readonly deadlineAtMs: number | null;
}

interface ActorEvent {
  readonly type: string;
}

type Payload<Event, Type> = Event extends { readonly type: infer Types }
  ? Type extends Types
    ? Omit<Event, 'type'>
    : never
  : never;

export interface ActorModel<State extends ActorState, Event extends ActorEvent> {
  /** The actor's directory in src/domain. */
  readonly directory: string;
  readonly transition: (state: State, event: Event, context: TransitionContext) => Transition<State, unknown>;
  readonly initialStates: readonly NoInfer<State>[];
  /** Sample payloads. The compiler requires an entry for each event type. */
  readonly events: NoInfer<{ readonly [Type in Event['type']]: readonly Payload<Event, Type>[] }>;
}

/** One event applied to one reachable state. */
export interface Step {
  readonly before: ActorState;
  readonly eventType: string;
  readonly nowMs: number;
  readonly outcome: { readonly after: ActorState } | { readonly error: WatchbillError };
}

export interface StateGraph {
  readonly directory: string;
  readonly initialStatuses: readonly string[];
  readonly steps: readonly Step[];
}

export const initialContext: TransitionContext = {
  nowMs: Date.UTC(2030, 0, 1),
  policy: defaultPolicy,
  principal: { name: 'owner', agentId: null },
};

const depthMax = 8;

/** Applies every sample event to every reachable state, breadth first. States are frozen, so a mutation throws. */
export function exploreStates<State extends ActorState, Event extends ActorEvent>(
  model: ActorModel<State, Event>,
): StateGraph {
  const events = Object.entries<readonly object[]>(model.events).flatMap(([type, payloads]) =>
    payloads.map((payload) => ({ ...payload, type }) as Event),
  );
  const queue = model.initialStates.map((state) => ({ state, nowMs: initialContext.nowMs, depth: 0 }));
  const visitedShapes = new Set<string>();
  const steps: Step[] = [];

  for (const { state: before, nowMs: currentMs, depth } of queue) {
    const shape = getShape(before);
    if (depth > depthMax || visitedShapes.has(shape)) continue;
    visitedShapes.add(shape);
    Object.freeze(before);

    for (const event of events) {
      const isTimeout = event.type === 'timeout';
      if (isTimeout && before.deadlineAtMs === null) continue;
      const nowMs = isTimeout ? Math.max(currentMs, before.deadlineAtMs ?? 0) : currentMs;
      try {
        const { state } = model.transition(before, event, { ...initialContext, nowMs });
        steps.push({ before, eventType: event.type, nowMs, outcome: { after: state } });
        queue.push({ state, nowMs, depth: depth + 1 });
      } catch (error) {
        if (!(error instanceof WatchbillError)) throw error;
        steps.push({ before, eventType: event.type, nowMs, outcome: { error } });
      }
    }
  }
  const initialStatuses = [...new Set(model.initialStates.map(({ status }) => status))];
  return { directory: model.directory, initialStatuses, steps };
}

/** States with the same status and the same empty fields count as one, which keeps the search finite. */
function getShape(state: ActorState): string {
  const isEmpty = (value: unknown): boolean => (Array.isArray(value) ? value.length === 0 : !value);
  const emptyFields = Object.entries(state).flatMap(([name, value]) => (isEmpty(value) ? [name] : []));
  return `${state.status} ${emptyFields.sort()}`;
}
