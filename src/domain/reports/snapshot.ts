import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { MachineView } from '../../protocol/machine-lines.ts';
import { type Availability, getAvailability, listPresence, type Presence } from '../agents/availability.ts';
import { describeMachines } from '../machines/survey.ts';
import { listChannels } from '../notices/channels.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { getDowntimeGraceEndMs } from '../projects/uptime.ts';
import * as rows from './rows.ts';

export interface Scope {
  readonly project: Project;
  readonly document: { readonly id: number; readonly name: string } | null;
}

export interface Member extends Presence {
  readonly availability: Availability;
}

/** An open session, with its agent and the items that it holds in this project. */
export interface SessionSnapshot extends rows.SessionRow {
  readonly agent: Member;
  readonly items: rows.HeldRow[];
}

/** The complete input of a report. Detectors read nothing else. */
export interface Snapshot extends Scope {
  readonly nowMs: number;
  readonly graceEndsAtMs: number;
  readonly agents: ReadonlyMap<number, Member>;
  readonly workers: ReadonlyMap<string, SessionSnapshot>;
  readonly available: {
    readonly best: readonly rows.AvailableRow[];
    readonly late: readonly rows.AvailableRow[];
    readonly count: number;
    readonly overdue: number;
  };
  readonly mail: readonly rows.UnreadMailRow[];
  readonly launches: readonly rows.LaunchRow[];
  readonly landings: readonly rows.LandingRow[];
  readonly questions: readonly rows.QuestionRow[];
  readonly parkedMail: { readonly count: number; readonly oldestMs: number | null };
  readonly unanswered: readonly rows.UnansweredRow[];
  readonly channels: Awaited<ReturnType<typeof listChannels>>;
  readonly machines: readonly MachineView[];
  /** Health faults that explain a backlog in Watchbill's own queues. */
  readonly faults: readonly string[];
  /** Maps a finding id to its `evidence` at the time of dismissal. */
  readonly dismissed: ReadonlyMap<string, string>;
}

export const rowsShownMax = 20;

/** Data shared by all scopes of a reading. */
type Shared = Pick<Snapshot, 'channels' | 'machines' | 'faults'>;

export async function loadSnapshots(
  tx: Transaction,
  scopes: readonly Scope[],
  faults: readonly string[],
): Promise<Snapshot[]> {
  const [channels, { machines }] = await Promise.all([listChannels(tx), describeMachines(tx)]);
  return Promise.all(scopes.map((scope) => loadSnapshot(tx, scope, { channels, machines, faults })));
}

/** Runs a fixed number of queries in one round trip, regardless of fleet size. */
async function loadSnapshot(tx: Transaction, scope: Scope, { channels, machines, faults }: Shared): Promise<Snapshot> {
  const { id, policy } = scope.project;
  const { nowMs } = tx;
  const documentId = scope.document?.id ?? null;
  const [
    presence,
    sessions,
    held,
    [best, late, counts],
    mail,
    launches,
    landings,
    questions,
    parkedMail,
    unanswered,
    dismissals,
    graceEndsAtMs,
  ] = await Promise.all([
    listPresence(tx, id, '', 1_000_000),
    rows.listSessionRows(tx, id),
    rows.listHeldRows(tx, id),
    rows.listAvailableRows(tx, id, documentId, nowMs - getDurationMs(policy, 'report.staffingMinutes'), rowsShownMax),
    rows.listMailRows(tx, id, nowMs - getDurationMs(policy, 'mail.expiryHours')),
    rows.launchRows(tx, id),
    rows.listLandingRows(tx, id),
    rows.listQuestionRows(
      tx,
      id,
      nowMs - getDurationMs(policy, 'report.idleMinutes'),
      policy['report.lookBackMessages'],
    ),
    rows.listParkedMail(tx, id, documentId),
    rows.listUnansweredRows(tx, id),
    tx.all(
      sql<{
        findingId: string;
        evidence: string;
      }>`select finding_id, evidence from watchbill.dismissals where project_id = ${id}`,
    ),
    getDowntimeGraceEndMs(tx, policy),
  ]);

  // Extend the rows in place: spread copies are several times slower to create and to read.
  const agents = new Map(
    presence.map((agent) => [
      agent.id,
      Object.assign(agent, { availability: getAvailability(agent, scope.project, nowMs) }),
    ]),
  );
  const workers = new Map<string, SessionSnapshot>();
  for (const session of sessions) {
    const agent = agents.get(session.agentId);
    if (agent) workers.set(session.id, Object.assign(session, { agent, items: [] }));
  }
  for (const item of held) workers.get(item.sessionId)?.items.push(item);
  return {
    ...scope,
    nowMs,
    graceEndsAtMs,
    agents,
    workers,
    available: { best, late, ...counts },
    mail,
    launches,
    landings,
    questions,
    parkedMail,
    unanswered,
    channels: channels.filter(({ projectId }) => (projectId ?? id) === id),
    machines,
    faults,
    dismissed: new Map(dismissals.map(({ findingId, evidence }) => [findingId, evidence])),
  };
}
