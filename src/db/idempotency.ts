import { hash } from 'node:crypto';
import { WatchbillError } from '../common/errors.ts';
import { toIsoTimestamp } from '../common/time.ts';
import { sql } from './sql.ts';
import type { Transaction } from './transaction.ts';

export interface KeyedRequest {
  /** The caller and the operation, within which a key is unique. */
  readonly scope: string;
  readonly key: string;
  readonly body: unknown;
}

const keptMs = 7 * 86_400_000;

/** The result of this request's first run, if it had one. A repeat that finds it in flight waits for its commit. */
export async function findStoredResult(
  tx: Transaction,
  request: KeyedRequest,
): Promise<Record<string, unknown> | undefined> {
  const id = getKeyId(request);
  tx.write(sql`select pg_advisory_xact_lock(${id.readBigInt64BE().toString()})`);
  const earlier = await tx.first(sql<{ bodyHash: Buffer; result: Record<string, unknown> }>`
    select body_hash, result from watchbill.idempotency_keys where id = ${id}`);
  if (earlier && !earlier.bodyHash.equals(computeDigest(request.body))) {
    throw new WatchbillError('key_reused', `The key "${request.key}" was used for a different request. Use a new key.`);
  }
  return earlier?.result;
}

export function storeResult(tx: Transaction, request: KeyedRequest, result: object): void {
  tx.write(sql`
    insert into watchbill.idempotency_keys (id, body_hash, result, created_at)
    values (${getKeyId(request)}, ${computeDigest(request.body)}, ${JSON.stringify(result)}, ${toIsoTimestamp(tx.nowMs)})`);
}

export function replaceStoredResult(tx: Transaction, request: KeyedRequest, result: object): void {
  tx.write(
    sql`update watchbill.idempotency_keys set result = ${JSON.stringify(result)} where id = ${getKeyId(request)}`,
  );
}

/** Returns the number of deleted keys. */
export async function deleteExpiredKeys(tx: Transaction, limit: number): Promise<number> {
  const gone = await tx.all(sql`
    delete from watchbill.idempotency_keys where id = any(array(
      select id from watchbill.idempotency_keys where created_at < ${toIsoTimestamp(tx.nowMs - keptMs)} limit ${limit}
    )) returning 1`);
  return gone.length;
}

function getKeyId({ scope, key }: KeyedRequest): Buffer {
  return computeDigest([scope, key]);
}

function computeDigest(value: unknown): Buffer {
  return hash('sha256', JSON.stringify(value), 'buffer');
}
