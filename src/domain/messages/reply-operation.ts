import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { id, mail, session, text } from '../fields.ts';
import { getProjectById } from '../projects/queries.ts';
import { post } from '../rooms/post-operations.ts';
import { findSession } from '../sessions/queries.ts';
import { getAccessibleMessage } from '../tokens/access.ts';
import type { AgentCaller } from '../tokens/queries.ts';
import { send } from './operations.ts';
import { type Mail, type Message, readMail } from './queries.ts';

const input = z.object({
  id: id.describe('The message that it answers.'),
  text,
  anyway: z.boolean().default(false).describe('Send it although another agent has answered.'),
  session,
});
const output = z.object({
  id: id.nullable().describe('Null if it was held.'),
  held: z.object({ answer: mail }).optional().describe('It was not posted, because of this earlier answer.'),
});

async function getSender({ tx }: Call, { authorKind, author, authorSessionId }: Message): Promise<string> {
  if (authorKind === 'system')
    throw new WatchbillError(
      'conflict',
      'That message is from Watchbill, which reads no replies. Do what it says, or write to "owner".',
    );
  const sender = authorSessionId === null ? undefined : await findSession(tx, authorSessionId);
  return sender?.endedAtMs === null ? sender.id : author;
}

export async function replyTo(
  call: Call<AgentCaller>,
  { id, ...words }: z.output<typeof input>,
): Promise<z.output<typeof output>> {
  const message = await getAccessibleMessage(call, id);
  const there = { ...call, project: () => getProjectById(call.tx, message.projectId) };
  const [{ room }] = (await readMail(call.tx, [id])) as [Mail];
  const sent =
    room === null
      ? await send.run(there, { ...words, to: await getSender(call, message), replyTo: id }, undefined)
      : await post.run(there, { ...words, room, replyTo: id }, undefined);
  return output.parse(sent);
}

export const reply = defineOperation({
  summary: 'Answer a message where it came from: in its room, or to its sender.',
  callers: ['agent'],
  effect: 'write',
  input: input.shape,
  output,
  run: replyTo,
});
