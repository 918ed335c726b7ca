import { createId } from '../../common/ids.ts';
import { toIsoTimestamp } from '../../common/time.ts';
import { sql } from '../../db/sql.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { WorkflowRef } from '../../runtime/outbox.ts';
import { Table } from '../../runtime/table.ts';
import { defineComputedTimer } from '../../runtime/timers.ts';
import { deleteRow, trackRow, updateRow } from '../../runtime/unit-of-work.ts';
import type { Project } from '../projects/queries.ts';
import { getProjectById, getProjectByName } from '../projects/queries.ts';
import { defineReportTimer } from '../reports/schedule.ts';
import type { NoticeKind, Target } from './parcel.ts';

export interface ChannelSettings {
  /** Null for a channel that receives the notices of every project. */
  readonly projectId: number | null;
  readonly target: Target;
  readonly kinds: readonly NoticeKind[];
  /** Such as `22:00-07:00`. */
  readonly quietHours: string | null;
  readonly timeZone: string;
}

/** Its lock keeps its deliveries in order, and one at a time. */
export interface Channel extends ChannelSettings {
  readonly id: string;
  /** Nothing is sent before this time: an attempt in flight, a backoff, a rate limit or quiet hours. */
  readonly heldUntilMs: number | null;
  readonly failures: number;
  readonly failingSinceMs: number | null;
  readonly lastError: string | null;
}

const channelTable = new Table<Channel>({
  name: 'channels',
  immutable: ['projectId', 'target', 'kinds', 'quietHours', 'timeZone'],
  mutable: ['heldUntilMs', 'failures', 'failingSinceMs', 'lastError'],
  timers: [
    // An idle channel's workflow waits for a delivery, so it needs a signal only if a backoff is cut short or it is removed.
    defineComputedTimer<Channel>(
      (before, after) => !after || (after.heldUntilMs ?? 0) < (before?.heldUntilMs ?? 0),
      (_, { id }) => getNotifierWorkflow(id),
    ),
    defineReportTimer<Channel>((_, { projectId, lastError }) => (lastError === null ? [] : [projectId ?? 'default'])),
  ],
});

const { columns } = channelTable;

export function getNotifierWorkflow(channelId: string): WorkflowRef {
  return { kind: 'notifier', subject: channelId };
}

export function insertChannel(
  tx: Transaction,
  { projectId, target, kinds, quietHours, timeZone }: ChannelSettings,
): Promise<Channel> {
  return tx.one(sql<Channel>`
    insert into watchbill.channels (id, project_id, target, kinds, quiet_hours, time_zone, created_at)
    values (${createId('chn', tx.nowMs)}, ${projectId}, ${target}, ${kinds}, ${quietHours}, ${timeZone}, ${toIsoTimestamp(tx.nowMs)})
    returning ${columns}`);
}

export async function lockChannel(tx: Transaction, id: string): Promise<Channel | undefined> {
  const channel = await tx.first(
    sql<Channel>`select ${columns} from watchbill.channels where id = ${id} for no key update`,
  );
  return channel && trackRow(tx, channelTable, channel);
}

export function updateChannel(tx: Transaction, channel: Channel, changes: Partial<Channel>): void {
  updateRow(tx, channelTable, channel, changes);
}

/** The notices that it had not delivered stay in the inbox. */
export function deleteChannel(tx: Transaction, channel: Channel): void {
  deleteRow(tx, channelTable, channel);
  tx.write(sql`delete from watchbill.deliveries where channel_id = ${channel.id}`);
}

export function getChannelProject(tx: Transaction, { projectId }: Channel): Promise<Project> {
  return projectId === null ? getProjectByName(tx, 'default') : getProjectById(tx, projectId);
}

export function listChannels(
  tx: Transaction,
): Promise<(Channel & { waiting: number; deadLetters: number; deadSinceMs: number | null })[]> {
  return tx.all(sql<Channel & { waiting: number; deadLetters: number; deadSinceMs: number | null }>`
    select ${columns}, counts.* from watchbill.channels c, lateral (
      select count(*) filter (where status = 'pending') as waiting, count(*) filter (where status = 'dead') as dead_letters,
        min(queued_at) filter (where status = 'dead') as dead_since
      from watchbill.deliveries where channel_id = c.id
    ) counts order by id`);
}

export async function listChannelIdsForNotice(tx: Transaction, projectId: number, kind: NoticeKind): Promise<string[]> {
  // The lock keeps a channel from being removed under the delivery that is about to be queued for it.
  const rows = await tx.all(sql<{ id: string }>`
    select id from watchbill.channels where coalesce(project_id, ${projectId}) = ${projectId} and ${kind} = any(kinds)
    order by id for key share`);
  return rows.map(({ id }) => id);
}

export const noChannelHint =
  'No notice channel is set, so notices wait in `watchbill inbox`. Add one with `watchbill channel add`.';
