import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Meter } from '../../protocol/turn.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import type { Session } from '../sessions/state.ts';
import type { TurnTiming } from '../turns/state.ts';
import { isInTurn } from '../turns/state.ts';
import { joinActiveTurn } from '../turns/table.ts';
import { findExhaustedBudget, type Spending } from './budget.ts';
import type { Agent } from './lock.ts';
import type { AgentRow } from './table.ts';

export const availabilities = [
  'free',
  'waking',
  'busy',
  'silent',
  'reconnecting',
  'out-of-budget',
  'stopped',
  'unreachable',
] as const;
export type Availability = (typeof availabilities)[number];

/** An agent and the session that its mail goes to, read without a lock. */
export interface Presence
  extends Spending,
    Pick<AgentRow, 'id' | 'name' | 'role' | 'surface' | 'takesWork' | 'streamDroppedAtMs'>,
    Pick<Session, 'wokenAtMs'>,
    TurnTiming {
  readonly connected: boolean;
  readonly isStoppedByOwner: boolean;
  readonly activeAtMs: number | null;
  /** Until this time a vendor stop, an exhausted plan or the owner prevents turns of a launched agent. */
  readonly stoppedUntilMs: number | null;
  readonly meters: readonly Meter[] | null;
}

/** Selects a `Presence` for each agent `a`. It must pick the same session as `selectSessionForMail`. */
export const selectPresence: Fragment = new Fragment(`
  select a.id, a.name, a.role, a.surface, a.takes_work, a.stream_dropped_at, a.turn_day, a.turns, a.tokens, a.dollars,
    a.stop_question_id is not null as is_stopped_by_owner,
    a.stream_hosts <> '{}' or a.webhook_url is not null as connected, s.active_at, s.woken_at, turn.answer_by, turn.process_deadline_at,
    case when a.machine_id is null then null when plan.disabled_for is not null or exists (
      select from watchbill.sessions where agent_id = a.id and ended_at is null and stop is not null
    ) then '9999-01-01' else plan.exhausted_until end as stopped_until, plan.meters
  from watchbill.agents a left join lateral (
    select id, agent_id, active_at, woken_at from watchbill.sessions
    where agent_id = a.id and ended_at is null and surface = a.surface and purpose is null order by active_at desc, id desc limit 1
  ) s on true ${joinActiveTurn.text} left join watchbill.machine_surfaces plan on (plan.machine_id, plan.surface) = (a.machine_id, a.surface)`);

/** The most recently active session that a wake can reach. */
export function selectSessionForMail({ sessions, surface }: Agent): Session | undefined {
  return sessions
    .filter((session) => session.surface === surface && session.purpose === null)
    .sort((a, b) => b.activeAtMs - a.activeAtMs || (a.id < b.id ? 1 : -1))[0];
}

export function getAvailability(agent: Presence, project: Project, nowMs: number): Availability {
  const within = (sinceMs: number | null, key: Parameters<typeof getDurationMs>[1]): boolean =>
    sinceMs !== null && nowMs - sinceMs < getDurationMs(project.policy, key);

  if (agent.isStoppedByOwner) return 'stopped';
  if (!agent.connected && !within(agent.streamDroppedAtMs, 'routing.reconnectSeconds')) return 'unreachable';
  if (findExhaustedBudget(agent, project, nowMs)) return 'out-of-budget';
  if (nowMs < (agent.stoppedUntilMs ?? 0)) return 'stopped';
  if (!agent.connected) return 'reconnecting';
  if (isInTurn(agent, nowMs)) return within(agent.activeAtMs, 'routing.aliveSeconds') ? 'busy' : 'silent';
  // A hung agent keeps its stream open. If it counted as free, it would be first in every lineup and waste a lease.
  if (!within(agent.wokenAtMs, 'routing.leaseSeconds') && within(agent.wokenAtMs, 'routing.answerSeconds'))
    return 'silent';
  return within(agent.wokenAtMs, 'mail.gatherSeconds') ? 'waking' : 'free';
}

export function listPresence(tx: Transaction, projectId: number, afterKey: string, limit: number): Promise<Presence[]> {
  return tx.all(sql<Presence>`
    ${selectPresence} where a.removed_at is null and ${projectId} = any(a.project_ids) and a.name_key > ${afterKey}
    order by a.name_key limit ${limit}`);
}
