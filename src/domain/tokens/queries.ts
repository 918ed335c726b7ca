import { hash, randomBytes } from 'node:crypto';
import { createId } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { Topic } from '../../db/announcements.ts';
import type { Database } from '../../db/database.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';

export type Caller =
  | { readonly kind: 'owner' }
  | { readonly kind: 'chat'; readonly label: string; readonly projectIds: readonly number[] }
  | AgentCaller
  | MachineCaller;

export interface MachineCaller {
  readonly kind: 'machine';
  readonly label: string;
  readonly machineId: number;
}

export interface AgentCaller {
  readonly kind: 'agent';
  readonly agentId: number;
  readonly name: string;
  readonly projectIds: readonly number[];
  /** The calling session, if it is known without the request naming it. */
  readonly sessionId?: string | null | undefined;
}

export type Grant =
  | { readonly kind: 'owner'; readonly label: string }
  | { readonly kind: 'chat'; readonly label: string; readonly projectId: number }
  | { readonly kind: 'agent'; readonly label: string; readonly agentId: number; readonly sessionId?: string }
  | MachineCaller;

export interface TokenRow {
  readonly id: string;
  readonly kind: Caller['kind'];
  readonly label: string;
  readonly agentId: number | null;
  readonly createdAtMs: number;
}

/** Announced when a token is revoked or its permissions are reduced. */
export const grantsChanged: Topic = new Topic('grants-changed');

export function createSecret(): string {
  return `wb_${randomBytes(32).toString('base64url')}`;
}

// A fast hash is enough: the secret has 256 random bits.
export function hashSecret(secret: string): Buffer {
  return hash('sha256', secret, 'buffer');
}

/** Stores only the hash of `secret`. No-op if that secret already exists, even if it is revoked. */
export function issueToken(
  tx: Transaction,
  grant: Grant,
  secret: string = createSecret(),
): { id: string; token: string } {
  const id = createId('tok', tx.nowMs);
  const { agentId, projectId, machineId, sessionId } = grant as Partial<
    Record<`${'agent' | 'project' | 'machine' | 'session'}Id`, unknown>
  >;
  tx.write(sql`
    insert into watchbill.tokens (id, hash, kind, label, agent_id, project_id, machine_id, session_id, created_at)
    values (${id}, ${hashSecret(secret)}, ${grant.kind}, ${grant.label}, ${agentId}, ${projectId}, ${machineId}, ${sessionId}, ${toIsoTimestamp(tx.nowMs)})
    on conflict (hash) do nothing`);
  return { id, token: secret };
}

export type Bearer = Caller & { readonly tokenId: string };

/** Maps each valid secret to its caller. Invalid secrets are omitted. */
export async function authenticateAll(database: Database, secrets: readonly string[]): Promise<Map<string, Bearer>> {
  const rows = await database.query(sql<Bearer & { place: number }>`
    select place, t.id as token_id, t.kind, t.label, t.agent_id, t.machine_id, t.session_id, a.name,
      coalesce(a.project_ids, array[t.project_id]) as project_ids
    from unnest(${secrets.map(hashSecret)}::bytea[]) with ordinality as wanted (hash, place),
      lateral (select * from watchbill.tokens where hash = wanted.hash limit 1) t
      left join lateral (select * from watchbill.agents where id = t.agent_id limit 1) a on true
    where t.revoked_at is null and a.removed_at is null
      and (t.expires_at is null or t.expires_at > ${toIsoTimestamp(database.clock.nowMs())})`);
  return new Map(rows.map(({ place, ...bearer }) => [secrets[place - 1] as string, bearer]));
}

export async function authenticate(database: Database, secret: string): Promise<Bearer | undefined> {
  return (await authenticateAll(database, [secret])).get(secret);
}

export async function isRevoked(tx: Transaction, secret: string): Promise<boolean> {
  return (
    (await tx.first(
      sql`select from watchbill.tokens where hash = ${hashSecret(secret)} and revoked_at is not null`,
    )) !== undefined
  );
}

export function listTokens(tx: Transaction, after: string, limit: number): Promise<TokenRow[]> {
  return tx.all(sql<TokenRow>`
    select id, kind, label, agent_id, created_at from watchbill.tokens
    where revoked_at is null and session_id is null and id > ${after} order by id limit ${limit}`);
}

export function revokeToken(tx: Transaction, id: string): Promise<TokenRow | undefined> {
  tx.announce(grantsChanged, '');
  return tx.first(sql<TokenRow>`
    update watchbill.tokens set revoked_at = coalesce(revoked_at, ${toIsoTimestamp(tx.nowMs)}) where id = ${id}
    returning id, kind, label, agent_id, created_at`);
}

/** Revokes the owner tokens with `label`, except the one for `secret`. */
export function revokeOthers(tx: Transaction, label: string, secret: string): void {
  tx.write(sql`
    update watchbill.tokens set revoked_at = ${toIsoTimestamp(tx.nowMs)}
    where kind = 'owner' and label = ${label} and hash <> ${hashSecret(secret)} and revoked_at is null`);
}

export function revokeTokensOf(tx: Transaction, agentId: number): void {
  tx.write(
    sql`update watchbill.tokens set revoked_at = ${toIsoTimestamp(tx.nowMs)} where agent_id = ${agentId} and revoked_at is null`,
  );
}

export function revokeMachineTokens(tx: Transaction, machineId: number): void {
  tx.announce(grantsChanged, '');
  tx.write(
    sql`update watchbill.tokens set revoked_at = ${toIsoTimestamp(tx.nowMs)} where machine_id = ${machineId} and revoked_at is null`,
  );
}

/** Deletes the session-scoped tokens, each of which is valid for only one launched turn. */
export function deleteSessionTokens(tx: Transaction, sessionId: string): void {
  tx.announce(grantsChanged, '');
  tx.write(sql`delete from watchbill.tokens where session_id = ${sessionId}`);
}
