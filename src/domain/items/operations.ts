import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import type { Transaction } from '../../db/transaction.ts';
import { holdsLock, lockBoards } from '../../runtime/locks.ts';
import { type Call, defineOperation } from '../../runtime/operation.ts';
import { getPrincipal } from '../../runtime/principal.ts';
import { insertRowWithGeneratedId } from '../../runtime/unit-of-work.ts';
import { getAgentByName } from '../agents/queries.ts';
import { resolveDocumentIds } from '../documents/queries.ts';
import { label, longText, ref, text } from '../fields.ts';
import { acceptRules } from '../projects/policy.ts';
import { getProjectById } from '../projects/queries.ts';
import { grades } from '../titles/resemblance.ts';
import { getAccessibleItem } from '../tokens/access.ts';
import { sendItemEvent } from './actor.ts';
import { setDependencies } from './dependencies.ts';
import { inviteFirstAssignee } from './invitations.ts';
import { addNote, noteEvent } from './notes.ts';
import { acceptItem } from './outcomes.ts';
import { cancelAssignment, itemTable, lockBoardToAdd } from './queries.ts';
import { getCurrentSummary, itemSummary } from './read-operations.ts';
import { findSimilarItem, indexItemTitle } from './similar-items.ts';
import type { Item } from './state.ts';
import { createOpenItem, formatItemLabel, isRunnable, priorities } from './state.ts';

const fields = {
  title: z.string().trim().min(1, 'must not be empty').max(500),
  body: longText,
  priority: z.enum(priorities),
  after: z.array(ref).max(200).describe('The items that must be done first.'),
  documents: z.array(label).max(20).describe('The strategy documents that it belongs to.'),
  accept: z.enum(acceptRules).nullable().describe('What closes its outcome. Null leaves it to the policy work.accept.'),
  frozen: z.boolean().describe('Keep it out of the backlog.'),
};
const optional = z.object(fields).partial().shape;

/** Changes an item under its board's lock, and returns it as it then is. */
export async function changeItem(
  call: Call,
  id: number,
  change: (item: Item) => Promise<void>,
): Promise<z.output<typeof itemSummary>> {
  const item = await getAccessibleItem(call, id);
  await change(item);
  return getCurrentSummary(call.tx, item);
}

async function assignByName(tx: Transaction, item: Item, name: string | null): Promise<void> {
  // The event needs the project's policy, which is read in the same round trip.
  const [agent] = await Promise.all([
    name === null ? undefined : getAgentByName(tx, name, item.projectId),
    getProjectById(tx, item.projectId),
  ]);
  await sendItemEvent(tx, item, { type: 'assign', agentId: agent?.id ?? null });
}

export const newItem = {
  input: z.object({
    ...optional,
    title: fields.title,
    assign: label.optional().describe('The agent to invite, once it is runnable.'),
  }),
  output: z.object({
    ref: z.string(),
    resembles: z
      .object({ ref: z.string(), title: z.string(), grade: z.enum(grades) })
      .nullable()
      .describe('An unfinished item with a title like this one.'),
  }),
};

export async function createItem(
  call: Call,
  input: z.output<typeof newItem.input>,
): Promise<z.output<typeof newItem.output> & { id: number }> {
  const { tx, caller } = call;
  if (caller.kind === 'agent' && (input.accept || input.assign)) {
    throw new WatchbillError(
      'forbidden',
      'Only the owner assigns an item or sets how it is accepted. Leave those fields out.',
    );
  }
  const project = await call.project();
  const isAlone = !input.after?.length && input.assign === undefined;
  if (!isAlone) lockBoards(tx, [project.id]);
  const documentIds = await resolveDocumentIds(tx, project.id, input.documents ?? []);
  const content = {
    title: input.title,
    body: input.body ?? '',
    priority: priorities.indexOf(input.priority ?? 'normal'),
    accept: input.accept ?? null,
    frozen: input.frozen ?? false,
    documentIds,
  };
  const [isBoardLocked, alike, item] = await Promise.all([
    isAlone && !holdsLock(tx, 'board', project.id) ? lockBoardToAdd(tx, project.id) : true,
    findSimilarItem(tx, project.id, input.title),
    insertRowWithGeneratedId(tx, itemTable, createOpenItem(project.id, content, getPrincipal(tx).name, tx.nowMs)),
  ]);
  // With no agent to invite, assignment would only wait for the board's lock.
  if (!isBoardLocked) cancelAssignment(tx, project.id);
  indexItemTitle(tx, item);
  if (alike)
    noteEvent(
      tx,
      item.id,
      `${alike.grade === 'same' ? 'looks the same as' : 'is related to'} ${formatItemLabel(alike.item)}`,
    );
  if (input.after?.length) await setDependencies(tx, item, input.after);
  if (input.assign !== undefined) await assignByName(tx, item, input.assign);
  const resembles = alike ? { ref: formatItemRef(alike.item.id), title: alike.item.title, grade: alike.grade } : null;
  return { id: item.id, ref: formatItemRef(item.id), resembles };
}

