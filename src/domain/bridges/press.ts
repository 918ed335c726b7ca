import type { Transaction } from '../../db/transaction.ts';
import type { Context } from '../../runtime/operation.ts';
import { setPrincipal } from '../../runtime/principal.ts';
import { decideApproval, lockApprovalAsOwner } from '../approvals/decide.ts';
import type { Approval } from '../approvals/state.ts';
import { getNoticeFingerprint, parseButtonValue } from '../notices/approval-parts.ts';
import { formatApprovalParts } from '../notices/compose.ts';
import { getNoticesById } from '../notices/queries.ts';
import type { ButtonPress, PressResult } from './platform.ts';
import { findPerson, getBridge } from './queries.ts';

const outcomeByStatus: Readonly<Record<Approval['status'], string>> = {
  open: 'open',
  used: 'allowed once',
  unused: 'allowed once',
  expired: 'allowed once, and expired unused',
  granted: 'allowed always',
  revoked: 'allowed, and later revoked',
  answered: 'answered',
  denied: 'denied',
  withdrawn: 'withdrawn',
};

/** Applies a press of an approval's button. Idempotent, because only an open approval takes a decision. */
export async function receivePress(context: Context, botId: number, press: ButtonPress): Promise<PressResult> {
  const result = await context.database.transaction((tx) => applyPress(tx, botId, press));
  context.noteChange();
  return result;
}

async function applyPress(
  tx: Transaction,
  botId: number,
  { chatId, userId, value }: ButtonPress,
): Promise<PressResult> {
  const [bridge, person] = await Promise.all([getBridge(tx, botId, chatId), findPerson(tx, botId, userId)]);
  if (!bridge || person !== 'owner')
    return { warning: 'Only the owner may decide an approval, in a paired chat. Nothing changed.' };

  const button = parseButtonValue(value);
  const [notice] = button ? await getNoticesById(tx, [button.noticeId]) : [];
  if (
    !button ||
    !notice?.approvalId ||
    notice.projectId !== bridge.projectId ||
    getNoticeFingerprint(notice) !== button.fingerprint
  )
    return { warning: 'This button matches no approval of this chat’s project. See: watchbill approve' };

  setPrincipal(tx, { name: person, agentId: null });
  const locked = await lockApprovalAsOwner(tx, notice.approvalId);
  const wasOpen = locked.approval.status === 'open';
  if (wasOpen) await decideApproval(tx, locked, button.decision);
  const outcome = outcomeByStatus[locked.approval.status];
  const lastPart = formatApprovalParts(notice, notice.approvalId, bridge.platform, true).at(-1);
  return {
    editedText: `${lastPart}\n\nApproval ${notice.approvalId} was ${outcome}.`,
    ...(!wasOpen && { warning: `Approval ${notice.approvalId} was already ${outcome}. Nothing changed.` }),
  };
}
