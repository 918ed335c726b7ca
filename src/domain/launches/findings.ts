import { quoteText } from '../../common/text.ts';
import { getDurationMs } from '../projects/policy.ts';
import { type Detector, type Finding, getSessionName, type Remedy } from '../reports/finding.ts';
import { createEndSessionRemedy, createResumeRemedy, defineRemedy } from '../reports/remedies.ts';
import type { SessionSnapshot, Snapshot } from '../reports/snapshot.ts';
import { hasProcess } from '../turns/state.ts';

/** On a disabled surface, the mail of a cancelled launch would only queue another. */
function describeEnableStep({ agent, surface }: SessionSnapshot, machines: Snapshot['machines']): Remedy | undefined {
  const machine = machines.find(({ surfaces }) =>
    surfaces.some((one) => one.surface === surface && one.disabledFor !== null && one.agents.includes(agent.name)),
  )?.name;
  if (machine === undefined) return undefined;
  return defineRemedy(['machine', 'enable', machine, surface], 'machines.setSurface', {
    machine,
    surface,
    disabledFor: null,
  });
}

/** A launch whose session never registered, and one whose session did and then died with nothing done. */
export const launches: Detector = ({ launches, workers, machines, project, nowMs }) =>
  launches.flatMap((launch): Finding[] => {
    const { id, status: state, reason, closedAtMs, exitCode, lastLine } = launch;
    const worker = workers.get(launch.sessionId);
    if (!worker || state === 'cancelled') return [];
    const death = `${exitCode === null ? 'no exit code' : `exit code ${exitCode}`}, last line ${quoteText(lastLine ?? '', 160)}. See \`watchbill evidence ${worker.id}\`.`;
    const about = { subject: id, evidence: `${state} ${reason}`, worker, isTold: true };

    if (state === 'succeeded') {
      const { goneAtMs, items } = worker;
      const isRecent = goneAtMs !== null && nowMs - goneAtMs < getDurationMs(project.policy, 'report.abandonedHours');
      if (!isRecent || launch.hasWorked || items.length > 0) return [];
      const text = `${getSessionName(worker)} got its instruction and died before doing anything, so the work is unstarted: ${death}`;
      return [
        {
          ...about,
          kind: 'abandoned-launch',
          text,
          sinceMs: goneAtMs,
          dueAtMs: goneAtMs,
          remedy: createEndSessionRemedy(worker),
        },
      ];
    }

    const isResumed = state === 'failed' && worker.stop?.kind !== 'not-started';
    if (isResumed || nowMs < (launch.deadlineAtMs ?? 0)) return [];
    const process = hasProcess(worker)
      ? 'Its process is live, and has not taken the prompt.'
      : state === 'failed'
        ? `Its process is dead: ${death}`
        : `No process was started: ${reason}.`;
    return [
      {
        ...about,
        kind: 'unregistered-launch',
        text: `${getSessionName(worker)} never registered (launch ${state}), so its instruction was not delivered. ${process}`,
        sinceMs: launch.createdAtMs,
        dueAtMs: closedAtMs ?? launch.deadlineAtMs,
        remedy:
          state === 'failed'
            ? createResumeRemedy(worker)
            : (describeEnableStep(worker, machines) ??
              defineRemedy(['launch', 'cancel', id], 'launches.cancel', { id })),
      },
    ];
  });
