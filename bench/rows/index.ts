import type { Measurement } from '../harness/bench.ts';
import type { Result } from '../harness/result.ts';
import { measureChief } from './chief.ts';
import { measureElections } from './elections.ts';
import { measureFailover } from './failover.ts';
import { measureHook } from './hook.ts';
import { measureIdle } from './idle.ts';
import { measureIntake } from './intake.ts';
import { measureNotice } from './notice.ts';
import { measureOperations } from './operations.ts';
import { measurePlans } from './plans.ts';
import { measureReport } from './report.ts';
import { measureStart } from './start.ts';
import { measureTopics } from './topics.ts';
import { measureTurnStart } from './turn-start.ts';
import { measureTurns } from './turns.ts';
import { measureWake } from './wake.ts';

/** Returns one result per target. Each result's name starts with the row's name. */
export type Row = Measurement<Result[]>;

export const rows: ReadonlyMap<string, Row> = new Map(
  Object.entries({
    wake: measureWake,
    intake: measureIntake,
    elections: measureElections,
    failover: measureFailover,
    turns: measureTurns,
    hook: measureHook,
    report: measureReport,
    chief: measureChief,
    notice: measureNotice,
    topics: measureTopics,
    plans: measurePlans,
    operations: measureOperations,
    idle: measureIdle,
    start: measureStart,
    'turn.start': measureTurnStart,
    // Loaded only when named, since Playwright takes long to load and Chromium may be missing.
    dashboard: async (bench) => (await import('./dashboard.ts')).measureDashboard(bench),
  } satisfies Record<string, Row>),
);

export const defaultNames: readonly string[] = [...rows.keys()].filter((name) => name !== 'dashboard');
