import { stateGraphs } from './actor-models.ts';
import type { StateGraph } from './state-graph.ts';

export function renderStatesPage(): string {
  const sections = Object.entries(stateGraphs).map(
    ([name, graph]) => `## ${name}

[Source](../src/domain/${graph.directory}/state.ts)

\`\`\`mermaid
${renderDiagram(graph)}
\`\`\`
`,
  );
  return `# States

<!-- Written by \`npm run docs\` from src/domain/*/state.ts. -->

Each diagram is drawn by running the actor's transition function on sample events from its initial state. An arrow is
labelled with the events that cause it. Events that keep the status are not drawn, and an event that a status does not
allow is refused with \`conflict\`.

${sections.join('\n')}`;
}

function renderDiagram({ initialStatuses, steps }: StateGraph): string {
  // Mermaid does not allow a hyphen in a state's id.
  const toId = (status: string): string => status.replaceAll('-', '_');
  const eventTypesByArrow = new Map<string, Set<string>>();
  const aliases = new Set<string>();
  for (const { before, eventType, outcome } of steps) {
    if (!('after' in outcome) || outcome.after.status === before.status) continue;
    const { status } = outcome.after;
    if (status !== toId(status)) aliases.add(`state "${status}" as ${toId(status)}`);
    eventTypesByArrow.getOrInsert(`${toId(before.status)} --> ${toId(status)}`, new Set()).add(eventType);
  }
  return [
    'stateDiagram-v2',
    ...aliases,
    ...initialStatuses.map((status) => `[*] --> ${toId(status)}`),
    ...eventTypesByArrow.entries().map(([arrow, eventTypes]) => `${arrow}: ${[...eventTypes].join(', ')}`),
  ].join('\n  ');
}
