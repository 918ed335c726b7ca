import { createId } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { createRevokedSecretError } from '../../runtime/replay.ts';
import { createSecret, hashSecret } from './queries.ts';

/**
 * Creates a token with the same grant as the tokens of `secretHashes`, all of which must be valid. The grant is copied
 * by id, so a namesake of a removed agent or machine never matches.
 */
export async function reissueToken(
  tx: Transaction,
  secretHashes: readonly string[] = [],
): Promise<{ id: string; token: string }> {
  // `for share` waits for a concurrent revocation, and then excludes its row.
  const validTokens = await tx.all(sql<{ id: string }>`
    select id from watchbill.tokens
    where hash = any(${secretHashes.map((hex) => Buffer.from(hex, 'hex'))}::bytea[]) and revoked_at is null
    order by id for share`);
  const [original] = validTokens;
  if (!original || validTokens.length < secretHashes.length) throw createRevokedSecretError('token');

  const [id, token] = [createId('tok', tx.nowMs), createSecret()];
  tx.write(sql`
    insert into watchbill.tokens (id, hash, kind, label, agent_id, project_id, machine_id, expires_at, created_at)
    select ${id}, ${hashSecret(token)}, kind, label, agent_id, project_id, machine_id, expires_at, ${toIsoTimestamp(tx.nowMs)}
    from watchbill.tokens where id = ${original.id}`);
  return { id, token };
}
