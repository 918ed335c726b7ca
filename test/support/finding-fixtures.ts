import { expect } from 'vitest';
import type { FindingKind } from '../../src/domain/obligations/kinds.ts';
import { type Fleet, minute, pollOptions, type useFleet } from './fleet.ts';
import { startGitHub } from './github.ts';
import { addMachine, type TestMachine } from './machine.ts';
import { startReceiver } from './web.ts';

export interface World {
  readonly fleet: Fleet;
  readonly box: TestMachine;
  readonly github: Awaited<ReturnType<typeof startGitHub>>;
}

export async function startWorld(start: ReturnType<typeof useFleet>, policy = {}): Promise<World> {
  const github = await startGitHub();
  const fleet = await start({ github: github.settings, policy });
  return { fleet, github, box: await addMachine(fleet, 100) };
}

export async function actionable({ fleet }: Pick<World, 'fleet'>, input = {}) {
  return (await fleet.owner.report.get({ all: true, ...input })).findings.filter((finding) => finding.actionable);
}

/** A fixture's result. `afterRemedy` performs the external action that the remedy needs to clear the finding. */
interface Planted {
  afterRemedy?(): Promise<unknown>;
}

export async function holder({ fleet }: World, name: string) {
  const agent = await fleet.agent(name);
  return { ...agent, held: await agent.claim(await fleet.item(name)) };
}

export async function launchedHolder({ fleet, box }: World, name: string) {
  const agent = await box.agent(name);
  const ref = await fleet.item(name, { assign: name });
  const turn = await agent.begin();
  await turn.api.items.claim({ ref });
  return turn;
}

async function landing(world: World, name: string, fields: object) {
  const agent = await holder(world, name);
  const number = Number(agent.held.ref.slice(3));
  world.github.set(number, fields);
  await agent.api.items.land({ ...agent.held, pullRequest: world.github.url(number) });
  return { agent, number };
}

/** Each fixture causes one finding, using agents whose names begin with `name`, within `foundWithinMs`. */
export const findingFixtures = {
  async 'idle-holder'(world, name) {
    const agent = await holder(world, name);
    return { afterRemedy: () => agent.ack().then(() => agent.api.items.note({ ...agent.held, text: 'back at it' })) };
  },
  async 'process-gone'(world, name) {
    await (await launchedHolder(world, name)).finish({ exitCode: null });
  },
  async 'vendor-stop'(world, name) {
    await (await launchedHolder(world, name)).finish({
      exitCode: 1,
      stop: { kind: 'credentials', message: 'bad key' },
    });
  },
  async 'permission-denied'(world, name) {
    const turn = await launchedHolder(world, name);
    await turn.api.sessions.park({ reason: 'permission' });
    await turn.finish({ denials: [{ tool: 'Edit', grant: 'edit' }] });
  },
  async 'unregistered-launch'({ fleet, box }, name) {
    const agent = await box.agent(name);
    await fleet.owner.messages.send({ to: name, text: 'go' });
    await (await agent.begin({ registers: false })).finish({ exitCode: 127, lines: ['not found'] });
  },
  async 'abandoned-launch'({ fleet, box }, name) {
    const agent = await box.agent(name);
    await fleet.owner.messages.send({ to: name, text: 'go' });
    await agent.turn({ exitCode: 139, lines: ['segmentation fault'] });
  },
  async undelivered({ fleet }, name) {
    await fleet.agent(name);
    await fleet.owner.messages.send({ to: name, text: 'hello' });
  },
  async 'operator-wait'({ fleet }, name) {
    await fleet.agent(name, { surface: 'codex-operator' });
    await fleet.owner.messages.send({ to: name, text: 'hello' });
  },
  async 'permission-prompt'({ fleet }, name) {
    const { api } = await fleet.agent(name, { surface: 'claude-operator' });
    await api.hooks.fire({
      harness: 'claude',
      nativeId: name,
      event: 'permission',
      mayInject: false,
      call: { name: 'Bash', summary: '' },
    });
  },
  async landing(world, name) {
    const { number } = await landing(world, name, {});
    return {
      afterRemedy: () =>
        Promise.resolve(world.github.set(number, { autoMergeRequest: {} })).then(() =>
          world.fleet.advanceClock(minute),
        ),
    };
  },
  async 'landed-unclosed'(world, name) {
    const { agent } = await landing(world, name, { state: 'MERGED' });
    await world.fleet.advanceClock(0);
    await agent.ack();
    await agent.api.sessions.park({ reason: 'nothing' });
  },
  async 'dead-wait'(world, name) {
    const [asker, answerer] = [await holder(world, name), await world.fleet.agent(`${name}-peer`)];
    await asker.api.messages.send({ to: answerer.name, text: 'Which schema?' });
    await asker.api.sessions.park({ reason: 'an answer' });
    await answerer.ack();
    await answerer.api.sessions.end();
    // The asker acknowledges the no-reply notification and parks again.
    await asker.ack();
    await asker.api.sessions.park({ reason: 'an answer' });
  },
  async 'circular-wait'(world, name) {
    const [a, b] = [await holder(world, name), await holder(world, `${name}-peer`)];
    await a.api.sessions.park({ reason: 'b', item: b.held.ref });
    await b.api.sessions.park({ reason: 'a', item: a.held.ref });
  },
  async unanswered({ fleet }, name) {
    await fleet.agent(name, { rooms: [name] });
    await fleet.owner.messages.post({ room: name, text: 'anyone?' });
  },
  async 'overdue-work'({ fleet }, name) {
    await fleet.owner.projects.create({ name: `${name}'s $HOME` });
    await fleet.item(name, { project: `${name}'s $HOME` });
  },
  async 'awaiting-seat'({ fleet }, name) {
    await fleet.owner.projects.create({ name });
    await (await fleet.agent(name, { projects: [name] })).api.messages.send({ to: 'steering', text: 'All done.' });
  },
  async 'budget-spent'({ fleet }, name) {
    await fleet.owner.projects.create({ name });
    await fleet.owner.policy.set({ project: name, values: { 'budget.agentTurnsPerDay': 0 } });
    await fleet.agent(name, { projects: [name] });
    await fleet.owner.messages.send({ project: name, to: name, text: 'hello' });
  },
  async 'dead-letter'({ fleet }, name) {
    const receiver = await startReceiver((_, index) => ({ status: index === 0 ? 404 : 200 }));
    await fleet.owner.projects.create({ name });
    const { id } = await fleet.owner.channels.add({ project: name, kind: 'webhook', url: receiver.url });
    await fleet.owner.notices.create({ project: name, text: 'hello' });
    await expect
      .poll(
        async () => (await fleet.owner.channels.list()).channels.find((one) => one.id === id)?.deadLetters,
        pollOptions,
      )
      .toBe(1);
  },
} satisfies Partial<Record<FindingKind, (world: World, name: string) => Promise<Planted | undefined>>>;

export const foundWithinMs = 21 * minute;
