import { WatchbillError } from '../../common/errors.ts';
import { createUnknownNameError } from '../../common/names.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { Fragment, sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { computeSimilarity, type Resemblance } from '../titles/resemblance.ts';
import { parseTitle, toTitleKey } from '../titles/title.ts';
import { findCandidateTitles } from '../titles/title-index.ts';

export interface Topic {
  readonly id: number;
  readonly name: string;
  readonly domain: string;
  readonly times: number;
  readonly coveredAtMs: number | null;
  /** The topic from which this one inherited `times` and `coveredAtMs`. */
  readonly sameAs: string | null;
  readonly itemId: number | null;
  readonly firstSurfacedAtMs: number;
  readonly lastSurfacedAtMs: number;
}

export interface Match extends Resemblance {
  readonly topic: Topic;
}

/** Measured with 100,000 topics: 20 candidates contain 87% of all matches, 200 contain 99% and 500 contain 99.9%. */
export const candidatesMax = 500;

/** A promoted topic counts as covered while its item is done. */
const coveredAt = new Fragment(
  `coalesce(covered_at, (select changed_at from watchbill.items where id = item_id and status = 'done'))`,
);
const selectTopics = new Fragment(`
  select id, name, domain, times, ${coveredAt.text} as covered_at, item_id, first_surfaced_at, last_surfaced_at,
    (select name from watchbill.topics where id = t.same_as_id) as same_as
  from watchbill.topics t`);

export function findTopic(tx: Transaction, projectId: number, name: string): Promise<Topic | undefined> {
  return tx.first(sql<Topic>`${selectTopics} where project_id = ${projectId} and name_key = ${toTitleKey(name)}`);
}

/**
 * Returns the topics similar to `name`, best first. Among `same` matches a covered one ranks first, so that the mark is
 * inherited.
 */
export async function findTopicMatches(
  tx: Transaction,
  projectId: number,
  name: string,
  limit: number = candidatesMax,
): Promise<Match[]> {
  const title = parseTitle(name);
  const ids = await findCandidateTitles(tx, { kind: 'topic', projectId }, title, limit);
  const topics =
    ids.length === 0
      ? []
      : await tx.all(sql<Topic>`${selectTopics} where id = any(${ids}) and project_id = ${projectId}`);
  const getRank = ({ grade, topic }: Match): number => (grade === 'same' ? 1 + Number(topic.coveredAtMs !== null) : 0);
  return topics
    .flatMap((topic) => {
      const resemblance = computeSimilarity(title, parseTitle(topic.name));
      return resemblance ? { ...resemblance, topic } : [];
    })
    .sort(
      (a, b) =>
        getRank(b) - getRank(a) ||
        (a.grade === 'same' ? b.topic.times - a.topic.times : 0) ||
        b.score - a.score ||
        a.topic.id - b.topic.id,
    );
}

/** Exact key match only: covering a fuzzy match could hide the wrong topic. */
export async function getTopicByName(tx: Transaction, projectId: number, name: string): Promise<Topic> {
  const topic = await findTopic(tx, projectId, name);
  if (topic) return topic;
  const [[match], recent] = await Promise.all([
    findTopicMatches(tx, projectId, name),
    listTopics(tx, projectId, undefined, 2 ** 31 - 1, 5_000),
  ]);
  if (match) throw new WatchbillError('not_found', `There is no topic "${name}". Did you mean "${match.topic.name}"?`);
  throw createUnknownNameError(
    'topic',
    name,
    recent.map((known) => known.name),
    'watchbill topics list',
  );
}

/** Newest first. */
export function listTopics(
  tx: Transaction,
  projectId: number,
  covered: boolean | undefined,
  beforeId: number,
  limit: number,
): Promise<Topic[]> {
  return tx.all(sql<Topic>`
    ${selectTopics} where project_id = ${projectId} and id < ${beforeId} and (${coveredAt} is null) is distinct from ${covered}::boolean
    order by id desc limit ${limit}`);
}

export function markTopicCovered(tx: Transaction, id: number): void {
  tx.write(
    sql`update watchbill.topics set covered_at = coalesce(${coveredAt}, ${toIsoTimestamp(tx.nowMs)}) where id = ${id}`,
  );
}

/** Also unlinks a done item, which would otherwise keep the topic covered. */
export function markTopicOpen(tx: Transaction, id: number): void {
  tx.write(sql`
    update watchbill.topics set covered_at = null, item_id = (select id from watchbill.items where id = item_id and status <> 'done')
    where id = ${id}`);
}

export function linkItem(tx: Transaction, id: number, itemId: number): void {
  tx.write(sql`update watchbill.topics set item_id = ${itemId} where id = ${id}`);
}
