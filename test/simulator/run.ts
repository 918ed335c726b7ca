import { removeAgent, restartRelay, resumeProject } from './actions/faults.ts';
import { tokenCapKeys } from './actions/launched-turns.ts';
import { createAgent, finishTurn, fireHook, ignoreRefusal, synchronizeRelay } from './agents.ts';
import { advanceClock, checkTimers, runUntilIdle } from './clock.ts';
import type { Environment } from './environment.ts';
import { basePolicy, hourMs, machineName, projectNames, roomNames } from './fleet.ts';
import { checkFinalState, checkOrphanObligations } from './oracle/final-checks.ts';
import type { Invariant, Violation } from './oracle/oracle.ts';
import { Random } from './random.ts';
import { actions, type Scenario, type Step } from './scenario.ts';
import { World } from './world.ts';

export interface RunResult {
  readonly stepCount: number;
  readonly operations: readonly string[];
  readonly violations: readonly Violation[];
  readonly trace: readonly string[];
}

/** Runs a scenario on an empty database. With `stopAt`, the run ends at the step that violates that invariant. */
export async function runScenario(
  environment: Environment,
  scenario: Scenario,
  stopAt?: Invariant,
): Promise<RunResult> {
  await environment.system.reset(scenario.seed);
  const world = new World(environment, scenario.seed);
  environment.peer = world;
  const { violations } = world.oracle;
  const isStopped = (): boolean => violations.some(({ invariant }) => invariant === stopAt);
  const random = new Random(scenario.seed);
  let stepCount = 0;
  try {
    await setUpFleet(world, scenario, random);
    for (const step of scenario.steps) {
      if (isStopped()) break;
      world.log(`step ${++stepCount}: ${step.actionNames.join(' || ')}`);
      await runStep(world, step);
    }
    if (!isStopped()) await runFinalPhase(world, random);
    if (!isStopped() && scenario.hasTeardown) await tearDownFleet(world, random);
  } catch (error) {
    world.oracle.report('no-internal-error', `The run was aborted by ${error instanceof Error ? error.stack : error}`);
  }
  world.log(`end, after ${world.system.timerStepCount} timer steps`);
  await environment.system.waitForTasks();
  environment.peer = undefined;
  return { stepCount, operations: [...world.succeededOperations], violations, trace: world.trace };
}

async function setUpFleet(world: World, { agents }: Scenario, random: Random): Promise<void> {
  const { owner, fleet } = world;
  await owner.projects.create({ name: 'second' });
  for (const project of projectNames) await owner.policy.set({ project, values: basePolicy });
  await owner.channels.add({ kind: 'webhook', url: `${world.url}/channel` });
  fleet.machineToken = (await owner.machines.add({ name: machineName })).token;
  await synchronizeRelay(world, random);
  for (const specification of agents) await createAgent(world, specification);
  for (const project of projectNames) {
    const members = agents.filter(({ projects }) => projects.includes(project)).map(({ name }) => name);
    await owner.rooms.create({ project, name: roomNames[project], agents: members });
  }
  world.trace.length = 0;
  for (const specification of agents) world.log(`agent ${JSON.stringify(specification)}`);
  await world.system.runDueTimers();
}

async function runStep(world: World, { actionNames, seed, isLosingReplies }: Step): Promise<void> {
  const runAction = async (name: string): Promise<unknown> => {
    const random = new Random(seed);
    const agent = random.pickOne(world.fleet.agents);
    const project = random.pickOne(agent.projects);
    return actions[name]?.run({
      world,
      random,
      owner: world.owner,
      agent,
      client: world.getAgentClient(agent),
      project,
    });
  };
  await world.system.setClock(world.system.nowMs + 1);
  Object.assign(world, { isLosingReplies, isConcurrent: actionNames.length > 1, hasWritten: false });
  // allSettled, so that no action is still running when a failure aborts the run.
  const results = await Promise.allSettled(actionNames.map((name) => ignoreRefusal(runAction(name))));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  Object.assign(world, { isLosingReplies: false, isConcurrent: false });
  if (!world.hasWritten) return;
  await runUntilIdle(world, new Random(seed + 1));
  await checkTimers(world);
}

/** Ends every fault except the loss of a machine, and runs the clock through every deadline. */
async function runFinalPhase(world: World, random: Random): Promise<void> {
  const { owner, fleet } = world;
  world.log('faults stop');
  world.hasFaults = false;
  fleet.channelStatus = 200;
  fleet.pullRequestStates = { 1: 'MERGED', 2: 'MERGED' };
  for (const project of projectNames) {
    const keys = ['budget.agentTurnsPerDay', 'budget.projectTurnsPerDay', ...tokenCapKeys];
    const values = Object.fromEntries(keys.map((key) => [key, null]));
    await owner.policy.set({ project, values });
    await resumeProject(world, project);
  }
  for (const { name, wasStopped } of fleet.agents) if (wasStopped) await owner.agents.resume({ name });
  await owner.machines.setSurface({ machine: machineName, surface: 'claude-cli', disabledFor: null });
  await restartRelay(world, random);
  for (const turn of fleet.turns) await ignoreRefusal(finishTurn(world, turn, { ending: 'capped', exitCode: null }));
  for (const agent of fleet.agents) if (!agent.isOnline) await world.connectAgent(agent);
  for (const agent of fleet.agents.filter(({ transport }) => transport === 'operator'))
    for (const event of ['prompt', 'stop'] as const) await ignoreRefusal(fireHook(world, agent, event, random));

  // The sum exceeds a day, and the longest chain of timeouts in basePolicy.
  for (const hours of [1, 7, 8, 10]) {
    await ignoreRefusal(synchronizeRelay(world, random));
    await advanceClock(world, hours * hourMs, random);
    await checkTimers(world);
  }
  // A spent budget can have postponed mail by a day, and the report of its expiry then needs its own time to expire.
  const hasWaitingMail = async (): Promise<boolean> =>
    (await owner.waits.list({})).waits.some(({ kind }) => kind === 'request');
  for (let round = 0; round < 2 && (await hasWaitingMail()); round++)
    await advanceClock(world, (basePolicy['mail.expiryHours'] + 1) * hourMs, random);
  // Work that a late timer started needs the relay once more.
  await ignoreRefusal(synchronizeRelay(world, random));
  await advanceClock(world, hourMs / 2, random);
  await checkFinalState(world);
}

async function tearDownFleet(world: World, random: Random): Promise<void> {
  world.log('teardown');
  for (const agent of world.fleet.agents) await removeAgent(world, agent);
  for (const project of projectNames)
    for (const { ref } of (await world.owner.items.list({ project })).items)
      await world.owner.items.cancel({ project, ref });
  await advanceClock(world, (basePolicy['report.intervalMinutes'] / 60 + 1) * hourMs, random);
  await checkTimers(world);
  await checkOrphanObligations(world);
}
