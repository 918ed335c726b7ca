import type { Transaction } from '../../db/transaction.ts';
import { computeSimilarity, type Resemblance } from '../titles/resemblance.ts';
import { parseTitle } from '../titles/title.ts';
import { findCandidateTitles, indexTitle, removeTitle, type TitleScope } from '../titles/title-index.ts';
import { getItemsById } from './queries.ts';
import type { Item } from './state.ts';
import { isFinished } from './state.ts';

// The index holds the titles of unfinished items.

/** Kept small, because each item creation compares this many titles. */
const candidatesMax = 5;

function getTitleScope(projectId: number): TitleScope {
  return { kind: 'item', projectId };
}

export function indexItemTitle(tx: Transaction, item: Item): void {
  if (!isFinished(item)) indexTitle(tx, getTitleScope(item.projectId), item.id, parseTitle(item.title));
}

export function removeItemTitle(tx: Transaction, item: Item): void {
  removeTitle(tx, getTitleScope(item.projectId), item.id, parseTitle(item.title));
}

/** The unfinished item that a new title most resembles. */
export async function findSimilarItem(
  tx: Transaction,
  projectId: number,
  text: string,
): Promise<(Resemblance & { item: Item }) | undefined> {
  const title = parseTitle(text);
  const ids = await findCandidateTitles(tx, getTitleScope(projectId), title, candidatesMax);
  const matches = (ids.length === 0 ? [] : await getItemsById(tx, ids)).flatMap((item) => {
    const resemblance = item.projectId === projectId && computeSimilarity(title, parseTitle(item.title));
    return resemblance ? { ...resemblance, item } : [];
  });
  return matches.sort((a, b) => Number(b.grade === 'same') - Number(a.grade === 'same') || b.score - a.score)[0];
}
