import type { Transaction } from '../../db/transaction.ts';
import { getEarliestDeadline } from '../obligations/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Project } from '../projects/queries.ts';
import { getDowntimeGraceEndMs } from '../projects/uptime.ts';
import { type Chief, getChief, usesModel } from './chief.ts';
import { findActiveRun, getBudgetResetTime } from './runs.ts';
import type { Run } from './state.ts';

export interface Situation {
  readonly project: Project;
  readonly chief: Chief;
  readonly active: Run | undefined;
  /** The earliest deadline among the obligations that this chief reviews. */
  readonly dueAtMs: number | null;
  readonly budgetOpensAtMs: number;
  readonly graceEndsAtMs: number;
}

export type Step =
  | { readonly kind: 'rest'; readonly why: string }
  | { readonly kind: 'review'; readonly atMs: number; readonly waitingFor: string; readonly rotate: boolean }
  | { readonly kind: 'follow'; readonly atMs: number; readonly waitingFor: string; readonly run: Run };

/** Read-only. The cost is independent of the number of obligations and runs. */
export async function loadSituation(tx: Transaction, project: Project): Promise<Situation> {
  const [chief, active, due, budgetOpensAtMs, graceEndsAtMs] = await Promise.all([
    getChief(tx, project.id),
    findActiveRun(tx, project.id),
    getEarliestDeadline(tx, project.id),
    getBudgetResetTime(tx, project),
    getDowntimeGraceEndMs(tx, project.policy),
  ]);
  return {
    project,
    chief,
    active,
    dueAtMs: usesModel(chief) ? due.anyMs : due.unheardMs,
    budgetOpensAtMs,
    graceEndsAtMs,
  };
}

/** Computes the chief's next step and its time from `Situation` alone, without calling a brain. */
export function getNextStep({ project, chief, active, dueAtMs, budgetOpensAtMs, graceEndsAtMs }: Situation): Step {
  if (active?.deadlineAtMs) {
    const atMs = Math.max(active.deadlineAtMs, graceEndsAtMs);
    return { kind: 'follow', atMs, waitingFor: `run ${active.id}, which is ${active.status}`, run: active };
  }
  if (project.paused) return { kind: 'rest', why: 'the end of the pause' };
  if (dueAtMs === null) return { kind: 'rest', why: 'an obligation' };

  const waits = [
    { atMs: dueAtMs + getDurationMs(project.policy, 'chief.gatherSeconds'), waitingFor: 'the next due obligation' },
    { atMs: budgetOpensAtMs, waitingFor: 'a slot in the hourly budget' },
    { atMs: graceEndsAtMs, waitingFor: 'the end of the grace window' },
  ];
  const longest = waits.reduce((a, b) => (b.atMs > a.atMs ? b : a));
  return { kind: 'review', ...longest, rotate: chief.wakes >= project.policy['chief.rotateWakes'] };
}
