import { runResponsiveAgents } from './agents.ts';
import { checkWaitDeadlines } from './oracle/waits.ts';
import type { Random } from './random.ts';
import type { World } from './world.ts';

/** Bounds an exchange of wakes at one time on the clock. The rest of it continues after the next timer or step. */
const maxResponseRounds = 6;

/** Runs due timers and responsive agents until both are idle. */
export async function runUntilIdle(world: World, random: Random): Promise<void> {
  await world.system.runDueTimers();
  for (let round = 0; round < maxResponseRounds && (await runResponsiveAgents(world, random)); round++)
    await world.system.runDueTimers();
}

export async function checkTimers(world: World): Promise<void> {
  for (const evidence of await world.system.findUnarmedDeadlines()) world.oracle.report('deadline-has-timer', evidence);
  await checkWaitDeadlines(world);
}

/** Advances the clock by `durationMs`, stopping at each workflow's timer. */
export async function advanceClock(world: World, durationMs: number, random: Random): Promise<void> {
  const { system } = world;
  const endAtMs = system.nowMs + durationMs;
  world.log(`  the clock advances ${durationMs / 1_000} s`);
  world.hasWritten = true;
  await runUntilIdle(world, random);
  for (let stopCount = 0; system.nowMs < endAtMs; stopCount++) {
    if (stopCount === 1_000) throw new Error(`Timers fired at more than 1,000 times within ${durationMs} ms.`);
    await system.setClock(Math.max(system.nowMs, Math.min(endAtMs, system.getNextTimerMs())));
    await runUntilIdle(world, random);
  }
}
