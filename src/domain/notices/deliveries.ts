import { createId } from '../../common/ids.ts';
import { Topic } from '../../db/announcements.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Actor } from '../../runtime/actor.ts';
import { sendEvent } from '../../runtime/actor.ts';
import { Table } from '../../runtime/table.ts';
import { defineComputedTimer } from '../../runtime/timers.ts';
import { insertRow, trackRows } from '../../runtime/unit-of-work.ts';
import { defaultPolicy } from '../projects/policy.ts';
import type { Bot } from './bot.ts';
import type { Channel } from './channels.ts';
import { getNotifierWorkflow, lockChannel } from './channels.ts';
import { splitFor } from './chat-lines.ts';
import type { Delivery, DeliveryEvent, Line } from './state.ts';
import { transitionDelivery } from './state.ts';

/** Keyed by channel id. It lets the first attempt go without waiting for Temporal. */
export const deliveryQueued: Topic = new Topic('delivery-queued');

const deliveryTable = new Table<Delivery>({
  name: 'deliveries',
  immutable: ['channelId', 'line'],
  mutable: ['status', 'deadlineAtMs', 'error', 'noticeIds', 'inDoubt', 'sentPartCount', 'queuedAtMs'],
  isDeleted: ({ status }) => status === 'sent' || status === 'withdrawn',
  timers: [
    defineComputedTimer<Delivery>(
      (before, after) => after?.status === 'pending' && before?.status !== 'pending',
      (_, { channelId }) => getNotifierWorkflow(channelId),
      deliveryQueued,
    ),
  ],
});

const deliveryActor: Actor<Delivery, DeliveryEvent> = {
  table: deliveryTable,
  transition: transitionDelivery,
  lock: (tx, { channelId }) => lockChannel(tx, channelId),
  getPolicy: async () => defaultPolicy,
};

export function sendDeliveryEvent(tx: Transaction, delivery: Delivery, event: DeliveryEvent): Promise<void> {
  return sendEvent(tx, deliveryActor, delivery, event);
}

export function queueDelivery(
  tx: Transaction,
  channelId: string,
  content: readonly number[] | Line,
  queuedAtMs = tx.nowMs,
): Delivery {
  return insertRow(tx, deliveryTable, {
    ...{
      id: createId('dlv', tx.nowMs),
      channelId,
      ...('text' in content ? { noticeIds: [], line: content } : { noticeIds: content, line: null }),
    },
    ...{ status: 'pending', error: null, inDoubt: false, sentPartCount: 0, queuedAtMs, deadlineAtMs: tx.nowMs },
  });
}

/** A locked channel's deliveries with this status, in the order in which they are sent. */
export async function listDeliveries(
  tx: Transaction,
  { id }: Channel,
  status: 'pending' | 'dead',
  limit = 2 ** 31 - 1,
): Promise<Delivery[]> {
  const deliveries = await tx.all(sql<Delivery>`
    select ${deliveryTable.columns} from watchbill.deliveries where channel_id = ${id} and status = ${status} order by sequence limit ${limit}`);
  return trackRows(tx, deliveryTable, deliveries);
}

export async function findDelivery(tx: Transaction, id: string): Promise<Delivery | undefined> {
  return tx.first(deliveryTable.getSelect(id));
}

/** Sends text to a chat through its channel's notifier, with the retries and the order that notices get. */
export function queueLine(
  tx: Transaction,
  { channelId, platform }: { channelId: string; platform: Bot['platform'] },
  line: Line,
): void {
  for (const text of splitFor(platform, line.text)) queueDelivery(tx, channelId, { ...line, text });
}
