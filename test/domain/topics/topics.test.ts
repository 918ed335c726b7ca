import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { hour, useFleet } from '../../support/fleet.ts';

const startFleet = useFleet();
const gemma = 'Gemma 4 chat templates';

async function start(options = {}) {
  const fleet = await startFleet(options);
  const { topics } = fleet.owner;
  const record = async (...names: string[]) =>
    (await topics.record({ run: randomUUID(), topics: names.map((name) => ({ name })) })).topics;
  return { fleet, topics, record, rows: async () => (await topics.list()).topics.reverse() };
}

describe('topic matching', () => {
  test('counts a name that differs in case, spacing or punctuation as the same row', async () => {
    const { record, rows } = await start();
    await record(gemma);
    expect(await record('  GEMMA 4  chat, templates! ')).toMatchObject([
      { times: 2, match: { name: gemma, grade: 'same' } },
    ]);
    expect(await rows()).toMatchObject([{ name: gemma, times: 2 }]);
  });

  test('creates a row for a rewording that inherits coveredAt and the occurrence count', async () => {
    const { fleet, topics, record, rows } = await start();
    await record(gemma);
    const { coveredAt } = await topics.cover({ name: gemma });
    for (const times of [2, 3]) {
      await fleet.advanceClock(hour);
      expect(await record('Gemma 4 template fixes')).toMatchObject([{ times, covered: true, coveredAt }]);
    }
    expect(await rows()).toMatchObject([
      { name: gemma, times: 1 },
      { name: 'Gemma 4 template fixes', sameAs: gemma },
    ]);
  });

  test.each([
    [gemma, 'Gemma 4 tool calling fixes', 'related'],
    [gemma, 'Gemma 3 chat templates', 'related'],
    ['Postgres connection pool leak', 'Redis connection pool leak', 'related'],
    ['Rust async traits are stable', 'Rust async traits are not stable', 'related'],
    ['U.S. tariffs on two ports', 'US tariff on 2 ports', 'same'],
    ['Raise pool.max_size', 'Raising the pool max size', 'same'],
    ['Earthquake shakes northern Chile coast', 'Quake shakes Chile capital region', 'related'],
    ['Storm closes 12 harbour roads', 'Storm closes 40 mountain roads and schools', undefined],
    ['Migrating MySQL to Postgres', 'Migrating Postgres to MySQL', 'related'],
    ['Fix login redirect', 'Fix billing export', undefined],
    [gemma, '4 ways to cook rice', undefined],
    ['C++ tips', 'C# tips', undefined],
    ['大模型推理成本下降', '大模型推理成本大幅下降', 'same'],
  ])('after "%s" is covered, the match grade of "%s" is %s', async (first, later, grade) => {
    const { topics, record, rows } = await start();
    await record(first);
    await topics.cover({ name: first });
    const isSame = grade === 'same';
    expect(await record(later)).toMatchObject([
      { times: isSame ? 2 : 1, covered: isSame, match: grade ? { name: first, grade } : null },
    ]);
    expect(await rows()).toMatchObject([{ name: first, times: 1 }, { name: later }]);
  });
});

test('topics.record finds an old match among 600 newer names that share its words', async () => {
  const { record } = await start();
  await record('Rust compiler');
  await record(...Array.from({ length: 600 }, (_, n) => `Rust compiler crash ${n} under heavy load`));
  expect(await record('The Rust compilers')).toMatchObject([{ times: 2, match: { name: 'Rust compiler' } }]);
});

