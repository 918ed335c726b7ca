import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import { approvalKinds } from '../../protocol/approval.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getAgentByName } from '../agents/queries.ts';
import { getNextCursor, label, next, numberedPageInput, rowId, time } from '../fields.ts';
import { sendApprovalEvent } from './actor.ts';
import { decideApproval, lockApprovalAsOwner } from './decide.ts';
import type { Approval } from './state.ts';
import { decisions } from './state.ts';
import { summarizeApproval } from './summary.ts';

const subjectOutput = z.object({ id: rowId, agent: z.string(), kind: z.enum(approvalKinds), subject: z.string() });

type SubjectRow = Pick<Approval, 'id' | 'kind' | 'subject'> & { readonly agent: string };

interface OpenRow extends SubjectRow, Pick<Approval, 'detail' | 'createdAtMs'> {
  readonly project: string;
  readonly noticeId: number;
  readonly reminderAtMs: number;
  readonly timeoutAtMs: number | null;
}

export const approvals = {
  list: defineOperation({
    summary: 'List the open approvals, oldest first, from every project unless one is named.',
    callers: ['owner'],
    effect: 'read',
    input: numberedPageInput,
    output: z.object({
      approvals: z.array(
        subjectOutput.extend({
          summary: z.string().describe('One line, with invisible characters escaped.'),
          detail: z.string().nullable(),
          project: z.string(),
          notice: rowId,
          isTurnWaiting: z.boolean(),
          deadline: time.describe('When the waiting turn is denied, or else when the owner is reminded.'),
          at: time,
        }),
      ),
      next,
    }),
    async run(call, { after, limit }) {
      const projectId = await call.scope();
      const rows = await call.tx.all(sql<OpenRow>`
        select a.id, a.kind, subject, detail, a.created_at, n.id as notice_id,
          (select name from watchbill.agents where id = a.agent_id) as agent,
          (select name from watchbill.projects where id = a.project_id) as project,
          (select deadline_at from watchbill.questions where notice_id = n.id) as reminder_at, (
            select to_timestamp(min((wait ->> 'untilMs')::float) / 1000)
            from watchbill.turns, jsonb_array_elements(approval_waits) as wait
            where agent_id = a.agent_id and ended_at is null
              and wait @> jsonb_build_object('approvalId', a.id, 'outcome', '{"status":"pending"}'::jsonb)
          ) as timeout_at
        from watchbill.approvals a, lateral (select id from watchbill.notices where approval_id = a.id limit 1) n
        where closed_at is null and status = 'open' and a.id > ${after} and a.project_id = coalesce(${projectId}, a.project_id)
        order by a.id limit ${limit}`);
      return {
        approvals: rows.map(({ noticeId, reminderAtMs, timeoutAtMs, createdAtMs, ...row }) => ({
          ...row,
          summary: summarizeApproval(row.agent, row),
          notice: noticeId,
          isTurnWaiting: timeoutAtMs !== null,
          deadline: toIsoTimestamp(timeoutAtMs ?? reminderAtMs),
          at: toIsoTimestamp(createdAtMs),
        })),
        next: getNextCursor(rows, limit, ({ id }) => String(id)),
      };
    },
  }),

  decide: defineOperation({
    summary: 'Allow an approval once or always, or deny it. A waiting turn goes on; otherwise the agent gets mail.',
    callers: ['owner'],
    effect: 'write',
    input: {
      id: rowId,
      decision: z.enum(decisions),
      reason: z.string().trim().max(2_000).optional().describe('For a denial. The model is shown it.'),
    },
    output: subjectOutput.extend({ decision: z.enum(decisions), wasTurnWaiting: z.boolean() }),
    async run({ tx, confinedTo }, { id, decision, reason }) {
      if (reason && decision !== 'deny')
        throw new WatchbillError('invalid_input', `"reason" goes with the decision "deny", not with "${decision}".`);
      const locked = await lockApprovalAsOwner(tx, id, confinedTo);
      const wasTurnWaiting = await decideApproval(tx, locked, decision, reason);
      const { kind, subject } = locked.approval;
      return { id, agent: locked.agent.name, kind, subject, decision, wasTurnWaiting };
    },
  }),

  grants: defineOperation({
    summary: 'List what the owner has allowed always, or once and not yet used, oldest first.',
    callers: ['owner'],
    effect: 'read',
    input: { agent: label.optional(), ...numberedPageInput },
    output: z.object({ grants: z.array(subjectOutput.extend({ isAlways: z.boolean(), at: time })), next }),
    async run({ tx }, { agent, after, limit }) {
      const agentId = agent === undefined ? null : (await getAgentByName(tx, agent)).id;
      const rows = await tx.all(sql<SubjectRow & { isAlways: boolean; decidedAtMs: number }>`
        select id, kind, subject, decided_at, status = 'granted' as is_always,
          (select name from watchbill.agents where id = agent_id) as agent
        from watchbill.approvals
        where closed_at is null and status <> 'open' and id > ${after} and agent_id = coalesce(${agentId}, agent_id)
        order by id limit ${limit}`);
      return {
        grants: rows.map(({ decidedAtMs, ...row }) => ({ ...row, at: toIsoTimestamp(decidedAtMs) })),
        next: getNextCursor(rows, limit, ({ id }) => String(id)),
      };
    },
  }),

  revoke: defineOperation({
    summary: 'Revoke a grant, so that the agent must ask again. A turn that is running may keep it until it ends.',
    callers: ['owner'],
    effect: 'write',
    input: { id: rowId },
    output: subjectOutput,
    async run({ tx, confinedTo }, { id }) {
      const { approval, agent } = await lockApprovalAsOwner(tx, id, confinedTo);
      await sendApprovalEvent(tx, approval, { type: 'revoke' });
      return { id, agent: agent.name, kind: approval.kind, subject: approval.subject };
    },
  }),
};
