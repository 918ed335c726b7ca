import { WatchbillError } from '../../common/errors.ts';
import type { Call } from '../../runtime/operation.ts';
import { elections } from '../elections/operations.ts';
import { textBytesMax } from '../fields.ts';
import { getMessageLocation, hasReplied, type Mail, readMail } from '../messages/queries.ts';
import { replyTo } from '../messages/reply-operation.ts';
import type { Session } from '../sessions/state.ts';
import type { AgentCaller } from '../tokens/queries.ts';

const cutMark = '\n[cut at 64 KiB]';

/** The message that a turn's final text answers: the last, if all came from one room or one sender. */
export function selectAddressee(mail: readonly Mail[]): Mail | undefined {
  const spoken = mail.filter(({ from }) => from !== 'system');
  const places = new Set(mail.filter(({ from, item }) => from !== 'system' || item).map(getMessageLocation));
  const last = spoken.findLast(({ from }) => from === 'person') ?? spoken.at(-1);
  // Work on an item ends in a report, and automatic replies between two agents would loop until the chain cap.
  const wantsReply =
    last && (last.room !== null || (last.item === null && (last.from === 'person' || last.expectsReply)));
  return places.size === 1 && wantsReply ? last : undefined;
}

/** Posts a turn's final text as its reply, unless it has replied or passed, which would have ended the turn. */
export async function postFinalText(
  call: Call<AgentCaller>,
  session: Session,
  shownIds: readonly string[],
  finalText: string,
): Promise<void> {
  const { tx, caller } = call;
  const mail = await readMail(tx, shownIds);
  const addressee = selectAddressee(mail);
  const text = finalText.trim();
  if (!addressee || text === '' || (await hasReplied(tx, caller.agentId, shownIds))) return;

  const verdict = /^\W*(PASS|NO[ _]REPLY)\W*$/.exec(text)?.[1];
  if (verdict) {
    // Newest first, since a reply to one line of a burst covers the earlier lines.
    for (const { id } of mail.filter(({ author }) => author === addressee.author).reverse())
      await (verdict === 'PASS' ? elections.pass : elections.dismiss).run(call, { messageId: id }, undefined);
    return;
  }
  const fittingLength = new TextEncoder().encodeInto(text, new Uint8Array(textBytesMax - cutMark.length)).read;
  const words = Buffer.byteLength(text) > textBytesMax ? text.slice(0, fittingLength) + cutMark : text;
  await replyTo(call, { id: addressee.id, text: words, anyway: false, session: session.id }).catch((error: unknown) => {
    // It has left the room, or its asker is gone. That is refused before any write, and the turn must still end.
    if (!(error instanceof WatchbillError)) throw error;
  });
}
