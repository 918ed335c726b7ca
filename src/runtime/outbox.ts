import { Topic } from '../db/announcements.ts';
import { sql } from '../db/sql.ts';
import type { Transaction } from '../db/transaction.ts';

export type WorkflowKind = 'election' | 'agent' | 'notifier' | 'chief' | 'launch' | 'landing' | 'report';

/** Search attribute values for the Temporal UI. They never contain user text. */
export interface WorkflowLabels {
  readonly project?: string;
  readonly room?: string;
  readonly state?: string;
  readonly holder?: string;
  /** ISO 8601. */
  readonly deadline?: string;
}

export interface WorkflowRef {
  readonly kind: WorkflowKind;
  readonly subject: string;
  /** `lineup` is no search attribute: it is shown in the workflow's memo. */
  readonly labels?: WorkflowLabels & { readonly lineup?: string };
}

export interface OutboxRow extends WorkflowRef {
  readonly hostTransactionId: number;
  readonly version: number;
  /** The workflow has only to end, so one that is not running is not started. */
  readonly finished: boolean;
}

/** `start`: the workflow cannot be running yet. `finish`: it has nothing left to wait for. */
type SignalKind = 'start' | 'signal' | 'finish';

export const outboxFilled: Topic = new Topic('outbox');

/** Long enough for a signal to succeed or time out; after it, any process may take the row. */
const claimMs = 5_000;

export function getWorkflowId({ kind, subject }: WorkflowRef, prefix = ''): string {
  return `${prefix}${kind}/${subject}`;
}

interface Signals {
  readonly byWorkflowId: Map<string, { readonly workflow: WorkflowRef; readonly kind: SignalKind }>;
  suppressedId?: string;
}

function getSignals(tx: Transaction): Signals {
  return tx.memo(getSignals, (): Signals => {
    const signals: Signals = { byWorkflowId: new Map() };
    tx.beforeCommit(() => writeSignals(tx, signals));
    return signals;
  });
}

/** Marks the transaction as that workflow's own activity, whose result already tells it what changed. */
export function suppressSignals(tx: Transaction, workflow: WorkflowRef): void {
  getSignals(tx).suppressedId = getWorkflowId(workflow);
}

/** Has the workflow read its rows again after the commit. Of different signals to one workflow, none is lost. */
export function queueSignal(tx: Transaction, workflow: WorkflowRef, kind: SignalKind): void {
  const { byWorkflowId } = getSignals(tx);
  const id = getWorkflowId(workflow);
  const earlierKind = byWorkflowId.get(id)?.kind ?? kind;
  byWorkflowId.set(id, { workflow, kind: earlierKind === kind ? kind : 'signal' });
}

function writeSignals(tx: Transaction, { byWorkflowId, suppressedId = '' }: Signals): void {
  byWorkflowId.delete(suppressedId);
  if (byWorkflowId.size === 0) return;
  const signals = byWorkflowId
    .values()
    .map(({ workflow: { kind, subject, labels = {} }, kind: signal }) => ({ kind, subject, labels, signal }));
  const input = JSON.stringify([...signals].sort((a, b) => (getWorkflowId(a) < getWorkflowId(b) ? -1 : 1)));
  // A workflow that finishes before it was started never is. A host's transaction may stay open for long, so it
  // writes rows of its own, which no other transaction waits for.
  tx.write(sql`
    with input as (
      select * from json_to_recordset(${input}) as input (kind text, subject text, labels jsonb, signal text)
    ), unneeded as (
      delete from watchbill.workflow_outbox outbox using input
      where signal = 'finish' and unstarted and not ${tx.isHosted} and host_transaction_id = 0
        and outbox.kind = input.kind and outbox.subject = input.subject and outbox.subject = any(array(select subject from input))
      returning outbox.kind, outbox.subject
    )
    insert into watchbill.workflow_outbox as outbox (kind, subject, host_transaction_id, labels, unstarted, finished, created_at)
    select kind, subject, case when ${tx.isHosted} then txid_current() else 0 end, labels, signal = 'start', signal = 'finish', now()
    from input where (kind, subject) not in (select * from unneeded)
    on conflict (subject, kind, host_transaction_id) do update
    set version = outbox.version + 1, labels = outbox.labels || excluded.labels, finished = excluded.finished`);
  tx.announce(outboxFilled, '');
}

/**
 * Takes the oldest rows that no other process is sending; one whose workflow is unstarted must be `ageMs` old.
 * These times pace calls to Temporal and are no deadlines, so they are real time whatever the injected clock says.
 */
export function claimOutbox(tx: Transaction, limit: number, ageMs: number): Promise<OutboxRow[]> {
  return tx.all(sql<OutboxRow>`
    with batch as materialized (
      select subject, kind, host_transaction_id from watchbill.workflow_outbox
      where (claimed_until is null or claimed_until <= now())
        and (not unstarted or created_at <= now() - ${ageMs} * interval '1 millisecond')
      order by created_at limit ${limit} for update skip locked
    )
    update watchbill.workflow_outbox outbox
    set unstarted = false, claimed_until = now() + ${claimMs} * interval '1 millisecond'
    from batch
    where (outbox.subject, outbox.kind, outbox.host_transaction_id) = (batch.subject, batch.kind, batch.host_transaction_id)
    returning outbox.kind, outbox.subject, outbox.host_transaction_id, labels, version, finished`);
}

/** Deletes a sent row only at the version that was sent, so that a write which came meanwhile is signalled too. */
export function releaseOutbox(tx: Transaction, { kind, subject, hostTransactionId, version }: OutboxRow): void {
  tx.write(sql`
    with deleted as (
      delete from watchbill.workflow_outbox
      where subject = ${subject} and kind = ${kind} and host_transaction_id = ${hostTransactionId} and version = ${version}
      returning 1
    )
    update watchbill.workflow_outbox set claimed_until = null
    where subject = ${subject} and kind = ${kind} and host_transaction_id = ${hostTransactionId}
      and not exists (select from deleted)`);
}

export async function isOutboxEmpty(tx: Transaction): Promise<boolean> {
  return (await tx.first(sql`select from watchbill.workflow_outbox order by created_at limit 1`)) === undefined;
}
