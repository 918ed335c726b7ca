import { formatCount, quoteText } from '../../common/text.ts';
import type { Detector, Finding } from '../reports/finding.ts';
import { defineRemedy } from '../reports/remedies.ts';

/** Findings about Watchbill itself: dead letters, and overdue deadlines. */
export const ownQueues: Detector = ({ channels, faults, project, nowMs }) => [
  ...channels
    .filter(({ deadLetters }) => deadLetters > 0)
    .map(
      ({ id, target, deadLetters, lastError, deadSinceMs }): Finding => ({
        kind: 'dead-letter',
        subject: id,
        text: `The ${target.kind} channel ${id} has ${formatCount(deadLetters, 'dead letter')}${lastError ? `, and last failed with ${quoteText(lastError, 160)}` : ''}.`,
        // The evidence omits the count, since the notice about them may become another dead letter.
        evidence: String(deadSinceMs),
        sinceMs: deadSinceMs ?? nowMs,
        dueAtMs: deadSinceMs,
        remedy: defineRemedy(['channel', 'retry', id], 'channels.retry', { id }),
      }),
    ),
  ...faults.slice(0, 1).map(
    (): Finding => ({
      kind: 'ageing-queue',
      subject: 'deadlines',
      cause: `project/${project.id}`,
      text: faults.join(' '),
      evidence: 'ageing',
      sinceMs: nowMs,
      dueAtMs: nowMs,
    }),
  ),
];
