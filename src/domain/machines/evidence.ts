import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Ending } from '../../protocol/turn.ts';

/** The exit details of a turn's process, stored in the database so that other machines can read them. */
export interface Evidence {
  readonly ending: Ending;
  readonly exitCode: number | null;
  readonly lines: string[];
}

/** Returns false if evidence for this turn is already recorded. */
export async function recordEvidence(
  tx: Transaction,
  sessionId: string,
  wakeId: string,
  { ending, exitCode, lines }: Evidence,
): Promise<boolean> {
  const row = await tx.first(sql`
    insert into watchbill.evidence values (${sessionId}, ${wakeId}, ${ending}, ${exitCode}, ${lines}, ${toIsoTimestamp(tx.nowMs)})
    on conflict do nothing returning 1`);
  return row !== undefined;
}

/** Returns the evidence of one session, or of all sessions of one agent, newest first. */
export function listExitEvidence(
  tx: Transaction,
  subject: { sessionId: string } | { agentId: number },
  limit: number,
): Promise<(Evidence & { sessionId: string; endedAtMs: number })[]> {
  return tx.all(
    'sessionId' in subject
      ? sql`select session_id, ending, exit_code, lines, ended_at from watchbill.evidence where session_id = ${subject.sessionId} order by ended_at desc limit ${limit}`
      : sql`
          select session_id, ending, exit_code, lines, ended_at from watchbill.evidence e
          where (select agent_id from watchbill.sessions where id = e.session_id) = ${subject.agentId} order by ended_at desc limit ${limit}`,
  );
}
