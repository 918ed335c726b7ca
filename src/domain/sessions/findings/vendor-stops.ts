import { quoteText } from '../../../common/text.ts';
import { toIsoTimestamp } from '../../../common/time.ts';
import { type Detector, formatSessionWithItems } from '../../reports/finding.ts';
import { createResumeRemedy } from '../../reports/remedies.ts';

/** A session whose last turn its provider stopped. It is not actionable if it will resume automatically. */
export const vendorStops: Detector = ({ workers, launches }) =>
  [...workers.values()].flatMap((worker) => {
    const { stop } = worker;
    const isFailedLaunch = stop?.kind === 'not-started' && launches.some(({ sessionId }) => sessionId === worker.id);
    if (!stop || isFailedLaunch) return [];
    const isCounted = stop.kind !== 'plan-exhausted' && stop.kind !== 'interrupted';
    const next =
      stop.resumeAtMs === null
        ? 'No retry will follow.'
        : `${isCounted ? `Attempt ${worker.stopCount} comes` : 'It resumes'} at ${toIsoTimestamp(stop.resumeAtMs).slice(0, 16)}Z.`;
    return {
      kind: 'vendor-stop',
      subject: worker.id,
      text: `${formatSessionWithItems(worker)} was stopped (${stop.kind}): ${quoteText(stop.message, 160)}. ${next}`,
      evidence: `${stop.kind} ${stop.atMs}`,
      sinceMs: stop.atMs,
      dueAtMs: stop.resumeAtMs === null ? stop.atMs : null,
      worker,
      holders: [worker],
      remedy: createResumeRemedy(worker),
      isTold: true,
    };
  });
