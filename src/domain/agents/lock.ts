import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { withLockOrder } from '../../runtime/locks.ts';
import type { Identified, Table } from '../../runtime/table.ts';
import { trackRow } from '../../runtime/unit-of-work.ts';
import type { MailRequest } from '../requests/state.ts';
import { requestTable } from '../requests/table.ts';
import type { Session } from '../sessions/state.ts';
import { sessionTable } from '../sessions/table.ts';
import type { Turn } from '../turns/state.ts';
import { turnTable } from '../turns/table.ts';
import type { Attempt } from '../turns/wake-attempts.ts';
import type { AgentRow } from './table.ts';
import { agentTable } from './table.ts';

/** An agent that this transaction has locked, with its open rows. */
export interface Agent extends AgentRow {
  readonly sessions: readonly Session[];
  readonly openTurns: readonly Turn[];
  /** Oldest first. Of a long queue only the first are here; see `loadRequests`. */
  readonly requests: readonly MailRequest[];
  /** The same rows, with those that have closed in this transaction. */
  readonly loaded: {
    readonly sessions: Session[];
    readonly turns: Turn[];
    readonly requests: Set<MailRequest>;
    hasUnloadedRequests: boolean;
    /** What kept it from new work when it was locked. */
    workBlockers: readonly string[];
  };
}

type JsonRows = Record<string, unknown>[] | null;

/** Each open request of the agent `a`, with its position among those of its queue. */
export const rankedRequests: Fragment = new Fragment(`
  select *, case when status = 'queued' then row_number() over queue else 0 end as position
  from watchbill.requests where agent_id = a.id and deadline_at is not null
  window queue as (partition by status, project_id, session_id, is_quiet order by sequence)`);

function getLockedAgents(tx: Transaction): Map<number, Agent> {
  return tx.memo(getLockedAgents, () => new Map());
}

export async function lockAgents(tx: Transaction, ids: readonly number[]): Promise<Agent[]> {
  const locked = getLockedAgents(tx);
  const unlockedIds = [...new Set(ids)].filter((id) => !locked.has(id));
  if (unlockedIds.length > 0) {
    const [rows, children] = await Promise.all([
      withLockOrder(tx, 'agent', unlockedIds, () =>
        tx.all(sql<AgentRow>`
          select ${agentTable.columns} from watchbill.agents where id = any(${unlockedIds}) order by id for no key update`),
      ),
      // A statement of its own, whose snapshot is taken after the lock.
      tx.all(sql<{ id: number; sessions: JsonRows; turns: JsonRows; requests: JsonRows; queueLength: number | null }>`
        select a.id,
          (select json_agg(s) from watchbill.sessions s where agent_id = a.id and ended_at is null) as sessions,
          (select json_agg(t) from watchbill.turns t where agent_id = a.id and ended_at is null) as turns,
          r.requests, r.queue_length
        from unnest(${unlockedIds}::int[]) as a (id), lateral (
          select json_agg(r order by sequence) filter (where position <= 1) as requests, max(position) as queue_length
          from (${rankedRequests}) r
        ) r`),
    ]);
    const childrenById = new Map(children.map((child) => [child.id, child]));
    for (const row of rows) {
      const { sessions, turns, requests, queueLength } = childrenById.get(row.id) ?? {};
      locked.getOrInsertComputed(row.id, () =>
        trackAgent(tx, row, {
          sessions: trackJsonRows(tx, sessionTable, sessions),
          turns: trackJsonRows(tx, turnTable, turns).sort((a, b) => a.sentAtMs - b.sentAtMs),
          requests: new Set(trackJsonRows(tx, requestTable, requests)),
          hasUnloadedRequests: (queueLength ?? 0) > 1,
          workBlockers: [],
        }),
      );
    }
  }
  return ids.flatMap((id) => locked.get(id) ?? []);
}

export async function lockAgent(tx: Transaction, id: number): Promise<Agent> {
  const [agent] = await lockAgents(tx, [id]);
  if (!agent) throw new Error(`Agent ${id} has no row.`);
  return agent;
}

export function lockAgentOf(tx: Transaction, { agentId }: { readonly agentId: number }): Promise<Agent> {
  return lockAgent(tx, agentId);
}

function trackJsonRows<Row extends Identified>(tx: Transaction, table: Table<Row>, rows: JsonRows | undefined): Row[] {
  return (rows ?? []).map((json) => trackRow(tx, table, table.parseJson(json)));
}

const openRowGetters: PropertyDescriptorMap & ThisType<Agent> = {
  sessions: {
    get(this: Agent) {
      return this.loaded.sessions.filter(({ endedAtMs }) => endedAtMs === null);
    },
  },
  openTurns: {
    get(this: Agent) {
      return this.loaded.turns.filter(({ endedAtMs }) => endedAtMs === null);
    },
  },
  requests: {
    get(this: Agent) {
      return [...this.loaded.requests].filter(({ deadlineAtMs }) => deadlineAtMs !== null);
    },
  },
};
const agentPrototype: object = Object.defineProperties({}, openRowGetters);

function trackAgent(tx: Transaction, row: AgentRow, loaded: Agent['loaded']): Agent {
  const agent: Agent = Object.assign(Object.create(agentPrototype), row, { loaded });
  loaded.workBlockers = listWorkBlockers(agent);
  trackRow(tx, agentTable, agent);
  return agent;
}

/** A name for each thing that keeps the agent from new work, or an item's session from ending. */
export function listWorkBlockers(agent: Agent): string[] {
  if (!agent.takesWork && !agent.perItem) return ['takes no work'];
  const { openTurns, sessions } = agent;
  const isSilent = ({ id, wokenAtMs }: Session): boolean =>
    wokenAtMs !== null && !openTurns.some(({ sessionId }) => sessionId === id);
  return [
    `settings ${agent.takesWork} ${agent.projectIds} ${agent.benchedUntilMs}`,
    ...(getWakeRoute(agent) === 'none' ? ['unreachable'] : []),
    ...(agent.stopQuestionId === null ? [] : ['stopped']),
    ...openTurns.map(({ id }) => id),
    ...sessions
      .filter((session) => session.status === 'suspended' || isSilent(session))
      .map(({ id, status }) => `${id} ${status}`),
  ];
}

export function getWakeRoute({ streamHosts, webhookUrl }: AgentRow): Attempt['route'] {
  if (streamHosts.length > 0) return 'stream';
  return webhookUrl === null ? 'none' : 'webhook';
}

/** The turn that the session is in. One that is only dispatched has not begun. */
export function findActiveTurn(agent: Agent, sessionId: string | null): Turn | undefined {
  return agent.openTurns.find((turn) => turn.sessionId === sessionId && turn.status !== 'dispatched');
}
