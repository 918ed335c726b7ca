import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import { writeIndependently } from '../../runtime/unit-of-work.ts';
import type { Message } from '../messages/queries.ts';
import { type MailRow, mailColumns, toMailRow } from '../messages/queries.ts';
import type { Project } from '../projects/queries.ts';
import type { Room } from '../rooms/table.ts';

export interface UnreadLine extends MailRow {
  readonly roomId: number;
  readonly seq: number;
  /** The agent wrote it, or has acknowledged a wake for it. */
  readonly known: boolean;
}

export interface Backlog {
  readonly lines: readonly UnreadLine[];
  /** Where each room's read cursor may move once the agent has shown that it got these lines. */
  readonly cursors: Readonly<Record<number, number>>;
  readonly more: boolean;
}

const backlogCharactersMax = 131_072;

/** The lines past the agent's read cursors, interleaved across rooms so that a busy room cannot starve the others. */
function readUnreadLines(tx: Transaction, agentId: number, project: Project): Promise<UnreadLine[]> {
  const limit = project.policy['mail.backlogMessages'] + 1;
  return tx.all(sql<UnreadLine>`
    select ${mailColumns}, m.room_id, m.seq, m.author_agent_id is not distinct from ${agentId} or (
      select count(*) filter (where agent_id = ${agentId} and accepted_at is not null) > 0
      from watchbill.requests where message_id = m.id
    ) as known
    from (
      select line.* from watchbill.members member, lateral (
        select *, seq - member.read_seq as depth from watchbill.messages
        where room_id = member.room_id and seq > member.read_seq order by seq limit ${limit}
      ) line
      where member.agent_id = ${agentId} and line.project_id = ${project.id} order by depth limit ${limit}
    ) m order by depth`);
}

function getPrefetched(tx: Transaction): Map<string, UnreadLine[]> {
  return tx.memo(getPrefetched, () => new Map());
}

/** Reads the lines for the agent's next wake now, beside other reads. `add` appends a line that is posted after them. */
export async function prefetchUnreadLines(
  tx: Transaction,
  agentId: number,
  project: Project,
): Promise<{ add(message: Message, room: Room): void }> {
  const lines = await readUnreadLines(tx, agentId, project);
  getPrefetched(tx).set(`${agentId} ${project.id}`, lines);
  return {
    add: (message, room) =>
      lines.push({ ...toMailRow(message, room.name), roomId: room.id, seq: room.lastSeq, known: false }),
  };
}

export async function takeUnreadLines(tx: Transaction, agentId: number, project: Project): Promise<UnreadLine[]> {
  const key = `${agentId} ${project.id}`;
  const lines = getPrefetched(tx).get(key);
  getPrefetched(tx).delete(key);
  return lines ?? readUnreadLines(tx, agentId, project);
}

/** Takes unread lines up to the limits, leaving out those that the wake carries as its own messages. */
export function chooseBacklog(unread: readonly UnreadLine[], carried: ReadonlySet<string>, linesMax: number): Backlog {
  const lines: UnreadLine[] = [];
  const cursors: Record<number, number> = {};
  let characters = 0;
  let passed = 0;
  for (const line of unread.slice(0, linesMax)) {
    if (!line.known && !carried.has(line.id)) {
      characters += line.text.length;
      if (characters > backlogCharactersMax) break;
      lines.push(line);
    }
    cursors[line.roomId] = line.seq;
    passed++;
  }
  lines.sort((a, b) => a.roomId - b.roomId || a.seq - b.seq);
  return { lines, cursors, more: passed < unread.length };
}

export function moveCursors(tx: Transaction, agentId: number, cursors: Backlog['cursors']): void {
  if (Object.keys(cursors).length === 0) return;
  writeIndependently(
    tx,
    sql`
    update watchbill.members set read_seq = shown.seq
    from unnest(${Object.keys(cursors)}::int[], ${Object.values(cursors)}::bigint[]) as shown (room_id, seq)
    where members.room_id = shown.room_id and agent_id = ${agentId} and read_seq < shown.seq`,
  );
}
