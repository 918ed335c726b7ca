import { WatchbillError } from '../../common/errors.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Session } from '../sessions/state.ts';

/** A session's exclusive supervisor role for a project, or for the work of one document. */
export interface Seat {
  readonly projectId: number;
  readonly documentId: number | null;
  readonly document: string | null;
  readonly agentId: number;
  readonly agent: string;
  readonly sessionId: string;
  readonly takenAtMs: number;
}

export function listSeats(tx: Transaction, projectIds: readonly number[]): Promise<Seat[]> {
  return tx.all(sql<Seat>`
    select s.project_id, document_id, d.name as document, agent_id, a.name as agent, session_id, taken_at
    from watchbill.seats s join watchbill.agents a on a.id = s.agent_id left join watchbill.documents d on d.id = s.document_id
    where s.project_id = any(${projectIds}) order by s.project_id, document_id nulls last`);
}

/** Returns a seat on one of `documentIds`, else the project's. `seats` must list document seats first. */
export function findNarrowestSeat(seats: readonly Seat[], documentIds: readonly number[]): Seat | undefined {
  return seats.find(({ documentId }) => documentId === null || documentIds.includes(documentId));
}

/** Requires the project's board lock. No-op if `session` already holds the seat. */
export async function takeSeat(
  tx: Transaction,
  projectId: number,
  documentId: number | null,
  session: Session,
): Promise<void> {
  const holder = (await listSeats(tx, [projectId])).find((seat) => seat.documentId === documentId);
  if (holder?.sessionId === session.id) return;
  if (holder) {
    throw new WatchbillError(
      'conflict',
      `That seat is held by ${holder.agent} (${holder.sessionId}). Write to it, or have the owner end that session.`,
    );
  }
  tx.write(sql`
    insert into watchbill.seats (project_id, document_id, agent_id, session_id, taken_at)
    values (${projectId}, ${documentId}, ${session.agentId}, ${session.id}, ${toIsoTimestamp(tx.nowMs)})`);
}

export function vacateSeat(tx: Transaction, { projectId, documentId }: Seat): void {
  tx.write(
    sql`delete from watchbill.seats where project_id = ${projectId} and document_id is not distinct from ${documentId}`,
  );
}
