import { formatCount } from '../../common/text.ts';
import { getDurationMs } from '../projects/policy.ts';
import type { Detector } from '../reports/finding.ts';
import { defineRemedy } from '../reports/remedies.ts';

/** Detects `steering` mail that no seat covers. It eventually goes to the owner. */
export const awaitingSeat: Detector = ({ parkedMail: { count, oldestMs }, project }) =>
  oldestMs === null
    ? []
    : [
        {
          kind: 'awaiting-seat',
          subject: 'steering',
          cause: `project/${project.id}`,
          text: `${formatCount(count, 'message')} for "steering" and no seat to read it. Whoever next takes one is handed that mail.`,
          evidence: String(oldestMs),
          sinceMs: oldestMs,
          dueAtMs: oldestMs + getDurationMs(project.policy, 'report.staffingMinutes'),
          remedy: defineRemedy(['mail', 'steering'], 'mail.steering', {}),
        },
      ];