export const items = {
  create: defineOperation({
    summary: 'Add an item to the backlog.',
    callers: ['owner', 'agent'],
    effect: 'write',
    input: newItem.input.shape,
    output: newItem.output,
    async run(call, input) {
      const { ref, resembles } = await createItem(call, input);
      return { ref, resembles };
    },
  }),

  update: defineOperation({
    summary: 'Change an item, its dependencies or its flags. A dependency that makes a cycle is refused.',
    callers: ['owner'],
    effect: 'write',
    input: {
      ref,
      ...optional,
      blocked: z.string().trim().min(1).max(500).nullable().optional().describe('Why it is blocked. Null unblocks it.'),
    },
    output: itemSummary,
    run: (call, input) =>
      changeItem(call, input.ref, async (item) => {
        const { tx } = call;
        const { title = item.title, body = item.body, frozen, accept = item.accept } = input;
        if (input.after) await setDependencies(tx, item, input.after);
        const priority = input.priority ? priorities.indexOf(input.priority) : item.priority;
        const documentIds = input.documents
          ? await resolveDocumentIds(tx, item.projectId, input.documents)
          : item.documentIds;
        await sendItemEvent(tx, item, {
          type: 'edit',
          changes: { title, body, accept, priority, documentIds, ...(frozen !== undefined && { frozen }) },
        });
        if (input.blocked) await sendItemEvent(tx, item, { type: 'block', question: input.blocked, source: 'owner' });
        if (input.blocked === null) await sendItemEvent(tx, item, { type: 'unblock', wakesHolder: true });
      }),
  }),

  assign: defineOperation({
    summary: 'Invite an agent to an item, now or once it is runnable. A null agent takes the assignment back.',
    callers: ['owner'],
    effect: 'write',
    input: { ref, agent: label.nullable() },
    output: itemSummary,
    run: (call, input) =>
      changeItem(call, input.ref, async (item) => {
        const wasUnassigned = item.assigneeId === null;
        await assignByName(call.tx, item, input.agent);
        if (wasUnassigned && item.assigneeId !== null && isRunnable(item))
          await inviteFirstAssignee(call.tx, item, item.assigneeId);
      }),
  }),

  accept: defineOperation({
    summary: 'Mark an item done. Whoever waits on it is woken.',
    callers: ['owner'],
    effect: 'write',
    input: { ref },
    output: itemSummary,
    run: (call, input) => changeItem(call, input.ref, (item) => acceptItem(call.tx, item)),
  }),

  cancel: defineOperation({
    summary: 'Cancel an item and withdraw its mail. The owner is asked about each item that depended on it.',
    callers: ['owner'],
    effect: 'write',
    input: { ref },
    output: itemSummary,
    run: (call, input) =>
      changeItem(call, input.ref, (item) => sendItemEvent(call.tx, item, { type: 'finish', status: 'cancelled' })),
  }),

  reopen: defineOperation({
    summary: 'Send an item that is in review or finished back to the backlog.',
    callers: ['owner'],
    effect: 'write',
    input: {
      ref,
      note: text.optional().describe('What is still wanted. Its next invitation quotes this.'),
      assign: label.optional(),
    },
    output: itemSummary,
    run: (call, input) =>
      changeItem(call, input.ref, async (item) => {
        await sendItemEvent(call.tx, item, { type: 'reopen' });
        if (input.note) addNote(call.tx, item.id, { kind: 'note', author: 'owner', text: input.note });
        if (input.assign) await assignByName(call.tx, item, input.assign);
      }),
  }),
};
