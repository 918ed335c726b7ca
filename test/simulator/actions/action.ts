import type { Agent, ProjectName } from '../fleet.ts';
import type { Random } from '../random.ts';
import type { Api } from '../system.ts';
import type { World } from '../world.ts';

/** The actions of a concurrent step get equal contexts, so that they tend to address the same entities. */
export interface ActionContext {
  readonly world: World;
  readonly random: Random;
  readonly owner: Api;
  readonly agent: Agent;
  /** Calls as `agent`. */
  readonly client: Api;
  /** One of the projects of `agent`. */
  readonly project: ProjectName;
}

export interface Action {
  readonly weight: number;
  /** It changes the clock or the connections, so it never runs beside another action. */
  readonly isExclusive?: boolean;
  run(context: ActionContext): Promise<unknown>;
}

export type Actions = Readonly<Record<string, Action>>;

export function defineAction(weight: number, run: Action['run']): Action {
  return { weight, run };
}

export function defineExclusiveAction(weight: number, run: Action['run']): Action {
  return { weight, run, isExclusive: true };
}

export function pickItem({ world, random, project }: ActionContext): { ref: string; project: ProjectName } {
  return random.pickRecent(world.fleet.items.filter((item) => item.project === project));
}

/** Picks one of the entries, and returns it with its agent and a client for that agent. */
export function pickWithAgent<Entry extends { agentName: string }>(
  { world, random }: ActionContext,
  entries: readonly Entry[],
): Entry & { agent: Agent; client: Api } {
  const entry = random.pickRecent(entries);
  const agent = random.pickOne(world.fleet.agents.filter(({ name }) => name === entry.agentName));
  return { ...entry, agent, client: world.getAgentClient(agent) };
}
