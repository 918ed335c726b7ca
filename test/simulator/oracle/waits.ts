import type { World } from '../world.ts';

async function listWaits(world: World) {
  return (await world.owner.waits.list({})).waits;
}

export async function checkWaitDeadlines(world: World): Promise<void> {
  for (const wait of await listWaits(world))
    if (!(Date.parse(wait.deadline) >= world.system.nowMs))
      world.oracle.report('no-overdue-wait', JSON.stringify(wait));
}

/** `activeRefs` are the backlog items and live claims, whose waits may be on someone other than the owner. */
export async function checkRemainingWaits(world: World, activeRefs: readonly string[]): Promise<void> {
  for (const wait of await listWaits(world)) {
    const isAboutActiveItem = ['item', 'claim', 'invitation'].includes(wait.kind) && activeRefs.includes(wait.id);
    if (wait.nextActor !== 'owner' && !isAboutActiveItem) world.oracle.report('only-owner-waits', JSON.stringify(wait));
  }
}
