import { createAgent, finishTurn, joinRooms, synchronizeRelay } from '../agents.ts';
import { advanceClock } from '../clock.ts';
import { type Agent, hourMs, machineName, minuteMs, type ProjectName, secondMs } from '../fleet.ts';
import { checkPausedMail } from '../oracle/final-checks.ts';
import type { Random } from '../random.ts';
import type { World } from '../world.ts';
import { type Actions, defineAction, defineExclusiveAction } from './action.ts';

const listLaunchedAgents = ({ fleet }: World): Agent[] =>
  fleet.agents.filter(({ transport }) => transport === 'launched');

export async function restartRelay(world: World, random: Random): Promise<void> {
  if (world.fleet.relayState !== 'down') return;
  world.log('  the relay starts');
  world.fleet.relayState = 'up';
  await synchronizeRelay(world, random);
  for (const agent of listLaunchedAgents(world)) await world.connectAgent(agent);
}

export async function resumeProject(world: World, project: ProjectName): Promise<void> {
  if (!world.isConcurrent) await checkPausedMail(world, project);
  await world.owner.projects.resume({ project });
}

export async function removeAgent(world: World, agent: Agent): Promise<void> {
  await world.owner.agents.remove({ name: agent.name });
  world.system.closeStream(agent.token);
  world.fleet.agents = world.fleet.agents.filter(({ name }) => name !== agent.name);
}

async function reopenStreams(world: World): Promise<void> {
  for (const agent of world.fleet.agents) if (agent.isOnline) await world.connectAgent(agent);
}

export const clockActions: Actions = {
  advanceSeconds: defineExclusiveAction(2, ({ world, random }) =>
    advanceClock(world, random.pickOne([2, 10, 100]) * secondMs, random),
  ),
  advanceMinutes: defineExclusiveAction(3, ({ world, random }) =>
    advanceClock(world, random.pickOne([6, 12, 30]) * minuteMs, random),
  ),
  advanceHours: defineExclusiveAction(1.2, ({ world, random }) =>
    advanceClock(world, random.pickOne([2.5, 4.5, 7]) * hourMs, random),
  ),
};

export const agentActions: Actions = {
  disconnectAgent: defineExclusiveAction(1.5, async ({ world, agent }) => {
    if (agent.transport !== 'launched') await world.disconnectAgent(agent);
  }),
  reconnectAgent: defineExclusiveAction(1.5, ({ world, random }) => {
    const agent = random.pickOne(world.fleet.agents.filter(({ isOnline }) => !isOnline));
    world.log(`  ${agent.name} reconnects`);
    return world.connectAgent(agent);
  }),
  removeAgent: defineAction(
    0.7,
    async ({ world, agent }) => world.fleet.agents.length > 1 && removeAgent(world, agent),
  ),
  addAgent: defineExclusiveAction(0.4, async ({ world, random, agent }) => {
    const specification = { ...agent, name: `extra${random.nextInteger(100)}` };
    await createAgent(world, specification);
    for (const added of world.fleet.agents.slice(-1)) await world.connectAgent(added);
    await joinRooms(world, specification);
  }),
  moveAgent: defineAction(1, async ({ world, random, owner, agent }) => {
    const projects = random.pickOne<ProjectName[]>([['default'], ['second'], ['default', 'second']]);
    await owner.agents.update({ name: agent.name, projects });
    agent.projects = projects;
    world.log(`  ${agent.name} is now in ${projects}`);
  }),
  stopAgent: defineAction(1, ({ owner, agent }) => {
    agent.wasStopped = true;
    return owner.agents.stop({ name: agent.name });
  }),
  resumeAgent: defineAction(1.5, ({ random, owner, agent }) =>
    owner.agents.resume({ name: agent.name, keepsOwnerStop: random.nextBoolean(0.2) }),
  ),
};

export const limitActions: Actions = {
  pauseProject: defineAction(1.5, ({ owner, project }) => owner.projects.pause({ project })),
  resumeProject: defineAction(1.5, ({ world, project }) => resumeProject(world, project)),
  setBudget: defineAction(2, ({ random, owner, project }) => {
    const key = random.pickOne(['budget.agentTurnsPerDay', 'budget.projectTurnsPerDay']);
    return owner.policy.set({ project, values: { [key]: random.pickOne([1, 1, 3, 8, null]) } });
  }),
  simulateDowntime: defineExclusiveAction(0.7, async ({ world, random }) => {
    const durationMs = random.pickOne([2 * minuteMs, hourMs, 8 * hourMs]);
    world.log(`  the server is down for ${durationMs / secondMs} s`);
    world.hasWritten = true;
    await world.system.simulateDowntime(durationMs);
    await reopenStreams(world);
  }),
};

export const machineActions: Actions = {
  createLaunch: defineAction(2, ({ world, random, owner }) => {
    const { name, projects } = random.pickOne(listLaunchedAgents(world));
    return owner.launches.create({ project: projects[0], agent: name, text: world.createText('.') });
  }),
  cancelLaunch: defineAction(2, async ({ random, owner, project }) => {
    const { id } = random.pickOne((await owner.launches.list({ project })).launches);
    return owner.launches.cancel({ project, id });
  }),
  synchronizeRelay: defineAction(2, ({ world, random }) => {
    world.fleet.laneCount = random.pickOne([1, 2, 2, 4]);
    return synchronizeRelay(world, random);
  }),
  finishTurn: defineAction(1.5, ({ world, random }) =>
    finishTurn(world, random.pickOne(world.fleet.turns), {
      ending: random.pickOne(['exited', 'capped', 'interrupted']),
    }),
  ),
  stopRelay: defineExclusiveAction(1, async ({ world, random }) => {
    if (world.fleet.relayState !== 'up') return;
    world.fleet.relayState = random.pickOne(['down', 'down', 'destroyed']);
    world.fleet.turns = [];
    world.log(`  the relay is ${world.fleet.relayState}`);
    for (const agent of listLaunchedAgents(world)) await world.disconnectAgent(agent);
  }),
  restartRelay: defineExclusiveAction(2, ({ world, random }) => restartRelay(world, random)),
  changeHarness: defineAction(0.7, ({ world, random, owner }) => {
    const { name } = random.pickOne(listLaunchedAgents(world));
    return owner.agents.update({
      name,
      machine: machineName,
      surface: random.pickOne(['claude-cli', 'codex-cli', 'acp', 'exec']),
    });
  }),
  setSurface: defineAction(0.6, ({ random, owner }) =>
    owner.machines.setSurface({
      machine: machineName,
      surface: 'claude-cli',
      disabledFor: random.pickOne(['Maintenance.', null]),
    }),
  ),
};

/** The scenario generator places these itself, since a restore costs as much as a whole run. */
export const backupActions: Actions = {
  createBackup: defineExclusiveAction(0, async ({ world }) => {
    const { fleet, oracle } = world;
    world.backup = { lines: await world.system.createBackup(), ...structuredClone({ fleet, ledger: oracle.ledger }) };
  }),
  restoreBackup: defineExclusiveAction(0, async ({ world }) => {
    if (!world.backup) return;
    // The oracle learns the notice ids that were issued after the backup.
    await world.owner.notices.list({ limit: 1_000 });
    await world.system.restoreBackup(world.backup.lines);
    world.fleet = world.backup.fleet;
    world.oracle.ledger = world.backup.ledger;
    world.backup = undefined;
    world.hasWritten = true;
    await reopenStreams(world);
  }),
};
