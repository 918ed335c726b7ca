import { Fragment } from '../../db/sql.ts';
import { Table } from '../../runtime/table.ts';
import { defineAgentTimer, getAgentTrigger } from '../agents/table.ts';
import type { Turn } from './state.ts';

export const turnTable: Table<Turn> = new Table<Turn>({
  name: 'turns',
  immutable: ['projectId', 'agentId', 'sessionId', 'messageIds', 'backlogIds', 'moreBacklog', 'cursors', 'sentAtMs'],
  mutable: [
    'status',
    'deadlineAtMs',
    'endedAtMs',
    'attempts',
    'retryAtMs',
    'acknowledgedAtMs',
    'answerByMs',
    'processDeadlineAtMs',
    'shownIds',
    'hasYielded',
    'approvalWaits',
    'suspendedUntilMs',
    'suspendedDuration',
    'hasApprovalTimeout',
    'haltCause',
    'itemId',
    'usage',
  ],
  timers: [defineAgentTimer<Turn>(({ agentId }) => agentId)],
  getTrigger: getAgentTrigger,
});

/** Joins `turn`, the active turn of the session `s`, if it has one. */
export const joinActiveTurn: Fragment = new Fragment(`
  left join lateral (
    select * from watchbill.turns
    where agent_id = s.agent_id and ended_at is null and session_id = s.id and status <> 'dispatched' limit 1
  ) turn on true`);
