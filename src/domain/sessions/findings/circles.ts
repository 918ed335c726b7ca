import { type Detector, type Finding, formatSessionWithItems } from '../../reports/finding.ts';
import { createReleaseRemedy } from '../../reports/remedies.ts';
import type { SessionSnapshot } from '../../reports/snapshot.ts';
import { openQuestions } from './dead-waits.ts';
import { getIdleAtMs } from './inactivity.ts';

const shownMax = 8;

/** Holders that each wait for the next: for its answer, or for an item that it holds. */
export const circles: Detector = (snapshot) => {
  const workers = [...snapshot.workers.values()];
  const holderOf = new Map(workers.flatMap((worker) => worker.items.map(({ id }) => [id, worker] as const)));
  const questions = openQuestions(snapshot);
  const awaited = (worker: SessionSnapshot): SessionSnapshot | undefined => {
    if (worker.parkedOnItemId !== null) return holderOf.get(worker.parkedOnItemId);
    // A question that went to several can be answered by any.
    const [only, ...others] = questions.get(worker) ?? [];
    return others.length === 0 ? snapshot.workers.get(only?.answererSessionId ?? '') : undefined;
  };

  const seen = new Set<SessionSnapshot>();
  return workers.flatMap((start): Finding[] => {
    const path: SessionSnapshot[] = [];
    let next: SessionSnapshot | undefined = start;
    for (; next && !seen.has(next); next = awaited(next)) {
      seen.add(next);
      path.push(next);
    }
    if (!next || !path.includes(next)) return [];
    const circle = path.slice(path.indexOf(next));
    const [first] = circle.toSorted((a, b) => (a.id < b.id ? -1 : 1)) as [SessionSnapshot];
    const link = (worker: SessionSnapshot, index: number): string =>
      `${formatSessionWithItems(worker)} waits for ${(circle[index + 1] ?? circle[0])?.agent.name}`;
    return [
      {
        kind: 'circular-wait',
        subject: first.id,
        text: `These wait on each other in a circle. ${circle.slice(0, shownMax).map(link).join('. ')}.`,
        evidence: circle
          .map(({ id }) => id)
          .sort()
          .join(' '),
        sinceMs: Math.max(...circle.map(({ progressAtMs }) => progressAtMs)),
        // The holder that joined the cycle last may be about to answer.
        dueAtMs: Math.max(...circle.map((worker) => getIdleAtMs(worker, snapshot))),
        items: first.items,
        worker: first,
        holders: circle.slice(0, shownMax),
        remedy: createReleaseRemedy(first),
      },
    ];
  });
};
