import { formatItemRef } from '../../common/ids.ts';
import { formatCount, quoteText } from '../../common/text.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { listMessages, type Message, system } from '../messages/queries.ts';
import type { Recipient } from '../requests/actor.ts';
import { openRequests, queueDirectMail, withdrawRequests } from '../requests/actor.ts';
import { findNarrowestSeat, listSeats, type Seat, vacateSeat } from './queries.ts';

interface ParkedMessage extends Pick<Message, 'id' | 'author' | 'text' | 'itemId' | 'expectsReply'> {
  readonly documentIds: number[];
}

const digestEntriesMax = 100;

/** Queues a stored message for the `steering` address. Returns the covering seat's holder, or [] if there is none. */
export async function queueSteeringMail(
  tx: Transaction,
  message: Message,
  documentIds: readonly number[],
): Promise<Recipient[]> {
  const seat = findNarrowestSeat(await listSeats(tx, [message.projectId]), documentIds);
  tx.write(sql`
    insert into watchbill.steering_mail (message_id, project_id, document_ids, session_id, carrier_id, created_at)
    values (${message.id}, ${message.projectId}, ${documentIds}, ${seat?.sessionId}, ${seat && message.id}, ${toIsoTimestamp(tx.nowMs)})`);
  return seat ? [{ agentId: seat.agentId, sessionId: seat.sessionId }] : [];
}

/**
 * Releases seats of one session. Acknowledged mail is removed from the queue, and the rest is rerouted to the remaining
 * seats.
 */
export async function releaseSeats(tx: Transaction, seats: readonly Seat[]): Promise<void> {
  for (const seat of seats) vacateSeat(tx, seat);
  for (const { projectId, sessionId, agentId } of new Map(seats.map((seat) => [seat.projectId, seat])).values()) {
    tx.write(sql`
      delete from watchbill.steering_mail s where session_id = ${sessionId} and project_id = ${projectId}
        and exists (select from watchbill.requests where message_id = s.carrier_id and accepted_at is not null)`);
    const unread = await tx.all(sql<{ messageId: string; carrierId: string | null }>`
      select message_id, carrier_id from watchbill.steering_mail where session_id = ${sessionId} and project_id = ${projectId}`);
    await withdrawRequests(tx, {
      messageIds: unread.flatMap(({ messageId, carrierId }) => [messageId, carrierId ?? messageId]),
      agentIds: [agentId],
    });
    tx.write(sql`
      update watchbill.steering_mail set session_id = null, carrier_id = null
      where session_id = ${sessionId} and project_id = ${projectId}`);
    await deliverParkedMail(tx, projectId);
  }
}

/** Sends each seat a digest of the parked mail in its scope. Returns the number of messages transferred. */
export async function deliverParkedMail(tx: Transaction, projectId: number): Promise<number> {
  const [seats, parked] = await Promise.all([
    listSeats(tx, [projectId]),
    tx.all(sql<ParkedMessage>`
      select m.id, m.author, left(m.text, 600) as text, m.item_id, m.expects_reply, s.document_ids
      from watchbill.steering_mail s join watchbill.messages m on m.id = s.message_id
      where s.session_id is null and s.project_id = ${projectId} order by m.created_at desc, m.id desc`),
  ]);
  let transferredCount = 0;
  for (const seat of seats) {
    const covered = parked.filter(({ documentIds }) => findNarrowestSeat(seats, documentIds) === seat);
    transferredCount += covered.length;
    for (let start = 0; start < covered.length; start += digestEntriesMax) {
      const entries = covered.slice(start, start + digestEntriesMax);
      const id = await queueDirectMail(tx, { ...system, projectId, text: formatMailDigest(entries) }, seat, 'steering');
      // A digest expects no reply, so open a separate request for each question in it.
      for (const question of await listMessages(
        tx,
        entries.filter(({ expectsReply }) => expectsReply).map((entry) => entry.id),
      ))
        await openRequests(tx, question, [{ ...seat, isQuiet: true }], 'steering');
      tx.write(sql`
        update watchbill.steering_mail set session_id = ${seat.sessionId}, carrier_id = ${id}
        where message_id = any(${entries.map((entry) => entry.id)})`);
    }
  }
  return transferredCount;
}

/** Groups entries by item, newest first. Message text is quoted, so that it cannot be mistaken for system text. */
function formatMailDigest(newestFirst: readonly ParkedMessage[]): string {
  const groups = [...new Set(newestFirst.map(({ itemId }) => itemId))].map((itemId) => [
    `${formatItemRef(itemId) ?? 'No item'}:`,
    ...newestFirst
      .filter((entry) => entry.itemId === itemId)
      .map(({ id, author, text }) => `- ${author} (${id}): ${quoteText(text, 500)}`),
  ]);
  return [
    `${formatCount(newestFirst.length, 'message')} waited for this seat. messages.get reads one in full.`,
    ...groups.flat(),
  ].join('\n');
}

/** Dequeues the oldest 1,000 messages that no seat covers, and returns their ids. */
export async function takeParked(tx: Transaction, projectId: number): Promise<string[]> {
  const taken = await tx.all(sql<{ messageId: string }>`
    delete from watchbill.steering_mail where message_id = any(array(
      select message_id from watchbill.steering_mail where session_id is null and project_id = ${projectId} order by created_at limit 1000
    )) returning message_id`);
  return taken.map(({ messageId }) => messageId).sort();
}

/** Requeues the mail in `carrierId`, a message to a seat that was never delivered. */
export function parkSteeringMail(tx: Transaction, carrierId: string): undefined {
  tx.write(sql`
    update watchbill.steering_mail set session_id = null, carrier_id = null where session_id is not null and carrier_id = ${carrierId}`);
}
