import { toNameKey } from '../../common/names.ts';
import type { Database } from '../../db/database.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Call } from '../../runtime/operation.ts';
import { trackRow } from '../../runtime/unit-of-work.ts';
import { lockAgent } from '../agents/lock.ts';
import { lockElectionOf } from '../elections/queries.ts';
import { messageTable } from '../messages/queries.ts';
import type { RoomState, RoutingContext, Submission } from '../routing/plan.ts';
import { createRoutingContext, readRoomState } from '../routing/plan.ts';
import { lockRoomByName } from './queries.ts';
import type { Room } from './table.ts';
import { lockRooms } from './table.ts';

/** Per-database cache of room ids by project and room name. Entries may be stale, so each use verifies them. */
const roomIdsByDatabase = new WeakMap<Database, Map<string, number>>();

/** Locks the room and reads its `RoutingContext`. Takes one round trip if the room id is cached. */
export async function lockRoutingContext(
  call: Call,
  roomName: string,
  submission: Submission,
): Promise<RoutingContext> {
  const { tx, context, caller } = call;
  const roomIds = roomIdsByDatabase.getOrInsertComputed(context.database, () => new Map());
  const key = `${call.projectName ?? ('projectIds' in caller ? caller.projectIds[0] : '')} ${toNameKey(roomName)}`;
  const cachedId = roomIds.get(key);

  const [project, prefetched] = await Promise.all([
    call.project(),
    cachedId === undefined ? undefined : lockRoomState(tx, cachedId, submission),
  ]);
  const isCacheValid =
    prefetched?.room?.projectId === project.id && toNameKey(prefetched.room.name) === toNameKey(roomName);
  const room = (isCacheValid && prefetched.room) || (await lockRoomByName(tx, project, roomName));
  roomIds.set(key, room.id);
  const { state } = isCacheValid ? prefetched : await lockRoomState(tx, room.id, submission);
  const [, repliedTo] = state;
  if (repliedTo?.roomId === room.id) trackRow(tx, messageTable, repliedTo);
  return createRoutingContext(call, project, room, submission, state);
}

async function lockRoomState(
  tx: Transaction,
  roomId: number,
  submission: Submission,
): Promise<{ room: Room | undefined; state: RoomState }> {
  const { authorAgentId, replyTo } = submission;
  const [[room], state] = await Promise.all([
    lockRooms(tx, [roomId]),
    readRoomState(tx, roomId, submission),
    authorAgentId !== null && lockAgent(tx, authorAgentId),
    authorAgentId !== null && replyTo !== undefined && lockElectionOf(tx, roomId, replyTo),
  ]);
  return { room, state };
}
