import { WatchbillError } from '../../common/errors.ts';
import type { Transaction } from '../../db/transaction.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { getItemsById } from '../items/queries.ts';
import { isOwnerKind } from '../obligations/kinds.ts';
import { findPendingObligation } from '../obligations/queries.ts';
import { lockObligationQuestions } from '../questions/actor.ts';
import type { ClassifiedFinding } from './compose.ts';

/** The remedies that a seat may run. Those that affect budgets, credentials or channels are owner-only. */
const seatOperationNames: readonly string[] = [
  'messages.send',
  'items.assign',
  'items.release',
  'items.accept',
  'sessions.end',
  'mail.resend',
  'launches.cancel',
  'report.dismiss',
];

/** Whether the finding is about `agentId`, in any of its sessions. */
export function isAboutAgent(finding: ClassifiedFinding, agentId: number): boolean {
  return [finding, finding.worker, ...(finding.holders ?? [])].some((subject) => subject?.agentId === agentId);
}

async function findRefusalReason(
  tx: Transaction,
  finding: ClassifiedFinding,
  agentId: number,
  isDismissal: boolean,
): Promise<string | undefined> {
  const { kind, cause, subject, remedy, items = [] } = finding;
  if (isOwnerKind(kind) || !seatOperationNames.includes(remedy.call?.operation ?? ''))
    return 'its remedy is owner-only';
  if (isAboutAgent(finding, agentId)) return 'it is about you';
  const itemIds = items.map(({ id }) => id);
  if ((await getItemsById(tx, itemIds)).some(({ workerIds }) => workerIds.includes(agentId)))
    return 'it is about your own work';
  // A dismissal resolves the obligation, which withdraws its question although the cause remains.
  const obligation = isDismissal ? await findPendingObligation(tx, kind, cause ?? subject) : undefined;
  if (obligation && (await lockObligationQuestions(tx, obligation)).length > 0)
    return 'the owner has an open question about it';
  return undefined;
}

/**
 * Throws `forbidden` if the principal is an agent and `finding` is reserved for the owner. It checks the principal and
 * not the caller, because a seat's remedy runs with an owner caller.
 */
export async function requireSeatAuthority(
  tx: Transaction,
  finding: ClassifiedFinding,
  action: 'mend' | 'dismiss',
): Promise<void> {
  const { agentId } = getPrincipal(tx);
  const reason = agentId === null ? undefined : await findRefusalReason(tx, finding, agentId, action === 'dismiss');
  if (reason !== undefined)
    throw new WatchbillError(
      'forbidden',
      `You cannot ${action} ${finding.id}, because ${reason}. That is for the owner to do: ${finding.command}`,
    );
}
