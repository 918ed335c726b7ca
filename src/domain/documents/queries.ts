import { createUnknownNameError, toNameKey } from '../../common/names.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';

export interface DocumentHead {
  readonly id: number;
  readonly name: string;
  readonly changedAtMs: number;
}

export function saveDocument(tx: Transaction, projectId: number, name: string, body: string): Promise<DocumentHead> {
  return tx.one(sql<DocumentHead>`
    insert into watchbill.documents (project_id, name, name_key, body, changed_at)
    values (${projectId}, ${name}, ${toNameKey(name)}, ${body}, ${toIsoTimestamp(tx.nowMs)})
    on conflict (project_id, name_key) do update set body = excluded.body, changed_at = excluded.changed_at
    returning id, name, changed_at`);
}

export function listDocuments(
  tx: Transaction,
  projectId: number,
  afterKey: string,
  limit: number,
): Promise<DocumentHead[]> {
  return tx.all(sql<DocumentHead>`
    select id, name, changed_at from watchbill.documents where project_id = ${projectId} and name_key > ${afterKey}
    order by name_key limit ${limit}`);
}

export async function resolveDocumentIds(
  tx: Transaction,
  projectId: number,
  names: readonly string[],
): Promise<number[]> {
  if (names.length === 0) return [];
  const found = await tx.all(sql<Pick<DocumentHead, 'id' | 'name'>>`
    select id, name from watchbill.documents where project_id = ${projectId} and name_key = any(${names.map(toNameKey)}) order by id`);
  const missing = names.find((name) => !found.some((document) => toNameKey(document.name) === toNameKey(name)));
  if (missing === undefined) return found.map(({ id }) => id);
  const known = (await listDocuments(tx, projectId, '', 10_000)).map(({ name }) => name);
  throw createUnknownNameError('document', missing, known, 'watchbill document list');
}

export function getDocumentsById(tx: Transaction, ids: readonly number[]): Promise<{ name: string; body: string }[]> {
  return tx.all(
    sql<{ name: string; body: string }>`select name, body from watchbill.documents where id = any(${ids}) order by id`,
  );
}
