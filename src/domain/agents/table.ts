import type { Transaction } from '../../db/transaction.ts';
import type { Surface } from '../../protocol/surfaces.ts';
import type { TimerRule, Trigger } from '../../runtime/table.ts';
import { Table } from '../../runtime/table.ts';
import { defineSharedTimer } from '../../runtime/timers.ts';
import { findTrackedRow, updateRow } from '../../runtime/unit-of-work.ts';

export interface AgentRow {
  readonly id: number;
  readonly name: string;
  readonly role: string;
  /** The first is its default. */
  readonly projectIds: readonly number[];
  readonly webhookUrl: string | null;
  /** Where its new sessions are. A launched surface has a machine. */
  readonly surface: Surface;
  readonly machineId: number | null;
  /** Whether each item gets a session of its own. */
  readonly perItem: boolean;
  /** Whether its relay checks and merges the branch of each outcome. */
  readonly lands: boolean;
  /** Whether it is invited to the highest-priority runnable item whenever it is idle. */
  readonly takesWork: boolean;
  /** Since its last report. */
  readonly failedInvitationCount: number;
  readonly benchedUntilMs: number | null;
  /** Set while the owner has stopped it: the question that reminds them. */
  readonly stopQuestionId: number | null;
  /** The processes that hold a wake stream of this agent. */
  readonly streamHosts: readonly number[];
  readonly streamDroppedAtMs: number | null;
  readonly turnDay: number;
  readonly turns: number;
  readonly tokens: number;
  readonly dollars: number;
  /** The chain of its last wake, which its next message continues. */
  readonly chainId: string | null;
  readonly chainJoinedAtMs: number | null;
  /** When mail that is held may be dispatched, or the agent may be free for work. */
  readonly deadlineAtMs: number | null;
  /** When its workflow next wakes: no later than the deadline of any of its rows. */
  readonly wakesAtMs: number | null;
  readonly removedAtMs: number | null;
}

export type AgentEffect = { readonly type: 'agent-changed'; readonly agentId: number };

/** After any change to an agent or its rows, its mail is dispatched if nothing holds it. */
export function getAgentTrigger({ agentId }: { readonly agentId: number }): Trigger {
  const effect: AgentEffect = { type: 'agent-changed', agentId };
  return { phase: 'dispatch', key: `agent ${agentId}`, effect };
}

export function getLockedAgentRow(tx: Transaction, agentId: number): AgentRow {
  const agent = findTrackedRow(tx, agentTable, agentId);
  if (!agent) throw new Error(`Agent ${agentId} is not locked.`);
  return agent;
}

/** For a row whose deadline the workflow of its agent keeps. */
export function defineAgentTimer<Row extends { readonly deadlineAtMs: number | null }>(
  getAgentId: (row: Row) => number | null,
): TimerRule<Row> {
  const rule = defineSharedTimer<Row>(
    (row) => row.deadlineAtMs,
    async (tx, row) => {
      const agent = getLockedAgentRow(tx, getAgentId(row) ?? 0);
      return {
        workflow: { kind: 'agent', subject: agent.name, labels: { holder: agent.name } },
        wakesAtMs: agent.wakesAtMs,
        storeWakeTime: (wakesAtMs) => updateRow(tx, agentTable, agent, { wakesAtMs }),
      };
    },
  );
  // A change that keeps the deadline, such as an edit to an invited item, does not hold the agent's lock.
  return (tx, before, after) =>
    before && after && before.deadlineAtMs === after.deadlineAtMs && getAgentId(before) === getAgentId(after)
      ? undefined
      : rule(tx, before, after);
}

export const agentTable: Table<AgentRow> = new Table<AgentRow>({
  name: 'agents',
  immutable: ['name'],
  mutable: [
    'role',
    'projectIds',
    'webhookUrl',
    'surface',
    'machineId',
    'perItem',
    'lands',
    'takesWork',
    'failedInvitationCount',
    'benchedUntilMs',
    'stopQuestionId',
    'streamHosts',
    'streamDroppedAtMs',
    'turnDay',
    'turns',
    'tokens',
    'dollars',
    'chainId',
    'chainJoinedAtMs',
    'deadlineAtMs',
    'wakesAtMs',
    'removedAtMs',
  ],
  timers: [defineAgentTimer(({ id }) => id)],
  getTrigger: ({ id }) => getAgentTrigger({ agentId: id }),
});

export function updateAgent(tx: Transaction, agent: AgentRow, changes: Partial<AgentRow>): void {
  updateRow(tx, agentTable, agent, changes);
}

/** Lowers `agent.deadlineAtMs` to `atMs`. */
export function lowerAgentDeadline(tx: Transaction, agent: AgentRow, atMs: number): void {
  const isEarlier = agent.deadlineAtMs === null || atMs < agent.deadlineAtMs;
  if (isEarlier && agent.removedAtMs === null) updateAgent(tx, agent, { deadlineAtMs: atMs });
}
