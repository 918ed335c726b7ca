import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { toNameKey } from '../../common/names.ts';
import type { Transaction } from '../../db/transaction.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { lockAgent, lockAgents } from '../agents/lock.ts';
import { getAgentByName } from '../agents/queries.ts';
import { holdReason, id, label, mail, ref, session, text } from '../fields.ts';
import { listHeldItems } from '../items/queries.ts';
import type { Item } from '../items/state.ts';
import type { Project } from '../projects/queries.ts';
import { forwardToOwner } from '../questions/answer.ts';
import type { Recipient } from '../requests/actor.ts';
import { openRequests } from '../requests/actor.ts';
import { dispatchToAgents } from '../requests/dispatch.ts';
import { listReceipts } from '../requests/queries.ts';
import { getAuthorship } from '../rooms/agent-post.ts';
import { getRoster } from '../rooms/queries.ts';
import { listSeats } from '../seats/queries.ts';
import { queueSteeringMail } from '../seats/steering.ts';
import { findSession } from '../sessions/queries.ts';
import { getAccessibleItem, getAccessibleMessage } from '../tokens/access.ts';
import { acknowledgeMessage, recordAgentMessage } from '../turns/responses.ts';
import { sendWithinChain } from './chains.ts';
import { asksQuestion } from './prose.ts';
import {
  composeMessage,
  createUnknownMessageError,
  insertMessage,
  type Mail,
  type Message,
  readMail,
  toPersonAuthor,
} from './queries.ts';

interface Addressee {
  readonly name: string;
  /** Absent for the roles `owner` and `steering`. */
  readonly recipient?: Recipient;
}

async function resolveAddressee({ tx, caller }: Call, project: Project, to: string): Promise<Addressee> {
  const key = toNameKey(to);
  if (key === 'steering' || (key === 'owner' && caller.kind === 'agent')) return { name: key };
  const found = key.startsWith('ses_') ? await findSession(tx, key) : undefined;
  if (!found?.projectIds.includes(project.id)) {
    const agent = await getAgentByName(tx, to, project.id);
    return { name: agent.name, recipient: { agentId: agent.id } };
  }
  if (found.endedAtMs !== null) {
    throw new WatchbillError('conflict', `The session ${found.id} has ended. Write to ${found.agent} instead.`);
  }
  // Wakes of the chief's conversation are outside the turn budget, so only its runs may cause them.
  const sessionId = found.purpose === 'chief' ? null : found.id;
  return { name: found.agent, recipient: { agentId: found.agentId, sessionId } };
}

/** Mail for the steering role is about the item that it names, else the one that its sender took last. */
async function resolveSubject(
  call: Call,
  project: Project,
  itemId: number | undefined,
  isForSteering: boolean,
): Promise<Item | undefined> {
  if (itemId !== undefined) return getAccessibleItem(call, itemId, false);
  if (!isForSteering || call.caller.kind !== 'agent') return undefined;
  return (await listHeldItems(call.tx, call.caller.agentId)).findLast(({ projectId }) => projectId === project.id);
}

export const send = defineOperation({
  summary: 'Send direct mail to an agent, a session, the role `steering`, or from an agent to `owner`.',
  callers: ['owner', 'agent'],
  effect: 'write',
  input: {
    to: label,
    text,
    replyTo: id.optional(),
    expectsReply: z.boolean().optional().describe('By default, whether the text asks something.'),
    item: ref.optional().describe('What it is about. For `steering`, this chooses the seat.'),
    session,
  },
  output: z.object({
    id,
    waiting: holdReason.or(z.literal('no-seat')).nullable().describe('Why its wake is not sent yet.'),
  }),
  async run(call, input) {
    const { tx, caller } = call;
    const project = await call.project();
    const isForSteering = toNameKey(input.to) === 'steering';
    if (isForSteering) lockBoards(tx, [project.id]);
    const [{ name, recipient }, repliedTo, item] = await Promise.all([
      resolveAddressee(call, project, input.to),
      input.replyTo === undefined ? undefined : getAnswerableMessage(call, input.replyTo),
      resolveSubject(call, project, input.item, isForSteering),
    ]);
    if (caller.kind === 'agent') await lockAgents(tx, [caller.agentId, recipient?.agentId ?? caller.agentId]);
    const speaker =
      caller.kind === 'agent'
        ? await acknowledgeMessage(tx, await lockAgent(tx, caller.agentId), repliedTo?.id, input.session)
        : undefined;

    const message = composeMessage(tx, {
      ...(speaker ? getAuthorship(tx, project, speaker, repliedTo) : toPersonAuthor(getPrincipal(tx).name)),
      projectId: project.id,
      text: input.text,
      replyTo: repliedTo?.id ?? null,
      expectsReply: input.expectsReply ?? asksQuestion(input.text),
      addressees: [name],
      itemId: item?.id ?? null,
    });
    insertMessage(tx, message);
    if (name === 'owner') await forwardToOwner(tx, message);

    const to = isForSteering
      ? await queueSteeringMail(tx, message, item?.documentIds ?? [])
      : recipient
        ? [recipient]
        : [];
    const kind = isForSteering ? 'steering' : undefined;
    if (!speaker) await openRequests(tx, message, to, kind);
    const holds = await (speaker
      ? sendWithinChain(tx, message, to, kind)
      : dispatchToAgents(
          tx,
          to.map(({ agentId }) => agentId),
        ));
    const [waiting = null] = holds.values();
    if (speaker) await recordAgentMessage(tx, speaker, message);
    return { id: message.id, waiting: isForSteering && to.length === 0 ? ('no-seat' as const) : waiting };
  },
});

async function mayRead(tx: Transaction, agentId: number, message: Message): Promise<boolean> {
  if (message.authorAgentId === agentId) return true;
  const [receipts, roster, seats] = await Promise.all([
    listReceipts(tx, message.id),
    message.roomId === null ? [] : getRoster(tx, message.roomId),
    message.roomId === null && message.addressees[0] === 'steering' ? listSeats(tx, [message.projectId]) : [],
  ]);
  return (
    [...receipts, ...seats].some((reader) => reader.agentId === agentId) ||
    roster.some((member) => member.id === agentId)
  );
}

/** A seat may reply to a message that its report lists, such as a question to a removed agent. */
async function getAnswerableMessage(call: Call, messageId: string): Promise<Message> {
  const { tx, caller } = call;
  const message = await getAccessibleMessage(call, messageId);
  if (caller.kind !== 'agent' || (await mayRead(tx, caller.agentId, message))) return message;
  if ((await listSeats(tx, [message.projectId])).some(({ agentId }) => agentId === caller.agentId)) return message;
  throw createUnknownMessageError(messageId);
}

export const get = defineOperation({
  summary: 'Read one message in full.',
  callers: ['owner', 'agent'],
  effect: 'read',
  input: { id },
  output: mail,
  async run(call, input) {
    const { tx, caller } = call;
    const message = await getAccessibleMessage(call, input.id);
    if (caller.kind === 'agent' && !(await mayRead(tx, caller.agentId, message)))
      throw createUnknownMessageError(input.id);
    return (await readMail(tx, [message.id]))[0] as Mail;
  },
});
