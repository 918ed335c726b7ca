import { sendPostRequest } from '../adapters/post.ts';
import { createSignatureHeaders } from '../adapters/signed-webhook.ts';
import type { Database } from '../db/database.ts';
import { lockAgent } from '../domain/agents/lock.ts';
import { toWebhook } from '../domain/agents/profile.ts';
import { findTurn, sendTurnEvent } from '../domain/turns/actor.ts';
import { isAwaitingAcknowledgement } from '../domain/turns/state.ts';
import { loadWakePayload } from '../domain/turns/wakes.ts';

/** Makes the attempt that a commit has just recorded, and records what came of it. */
export async function postWake(database: Database, wakeId: string): Promise<void> {
  const parcel = await database.transaction(async (tx) => {
    const row = await findTurn(tx, wakeId);
    const webhook = row && (await toWebhook(tx, row.agentId));
    return row && webhook && { ...webhook, agentId: row.agentId, body: JSON.stringify(await loadWakePayload(tx, row)) };
  });
  if (!parcel) return;

  const { url, secret, agentId, body } = parcel;
  const reply = await sendPostRequest({ url, body, headers: createSignatureHeaders(secret, wakeId, body) });
  const failure = reply.kind === 'unreachable' ? reply.cause : reply.status < 300 ? undefined : `HTTP ${reply.status}`;

  await database.transaction(async (tx) => {
    const turn = (await lockAgent(tx, agentId)).openTurns.find(({ id }) => id === wakeId);
    if (turn && isAwaitingAcknowledgement(turn)) await sendTurnEvent(tx, turn, { type: 'record-result', failure });
  });
}