describe('topics.record and topics.cover', () => {
  test('matches all of a run’s topics before recording any, and counts each once', async () => {
    const { record } = await start();
    const run = await record(gemma, 'Gemma 4 tool calling fixes', 'Gemma 4 template fixes', gemma.toUpperCase());
    expect(run).toMatchObject(Array(4).fill({ times: 1, match: null }));
  });

  test('keeps an existing row’s covered status regardless of similar topics', async () => {
    const { topics, record } = await start();
    await record(gemma);
    await topics.cover({ name: gemma });
    await record('Gemma 4 template fixes');
    await topics.uncover({ name: 'Gemma 4 template fixes' });
    expect(await record('Gemma 4 template fixes', gemma)).toMatchObject([{ covered: false }, { covered: true }]);
  });

  test('writes only to the given project, and writes nothing with dryRun or with topics disabled', async () => {
    const { fleet, topics, record, rows } = await start();
    await fleet.owner.projects.create({ name: 'podcast' });
    await topics.record({ project: 'podcast', run: '1', topics: [{ name: gemma }] });
    expect(
      await topics.record({ project: 'podcast', run: '2', topics: [{ name: gemma }], dryRun: true }),
    ).toMatchObject({ topics: [{ times: 2 }] });
    const off = await fleet.startEngine({ topicsOn: false });
    expect(
      await off.perform('topics.record', { kind: 'owner' }, { run: '3', topics: [{ name: gemma }] }),
    ).toMatchObject({ topics: [{ times: 0 }] });
    expect([await rows(), (await topics.list({ project: 'podcast' })).topics]).toMatchObject([[], [{ times: 1 }]]);
    expect(await record('Gemma 4 template fixes')).toMatchObject([{ match: null }]);
  });

  test('counts every concurrent run, and ignores a repeated run', async () => {
    const { topics, rows } = await start();
    const run = (id: number) =>
      topics.record({ run: `${id}`, topics: [{ name: gemma }, { name: 'Rice' }].sort(() => (id % 2) - 0.5) });
    const first = await Promise.all([0, 1, 2, 3, 4, 5].map(run));
    expect(first.map((result) => result.topics[0].times).sort()).toEqual([1, 2, 3, 4, 5, 6]);
    expect(await run(3)).toEqual({ ...first[3], repeated: true });
    expect((await rows()).map(({ times }) => times)).toEqual([6, 6]);
  });

  test('keeps the stored domain when the new one is blank', async () => {
    const { topics, rows } = await start();
    for (const [run, domain] of ['chat', 'models', ' '].entries())
      await topics.record({ run: `${run}`, topics: [{ name: gemma, domain }] });
    expect(await rows()).toMatchObject([{ domain: 'models' }]);
  });

  test.each(['Gemma 4 chat template', 'Gemma 4 caht tempaltes'])(
    'rejects covering the unknown name "%s", and suggests the closest match',
    async (name) => {
      const { topics, record } = await start();
      await record(gemma, 'Rice');
      await expect(topics.cover({ name })).rejects.toThrow(`Did you mean "${gemma}"?`);
      expect((await topics.list({ covered: true })).topics).toEqual([]);
    },
  );
});

describe('items', () => {
  test('covers a promoted topic and its rewordings when its item is done', async () => {
    const { fleet, topics, record, rows } = await start();
    await record(gemma);
    const { ref } = await topics.promote({ name: gemma });
    await expect(topics.promote({ name: gemma })).rejects.toThrow(`is ${ref} already`);
    expect(await record('Gemma 4 template fixes')).toMatchObject([{ covered: false }]);
    await fleet.owner.items.accept({ ref });
    expect(await rows()).toMatchObject([{ covered: true, item: ref }, { covered: true }]);
    expect(await topics.uncover({ name: gemma })).toMatchObject({ covered: false, item: null });
  });

  test('items.create returns and notes a similar unfinished item', async () => {
    const { fleet } = await start();
    const { items } = fleet.owner;
    const first = await fleet.item('Fix the login redirect loop');
    const { ref, resembles } = await items.create({ title: 'Login redirect loops' });
    expect(resembles).toMatchObject({ ref: first, grade: 'same' });
    expect((await items.get({ ref })).notes).toMatchObject([{ text: expect.stringContaining(first) }]);

    await items.accept({ ref: first });
    await items.update({ ref, title: 'Export invoices as PDF' });
    expect((await items.create({ title: 'Login redirect loop' })).resembles).toBeNull();
    expect((await items.create({ title: 'PDF invoice export' })).resembles).toMatchObject({ ref });
  });
});
