import type { EffectHandlers } from '../../runtime/actor.ts';
import { dispatchMail } from '../requests/dispatch.ts';
import { listWorkBlockers, lockAgent } from './lock.ts';
import type { AgentEffect } from './table.ts';
import { lowerAgentDeadline } from './table.ts';

export const agentHandlers: EffectHandlers<AgentEffect> = {
  async 'agent-changed'(tx, { agentId }) {
    const agent = await lockAgent(tx, agentId);
    await dispatchMail(tx, agent);
    // Work is assigned by the agent's workflow, which keeps the board's lock off the path of every turn.
    const blockers = new Set(listWorkBlockers(agent));
    if (agent.loaded.workBlockers.some((blocker) => !blockers.has(blocker))) lowerAgentDeadline(tx, agent, tx.nowMs);
    agent.loaded.workBlockers = [...blockers];
  },
};
