import type { Transaction } from '../../db/transaction.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getDowntimeGraceEndMs } from '../projects/uptime.ts';
import type { Channel } from './channels.ts';
import { getChannelProject, lockChannel, updateChannel } from './channels.ts';
import { findChatLocation } from './chat-lines.ts';
import { composeApprovalParcels, composeParcel, digestNoticesMax } from './compose.ts';
import { findDelivery, listDeliveries, queueDelivery, sendDeliveryEvent } from './deliveries.ts';
import type { Parcel, SendResult, Target } from './parcel.ts';
import { getNoticesById, listApprovalNotices, listClosedQuestionNoticeIds } from './queries.ts';
import type { Delivery } from './state.ts';
import { getBackoffMs, getQuietHoursEndMs } from './timing.ts';

export type NotifierWait =
  | { readonly kind: 'removed' }
  | { readonly kind: 'idle' }
  | { readonly kind: 'wait'; readonly delayMs: number; readonly failures: number };

export interface DeliveryAttempt {
  readonly kind: 'send';
  readonly channelId: string;
  readonly deliveryId: string;
  readonly wasInDoubt: boolean;
  readonly nextPartIndex: number | undefined;
  readonly target: Target;
  readonly parcel: Parcel;
}

/** Longer than an attempt can take. If its process dies, the next attempt follows this late. */
const attemptMs = 12_000;
/** A service that asks for a longer wait is tried again anyway. */
const retryAfterMsMax = 86_400_000;

function getWait(tx: Transaction, { heldUntilMs, failures }: Channel): NotifierWait {
  return { kind: 'wait', delayMs: Math.max(0, (heldUntilMs ?? 0) - tx.nowMs), failures };
}

/** Takes the channel's next delivery, if one is due. It is sent between this and `finishAttempt`. */
export async function beginAttempt(tx: Transaction, channelId: string): Promise<DeliveryAttempt | NotifierWait> {
  const channel = await lockChannel(tx, channelId);
  if (!channel) return { kind: 'removed' };
  const { policy } = await getChannelProject(tx, channel);
  const pending = await listDeliveries(tx, channel, 'pending', 2);
  const [head] = pending;
  if (!head) return { kind: 'idle' };
  if (tx.nowMs < (channel.heldUntilMs ?? 0)) return getWait(tx, channel);
  const quietUntil = getQuietHoursEndMs(channel.quietHours, channel.timeZone, tx.nowMs);
  if (quietUntil !== undefined) {
    updateChannel(tx, channel, { heldUntilMs: quietUntil });
    return getWait(tx, channel);
  }

  // While the channel has no backlog, notices are sent individually.
  const isDelayed = tx.nowMs - head.queuedAtMs >= getDurationMs(policy, 'notices.backoffSeconds');
  const canMerge = pending.length > 1 && isDelayed && !head.inDoubt && !head.line;
  const mergeable = canMerge ? await listMergeableDeliveries(tx, channel) : [];
  // Counts notices, not deliveries, so that an undelivered digest absorbs later notices.
  const noticeCount = mergeable.reduce((sum, { noticeIds }) => sum + noticeIds.length, 0);
  const isDigest = mergeable.length > 1 && mergeable.includes(head) && noticeCount > policy['notices.digestAbove'];
  const delivery = isDigest ? await mergeDeliveries(tx, channel, mergeable) : head;

  const closedIds = await listClosedQuestionNoticeIds(tx, delivery.noticeIds);
  if (closedIds.length > 0) await sendDeliveryEvent(tx, delivery, { type: 'remove-notices', noticeIds: closedIds });
  if (delivery.noticeIds.length > 1 && delivery.status === 'pending') await separateApprovals(tx, delivery);
  // The next delivery is due too, and a timer step must not leave a deadline in the past.
  if (delivery.status !== 'pending') return beginAttempt(tx, channelId);

  const { id: deliveryId, inDoubt: wasInDoubt } = delivery;
  const parcels = await createParcels(tx, channel, delivery);
  const partIndex = Math.min(delivery.sentPartCount, parcels.length - 1);
  const parcel = parcels[partIndex];
  if (!parcel) throw new Error(`Delivery "${deliveryId}" has no parcel at index ${partIndex}.`);
  const nextPartIndex = partIndex + 1 < parcels.length ? partIndex + 1 : undefined;
  updateChannel(tx, channel, { heldUntilMs: tx.nowMs + attemptMs });
  await sendDeliveryEvent(tx, delivery, { type: 'begin-attempt' });
  return { kind: 'send', channelId, deliveryId, wasInDoubt, nextPartIndex, target: channel.target, parcel };
}

/** Excludes chat lines, and the deliveries that carry only an approval. */
async function listMergeableDeliveries(tx: Transaction, channel: Channel): Promise<Delivery[]> {
  const deliveries = await listDeliveries(tx, channel, 'pending');
  const approvals = await listApprovalNotices(
    tx,
    deliveries.flatMap(({ noticeIds }) => noticeIds),
  );
  const approvalNoticeIds = new Set(approvals.map(({ id }) => id));
  return deliveries.filter(({ noticeIds }) => noticeIds.some((id) => !approvalNoticeIds.has(id)));
}

