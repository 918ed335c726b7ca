import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { createRevokedSecretError } from '../../runtime/replay.ts';
import { dayMs } from '../projects/queries.ts';
import { createSecret, hashSecret, issueToken } from './queries.ts';

const codeTtlMs = 3_600_000;
export const browserMs: number = 30 * dayMs;

/** Creates a single-use code, by default valid for one hour, that a browser exchanges for an owner token. */
export function createSignInCode(tx: Transaction, expiresAtMs: number = tx.nowMs + codeTtlMs): string {
  const code = createSecret();
  tx.write(sql`delete from watchbill.sign_in_codes where expires_at < ${toIsoTimestamp(tx.nowMs)}`);
  tx.write(sql`insert into watchbill.sign_in_codes values (${hashSecret(code)}, ${toIsoTimestamp(expiresAtMs)})`);
  return code;
}

/** Creates a code that expires with the codes of `secretHashes`, all of which must be unused and unexpired. */
export async function reissueSignInCode(tx: Transaction, secretHashes: readonly string[] = []): Promise<string> {
  const validCodes = await tx.all(sql<{ expiresAtMs: number }>`
    select expires_at from watchbill.sign_in_codes
    where hash = any(${secretHashes.map((hex) => Buffer.from(hex, 'hex'))}::bytea[]) and expires_at > ${toIsoTimestamp(tx.nowMs)}
    for share`);
  const [original] = validCodes;
  if (!original || validCodes.length < secretHashes.length) throw createRevokedSecretError('sign-in link');
  return createSignInCode(tx, original.expiresAtMs);
}

export async function redeemSignInCode(tx: Transaction, code: string): Promise<string | undefined> {
  const redeemed = await tx.first(sql`
    delete from watchbill.sign_in_codes where hash = ${hashSecret(code)} and expires_at > ${toIsoTimestamp(tx.nowMs)} returning 1`);
  if (!redeemed) return undefined;
  const { id, token } = issueToken(tx, { kind: 'owner', label: 'browser' });
  tx.write(sql`update watchbill.tokens set expires_at = ${toIsoTimestamp(tx.nowMs + browserMs)} where id = ${id}`);
  return token;
}
