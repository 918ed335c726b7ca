import { z } from 'zod';
import { WatchbillError } from '../../common/errors.ts';
import { formatItemRef } from '../../common/ids.ts';
import { quoteText } from '../../common/text.ts';
import { lockBoards } from '../../runtime/locks.ts';
import { defineOperation } from '../../runtime/operation.ts';
import { findTrackedRow } from '../../runtime/unit-of-work.ts';
import { setDependencies } from './dependencies.ts';
import { findDuplicateTitles } from './duplicate-titles.ts';
import { createItem, newItem } from './operations.ts';
import { itemTable } from './queries.ts';

/** An import holds the board lock, and other transactions time out after waiting 10 s for it. */
const entriesMax = 1_000;

const entry = z.strictObject({
  ...newItem.input.shape,
  afterEntries: z
    .array(z.int().min(0))
    .max(200)
    .default([])
    .describe('The entries of this list that must be done first, by index from 0.'),
});

const result = newItem.output.extend({
  isNew: z.boolean().describe('False if the project already had an item with this title, which is left as it is.'),
});

/** Returns the indexes in topological order. */
function sortByDependencies(entries: readonly z.output<typeof entry>[]): Set<number> {
  const ordered = new Set<number>();
  const path: number[] = [];
  const visit = (index: number): void => {
    if (ordered.has(index)) return;
    if (path.includes(index)) {
      const loop = [...path.slice(path.indexOf(index)).slice(0, 10), index];
      const titles = loop.map((one) => quoteText(entries[one]?.title ?? '', 60)).join(' after ');
      throw new WatchbillError('conflict', `The list has a cycle: ${titles}. Remove one of the dependencies.`);
    }
    const found = entries[index];
    if (!found)
      throw new WatchbillError('invalid_input', `"afterEntries" names ${index}, which is past the list's end.`);
    path.push(index);
    found.afterEntries.forEach(visit);
    path.pop();
    ordered.add(index);
  };
  for (const index of entries.keys()) visit(index);
  return ordered;
}

export const importItems = defineOperation({
  summary: 'Add up to 1,000 items, all or none. A title that the project already has is not added again.',
  callers: ['owner'],
  effect: 'write',
  input: {
    items: z.array(entry).max(entriesMax, 'must be at most 1,000 entries; split the list'),
    again: z.boolean().default(false).describe('Also add the entries whose title the project already has.'),
  },
  output: z.object({ items: z.array(result).describe('One for each entry, in order.') }),
  async run(call, { items: entries, again }) {
    const { tx } = call;
    const order = sortByDependencies(entries);
    const project = await call.project();
    lockBoards(tx, [project.id]);
    const knownIds = await findDuplicateTitles(tx, project.id, again ? [] : entries.map(({ title }) => title));

    // Dependencies are set afterwards, so that references follow the list's order even where an entry looks ahead.
    const ids: number[] = [];
    const items: z.output<typeof result>[] = [];
    const inProject = { ...call, project: async () => project };
    for (const [index, one] of entries.entries()) {
      const knownId = knownIds.get(index);
      const { id, resembles } =
        knownId === undefined ? await createItem(inProject, { ...one, after: [] }) : { id: knownId, resembles: null };
      ids.push(id);
      items.push({ ref: formatItemRef(id), resembles, isNew: knownId === undefined });
    }

    for (const index of order) {
      const { after = [], afterEntries = [] } = entries[index] ?? {};
      const item = findTrackedRow(tx, itemTable, ids[index] ?? 0);
      const onIds = [...new Set([...after, ...afterEntries.map((other) => ids[other] as number)])];
      if (item && !knownIds.has(index) && onIds.length > 0) await setDependencies(tx, item, onIds);
    }
    return { items };
  },
});
