import { Database } from '../../src/db/database.ts';
import { applyMigrations } from '../../src/db/migrator.ts';
import { getProjectByName } from '../../src/domain/projects/queries.ts';
import { computeSimilarity } from '../../src/domain/titles/resemblance.ts';
import { parseTitle, type Title } from '../../src/domain/titles/title.ts';
import { findTopicMatches, type Match } from '../../src/domain/topics/queries.ts';
import { recordRun } from '../../src/domain/topics/record.ts';
import type { Bench } from '../harness/bench.ts';
import { createDatabase } from '../harness/database.ts';
import { computeLatency, measureElapsedMs } from '../harness/load.ts';
import { checkAtLeast, checkAtMost, formatNumber, type Result } from '../harness/result.ts';
import { createTitleGenerator, insertTopics } from '../harness/titles.ts';

const topicCount = 100_000;
const lookupCount = 1_000;
const lookupsPerScan = 50;

/** One lookup among 100,000 topics, against reading them all and comparing each. */
export async function measureTopics(bench: Bench): Promise<Result[]> {
  const { url, sql } = await createDatabase(bench);
  await applyMigrations(url);
  const database = new Database({ url, connections: 1 });
  bench.scope.defer(() => database.close());
  const projectId = (await database.transaction((tx) => getProjectByName(tx, 'default'))).id;

  const titleGenerator = createTitleGenerator(bench.random);
  // Titles are parsed in advance, since parsing would dominate the scan's time.
  const titles = new Map<string, Title>();
  while (titles.size < topicCount) {
    const name = titleGenerator.title();
    titles.set(name, parseTitle(name));
  }
  await insertTopics(sql, projectId, titles);
  const names = [...titles.keys()];
  const queries = Array.from({ length: lookupCount }, (_, n) =>
    n % 2 ? titleGenerator.title() : titleGenerator.reword(bench.random.pick(names)),
  );

  const lookUp = (name: string): Promise<Match[]> =>
    database.transaction((tx) => findTopicMatches(tx, projectId, name));
  const filterMatches = (candidates: readonly string[], title: Title): string[] =>
    candidates.filter((name) => computeSimilarity(title, titles.get(name) as Title));
  const scan = async (name: string): Promise<string[]> => {
    const { rows } = await sql.query('select name from watchbill.topics where project_id = $1', [projectId]);
    return filterMatches(
      rows.map((row) => row.name),
      parseTitle(name),
    );
  };
  const [lookupsMs, scansMs]: [number[], number[]] = [[], []];
  for (let n = 0; n < lookupCount; n++) await lookUp(titleGenerator.title());
  for (const [n, name] of queries.entries()) {
    lookupsMs.push(await measureElapsedMs(() => lookUp(name)));
    if (n % lookupsPerScan === 0) scansMs.push(await measureElapsedMs(() => scan(name)));
  }

  let [expected, found] = [0, 0];
  for (const name of queries) {
    const all = filterMatches(names, parseTitle(name));
    expected += all.length;
    found += (await lookUp(name)).filter(({ topic }) => all.includes(topic.name)).length;
  }

  const run = { run: 'bench', topics: queries.map((name) => ({ name, domain: '' })), isDry: false };
  const runMs = await measureElapsedMs(() => database.transaction((tx) => recordRun(tx, projectId, run)));
  const baseline = computeLatency(scansMs).p50Ms;
  const note = `p50 against a scan; p99 ${formatNumber(computeLatency(lookupsMs).p99Ms)} ms; recording a run of ${lookupCount} took ${formatNumber(runMs)} ms`;
  return [
    checkAtMost({
      name: 'topics',
      value: computeLatency(lookupsMs).p50Ms,
      unit: 'ms',
      baseline,
      target: baseline / 50,
      note,
    }),
    checkAtLeast({
      name: 'topics.found',
      value: (100 * found) / expected,
      unit: '%',
      baseline: 100,
      target: 99,
      note: `${found} of the scan's ${expected} matches`,
    }),
  ];
}
