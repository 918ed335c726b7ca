import { setTimeout as sleep } from 'node:timers/promises';
import type { Random } from '../../bench/harness/random.ts';
import type { Cluster } from './cluster.ts';
import type { FaultProxy } from './network.ts';

type Revert = () => unknown;

interface Fault {
  readonly kind: string;
  /** Two faults never act on one target at once. */
  readonly target: object;
  inject(): Revert | Promise<Revert>;
}

const concurrentFaultCount = 3;

/** Each inner list holds one kind of fault, once for each possible target. */
function listFaults({ postgres, temporal, replicas, balancer }: Cluster): Fault[][] {
  const on = <Target extends object>(
    kind: string,
    targets: Target[],
    inject: (target: Target) => Revert | Promise<Revert>,
  ) => targets.map((target) => ({ kind, target, inject: () => inject(target) }));
  const proxies: Record<string, FaultProxy[]> = {
    PostgreSQL: replicas.map(({ toPostgres }) => toPostgres),
    Temporal: replicas.map(({ toTemporal }) => toTemporal),
    client: [balancer],
  };
  return [
    ...['server', 'worker'].flatMap((role) => {
      const targets = replicas.filter((replica) => replica.role === role);
      return [
        on(`${role} killed`, targets, ({ end }) => end('SIGKILL')),
        on(`${role} restarted`, targets, ({ end }) => end('SIGTERM')),
        on(`${role} frozen`, targets, ({ freeze }) => freeze()),
      ];
    }),
    ...Object.entries({ PostgreSQL: postgres, Temporal: temporal }).flatMap(([name, backend]) => [
      on(`${name} killed`, [backend], ({ end }) => end('kill')),
      on(`${name} restarted`, [backend], ({ end }) => end('stop')),
      on(`${name} frozen`, [backend], ({ freeze }) => freeze()),
    ]),
    on('Temporal’s file deleted', [temporal], ({ end }) => end('wipe')),
    ...Object.entries(proxies).flatMap(([name, targets]) => [
      on(`${name} connections cut`, targets, ({ cut }) => cut()),
      on(`${name} connections stalled`, targets, ({ stall }) => stall()),
    ]),
    on('PostgreSQL connections half-open', proxies.PostgreSQL, ({ makeHalfOpen }) => makeHalfOpen()),
  ];
}

/** The seed determines the faults, their order and their durations, but not their timing relative to the traffic. */
function planFaults(cluster: Cluster, random: Random, count: number) {
  const kinds = listFaults(cluster);
  let remainingKinds: Fault[][] = [];
  return Array.from({ length: count }, (_, index) => {
    // Sampled without replacement, so that every kind occurs once before any occurs twice.
    if (remainingKinds.length === 0) remainingKinds = [...kinds];
    const [kind] = remainingKinds.splice(Math.floor(random.between([0, remainingKinds.length])), 1);
    // A long fault exceeds the timeouts on queries, activities and idle transactions.
    const isLong = index >= kinds.length && random.chance(0.06);
    return {
      ...random.pick(kind),
      durationMs: random.between(isLong ? [11_000, 35_000] : [200, 3_000]),
      delayAfterMs: random.between([0, 3_000]),
    };
  });
}

/** Returns the count of each kind of fault, once all have been reverted. */
export async function injectFaults(cluster: Cluster, random: Random, count: number, signal: AbortSignal) {
  const plan = planFaults(cluster, random, count);
  const counts: Record<string, number> = {};
  const busy = new Map<object, Promise<void>>();
  const run = async ({ kind, inject, durationMs }: (typeof plan)[number]) => {
    if (process.env.CHAOS_LOG) console.log(new Date().toISOString(), `${kind} for ${Math.round(durationMs)} ms`);
    const revert = await inject();
    counts[kind] = (counts[kind] ?? 0) + 1;
    await sleep(durationMs);
    await revert();
  };
  const lane = async () => {
    for (let fault = plan.shift(); fault && !signal.aborted; fault = plan.shift()) {
      const running = Promise.resolve(busy.get(fault.target)).then(() => run(fault));
      busy.set(fault.target, running);
      await running;
      await sleep(fault.delayAfterMs);
    }
  };
  await Promise.all(Array.from({ length: concurrentFaultCount }, lane));
  return counts;
}
