import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { openQuestionNoticeIds } from '../notices/queries.ts';
import { openObligation, sendObligationEvent } from '../obligations/actor.ts';
import { findingKinds, isOwnerKind } from '../obligations/kinds.ts';
import { isPending, lockFindingObligations } from '../obligations/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { listSeats, type Seat } from '../seats/queries.ts';
import type { ClassifiedFinding, Report } from './compose.ts';
import { isAboutAgent } from './seat-authority.ts';

/** Limits the duration of one timer step. The next step opens the remaining obligations. */
const openedPerStepMax = 200;

function getFindingCause({ kind, cause, subject }: ClassifiedFinding): string {
  return `${kind} ${cause ?? subject}`;
}

/**
 * A seat has `report.seatMinutes` to handle a finding in its scope, unless the finding is for the owner or about the
 * seat's agent, or the seat's session is gone or stopped.
 */
function isLeftToSeat(finding: ClassifiedFinding, seats: readonly Seat[], { snapshot }: Report): boolean {
  if (isOwnerKind(finding.kind)) return false;
  if (snapshot.nowMs >= (finding.dueAtMs ?? 0) + getDurationMs(snapshot.project.policy, 'report.seatMinutes'))
    return false;
  return seats.some(({ sessionId, documentId }) => {
    const holder = snapshot.workers.get(sessionId);
    const isInScope =
      documentId === null ||
      !finding.items ||
      finding.items.some(({ documentIds }) => documentIds.includes(documentId));
    return isInScope && holder && !isAboutAgent(finding, holder.agentId) && holder.goneAtMs === null && !holder.stop;
  });
}

/** Deduplicates findings: one fault often produces several, and the owner must be notified once. */
function listActionableFindings(
  report: Report,
  seats: readonly Seat[],
  pending: ReadonlySet<string>,
): ClassifiedFinding[] {
  const coveredSubjects = new Set<unknown>();
  const findingsByCause = new Map<string, ClassifiedFinding>();
  const getRank = (finding: ClassifiedFinding): number =>
    pending.has(getFindingCause(finding)) && finding.kind !== 'undelivered' && finding.kind !== 'process-gone'
      ? 0.5
      : findingKinds.indexOf(finding.kind);
  for (const finding of report.findings
    .filter(({ actionable }) => actionable)
    .sort((a, b) => getRank(a) - getRank(b))) {
    const { worker, agentId, kind } = finding;
    if (
      worker?.purpose === 'chief' ||
      coveredSubjects.has(worker ?? agentId ?? finding) ||
      findingsByCause.has(getFindingCause(finding))
    )
      continue;
    if (worker) coveredSubjects.add(worker).add(worker.agentId);
    // The obligation for the reported outcome already covers this finding.
    if (kind === 'landed-unclosed' && finding.isTold) continue;
    if (pending.has(getFindingCause(finding)) || !isLeftToSeat(finding, seats, report))
      findingsByCause.set(getFindingCause(finding), finding);
  }
  return [...findingsByCause.values()];
}

/**
 * Opens obligations for findings not left to a seat, and resolves those whose finding is gone. Requires the board lock.
 */
export async function raiseFindings(tx: Transaction, report: Report): Promise<void> {
  const projectId = report.snapshot.project.id;
  const [seats, obligations] = await Promise.all([listSeats(tx, [projectId]), lockFindingObligations(tx, projectId)]);
  const pending = new Map(obligations.map((obligation) => [`${obligation.kind} ${obligation.subject}`, obligation]));
  // Mail being resent is still undelivered. Keeping its obligation prevents an endless resend loop.
  const isUnresolved = ({ actionable, dismissed, isPassing, dueAtMs }: ClassifiedFinding): boolean =>
    actionable || (!dismissed && (isPassing === true || dueAtMs !== null));
  const unresolvedCauses = new Set(report.findings.filter(isUnresolved).map(getFindingCause));
  for (const [cause, obligation] of pending)
    if (!unresolvedCauses.has(cause))
      await sendObligationEvent(tx, obligation, { type: 'resolve', resolution: 'its finding is gone' });

  let openedCount = 0;
  for (const finding of listActionableFindings(report, seats, new Set(pending.keys()))) {
    const { kind, cause, subject, worker, evidence } = finding;
    const existing = pending.get(getFindingCause(finding));
    const itemIds = (
      kind === 'undelivered' || kind === 'operator-wait' ? [] : (finding.items ?? worker?.items ?? [])
    ).map(({ id }) => id);
    const newEvidence = {
      author: 'watchbill',
      text: `${finding.text} To mend it: ${finding.command}`,
      heard: finding.isTold ? 'told' : 'nothing',
    } as const;
    if (existing?.finding === evidence && existing.itemIds.join() === itemIds.join()) continue;
    if (!existing && openedCount >= openedPerStepMax) continue;
    if (existing && existing.finding !== evidence)
      await sendObligationEvent(tx, existing, { type: 'add-evidence', ...newEvidence });
    const obligationFields = {
      projectId,
      kind,
      subject: cause ?? subject,
      itemIds,
      agentId: worker?.agentId ?? finding.agentId ?? null,
      sessionId: worker?.id ?? null,
    };
    // A cause visible to several projects, such as a session or a channel, belongs to the first to open an obligation.
    if (!existing && (await isPending(tx, kind, obligationFields.subject))) continue;
    if (!existing) openedCount++;
    const obligation = existing ?? (await openObligation(tx, obligationFields, newEvidence));
    await sendObligationEvent(tx, obligation, { type: 'update-cause', changes: { finding: evidence, itemIds } });
  }
  tx.write(
    sql`delete from watchbill.dismissals where project_id = ${projectId} and finding_id = any(${[...report.snapshot.dismissed.keys()].filter((id) => !report.findings.some((finding) => finding.id === id))})`,
  );
}

/** Returns a lookup from a finding to the id of the open notice in which the rules brain escalated it, or null. */
export async function listFindingQuestions(
  tx: Transaction,
): Promise<(projectId: number, finding: ClassifiedFinding) => number | null> {
  const rows = await tx.all(sql<{ id: number; key: string }>`
    select id, (select concat_ws(' ', project_id, kind, subject) from watchbill.obligations where id = obligation_id) as key
    from watchbill.notices where id = any(${openQuestionNoticeIds}) and cause = 'escalation'`);
  const ids = new Map(rows.map(({ key, id }) => [key, id]));
  return (projectId, finding) => ids.get(`${projectId} ${getFindingCause(finding)}`) ?? null;
}

export function dismissFinding(tx: Transaction, projectId: number, { id, evidence }: ClassifiedFinding): void {
  tx.write(sql`
    insert into watchbill.dismissals values (${projectId}, ${id}, ${evidence})
    on conflict (project_id, finding_id) do update set evidence = excluded.evidence`);
}
