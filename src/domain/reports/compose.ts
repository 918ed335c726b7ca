import { hash } from 'node:crypto';
import { formatShellCommand } from '../../common/text.ts';
import { budgets } from '../agents/findings.ts';
import { unanswered } from '../elections/findings.ts';
import { overdueWork } from '../items/findings.ts';
import { landings } from '../landings/findings.ts';
import { launches } from '../launches/findings.ts';
import { undelivered } from '../requests/findings.ts';
import { awaitingSeat } from '../seats/findings.ts';
import { circles } from '../sessions/findings/circles.ts';
import { deadWaits } from '../sessions/findings/dead-waits.ts';
import { idleHolders } from '../sessions/findings/idle-holders.ts';
import { inFlight } from '../sessions/findings/in-flight.ts';
import { permissions } from '../sessions/findings/permissions.ts';
import { vendorStops } from '../sessions/findings/vendor-stops.ts';
import { ownQueues } from '../waits/findings.ts';
import { type Detector, type Finding, getFindingId, type Remedy } from './finding.ts';
import { defineRemedy } from './remedies.ts';
import type { ItemRow } from './rows.ts';
import type { SessionSnapshot, Snapshot } from './snapshot.ts';

const detectors: readonly Detector[] = [
  overdueWork,
  idleHolders,
  inFlight,
  landings,
  undelivered,
  vendorStops,
  launches,
  deadWaits,
  circles,
  permissions,
  awaitingSeat,
  unanswered,
  budgets,
  ownQueues,
];

export interface ClassifiedFinding extends Finding {
  readonly id: string;
  readonly remedy: Remedy;
  readonly command: string;
  readonly actionable: boolean;
  readonly dismissed: boolean;
}

/** The report data for one scope, before rendering. */
export interface Report {
  readonly snapshot: Snapshot;
  readonly findings: readonly ClassifiedFinding[];
  /** Sessions that hold items and appear in no finding's `holders`. */
  readonly claims: readonly SessionSnapshot[];
  readonly holderCount: number;
  readonly actionable: boolean;
}

export function composeReport(snapshot: Snapshot): Report {
  const { document, project, nowMs, graceEndsAtMs, dismissed } = snapshot;
  const isInScope = (items: readonly ItemRow[] | undefined): boolean =>
    !document || !items || items.some(({ documentIds }) => documentIds.includes(document.id));

  const findings = detectors
    .flatMap((detect) => detect(snapshot))
    .filter(({ items }) => isInScope(items))
    .map((finding): ClassifiedFinding => {
      const id = getFindingId(finding);
      const isDismissed = dismissed.get(id) === finding.evidence;
      const remedy = finding.remedy ?? defineRemedy(['report', 'dismiss', id], 'report.dismiss', { id });
      const projectArgs =
        project.name !== 'default' && remedy.words[0] === 'watchbill' ? ['--project', project.name] : [];
      // No finding is actionable before `graceEndsAtMs`, so downtime does not count as inactivity.
      const actionable = !isDismissed && finding.dueAtMs !== null && nowMs >= Math.max(finding.dueAtMs, graceEndsAtMs);
      return {
        ...finding,
        id,
        remedy,
        command: formatShellCommand([...remedy.words, ...projectArgs]),
        actionable,
        dismissed: isDismissed,
      };
    });

  const reportedHolders = new Set(findings.flatMap(({ holders = [] }) => holders));
  const holders = [...snapshot.workers.values()].filter(({ items }) => items.length > 0 && isInScope(items));
  const claims = holders.filter((worker) => !reportedHolders.has(worker));
  return {
    snapshot,
    findings,
    claims,
    holderCount: holders.length,
    actionable: findings.some(({ actionable }) => actionable),
  };
}

/** Hashes the reports' state. Ages, percentages and in-transit mail do not affect the result. */
export function computeFingerprint(reports: readonly Report[], unacknowledged: readonly string[]): string {
  const facts = reports.map(({ snapshot, findings, claims }) => [
    snapshot.project.id,
    snapshot.document?.id,
    snapshot.available.count,
    snapshot.available.best.map(({ id }) => id),
    findings
      .filter(({ isPassing }) => !isPassing)
      .map(({ id, evidence, actionable }) => [id, evidence, actionable])
      .sort(),
    claims.map(({ id, items }) => [id, items.map((item) => item.id)]),
    snapshot.machines.map(({ name, surfaces }) => [
      name,
      surfaces.map(({ surface, obstacle }) => [surface, obstacle?.reason]),
    ]),
  ]);
  return hash('sha256', JSON.stringify([facts, unacknowledged])).slice(0, 16);
}

/** Whether the scope has outstanding work or findings, and so needs further reports. */
export function isLive({ snapshot, findings, claims }: Report): boolean {
  return (
    snapshot.available.count + snapshot.launches.length + snapshot.landings.length + findings.length + claims.length > 0
  );
}
