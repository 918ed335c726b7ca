import { createId } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { manifests } from '../../protocol/surfaces.ts';
import { recordSessionFacts } from '../sessions/actor.ts';
import type { Session } from '../sessions/state.ts';

// The report workflow composes a seat's digest and stores it on the session under the agent lock. A hook only attaches
// the stored digest to its response.

/** Exceeds the duration of a hook. */
const leaseMs = 10_000;

/** Call when a session's seats change. No-op on a surface without hooks, whose sessions read the report directly. */
export async function invalidateDigest(tx: Transaction, session: Session): Promise<void> {
  if (manifests[session.surface].hooks) await recordSessionFacts(tx, session, { reportAtMs: tx.nowMs });
}

/**
 * Leases the digest if its interval has elapsed and it is actionable or has changed. It counts as delivered only after
 * `confirmDigest`.
 */
export async function leaseDigest(
  tx: Transaction,
  session: Session,
): Promise<{ id: string; text: string } | undefined> {
  if (!session.report) return undefined;
  const { text, fingerprint, actionable, intervalMs, delivered, lease } = session.report;
  const isLeasable =
    tx.nowMs >= (delivered ? delivered.atMs + intervalMs : 0) && tx.nowMs >= (lease ? lease.atMs + leaseMs : 0);
  if (!isLeasable || (!actionable && fingerprint === delivered?.fingerprint)) return undefined;
  const id = createId('rpt', tx.nowMs);
  await recordSessionFacts(tx, session, { report: { ...session.report, lease: { id, fingerprint, atMs: tx.nowMs } } });
  return { id, text };
}

export async function confirmDigest(tx: Transaction, sessions: readonly Session[], leaseId: string): Promise<void> {
  const session = sessions.find(({ report }) => report?.lease?.id === leaseId);
  if (session?.report)
    await recordSessionFacts(tx, session, {
      report: { ...session.report, delivered: session.report.lease, lease: null },
    });
}

/** Returns the ids of wakes that a hook injected by `shownByMs` and that are still unacknowledged. */
export async function listUnacknowledgedFindings(
  tx: Transaction,
  agentId: number,
  sessionIds: readonly string[],
  shownByMs: number,
): Promise<string[]> {
  const rows = await tx.all(sql<{ id: string }>`
    select id from watchbill.turns where id = any(array(
      select wake_id from watchbill.requests where agent_id = ${agentId} and status = 'injected' and deadline_at > ${toIsoTimestamp(tx.nowMs)}
    )) and session_id = any(${sessionIds}) and sent_at <= ${toIsoTimestamp(shownByMs)} order by id`);
  return rows.map(({ id }) => id);
}
