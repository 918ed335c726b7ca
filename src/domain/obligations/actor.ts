import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { sendEvent } from '../../runtime/actor.ts';
import { lockBoardOf } from '../../runtime/locks.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { insertRowWithGeneratedId } from '../../runtime/unit-of-work.ts';
import type { Note } from '../items/notes.ts';
import { addNote } from '../items/notes.ts';
import type { Item } from '../items/state.ts';
import { getProjectPolicy } from '../projects/queries.ts';
import type { ObligationKind } from './kinds.ts';
import { isFinding } from './kinds.ts';
import { findPendingObligation, lockItemObligations, obligationTable } from './queries.ts';
import type { NewEvidence, Obligation, ObligationCause, ObligationEvent } from './state.ts';
import { createObligation, transitionObligation } from './state.ts';

const obligationActor: Actor<Obligation, ObligationEvent> = {
  table: obligationTable,
  transition: transitionObligation,
  lock: lockBoardOf,
  getPolicy: getProjectPolicy,
};

export function sendObligationEvent(tx: Transaction, obligation: Obligation, event: ObligationEvent): Promise<void> {
  return sendEvent(tx, obligationActor, obligation, event);
}

/** Call it in the transaction of its cause. If one is pending already, `evidence` is added to that one. */
export async function openObligation(
  tx: Transaction,
  cause: ObligationCause,
  evidence: NewEvidence,
): Promise<Obligation> {
  lockBoardOf(tx, cause);
  const pending = await findPendingObligation(tx, cause.kind, cause.subject);
  if (pending) {
    const itemIds = [...new Set([...pending.itemIds, ...cause.itemIds])].sort((a, b) => a - b);
    await sendObligationEvent(tx, pending, {
      type: 'update-cause',
      changes: { itemIds, agentId: cause.agentId, sessionId: cause.sessionId },
    });
  }
  const obligation =
    pending ?? (await insertRowWithGeneratedId(tx, obligationTable, createObligation(cause, tx.nowMs)));
  await sendObligationEvent(tx, obligation, { type: 'add-evidence', ...evidence });
  return obligation;
}

/** The item gives no more cause for obligations of these kinds, or of any. */
export async function resolveItemObligations(
  tx: Transaction,
  item: Item,
  kinds: readonly ObligationKind[] | 'all',
  resolution: string,
): Promise<void> {
  for (const obligation of await lockItemObligations(tx, item)) {
    if (kinds === 'all' || kinds.includes(obligation.kind))
      await sendObligationEvent(tx, obligation, { type: 'remove-item', itemId: item.id, resolution });
  }
}

/** A note is new evidence for whatever is pending on its item. */
export async function addNoteAsEvidence(tx: Transaction, item: Item, note: Note): Promise<void> {
  addNote(tx, item.id, note);
  const isFromPerson = getPrincipal(tx).agentId === null;
  for (const obligation of await lockItemObligations(tx, item)) {
    // A holder's note is no evidence of its silence. The next report settles those.
    if (isFromPerson || !isFinding(obligation.kind))
      await sendObligationEvent(tx, obligation, {
        type: 'add-evidence',
        author: note.author,
        text: note.text,
        heard: isFromPerson ? 'told' : 'nothing',
      });
  }
}
