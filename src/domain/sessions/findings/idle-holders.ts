import { isOperated } from '../../../protocol/surfaces.ts';
import {
  type Detector,
  type Finding,
  formatList,
  formatSessionWithItems,
  formatSince,
  getSessionName,
} from '../../reports/finding.ts';
import { createEndSessionRemedy, createNudgeRemedy, createReleaseRemedy } from '../../reports/remedies.ts';
import { hasProcess } from '../../turns/state.ts';
import { filterHolders, getIdleAtMs } from './inactivity.ts';

export const idleHolders: Detector = (snapshot) => {
  const gone = filterHolders('gone', snapshot).map(
    (worker): Finding => ({
      kind: 'process-gone',
      subject: worker.id,
      text: `${getSessionName(worker)}: process gone, with ${formatList(worker.items)} held. See \`watchbill evidence ${worker.id}\`.`,
      evidence: String(worker.goneAtMs),
      sinceMs: worker.goneAtMs ?? 0,
      dueAtMs: worker.goneAtMs,
      items: worker.items,
      worker,
      holders: [worker],
      remedy: createEndSessionRemedy(worker),
    }),
  );

  const withMail = new Set(snapshot.mail.map(({ sessionId }) => sessionId));
  const idle = filterHolders('idle', snapshot).map((worker): Finding => {
    const dueAtMs = getIdleAtMs(worker, snapshot);
    const wasNudged = withMail.has(worker.id) || worker.activeAtMs > dueAtMs;
    const isWakeable = worker.agent.connected && !hasProcess(worker) && !isOperated(worker);
    return {
      kind: 'idle-holder',
      subject: worker.id,
      text: `${formatSessionWithItems(worker)} has made no tool call for ${formatSince(worker.progressAtMs, snapshot)}.`,
      evidence: String(worker.progressAtMs),
      sinceMs: worker.progressAtMs,
      dueAtMs,
      items: worker.items.filter(({ isBlocked }) => !isBlocked),
      worker,
      holders: [worker],
      remedy:
        isWakeable && !wasNudged
          ? createNudgeRemedy(worker, 'Carry on, report, or say what you wait for.')
          : createReleaseRemedy(worker),
    };
  });
  return [...gone, ...idle];
};
