import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import { lockBoards } from '../../runtime/locks.ts';
import type { Context } from '../../runtime/operation.ts';
import { noPendingTimer, type TimerStepResult, type Transact } from '../../runtime/timer-step.ts';
import { lockAgent } from '../agents/lock.ts';
import { getDurationMs } from '../projects/policy.ts';
import { findProject } from '../projects/queries.ts';
import { listSeats } from '../seats/queries.ts';
import { recordSessionFacts } from '../sessions/actor.ts';
import { findSession } from '../sessions/queries.ts';
import { isLive, type Report } from './compose.ts';
import { raiseFindings } from './obligations.ts';
import { readScopes, readSeats } from './reading.ts';
import { toDigest } from './render.ts';

/**
 * `reader` is `chief/PROJECT` or the id of a seat-holding session. The report is composed from a snapshot with no lock
 * held, and its effects are written in a second transaction.
 */
export function processReportTimer(transact: Transact, reader: string, context: Context): Promise<TimerStepResult> {
  return reader.startsWith('chief/')
    ? processChiefReport(transact, reader.slice('chief/'.length), context)
    : processSeatReport(transact, reader, context);
}

function toTimerStepResult(atMs: number | null, nowMs: number): TimerStepResult {
  return atMs === null
    ? noPendingTimer
    : {
        delayMs: Math.max(0, atMs - nowMs),
        waitingFor: 'the next report',
        labels: {},
        facts: { nextReport: toIsoTimestamp(atMs) },
      };
}

async function processChiefReport(transact: Transact, name: string, context: Context): Promise<TimerStepResult> {
  const read = await transact(
    async (tx): Promise<TimerStepResult | Report> => {
      const project = await findProject(tx, name);
      if (!project) return noPendingTimer;
      // A null `reportAtMs` means that the signal came from a host transaction, which does not update the project row.
      if (project.reportAtMs !== null && tx.nowMs < project.reportAtMs)
        return toTimerStepResult(project.reportAtMs, tx.nowMs);
      return (await readScopes(tx, context, [{ project, document: null }])).reports[0] as Report;
    },
    { isSnapshot: true },
  );
  if (!('snapshot' in read)) return read;

  return transact(async (tx) => {
    const { id, policy, watched } = read.snapshot.project;
    lockBoards(tx, [id]);
    await raiseFindings(tx, read);
    // Schedule one more report after the first empty one: work that began concurrently saw `watched` as true and
    // scheduled none.
    const nextMs = tx.nowMs + getDurationMs(policy, 'report.intervalMinutes');
    const saved = await tx.one(sql<{ reportAtMs: number | null }>`
      update watchbill.projects set
        report_at = case when ${isLive(read)} or watched then ${toIsoTimestamp(nextMs)}::timestamptz end,
        watched = ${isLive(read)} or (watched and not ${watched})
      where id = ${id} returning report_at`);
    return toTimerStepResult(saved.reportAtMs, tx.nowMs);
  });
}

async function processSeatReport(transact: Transact, sessionId: string, context: Context): Promise<TimerStepResult> {
  const read = await transact(
    async (tx) => {
      const session = await findSession(tx, sessionId);
      if (session?.endedAtMs !== null) return noPendingTimer;
      if (session.reportAtMs === null || tx.nowMs < session.reportAtMs)
        return toTimerStepResult(session.reportAtMs, tx.nowMs);
      const seats = (await listSeats(tx, session.projectIds)).filter((seat) => seat.sessionId === sessionId);
      return { session, reading: await readSeats(tx, context, seats) };
    },
    { isSnapshot: true },
  );
  if (!('reading' in read)) return read;

  const { reports } = read.reading;
  return transact(async (tx) => {
    const [agent, seats] = await Promise.all([
      lockAgent(tx, read.session.agentId),
      listSeats(tx, read.session.projectIds),
    ]);
    const session = agent.sessions.find(({ id }) => id === sessionId);
    if (!session) return noPendingTimer;
    const isSeated = seats.some((seat) => seat.sessionId === sessionId);
    const intervalMs = Math.min(
      ...reports.map(({ snapshot }) => getDurationMs(snapshot.project.policy, 'report.intervalMinutes')),
    );
    const digest = isSeated && reports.length > 0 ? { ...toDigest(read.reading), intervalMs } : null;
    const nextMs = !isSeated ? null : tx.nowMs + (reports.length > 0 ? intervalMs : 0);
    await recordSessionFacts(tx, session, {
      report: digest && { delivered: null, lease: null, ...session.report, ...digest },
      reportAtMs: nextMs,
    });
    return toTimerStepResult(nextMs, tx.nowMs);
  });
}
