import { z } from 'zod';
import { toSingleLine } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { getNextCursor, next, pageInput, time } from '../fields.ts';

const waitKinds = [
  'election',
  'request',
  'turn',
  'session',
  'invitation',
  'claim',
  'item',
  'launch',
  'landing',
  'question',
  'obligation',
  'chief-run',
  'delivery',
  'steering-mail',
] as const;
type WaitKind = (typeof waitKinds)[number];

interface WaitRow {
  readonly kind: WaitKind;
  readonly id: string;
  readonly status: string;
  readonly summary: string;
  readonly project: string | null;
  readonly agent: string | null;
  readonly deadlineAtMs: number;
  readonly cursor: string;
}

interface WaitRule {
  /** `agent` stands for the row's agent. */
  readonly nextActor: 'agent' | 'chief' | 'owner' | 'watchbill';
  readonly onTimeout: string;
}

/** By kind, the rule for each status that differs from `default`. */
const rules: Readonly<Record<WaitKind, Readonly<Record<string, WaitRule>> & { readonly default: WaitRule }>> = {
  election: {
    default: { nextActor: 'agent', onTimeout: 'The room and the owner are told that nobody answered.' },
    leased: { nextActor: 'agent', onTimeout: 'The next agent in the lineup is asked, or else the whole room.' },
  },
  request: {
    default: { nextActor: 'agent', onTimeout: 'It expires, and whoever waits on it is told.' },
    accepted: {
      nextActor: 'agent',
      onTimeout: 'If its turn has ended without a response, whoever waits on it is told.',
    },
  },
  turn: {
    default: { nextActor: 'agent', onTimeout: 'The turn ends, and what it left unanswered moves on.' },
    'awaiting-approval': {
      nextActor: 'owner',
      onTimeout: 'The request is denied, and the turn goes on. The approval stays open.',
    },
    dispatched: {
      nextActor: 'agent',
      onTimeout: 'The wake is sent again, until its attempts are spent and its mail expires.',
    },
  },
  session: {
    default: { nextActor: 'agent', onTimeout: 'The wait lapses, and the chief reviews it.' },
    suspended: { nextActor: 'watchbill', onTimeout: 'The session is resumed.' },
    'needs-owner': {
      nextActor: 'owner',
      onTimeout: 'Its claims are released. It stays stopped until `watchbill agent resume`.',
    },
  },
  invitation: {
    default: { nextActor: 'agent', onTimeout: 'If it is not being answered, the item goes back to the backlog.' },
  },
  claim: {
    default: { nextActor: 'agent', onTimeout: 'The claim is released, and the owner is told.' },
    parked: { nextActor: 'agent', onTimeout: 'Its holder’s wait lapses, and the chief reviews it.' },
  },
  item: {
    default: {
      nextActor: 'watchbill',
      onTimeout: 'The report checks it, and gives it to the chief once it is overdue.',
    },
  },
  launch: { default: { nextActor: 'agent', onTimeout: 'The launch is closed, and the owner is told.' } },
  landing: {
    default: { nextActor: 'watchbill', onTimeout: 'The owner is told that it is late.' },
    late: { nextActor: 'owner', onTimeout: 'The owner is reminded, until its relay returns or the item is reopened.' },
    'pull-request': { nextActor: 'watchbill', onTimeout: 'The pull request is read again.' },
  },
  question: { default: { nextActor: 'owner', onTimeout: 'The owner is reminded.' } },
  obligation: { default: { nextActor: 'chief', onTimeout: 'The chief reviews it.' } },
  'chief-run': {
    default: {
      nextActor: 'chief',
      onTimeout: 'The run becomes uncertain and then fails, and its obligations are offered again.',
    },
  },
  delivery: {
    default: { nextActor: 'watchbill', onTimeout: 'It is sent to its channel.' },
    dead: { nextActor: 'owner', onTimeout: 'The report raises it, until `watchbill channel retry`.' },
  },
  'steering-mail': {
    default: {
      nextActor: 'owner',
      onTimeout: 'The report raises it, until a seat is taken or `watchbill mail steering`.',
    },
  },
};

export const waits = {
  list: defineOperation({
    summary: 'List everything that waits, earliest deadline first, from every project unless one is named.',
    callers: ['owner'],
    effect: 'read',
    input: {
      ...pageInput,
      after: z
        .string()
        .regex(/^(\d{1,16} [a-z-]{1,20} \S{1,128})?$/, 'must be the "next" of the previous page')
        .default(''),
    },
    output: z.object({
      waits: z.array(
        z.object({
          kind: z.enum(waitKinds),
          id: z.string(),
          project: z.string().nullable(),
          summary: z.string(),
          nextActor: z.string().describe('An agent’s name, `chief`, `owner` or `watchbill`.'),
          deadline: time,
          onTimeout: z.string().describe('What happens at the deadline.'),
        }),
      ),
      next,
    }),
    async run(call, { after, limit }) {
      const projectId = await call.scope();
      const [afterMs = '0', afterKind = '', afterId = ''] = after ? after.split(' ') : [];
      const rows = await call.tx.all(sql<Omit<WaitRow, 'cursor'>>`
        with page as materialized (
          select kind, id, status, project_id, agent_id, message_id, label, date_trunc('milliseconds', deadline_at) as deadline_at
          from watchbill.waits
          where is_listed and coalesce(project_id = ${projectId}, true)
            and (date_trunc('milliseconds', deadline_at), kind, id collate "C") > (to_timestamp(${afterMs}::numeric / 1000), ${afterKind}, ${afterId})
          order by 8, kind, id collate "C" limit ${limit}
        )
        select kind, id, status, deadline_at, (select name from watchbill.projects where id = project_id) as project,
          (select name from watchbill.agents where id = agent_id) as agent,
          concat_ws(': ', label, (select author || ' wrote ' || to_json(left(text, 100)) from watchbill.messages where id = message_id)) as summary
        from page order by deadline_at, kind, id collate "C"`);
      return {
        waits: rows.map(({ kind, id, status, project, agent, summary, deadlineAtMs }) => {
          const { nextActor, onTimeout } = rules[kind][status] ?? rules[kind].default;
          const actor = nextActor === 'agent' ? (agent ?? 'watchbill') : nextActor;
          return {
            kind,
            id,
            project,
            summary: toSingleLine(summary, 300),
            nextActor: actor,
            deadline: toIsoTimestamp(deadlineAtMs),
            onTimeout,
          };
        }),
        next: getNextCursor(rows, limit, ({ deadlineAtMs, kind, id }) => `${deadlineAtMs} ${kind} ${id}`),
      };
    },
  }),
};
