import { statusOfCode, WatchbillError } from '../../common/errors.ts';
import type { Transaction } from '../../db/transaction.ts';
import { parseInput } from '../../runtime/input.ts';
import type { Call, Context } from '../../runtime/operation.ts';
import { setPrincipal } from '../../runtime/principal.ts';
import { findLine, linkLine, recordChatLine } from '../notices/chat-lines.ts';
import { queueLine } from '../notices/deliveries.ts';
import { getProjectById } from '../projects/queries.ts';
import { getPostSource } from '../rooms/mirror.ts';
import { post } from '../rooms/post-operations.ts';
import { answerFromChat, formatHelp, parseChatCommand } from './commands.ts';
import type { ChatLine } from './platform.ts';
import {
  allowPerson,
  type Bridge,
  bindChat,
  findPerson,
  findReplyTarget,
  getBridge,
  parsePairingCode,
  redeemPairing,
} from './queries.ts';

type ChatAction = (call: Call) => Promise<string | undefined>;

const caller = { kind: 'owner' } as const;

function toOperationCall(tx: Transaction, context: Context, { projectId }: Bridge): Call {
  return {
    tx,
    context,
    caller,
    project: () => getProjectById(tx, projectId),
    scope: async () => projectId,
    confinedTo: projectId,
  };
}

function sendChatReply(tx: Transaction, bridge: Bridge, { id, threadId }: ChatLine, text: string): void {
  queueLine(tx, bridge, { text, messageId: null, answers: null, replyTo: { id, threadId } });
}

/** Handles one chat message idempotently. Ignores messages from bots and unauthorized users. */
export async function receiveLine(context: Context, botId: number, received: ChatLine): Promise<void> {
  const line = { ...received, text: received.text.replaceAll('\0', '').toWellFormed() };
  if (line.isBot || (line.text.trim() === '' && !line.hasFiles)) return;
  const { database } = context;
  const code = parsePairingCode(line.text);
  if (code) {
    const isPaired = await database.transaction((tx) => pairChat(tx, botId, line, code)).finally(context.noteChange);
    // Without a command prefix, ordinary text such as "start deployment" also parses as a code.
    if (isPaired || /^\W*[/!]/.test(line.text)) return;
  }

  const [bridge, person] = await database.transaction((tx) =>
    Promise.all([getBridge(tx, botId, line.chatId), findPerson(tx, botId, line.userId)]),
  );
  if (!bridge || person === undefined) return;
  const runOnce = (action: ChatAction): Promise<void> =>
    database.transaction(async (tx) => {
      if (!(await recordChatLine(tx, bridge.channelId, { ...line, messageId: null, noticeIds: [] }))) return;
      setPrincipal(tx, { name: person, agentId: null });
      const answer = await action(toOperationCall(tx, context, bridge));
      if (answer) sendChatReply(tx, bridge, line, answer);
      if (line.hasFiles)
        sendChatReply(
          tx,
          bridge,
          line,
          'Your file was left out, since only text is carried. Paste its text or a link.',
        );
    });
  try {
    await runOnce(await prepareChatAction(context, bridge, person, line));
  } catch (error) {
    if (!(error instanceof WatchbillError) || statusOfCode[error.code] >= 500) throw error;
    await runOnce(async () => error.message);
  }
  context.noteChange();
}

async function prepareChatAction(
  context: Context,
  bridge: Bridge,
  person: string,
  line: ChatLine,
): Promise<ChatAction> {
  if (line.text.trim() === '') return async () => undefined;
  const command = parseChatCommand(line.text);
  if (command) return (call) => command(call, person);

  const text = line.hasFiles ? `${line.text}\n(A file was left out.)` : line.text;
  const read = <Result>(work: (call: Call) => Promise<Result>): Promise<Result> =>
    context.database.transaction((tx) => work(toOperationCall(tx, context, bridge)));
  const { noticeIds, replyTo } = await read(async ({ tx }) => {
    const parent = line.replyToId === null ? undefined : await findLine(tx, bridge.channelId, line.replyToId);
    return {
      noticeIds: parent?.noticeIds ?? [],
      replyTo: parent?.messageId ? await findReplyTarget(tx, parent.messageId, bridge.roomId) : undefined,
    };
  });
  const [id, ...others] = noticeIds;
  if (others.length > 0) return async () => 'That is several notices. Answer one by its number: !answer NOTICE TEXT';
  if (id !== undefined) return (call) => answerFromChat(call, { id }, text);

  const input = parseInput(post.input, { room: bridge.room, text, author: person, replyTo });
  const advice = await post.prepare?.({ context, caller, read }, input);
  return async (call) => {
    getPostSource(call.tx, bridge.channelId);
    const { id: messageId, routing } = post.output.parse(await post.run(call, input, advice));
    if (messageId !== null) linkLine(call.tx, bridge.channelId, line.id, messageId);
    return routing.notWoken && `This goes to ${routing.woken.join(', ') || 'nobody'}: ${routing.reason}.`;
  };
}

/** An invalid code gets no reply, so the bot reveals nothing to an unauthorized user. */
async function pairChat(tx: Transaction, botId: number, line: ChatLine, code: string): Promise<boolean> {
  const pairing = await redeemPairing(tx, botId, code);
  if (!pairing) return false;
  allowPerson(tx, botId, line.userId, pairing.person);
  if (pairing.roomId !== null) await bindChat(tx, pairing, pairing.roomId, line.chatId);
  const bridge = await getBridge(tx, botId, line.chatId);
  if (bridge)
    sendChatReply(
      tx,
      bridge,
      line,
      `Paired as ${pairing.person}. This chat is the room ${bridge.room}. ${formatHelp()}`,
    );
  return true;
}
