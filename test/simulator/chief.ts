import type { Random } from './random.ts';
import type { Api } from './system.ts';

type DecisionAction = Parameters<Api['chief']['decide']>[0]['decisions'][number]['action'];

interface Decision {
  obligation: number;
  action: DecisionAction;
  note: string;
  agent: string | null;
  session: string | null;
  minutes: number | null;
}

interface PromptData {
  run: number;
  obligations: { id: number; allowed: DecisionAction[] }[];
  agents?: { name: string }[];
  sessions?: { id: string }[];
}

/** Decides a run as a model or an agent would, from the JSON line of its prompt. Without faults it escalates. */
export function chooseDecisions(
  promptData: string,
  random: Random,
  hasFaults: boolean,
): { run: number; decisions: Decision[] } {
  const { run, obligations, agents = [], sessions = [] }: PromptData = JSON.parse(promptData);
  const decisions = obligations.map(({ id, allowed }): Decision => {
    const action = !hasFaults && allowed.includes('escalate') ? 'escalate' : random.pickOne(allowed);
    return {
      obligation: id,
      action,
      note: `Decision on obligation ${id}.`,
      agent: action === 'assign' && agents.length > 0 ? random.pickOne(agents).name : null,
      session: action === 'adopt' && sessions.length > 0 ? random.pickOne(sessions).id : null,
      minutes: action === 'defer' ? 240 : null,
    };
  });
  return { run, decisions };
}
