import { quoteText } from '../../../common/text.ts';
import { type Detector, formatSessionWithItems } from '../../reports/finding.ts';
import { filterHolders } from './inactivity.ts';

/** An inactive holder with an open tool call that is within its declared duration. */
export const inFlight: Detector = (snapshot) =>
  filterHolders('in-flight', snapshot).map((worker) => ({
    kind: 'in-flight',
    subject: worker.id,
    text: `${formatSessionWithItems(worker)} is inside ${quoteText(`${worker.call?.name} ${worker.call?.summary}`, 80)}.`,
    evidence: String(worker.call?.startedAt),
    sinceMs: worker.progressAtMs,
    dueAtMs: null,
    items: worker.items,
    worker,
    holders: [worker],
  }));