/** Moves each approval to a delivery of its own. A new channel's first delivery has every open notice. */
async function separateApprovals(tx: Transaction, delivery: Delivery): Promise<void> {
  const noticeIds = (await listApprovalNotices(tx, delivery.noticeIds)).map(({ id }) => id);
  for (const id of noticeIds) queueDelivery(tx, delivery.channelId, [id], delivery.queuedAtMs);
  if (noticeIds.length > 0) await sendDeliveryEvent(tx, delivery, { type: 'remove-notices', noticeIds });
}

/** Replaces the `merged` deliveries by one digest, under a new id. */
async function mergeDeliveries(tx: Transaction, channel: Channel, merged: readonly Delivery[]): Promise<Delivery> {
  const noticeIds = [...new Set(merged.flatMap((delivery) => delivery.noticeIds))].sort((a, b) => a - b);
  const queuedAtMs = merged.reduce((earliestMs, delivery) => Math.min(earliestMs, delivery.queuedAtMs), tx.nowMs);
  for (const delivery of merged)
    await sendDeliveryEvent(tx, delivery, { type: 'remove-notices', noticeIds: delivery.noticeIds });
  return queueDelivery(tx, channel.id, noticeIds, queuedAtMs);
}

/** Only an approval can have more than one parcel. */
async function createParcels(tx: Transaction, channel: Channel, { id, noticeIds, line }: Delivery): Promise<Parcel[]> {
  if (!line) {
    const notices = await getNoticesById(tx, noticeIds.slice(-digestNoticesMax));
    const [notice] = notices;
    const [approval] = notice?.approvalId ? await listApprovalNotices(tx, [notice.id]) : [];
    return notice && approval
      ? composeApprovalParcels(id, notice, approval, channel.target)
      : [composeParcel(id, notices, noticeIds.length, channel.target.kind === 'bot')];
  }
  const replyTo =
    line.replyTo ?? (line.answers === null ? undefined : await findChatLocation(tx, channel.id, line.answers));
  return [{ id, text: line.text, kind: 'outcome', notices: [], replyTo }];
}

export async function finishAttempt(
  tx: Transaction,
  { channelId, deliveryId, wasInDoubt, nextPartIndex }: DeliveryAttempt,
  result: SendResult,
): Promise<NotifierWait> {
  const [channel, delivery] = await Promise.all([lockChannel(tx, channelId), findDelivery(tx, deliveryId)]);
  if (!channel) return { kind: 'removed' };
  // An attempt that outlasted `attemptMs` may have been repeated and settled meanwhile.
  if (delivery?.status === 'pending')
    await sendDeliveryEvent(tx, delivery, { type: 'finish-attempt', result, wasInDoubt, nextPartIndex });

  if (result.kind === 'accepted')
    updateChannel(tx, channel, {
      heldUntilMs: tx.nowMs + result.restMs,
      failures: 0,
      failingSinceMs: null,
      lastError: null,
    });
  else if (result.kind === 'refused') updateChannel(tx, channel, { heldUntilMs: tx.nowMs, lastError: result.cause });
  else await backOff(tx, channel, result);
  return (await listDeliveries(tx, channel, 'pending', 1)).length === 0 ? { kind: 'idle' } : getWait(tx, channel);
}

async function backOff(
  tx: Transaction,
  channel: Channel,
  { cause, retryAfterMs = 0 }: Extract<SendResult, { kind: 'retry' }>,
): Promise<void> {
  const { policy } = await getChannelProject(tx, channel);
  const [failures, failingSinceMs] = [channel.failures + 1, channel.failingSinceMs ?? tx.nowMs];
  const delayMs = Math.max(getBackoffMs(policy, failures, Math.random()), Math.min(retryAfterMs, retryAfterMsMax));
  updateChannel(tx, channel, { failures, failingSinceMs, lastError: cause, heldUntilMs: tx.nowMs + delayMs });

  const cutoffMs = tx.nowMs - getDurationMs(policy, 'notices.deadLetterHours');
  if (failingSinceMs > cutoffMs || tx.nowMs < (await getDowntimeGraceEndMs(tx, policy))) return;
  for (const delivery of await listDeliveries(tx, channel, 'pending')) {
    if (delivery.queuedAtMs > cutoffMs) continue;
    // A notice that joined an old digest has its own time to be delivered.
    const recent = (await getNoticesById(tx, delivery.noticeIds)).filter(({ createdAtMs }) => createdAtMs > cutoffMs);
    const noticeIds = recent.map(({ id }) => id);
    if (recent[0]) {
      queueDelivery(tx, channel.id, noticeIds, recent[0].createdAtMs);
      await sendDeliveryEvent(tx, delivery, { type: 'remove-notices', noticeIds });
    }
    if (delivery.status === 'pending') await sendDeliveryEvent(tx, delivery, { type: 'dead-letter', error: cause });
  }
}
