import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import type { Transaction } from '../../db/transaction.ts';
import type { Call } from '../../runtime/operation.ts';
import { findLockedItem, getItemsById } from '../items/queries.ts';
import type { Item } from '../items/state.ts';
import { createUnknownMessageError, findMessage, type Message } from '../messages/queries.ts';
import { findProject, getProjectById, getProjectByName, type Project } from '../projects/queries.ts';
import type { Caller } from './queries.ts';

export function mayWorkIn(caller: Caller, projectId: number): boolean {
  return caller.kind === 'owner' || (caller.kind !== 'machine' && caller.projectIds.includes(projectId));
}

export async function getAccessibleProject(
  tx: Transaction,
  caller: Caller,
  name: string | undefined,
): Promise<Project> {
  if (caller.kind === 'owner') return getProjectByName(tx, name ?? 'default');
  if (name === undefined && caller.kind !== 'machine') return getProjectById(tx, caller.projectIds[0] as number);
  // Throw the same error whether or not the project exists, so that a token cannot enumerate other projects.
  const project = await findProject(tx, name ?? '');
  if (project && mayWorkIn(caller, project.id)) return project;
  throw new WatchbillError(
    'forbidden',
    `This token may not work in a project "${name}". Check the name, or ask the owner.`,
  );
}

export async function getAccessibleMessage({ tx, caller }: Call, id: string): Promise<Message> {
  const message = await findMessage(tx, id);
  if (!message || !mayWorkIn(caller, message.projectId)) throw createUnknownMessageError(id);
  return message;
}

/** Returns an item that the caller may access. Acquires its board lock unless `lock` is false. */
export async function getAccessibleItem({ tx, caller, confinedTo }: Call, id: number, lock = true): Promise<Item> {
  const item = lock ? await findLockedItem(tx, id) : (await getItemsById(tx, [id]))[0];
  if (item && mayWorkIn(caller, item.projectId) && item.projectId === (confinedTo ?? item.projectId)) return item;
  throw new WatchbillError('not_found', `There is no item ${formatItemRef(id)}. See \`watchbill item list\`.`);
}
