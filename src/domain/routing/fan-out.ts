import { limitRecipients } from '../elections/lineup.ts';
import type { Routing } from './rules.ts';

const namesShownMax = 5;

/** Truncates `asked` and `lineup` to `agentCountMax` agents, and records in `notWoken` those removed from `asked`. */
export function limitFanOut<Plan extends Routing>(plan: Plan, agentCountMax: number): Plan {
  const lineup = plan.lineup.slice(0, agentCountMax);
  const asked = limitRecipients(plan.asked, agentCountMax);
  if (asked.length === plan.asked.length) return { ...plan, lineup };

  const notWoken = plan.asked.filter((agent) => !asked.includes(agent)).map(({ name }) => name);
  const remainder = notWoken.length > namesShownMax ? ` and ${notWoken.length - namesShownMax} more` : '';
  const names = `${notWoken.slice(0, namesShownMax).join(', ')}${remainder}`;
  const reason = `${plan.reason}; routing.agentsPerMessage is ${agentCountMax}, so it does not wake ${names}`;
  return { ...plan, lineup, asked, notWoken, reason };
}
