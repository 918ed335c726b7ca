import { toSingleLine } from '../../common/text.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { EffectHandlers } from '../../runtime/actor.ts';
import { insertRow, updateRow } from '../../runtime/unit-of-work.ts';
import { lockAgent } from '../agents/lock.ts';
import { listMessages, lockRoomMessages, messageTable } from '../messages/queries.ts';
import { createOwnerNotice } from '../notices/queries.ts';
import { getDurationMs } from '../projects/policy.ts';
import { getProjectById } from '../projects/queries.ts';
import { openRequests } from '../requests/actor.ts';
import type { MailRequest, RequestFailure } from '../requests/state.ts';
import { appendSystemLine } from '../rooms/queries.ts';
import { lockRoom } from '../rooms/table.ts';
import type { TurnEnding } from '../turns/state.ts';
import { isSuspension } from '../turns/state.ts';
import { advanceElection, dropFromElection, sendElectionEvent } from './actor.ts';
import { electionTable, lockElectionOf } from './queries.ts';
import type { ElectionEffect } from './state.ts';
import { hasLineup, isWaitingOn } from './state.ts';

export const electionHandlers: EffectHandlers<ElectionEffect> = {
  async 'ask-agents'(tx, { messageIds, agentIds }) {
    const recipients = agentIds.map((agentId) => ({ agentId }));
    for (const message of await listMessages(tx, messageIds)) await openRequests(tx, message, recipients, 'election');
  },

  async 'post-system-line'(tx, { election, text }) {
    appendSystemLine(tx, await lockRoom(tx, election.roomId), text, election.id);
  },

  async 'election-escalated'(tx, { election: { id, projectId, roomId, author } }) {
    const [room, [message]] = await Promise.all([lockRoom(tx, roomId), listMessages(tx, [id])]);
    await createOwnerNotice(tx, {
      projectId,
      kind: 'attention',
      cause: 'unanswered',
      onceKey: `unanswered/${id}`,
      text: `Nobody answered ${author} in ${room.name}: "${toSingleLine(message?.text ?? '', 200)}". See: watchbill why ${id}`,
    });
  },

  async 'election-answered'(tx, { election, answererId }) {
    const room = await lockRoom(tx, election.roomId);
    if (room.catchUp !== 'wake' || election.route !== 'one-of-us') return;
    const { policy } = await getProjectById(tx, election.projectId);
    const unaware = await tx.all(sql<{ agentId: number }>`
      select agent_id from watchbill.members
      where room_id = ${room.id} and agent_id is distinct from ${answererId}
        and read_seq < (select seq from watchbill.messages where id = ${election.id})
      order by read_seq, agent_id limit ${policy['routing.agentsPerMessage']}`);
    for (const message of await listMessages(tx, election.lineIds)) await openRequests(tx, message, unaware, 'notice');
  },

  async 'open-follow-up-election'(tx, { election }) {
    insertRow(tx, electionTable, election);
    for (const message of await lockRoomMessages(tx, election.roomId, election.lineIds))
      updateRow(tx, messageTable, message, { electionId: election.id });
  },
};

const failureTexts: Partial<Record<TurnEnding['cause'], string>> = {
  error: 'hit an error',
  crashed: 'hit an error',
  lost: 'hit an error',
  suspended: 'hit an error',
  stopped: 'was stopped by the owner',
  'agent-stopped': 'was stopped by the owner',
  'over-budget': 'ran out of budget',
};

export async function handleElectionRequestFailure(
  tx: Transaction,
  request: MailRequest,
  failure: RequestFailure,
): Promise<void> {
  const { agentId, roomId, messageId } = request;
  const election = roomId === null ? undefined : await lockElectionOf(tx, roomId, messageId);
  if (!isWaitingOn(election, agentId)) return;
  // An agent that merely ran out of time stays in `waitingOn`, so that its late answer is not held.
  if (failure.kind === 'undelivered' || failure.cause === 'timeout') return advanceElection(tx, election);

  const [{ name }, { policy }] = await Promise.all([lockAgent(tx, agentId), getProjectById(tx, request.projectId)]);
  const mayExtend =
    !hasLineup(election) && tx.nowMs < election.askedAtMs + getDurationMs(policy, 'routing.answerMaxMinutes');
  if (failure.cause === 'interrupted' && mayExtend)
    return sendElectionEvent(tx, election, { type: 'extend-lease', agentName: name });

  const reason = `${name} ${failureTexts[failure.cause] ?? 'ended its turn'} without answering`;
  const isLastChance = isSuspension(failure.cause) && !hasLineup(election) && election.waitingOn.length === 1;
  if (!isLastChance) return dropFromElection(tx, election, agentId, reason);
  // Nobody else can be asked, so the request stays queued for when the session resumes.
  await sendElectionEvent(tx, election, { type: 'drop-agent', agentId, reason });
  await advanceElection(tx, election);
}
