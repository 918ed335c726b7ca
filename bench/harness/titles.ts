import type pg from 'pg';
import type { Title } from '../../src/domain/titles/title.ts';
import { getIndexKeys } from '../../src/domain/titles/title-index.ts';
import type { Random } from './random.ts';

const vocabularySize = 30_000;
/** Zipf's law without its first ranks, which are stop words. The commonest word is then in about 6% of titles. */
const firstRank = 10;

export interface TitleGenerator {
  title(): string;
  /** Drops or replaces about a third of a title's words. */
  reword(title: string): string;
}

export function createTitleGenerator(random: Random): TitleGenerator {
  const generateList = (min: number, max: number, make: () => string): string[] =>
    Array.from({ length: Math.floor(random.between([min, max + 1])) }, make);
  const generateSyllable = (): string => random.pick([...'bcdfghklmnprstvz']) + random.pick([...'aeiou']);
  const vocabulary = Array.from({ length: vocabularySize }, () => generateList(2, 4, generateSyllable).join(''));
  const generateWord = (): string =>
    vocabulary[
      Math.floor(firstRank * (1 + vocabularySize / firstRank) ** random.between([0, 1])) - firstRank
    ] as string;
  return {
    title: () => generateList(3, 9, generateWord).join(' '),
    reword: (title) =>
      title
        .split(' ')
        .flatMap((old) => (random.chance(1 / 3) ? generateList(0, 1, generateWord) : old))
        .join(' '),
  };
}

/** Inserts in bulk, since `recordRun` would take a minute or two. */
export async function insertTopics(
  sql: pg.Client,
  projectId: number,
  titles: ReadonlyMap<string, Title>,
): Promise<void> {
  const keys = [...titles.values()].map((title) => getIndexKeys({ kind: 'topic', projectId }, title).join());
  await sql.query(
    `with given as (select * from unnest($2::text[], $3::text[], $4::int[]) as given (name, keys, size)), added as (
      insert into watchbill.topics (project_id, name, name_key, domain, times, first_surfaced_at, last_surfaced_at)
      select $1, name, name, '', 1, now(), now() from given returning id, name)
    insert into watchbill.title_keys (key, size, id)
    select unnest(string_to_array(keys, ','))::bigint, size, id from added join given using (name)`,
    [projectId, [...titles.keys()], keys, [...titles.values()].map(({ terms }) => terms.size)],
  );
  await sql.query('vacuum analyze watchbill.topics, watchbill.title_keys');
}
