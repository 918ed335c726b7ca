import { toIsoTimestamp } from '../../common/time.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { MachineView } from '../../protocol/machine-lines.ts';
import type { Surface } from '../../protocol/surfaces.ts';
import { findLaunchBlocker, type Obstacle } from './eligibility.ts';
import { listIdleSessions } from './lanes.ts';
import { createEmptyPlan, listMachines, listPlans, listRunners, type Machine, type Plan } from './queries.ts';
import { getSandboxModes } from './sandbox.ts';

type ObstacleSummary = Pick<Obstacle, 'reason' | 'text'> | null;

/** A relay sends a heartbeat every minute. */
const heartbeatTimeoutMs = 150_000;

/** Describes every machine and its launch obstacles, in five queries. */
export async function describeMachines(
  tx: Transaction,
): Promise<{ machines: MachineView[]; obstacleFor(agentId: number): ObstacleSummary }> {
  const [machines, plans, runners, idleSessions] = await Promise.all([
    listMachines(tx),
    listPlans(tx),
    listRunners(tx),
    listIdleSessions(tx),
  ]);
  const sandboxModes = await getSandboxModes(
    tx,
    runners.map(({ id }) => id),
  );
  const getPlan = ({ id }: Machine, surface: Surface): Plan =>
    plans.find((plan) => plan.machineId === id && plan.surface === surface) ?? createEmptyPlan(id, surface);
  const findObstacle = (machine: Machine, surface: Surface, connected: boolean): ObstacleSummary => {
    const spareLanes = idleSessions.filter(({ machineId }) => machineId === machine.id).length;
    const obstacle = findLaunchBlocker({ machine, plan: getPlan(machine, surface), connected, spareLanes }, tx.nowMs);
    return obstacle ? { reason: obstacle.reason, text: obstacle.text } : null;
  };

  const describeMachine = (machine: Machine): MachineView => {
    const machineRunners = runners.filter(({ machineId }) => machineId === machine.id);
    const disabledPlans = plans.filter(
      ({ machineId, disabledFor }) => machineId === machine.id && disabledFor !== null,
    );
    const surfaces = [...new Set([...machineRunners, ...disabledPlans].map(({ surface }) => surface))]
      .sort()
      .map((surface) => {
        const agents = machineRunners.filter((agent) => agent.surface === surface);
        const { disabledFor, meters } = getPlan(machine, surface);
        return {
          surface,
          agents: agents.map(({ name }) => name),
          unsandboxedAgents: agents.filter(({ id }) => sandboxModes.get(id) === 'off').map(({ name }) => name),
          obstacle: findObstacle(
            machine,
            surface,
            agents.some(({ connected }) => connected),
          ),
          disabledFor,
          meters: meters.map(({ name, usedPercent, resetsAtMs }) => ({
            name,
            usedPercent,
            resetsAt: toIsoTimestamp(resetsAtMs),
          })),
        };
      });
    const connected =
      machineRunners.length > 0
        ? machineRunners.some((agent) => agent.connected)
        : tx.nowMs - (machine.seenAtMs ?? 0) < heartbeatTimeoutMs;
    return { name: machine.name, connected, readings: machine.readings, lanesUsed: machine.lanesUsed, surfaces };
  };

  return {
    machines: machines.map(describeMachine),
    obstacleFor(agentId) {
      const agent = runners.find(({ id }) => id === agentId);
      const machine = machines.find(({ id }) => id === agent?.machineId);
      return agent && machine ? findObstacle(machine, agent.surface, agent.connected) : null;
    },
  };
}
