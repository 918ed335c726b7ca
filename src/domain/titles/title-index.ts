import { hash } from 'node:crypto';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Title } from './title.ts';

// A title is indexed under each pair of its terms. A pair is rare even when both words are common, so a lookup reads
// few rows regardless of the number of titles.

export interface TitleScope {
  readonly kind: 'topic' | 'item';
  readonly projectId: number;
}

const termsMax = 12;

export function getIndexKeys({ kind, projectId }: TitleScope, title: Title): string[] {
  const terms = [...title.terms.keys()]
    .sort((a, b) => b.length - a.length)
    .slice(0, termsMax)
    .sort();
  const pairs =
    terms.length === 1
      ? terms
      : terms.flatMap((term, index) => terms.slice(index + 1).map((other) => `${term}\n${other}`));
  return pairs.map((pair) => hash('md5', `${kind} ${projectId} ${pair}`, 'buffer').readBigInt64BE().toString());
}

export function indexTitle(tx: Transaction, scope: TitleScope, id: number, title: Title): void {
  tx.write(sql`
    insert into watchbill.title_keys (key, size, id) select unnest(${getIndexKeys(scope, title)}::bigint[]), ${title.terms.size}, ${id}
    on conflict do nothing`);
}

export function removeTitle(tx: Transaction, scope: TitleScope, id: number, title: Title): void {
  tx.write(sql`
    delete from watchbill.title_keys where key = any(${getIndexKeys(scope, title)}::bigint[]) and size = ${title.terms.size} and id = ${id}`);
}

/**
 * Returns the ids of the titles that share the most term pairs. Ties go to shorter titles, of which a pair is a larger
 * fraction.
 */
export async function findCandidateTitles(
  tx: Transaction,
  scope: TitleScope,
  title: Title,
  limit: number,
): Promise<number[]> {
  const rows = await tx.all(sql<{ id: number }>`
    select id from unnest(${getIndexKeys(scope, title)}::bigint[]) as wanted (key), lateral (
      select size, id from watchbill.title_keys where key = wanted.key order by size, id desc limit ${limit}
    ) filed group by size, id order by count(*) desc, size, id desc limit ${limit}`);
  return rows.map(({ id }) => id);
}
