import { Table } from '../../runtime/table.ts';
import { defineAgentTimer, getAgentTrigger } from '../agents/table.ts';
import { defineReportTimer } from '../reports/schedule.ts';
import type { MailRequest } from './state.ts';

export const requestTable: Table<MailRequest> = new Table<MailRequest>({
  name: 'requests',
  immutable: [
    'messageId',
    'projectId',
    'agentId',
    'kind',
    'needsResponse',
    'isQuiet',
    'author',
    'roomId',
    'itemId',
    'byteCount',
    'createdAtMs',
  ],
  mutable: ['status', 'deadlineAtMs', 'sessionId', 'wakeId', 'turnId', 'acceptedAtMs', 'isStranded'],
  timers: [
    defineAgentTimer<MailRequest>(({ agentId }) => agentId),
    defineReportTimer<MailRequest>((_, { projectId }) => [projectId]),
  ],
  getTrigger: getAgentTrigger,
});
