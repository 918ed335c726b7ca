import { Table } from '../../runtime/table.ts';
import { defineOwnTimer } from '../../runtime/timers.ts';
import { defineAgentTimer, getAgentTrigger, getLockedAgentRow } from '../agents/table.ts';
import { defineReportTimer } from '../reports/schedule.ts';
import type { Session } from './state.ts';

export const sessionTable: Table<Session> = new Table<Session>({
  name: 'sessions',
  immutable: ['agentId', 'surface', 'isDefault', 'purpose', 'itemId', 'startedAtMs'],
  mutable: [
    'status',
    'deadlineAtMs',
    'endedAtMs',
    'stop',
    'activeAtMs',
    'progressAtMs',
    'wokenAtMs',
    'parkedAtMs',
    'parkedFor',
    'parkedOnItemId',
    'waitLapsed',
    'nativeId',
    'served',
    'requested',
    'usage',
    'goneAtMs',
    'stopCount',
    'permissionBlock',
    'report',
    'reportAtMs',
  ],
  timers: [
    defineAgentTimer<Session>(({ agentId }) => agentId),
    defineOwnTimer<Session>(
      ({ reportAtMs }) => reportAtMs,
      (_, { id }) => ({ kind: 'report', subject: id }),
    ),
    defineReportTimer<Session>((tx, { agentId, permissionBlock, stop }) =>
      permissionBlock || stop ? getLockedAgentRow(tx, agentId).projectIds : [],
    ),
  ],
  getTrigger: getAgentTrigger,
});
