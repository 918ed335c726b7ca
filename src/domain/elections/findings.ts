import { quoteText } from '../../common/text.ts';
import type { Detector } from '../reports/finding.ts';

/** A person's message that neither its lineup nor the whole room answered. */
export const unanswered: Detector = (snapshot) =>
  snapshot.unanswered.map(({ id, room, author, text, createdAtMs }) => ({
    kind: 'unanswered',
    subject: id,
    text: `Nobody answered ${quoteText(author, 40)} in ${quoteText(room, 40)}: ${quoteText(text, 100)}. See \`watchbill why ${id}\`, and ask again.`,
    evidence: id,
    sinceMs: createdAtMs,
    dueAtMs: createdAtMs,
    isTold: true,
  }));
