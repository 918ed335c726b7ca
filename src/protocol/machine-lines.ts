import type { Surface } from './surfaces.ts';

export interface MachineView {
  name: string;
  connected: boolean;
  readings: { lanes: number; freeBytes: number; load: number; cores: number } | null;
  lanesUsed: number;
  surfaces: {
    surface: Surface;
    agents: string[];
    unsandboxedAgents: string[];
    obstacle: { reason: 'unreachable' | 'disabled' | 'plan-exhausted' | 'no-lane'; text: string } | null;
    disabledFor: string | null;
    meters: { name: string; usedPercent: number; resetsAt: string | null }[];
  }[];
}

function formatCapacity({ connected, readings, lanesUsed, surfaces }: MachineView): string {
  if (!readings) return 'capacity unreported; run `watchbill relay` there';
  const { lanes, freeBytes, load, cores } = readings;
  const isFull = surfaces.some(({ obstacle }) => obstacle?.reason === 'no-lane');
  const parts = [
    `lanes ${lanesUsed}/${lanes}`,
    `free ${(freeBytes / 1e9).toFixed(1)} GB`,
    `load ${load.toFixed(1)} on ${cores} cores`,
  ];
  return [...(connected ? parts : ['relay away', parts[0]]), ...(isFull ? ['AT CAP, launches queue'] : [])].join(' · ');
}

/**
 * Shared by `machine list` and the fleet report. `formatServedModels` lists the models that the given agents' sessions
 * use.
 */
export function formatMachineLines(
  machine: MachineView,
  formatServedModels?: (agents: readonly string[]) => string,
): string[] {
  return [
    `${machine.name}: ${formatCapacity(machine)}`,
    ...machine.surfaces.flatMap(({ surface, agents, unsandboxedAgents, obstacle, meters }) => [
      `  ${surface} (${agents.slice(0, 8).join(', ') || 'no agents'}${agents.length > 8 ? ', …' : ''}): ${obstacle?.text ?? 'can launch'}`,
      ...(unsandboxedAgents.length > 0
        ? [`    NO SANDBOX: ${unsandboxedAgents.slice(0, 8).join(', ')}${unsandboxedAgents.length > 8 ? ', …' : ''}`]
        : []),
      ...[formatServedModels?.(agents)].flatMap((serving) => (serving ? `    in use: ${serving}` : [])),
      ...meters.map(
        ({ name, usedPercent, resetsAt }) =>
          `    ${name}: ${Math.max(0, Math.round(100 - usedPercent))}% left${resetsAt ? `, resets ${resetsAt.slice(0, 16)}Z` : ''}`,
      ),
    ]),
  ];
}
