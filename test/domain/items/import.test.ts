import { expect, test } from 'vitest';
import { useFleet } from '../../support/fleet.ts';

const start = useFleet();
const titled = (...titles: string[]) => titles.map((title) => ({ title }));

test('items.import creates dependencies on earlier entries, later entries and existing items', async () => {
  const fleet = await start();
  const old = await fleet.item('old');
  const { items } = await fleet.owner.items.import({
    items: [
      { title: 'last', afterEntries: [2, 2] },
      { title: 'first' },
      { title: 'mid', after: [old], afterEntries: [1] },
    ],
  });
  const [last, first, mid] = items.map(({ ref }) => ref);
  expect((await fleet.owner.items.list()).items).toMatchObject([
    { ref: old },
    { ref: last, waitingOn: [mid] },
    { ref: first, waitingOn: [] },
    { ref: mid, waitingOn: [old, first] },
  ]);
});

test('items.import invites an idle agent to the highest-ranked runnable entry', async () => {
  const fleet = await start();
  await fleet.agent('a', { takesWork: true });
  await fleet.owner.items.import({
    items: [
      { title: 'plain' },
      { title: 'waits', priority: 'urgent', afterEntries: [0] },
      { title: 'best', priority: 'high' },
    ],
  });
  expect((await fleet.owner.items.list()).items.filter(({ assignee }) => assignee)).toMatchObject([{ title: 'best' }]);
});

test.each([
  [[{ title: 'b', after: ['WB-999999'] }], 'no item WB-999999'],
  [[{ title: 'b', assign: 'nobody' }], 'nobody'],
  [
    [
      { title: 'b', afterEntries: [2] },
      { title: 'c', afterEntries: [1] },
    ],
    'cycle: "b" after "c" after "b"',
  ],
  [[{ title: 'b', afterEntries: [2] }], 'past the list'],
  [Array(1_000).fill({ title: 'b' }), 'at most 1,000'],
])('items.import adds nothing when an entry is invalid (%#)', async (rest, cause) => {
  const { owner } = await start();
  await expect(owner.items.import({ items: [{ title: 'a' }, ...rest] })).rejects.toThrow(cause);
  expect((await owner.items.list()).items).toEqual([]);
});

test('a repeated items.import adds only new or previously cancelled entries', async () => {
  const { owner } = await start();
  const run = async (items, again = false) => (await owner.items.import({ items, again })).items;
  const first = (await run(titled('Done', 'Dropped', 'Test', 'Test'))).map(({ ref }) => ref);
  await owner.items.accept({ ref: first[0] });
  await owner.items.cancel({ ref: first[1] });
  const second = await run([...titled('done', 'Dropped', 'Test', 'Test'), { title: 'Test', afterEntries: [0, 3] }]);
  expect(second.map(({ ref, isNew }) => isNew || ref)).toEqual([first[0], true, first[2], first[3], true]);
  expect(await owner.items.get({ ref: second[4].ref })).toMatchObject({ waitingOn: [first[3]] });
  expect(await run(titled('Done'), true)).toMatchObject([{ isNew: true }]);
});

test('two concurrent items.import calls add each entry once', async () => {
  const { owner } = await start();
  await Promise.all([1, 2].map(() => owner.items.import({ items: titled('a', 'b', 'c') })));
  expect((await owner.items.list()).items).toHaveLength(3);
});
