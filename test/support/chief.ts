import type { Action, Decision } from '../../src/domain/chief/decisions.ts';
import type { ChiefModelResult } from '../../src/domain/chief/prompt.ts';
import type { Fleet, TestAgent, useFleet } from './fleet.ts';

export interface Brief {
  id: number;
  kind: string;
  allowed: Action[];
  items: { ref: string }[];
  evidence: { author: string; text: string }[];
}

type Think = (briefs: Brief[]) => ChiefModelResult | Decision[] | Promise<ChiefModelResult | Decision[]>;

export function decision(obligation: number, action: Action, more: Partial<Decision> = {}): Decision {
  return { obligation, action, note: `a note on ${action}`, agent: null, session: null, minutes: null, ...more };
}

export const decideAll =
  (action: Action, more = {}) =>
  (briefs: Brief[]) =>
    briefs.map(({ id }) => decision(id, action, more));
export const failing = (): ChiefModelResult => ({ kind: 'failed', error: 'overloaded' });

/** Starts a fleet with the agent "worker" and `mind.think` as the chief's model. `calls` records each model input. */
export async function startWithBrain(
  start: ReturnType<typeof useFleet>,
  think: Think,
  options: Parameters<typeof start>[0] = {},
) {
  const mind = { think };
  const calls: { atMs: number; briefs: Brief[] }[] = [];
  const fleet: Fleet = await start({
    ...options,
    async brain({ data }) {
      const briefs = JSON.parse(data).obligations;
      calls.push({ atMs: fleet.clock.ms, briefs });
      const thought = await mind.think(briefs);
      return Array.isArray(thought) ? { kind: 'decided', decisions: thought } : thought;
    },
  });
  await fleet.owner.chief.set({ brain: 'model' });
  return { fleet, mind, calls, worker: await fleet.agent('worker') };
}

export async function runsOf(fleet: Fleet) {
  return (await fleet.owner.chief.runs({ limit: 1_000 })).runs.reverse();
}

export async function reported(fleet: Fleet, worker: TestAgent, kind: 'outcome' | 'blocked' = 'outcome') {
  const ref = await fleet.item('some work');
  await worker.report(ref, kind);
  return ref;
}

/** Creates a lapsed-wait obligation, with no notice yet, on an item that `worker` still holds. */
export async function lapsedWait(fleet: Fleet, worker: TestAgent) {
  await fleet.owner.policy.set({ values: { 'sessions.parkHours': 0.001 } });
  const held = await worker.claim(await fleet.item('some work'));
  await worker.api.sessions.park({ reason: 'a review' });
  await fleet.advanceClock(3_600);
  return held;
}
