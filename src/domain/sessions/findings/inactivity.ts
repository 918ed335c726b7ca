import { getDurationMs } from '../../projects/policy.ts';
import type { SessionSnapshot, Snapshot } from '../../reports/snapshot.ts';
import { hasProcess } from '../../turns/state.ts';

/** The possible causes of a holder's inactivity, in order of precedence. */
export type Quiet = 'gone' | 'explained' | 'working' | 'in-flight' | 'idle';

/** Its open call, unless the session has worked on past it, which means that its harness never closed it. */
export function openCallOf({ call, progressAtMs }: SessionSnapshot, { project }: Snapshot): SessionSnapshot['call'] {
  const isResidue =
    call && progressAtMs >= Date.parse(call.startedAt) + getDurationMs(project.policy, 'report.residueSeconds');
  return isResidue ? null : call;
}

export function getIdleAtMs({ progressAtMs }: SessionSnapshot, { project }: Snapshot): number {
  return progressAtMs + getDurationMs(project.policy, 'report.idleMinutes');
}

export function describeInactivity(worker: SessionSnapshot, snapshot: Snapshot): Quiet {
  const { nowMs, project } = snapshot;
  if (worker.goneAtMs !== null) return 'gone';
  const isHeldBack =
    worker.stop !== null ||
    worker.isAwaitingApproval ||
    worker.permissionBlock?.kind === 'prompt' ||
    (!hasProcess(worker) && ['stopped', 'out-of-budget'].includes(worker.agent.availability));
  if (worker.parkedFor !== null || isHeldBack || worker.items.every(({ isBlocked }) => isBlocked)) return 'explained';
  if (nowMs < getIdleAtMs(worker, snapshot)) return 'working';
  const call = openCallOf(worker, snapshot);
  const boundMs = call ? Date.parse(call.startedAt) + getDurationMs(project.policy, 'sessions.callMinutes') : 0;
  return call?.expectedUntil && nowMs < Math.min(Date.parse(call.expectedUntil), boundMs) ? 'in-flight' : 'idle';
}

export function filterHolders(quiet: Quiet, snapshot: Snapshot): SessionSnapshot[] {
  return [...snapshot.workers.values()].filter(
    (worker) => worker.items.length > 0 && describeInactivity(worker, snapshot) === quiet,
  );
}
