import type { Transaction } from '../../db/transaction.ts';
import { updateRow } from '../../runtime/unit-of-work.ts';
import type { Message } from '../messages/queries.ts';
import { lockRoomMessages, messageTable } from '../messages/queries.ts';
import { withdrawRequests } from '../requests/actor.ts';
import type { Room } from '../rooms/table.ts';
import { sendElectionEvent } from './actor.ts';
import { lockElectionOf } from './queries.ts';
import type { Election, Responder } from './state.ts';
import { isSettled } from './state.ts';

export interface Settlement {
  /** The person's message that was answered, or that needs no answer. */
  readonly question: Message;
  /** The reply, or null for "needs no answer". */
  readonly answerId: string | null;
  readonly by: Responder;
  /** What the agent has been shown. The same person's lines among these are settled too, unless they have moved on to another agent. */
  readonly shownIds: readonly string[];
}

/** Returns the ids of the lines that it settled. */
export async function markMessagesAnswered(
  tx: Transaction,
  room: Room,
  { question, answerId, by, shownIds }: Settlement,
): Promise<string[]> {
  const shown = await lockRoomMessages(tx, room.id, [...new Set([question.id, ...shownIds])]);
  const lines = shown.filter(
    (line) => line.authorKind === 'person' && line.author === question.author && line.answerId === null,
  );
  const elections = await Promise.all(lines.map(({ id }) => lockElectionOf(tx, room.id, id)));

  const settledIds: string[] = [];
  const settledElections = new Set<Election>();
  for (const [index, line] of lines.entries()) {
    const election = elections[index];
    const isAnothers =
      election && line.electionId !== question.electionId && by.id !== null && !election.waitingOn.includes(by.id);
    if (isAnothers) continue;
    updateRow(tx, messageTable, line, { answerId, answeredAtMs: tx.nowMs });
    settledIds.push(line.id);
    if (election && !isSettled(election)) settledElections.add(election);
  }
  for (const election of settledElections)
    await sendElectionEvent(tx, election, { type: 'settle', settledIds, answerId, by });
  // In a roll call, the first answer has settled the election, and each later one answers only its own request.
  if (by.id !== null)
    await withdrawRequests(tx, { messageIds: [question.id, ...settledIds], agentIds: [by.id], answererId: by.id });
  return settledIds;
}
