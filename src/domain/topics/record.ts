import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Resemblance } from '../titles/resemblance.ts';
import { parseTitle, toTitleKey } from '../titles/title.ts';
import { indexTitle } from '../titles/title-index.ts';
import { candidatesMax, findTopic, findTopicMatches, type Topic } from './queries.ts';

export interface Surfaced {
  readonly name: string;
  readonly domain: string;
}

export interface Annotation {
  times: number;
  covered: boolean;
  coveredAt: string | null;
  match: { name: string; grade: Resemblance['grade'] } | null;
}

interface TopicOccurrence extends Surfaced {
  readonly key: string;
  readonly annotation: Annotation;
  /** The topic's existing row, or the row from which a new one inherits its count and covered mark. */
  readonly prior: Topic | undefined;
}

const queueLockNamespace = 0x77_62_03;
/** Keeps each round trip well under the query timeout, and lets other requests run between batches. */
const batchSize = 20;
/** Total comparison budget for a run. Without it, 1,000 names from one template held the queue lock for 16 s. */
const comparisonsMax = 100_000;

/** Annotates a run's topics, and records them unless `isDry` is set or `run` was already recorded. */
export async function recordRun(
  tx: Transaction,
  projectId: number,
  { run, topics, isDry }: { run: string; topics: readonly Surfaced[]; isDry: boolean },
): Promise<{ topics: (Annotation & { name: string })[]; isRepeat: boolean }> {
  // Serialize runs per project, so that each sees the previous one's writes and no increment is lost.
  if (!isDry) tx.write(sql`select pg_advisory_xact_lock(${queueLockNamespace}, ${projectId})`);
  const previousRun = await tx.first(sql<{ annotations: [string, Annotation][] }>`
    select annotations from watchbill.topic_runs where project_id = ${projectId} and run = ${run}`);

  const distinct = new Map<string, Surfaced>();
  for (const topic of topics) {
    const first = distinct.get(toTitleKey(topic.name));
    distinct.set(toTitleKey(topic.name), {
      name: first?.name ?? topic.name,
      domain: topic.domain || (first?.domain ?? ''),
    });
  }
  const limit = Math.min(candidatesMax, Math.ceil(comparisonsMax / distinct.size));
  // Match all topics before recording any, so that topics from the same run cannot match each other.
  const occurrences = await mapInBatches([...distinct], ([key, topic]) =>
    matchTopicOccurrence(tx, projectId, key, topic, limit),
  );
  const newAnnotations = occurrences.map(({ key, annotation }): [string, Annotation] => [key, annotation]);
  if (!isDry && !previousRun && occurrences.length > 0) {
    await mapInBatches(occurrences, (occurrence) => upsertTopic(tx, projectId, occurrence));
    tx.write(
      sql`insert into watchbill.topic_runs values (${projectId}, ${run}, ${JSON.stringify(newAnnotations)}, ${toIsoTimestamp(tx.nowMs)})`,
    );
  }
  const annotations = new Map([...newAnnotations, ...(previousRun?.annotations ?? [])]);
  return {
    topics: topics.map(({ name }) => ({ name, ...(annotations.get(toTitleKey(name)) as Annotation) })),
    isRepeat: previousRun !== undefined,
  };
}

async function matchTopicOccurrence(
  tx: Transaction,
  projectId: number,
  key: string,
  topic: Surfaced,
  limit: number,
): Promise<TopicOccurrence> {
  const exactMatch = await findTopic(tx, projectId, topic.name);
  const [match] = exactMatch
    ? [{ grade: 'same', topic: exactMatch } as const]
    : await findTopicMatches(tx, projectId, topic.name, limit);
  const prior = match?.grade === 'same' ? match.topic : undefined;
  const coveredAt = toIsoTimestamp(prior?.coveredAtMs ?? null);
  const annotation = {
    times: (prior?.times ?? 0) + 1,
    covered: coveredAt !== null,
    coveredAt,
    match: match ? { name: match.topic.name, grade: match.grade } : null,
  };
  return { ...topic, key, annotation, prior };
}

/** Inserts a separate row for a fuzzy match. Never changes the covered status of an existing row. */
async function upsertTopic(
  tx: Transaction,
  projectId: number,
  { name, key, domain, annotation, prior }: TopicOccurrence,
): Promise<void> {
  const { id } = await tx.one(sql<{ id: number }>`
    insert into watchbill.topics as old (project_id, name, name_key, domain, times, covered_at, same_as_id, item_id, first_surfaced_at, last_surfaced_at)
    values (${projectId}, ${name}, ${key}, ${domain}, ${annotation.times}, ${annotation.coveredAt}, ${prior?.id}, ${prior?.itemId},
      ${toIsoTimestamp(prior?.firstSurfacedAtMs ?? tx.nowMs)}, ${toIsoTimestamp(tx.nowMs)})
    on conflict (project_id, name_key) do update set
      times = old.times + 1, last_surfaced_at = excluded.last_surfaced_at, domain = coalesce(nullif(excluded.domain, ''), old.domain)
    returning id`);
  if (id !== prior?.id) indexTitle(tx, { kind: 'topic', projectId }, id, parseTitle(name));
}

async function mapInBatches<Entry, Result>(
  entries: readonly Entry[],
  work: (entry: Entry) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < entries.length; start += batchSize) {
    results.push(...(await Promise.all(entries.slice(start, start + batchSize).map(work))));
  }
  return results;
}
