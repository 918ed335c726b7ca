import { formatItemRef } from '../../common/ids.ts';
import { getDurationMs } from '../projects/policy.ts';
import { type Detector, type Finding, formatList, getSessionName } from '../reports/finding.ts';
import { defineRemedy } from '../reports/remedies.ts';
import { describeReviewReason } from './attribution.ts';
import { describeReadback } from './readback.ts';

/** Every open pull request as it was last read, and every merge whose item is still unfinished. */
export const landings: Detector = (snapshot) =>
  snapshot.landings.flatMap((landing): Finding[] => {
    const { itemId, title, documentIds, pullRequest, readback, endedAtMs } = landing;
    const about = { subject: formatItemRef(itemId), items: [{ id: itemId, title, documentIds }] };
    const thresholdMs = getDurationMs(snapshot.project.policy, 'report.staffingMinutes');
    const holder = snapshot.workers.get(landing.holderSessionId ?? '');
    if (endedAtMs !== null) {
      const text = `${formatList(about.items)} has landed and is not closed: ${holder ? `held by ${getSessionName(holder)}` : 'no live holder'}.${describeReviewReason(landing.reviewReason)}`;
      const accept = defineRemedy(['item', 'accept', about.subject], 'items.accept', { ref: about.subject });
      // With no holder it has an obligation already.
      return [
        {
          ...about,
          kind: 'landed-unclosed',
          text,
          evidence: String(landing.id),
          sinceMs: endedAtMs,
          dueAtMs: endedAtMs + thresholdMs,
          remedy: accept,
          holders: holder ? [holder] : [],
          isTold: !holder,
        },
      ];
    }
    if (pullRequest === null) return [];
    const sinceMs = readback?.sinceMs ?? landing.createdAtMs;
    // A holder that has made progress since then has been notified.
    const isStalled = readback?.arming === 'cleared' && (!holder || holder.parkedFor !== null);
    return [
      {
        ...about,
        kind: 'landing',
        text: `${formatList(about.items)} ${pullRequest}: ${describeReadback(readback)}.`,
        evidence: describeReadback(readback),
        sinceMs,
        dueAtMs: isStalled ? sinceMs + thresholdMs : null,
        remedy: { words: ['gh', 'pr', 'merge', '--auto', pullRequest] },
      },
    ];
  });
