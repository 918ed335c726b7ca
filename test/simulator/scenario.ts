import type { Actions } from './actions/action.ts';
import { agentActions, backupActions, clockActions, limitActions, machineActions } from './actions/faults.ts';
import { approvalActions, usageActions } from './actions/launched-turns.ts';
import { mailActions, roomActions, sessionActions, turnActions } from './actions/mail.ts';
import { readActions } from './actions/reads.ts';
import { itemActions, landingActions, noticeActions, supervisionActions } from './actions/work.ts';
import { type AgentSpecification, behaviors, type ProjectName, transports } from './fleet.ts';
import { Random } from './random.ts';

/** A step names no entity. It picks them from the fleet with `seed`, so it stays valid when others are removed. */
export interface Step {
  /** Several actions run concurrently. */
  readonly actionNames: readonly string[];
  readonly seed: number;
  readonly isLosingReplies: boolean;
}

export interface Scenario {
  readonly seed: number;
  readonly agents: readonly AgentSpecification[];
  readonly steps: readonly Step[];
  /** Whether the run ends by finishing every item and removing every agent. */
  readonly hasTeardown: boolean;
}

const stepCount = 60;
const commonGroups = [clockActions, turnActions, readActions];
const optionalGroups = [
  roomActions,
  mailActions,
  sessionActions,
  agentActions,
  limitActions,
  machineActions,
  noticeActions,
  supervisionActions,
  itemActions,
  approvalActions,
  usageActions,
];
const launchingGroups = [machineActions, approvalActions, usageActions];

export const actions: Actions = Object.assign({}, ...commonGroups, ...optionalGroups, landingActions, backupActions);

/** Each scenario enables a subset of the actions (swarm testing), which reaches deeper states than a uniform mix. */
export function generateScenario(seed: number): Scenario {
  const random = new Random(seed);
  const groups = optionalGroups.filter((group) =>
    random.nextBoolean(group === itemActions ? 0.65 : group === approvalActions || group === usageActions ? 0.35 : 0.5),
  );
  if (!groups.includes(itemActions) && !groups.includes(roomActions) && !groups.includes(mailActions))
    groups.push(mailActions);
  if (groups.includes(itemActions) && random.nextBoolean(0.4)) groups.push(landingActions);
  const enabled = [...commonGroups, ...groups].flatMap((group) =>
    Object.entries(group).map(([name, { weight, isExclusive }]) => ({
      name,
      group,
      isExclusive,
      weight: weight * random.pickOne([0.3, 1, 1, 2]),
    })),
  );

  const steps = Array.from({ length: stepCount }, (): Step => {
    const first = random.pickWeighted(enabled);
    const actionNames = [first.name];
    if (!first.isExclusive && random.nextBoolean(0.15)) {
      const isSameGroup = random.nextBoolean(0.7);
      const others = enabled.filter(
        ({ isExclusive, group }) => !isExclusive && (!isSameGroup || group === first.group),
      );
      actionNames.push(random.pickWeighted(others).name);
    }
    return { actionNames, seed: random.nextInteger(), isLosingReplies: random.nextBoolean(0.05) };
  });
  if (random.nextBoolean(0.04)) {
    const backupIndex = 10 + random.nextInteger(25);
    steps.splice(backupIndex, 0, { actionNames: ['createBackup'], seed, isLosingReplies: false });
    steps.splice(backupIndex + 2 + random.nextInteger(12), 0, {
      actionNames: ['restoreBackup'],
      seed,
      isLosingReplies: false,
    });
  }

  const launchedCount = Math.ceil(launchingGroups.filter((group) => groups.includes(group)).length / 2);
  const agents = ['ada', 'bob', 'cyd', 'dee'].slice(0, 2 + random.nextInteger(3)).map((name, index) => {
    const perItem = random.nextBoolean();
    return {
      name,
      transport: index < launchedCount ? 'launched' : random.pickOne(['stream', ...transports]),
      behavior: random.pickOne(behaviors),
      takesWork: random.nextBoolean(0.35),
      perItem,
      lands: perItem && random.nextBoolean(0.7),
      projects: random.pickOne<ProjectName[]>([['default'], ['default'], ['default', 'second']]),
    } satisfies AgentSpecification;
  });
  return { seed, agents, steps, hasTeardown: random.nextBoolean(0.3) };
}
