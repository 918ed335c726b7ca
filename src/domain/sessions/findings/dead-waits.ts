import { quoteText } from '../../../common/text.ts';
import { type Detector, type Finding, formatSessionWithItems } from '../../reports/finding.ts';
import { createNudgeRemedy } from '../../reports/remedies.ts';
import type { QuestionRow } from '../../reports/rows.ts';
import type { SessionSnapshot, Snapshot } from '../../reports/snapshot.ts';
import { describeInactivity, getIdleAtMs } from './inactivity.ts';

/** For each holder that is idle or parked, its last open question, with a row for each agent that it went to. */
export function openQuestions(snapshot: Snapshot): Map<SessionSnapshot, [QuestionRow, ...QuestionRow[]]> {
  const open = new Map<SessionSnapshot, [QuestionRow, ...QuestionRow[]]>();
  for (const question of snapshot.questions) {
    const worker = snapshot.workers.get(question.sessionId);
    if (
      !worker ||
      worker.goneAtMs !== null ||
      (worker.parkedFor === null && describeInactivity(worker, snapshot) !== 'idle')
    )
      continue;
    const known = open.get(worker);
    if (known) known.push(question);
    else open.set(worker, [question]);
  }
  return open;
}

/** It says that no answer can come only on positive evidence, and otherwise that it cannot tell. */
export const deadWaits: Detector = (snapshot) =>
  [...openQuestions(snapshot)].map(([worker, asked]): Finding => {
    const [{ id, text, answerer, createdAtMs, hasEnded }] = asked;
    const isDead = asked.every((one) => one.hasEnded || one.hasFinished);
    const verdict = !isDead
      ? 'unresolved, since the answerer is live'
      : hasEnded
        ? 'the answerer’s session has ended'
        : 'the answerer’s own item is finished';
    return {
      kind: 'dead-wait',
      subject: id,
      text: `${formatSessionWithItems(worker)} asked ${answerer} ${quoteText(text, 100)}: ${verdict}.`,
      evidence: verdict,
      sinceMs: createdAtMs,
      dueAtMs: !isDead ? null : worker.parkedFor === null ? getIdleAtMs(worker, snapshot) : worker.progressAtMs,
      items: worker.items,
      worker,
      holders: [worker],
      remedy: createNudgeRemedy(worker, `${answerer} will not answer this. Decide yourself, or report blocked.`, id),
    };
  });
