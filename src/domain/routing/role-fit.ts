import { foldCase } from './name-matching.ts';
import type { RouteRequest } from './router.ts';
import { extractTerms } from './terms.ts';

export interface RoleFit {
  readonly agent: string;
  /** Each matching word contributes 1 divided by the number of agents that match it. */
  readonly score: number;
  /** The message's words that also occur in the agent's name or role. */
  readonly words: readonly string[];
}

/** The agents whose name or role shares a word with the message, best fit first. */
export function rankByRole(agents: RouteRequest['agents'], terms: ReadonlyMap<string, string>): RoleFit[] {
  if (terms.size === 0) return [];
  const agentCountsByStem = new Map<string, number>();
  const matches = agents.map(({ name, role }) => {
    const stems = [...extractTerms(foldCase(`${name} ${role}`)).keys()].filter((stem) => terms.has(stem));
    for (const stem of stems) agentCountsByStem.set(stem, (agentCountsByStem.get(stem) ?? 0) + 1);
    return { agent: name, stems };
  });

  const fits: RoleFit[] = [];
  for (const { agent, stems } of matches) {
    const distinctiveStems = stems.filter((stem) => agentCountsByStem.get(stem) !== agents.length);
    const score = distinctiveStems.reduce((sum, stem) => sum + 1 / (agentCountsByStem.get(stem) ?? 1), 0);
    if (score > 0) fits.push({ agent, score, words: distinctiveStems.map((stem) => terms.get(stem) ?? stem) });
  }
  return fits.sort((a, b) => b.score - a.score);
}
