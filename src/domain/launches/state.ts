import { getDurationMs } from '../projects/policy.ts';
import type { Transition, TransitionContext } from '../transition.ts';
import { rejectEvent, transitionTo } from '../transition.ts';

const openStatuses = ['queued', 'assigned', 'launching', 'awaiting-registration'] as const;
const closedStatuses = ['succeeded', 'failed', 'expired', 'cancelled', 'outcome-unknown'] as const;
export const launchStates = [...openStatuses, ...closedStatuses] as const;

export type OpenLaunchStatus = (typeof openStatuses)[number];
export type ClosedLaunchStatus = (typeof closedStatuses)[number];

/** The start of a session on a machine. */
export type Launch = {
  readonly id: string;
  readonly projectId: number;
  readonly agentId: number;
  readonly machineId: number;
  readonly sessionId: string;
  readonly reason: string | null;
  readonly createdAtMs: number;
} & (
  | { readonly status: OpenLaunchStatus; readonly deadlineAtMs: number; readonly closedAtMs: null }
  | { readonly status: ClosedLaunchStatus; readonly deadlineAtMs: null; readonly closedAtMs: number }
);

export type LaunchEvent =
  | { readonly type: 'advance'; readonly status: OpenLaunchStatus; readonly reason: string | null }
  | { readonly type: 'close'; readonly status: ClosedLaunchStatus; readonly reason: string | null }
  /** `isSuperseded`: its session has a later launch. */
  | { readonly type: 'cancel'; readonly isSuperseded: boolean }
  | { readonly type: 'timeout'; readonly graceEndsAtMs: number };

export type LaunchEffect = { readonly type: 'launch-timed-out' | 'launch-cancelled'; readonly launch: Launch };

export function transitionLaunch(
  launch: Launch,
  event: LaunchEvent,
  { nowMs, policy }: TransitionContext,
): Transition<Launch, LaunchEffect> {
  const reject = (remedy?: string): never => rejectEvent(`Launch "${launch.id}"`, launch, event, remedy);
  const close = (status: ClosedLaunchStatus, reason: string | null): Launch => ({
    ...launch,
    status,
    reason,
    deadlineAtMs: null,
    closedAtMs: nowMs,
  });

  switch (event.type) {
    case 'advance': {
      if (launch.closedAtMs !== null) return reject();
      const { status, reason } = event;
      if (status === launch.status && reason === launch.reason) return transitionTo(launch);
      // The time to register runs from leaving the queue.
      const isLeavingQueue = launch.status === 'queued' && status !== 'queued';
      return transitionTo({
        ...launch,
        status,
        reason,
        deadlineAtMs: isLeavingQueue ? nowMs + getDurationMs(policy, 'launches.deadlineMinutes') : launch.deadlineAtMs,
      });
    }
    case 'close':
      // A late report still settles a launch whose outcome was unknown.
      if (launch.closedAtMs !== null && launch.status !== 'outcome-unknown') return reject();
      return transitionTo(close(event.status, event.reason ?? launch.reason));
    case 'cancel':
      if (launch.status === 'succeeded')
        return reject(`It has succeeded. Use \`watchbill session end ${launch.sessionId}\`.`);
      if (event.isSuperseded) return reject('Its session has a later launch. See `watchbill launch list`.');
      return transitionTo(launch, { type: 'launch-cancelled', launch });
    case 'timeout': {
      if (launch.closedAtMs !== null) return reject();
      if (nowMs < event.graceEndsAtMs) return transitionTo({ ...launch, deadlineAtMs: event.graceEndsAtMs });
      const hasProcess = launch.status === 'launching' || launch.status === 'awaiting-registration';
      const reason = launch.reason ?? (hasProcess ? 'its harness never took the prompt' : 'its relay never took it');
      const closed = close(hasProcess ? 'outcome-unknown' : 'expired', reason);
      return transitionTo(closed, { type: 'launch-timed-out', launch: closed });
    }
  }
}
