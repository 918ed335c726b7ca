import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Transaction } from '../../../src/db/transaction.ts';
import { findingFixtures, foundWithinMs, holder, launchedHolder, type World } from '../../support/finding-fixtures.ts';
import { minute, second } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';
import { sectionOf, useReport } from './support.ts';

const start = useReport();

async function plantAll(world: World) {
  for (const [kind, plant] of Object.entries(findingFixtures)) await plant(world, `has-${kind}`);
  await holder(world, 'idle-too');
  await world.fleet.advanceClock(foundWithinMs);
}

async function seated({ fleet }: World, input = {}, more = {}) {
  const lead = await fleet.agent('lead', more);
  await lead.api.seats.take(input);
  return lead;
}

describe('report.get with every finding kind', () => {
  test('lists each holder once in its most specific section, and the others under live claims', async () => {
    const world = await start();
    await plantAll(world);
    await holder(world, 'healthy');
    const text = await world.text();
    const held = await world.fleet.sql('select title from watchbill.items where holder_session_id is not null');
    const shown = text.replace(sectionOf(text, 'Landing readbacks') as string, '');
    expect(held.map(({ title }) => shown.split(`"${title}"`).length - 1)).toEqual(Array(11).fill(1));
    expect(sectionOf(text, 'Live claims (quiet here is no alarm)')?.match(/\S+(?= \(ses_)/g)).toEqual([
      'has-landing',
      'healthy',
    ]);
  });

  test('keeps every scope’s heading in the digest, and counts the omitted findings', async () => {
    const world = await start();
    await plantAll(world);
    const { digest, findings } = await world.fleet.owner.report.get({ all: true });
    const leftOut = Number(/and (\d+) more to decide/.exec(digest)?.[1]);
    expect(digest.length).toBeLessThanOrEqual(3_000);
    expect(digest.match(/^## /gm)).toHaveLength(5);
    expect(digest.split('\n! ').length - 1 + leftOut).toBe(findings.filter(({ actionable }) => actionable).length);
  });

  test('runs the same read-only queries when the fleet size doubles', async () => {
    const world = await start();
    const { owner } = world.fleet;
    const spies = (['all', 'write', 'readSnapshot'] as const).map((name) => vi.spyOn(Transaction.prototype, name));
    onTestFinished(() => void vi.restoreAllMocks());
    async function statements() {
      vi.clearAllMocks();
      await owner.report.get();
      const [tx] = spies[2].mock.contexts;
      return spies
        .slice(0, 2)
        .flatMap(({ mock }) =>
          mock.calls.filter((_, index) => mock.contexts[index] === tx).map(([statement]) => statement?.template.text),
        );
    }
    const kinds = [
      'idle-holder',
      'process-gone',
      'abandoned-launch',
      'undelivered',
      'landing',
      'dead-wait',
      'unanswered',
    ];
    async function statementsWith(copy: number) {
      for (const kind of kinds) await findingFixtures[kind](world, `${kind}-${copy}`);
      await world.fleet.advanceClock(foundWithinMs);
      return statements();
    }
    const withOneOfEach = await statementsWith(1);
    expect(await statementsWith(2)).toEqual(withOneOfEach);
    // PostgreSQL rejects writes in a read-only transaction.
    expect(withOneOfEach).toContain('set transaction isolation level repeatable read read only');
  });
});

describe('scopes', () => {
  test('limits a document seat to its items and their holders’ mail, plus all launches and machines', async () => {
    const world = await start();
    const { fleet } = world;
    await fleet.owner.documents.save({ name: 'billing', body: 'Bill people.' });
    for (const [name, documents] of [
      ['inside', ['billing']],
      ['outside', []],
    ] as const) {
      await fleet.item(`${name} available`, { documents });
      const [idle, parked] = [await fleet.agent(`${name}-idle`), await fleet.agent(`${name}-parked`)];
      for (const agent of [idle, parked]) await agent.claim(await fleet.item(agent.name, { documents }));
      await parked.api.sessions.park({ reason: 'a build' });
      await idle.api.messages.send({ to: parked.name, text: 'Which schema?' });
    }
    await findingFixtures['abandoned-launch'](world, 'crashed');
    const lead = await seated(world, { document: 'billing' });
    await fleet.advanceClock(foundWithinMs);
    const { text, findings } = await lead.api.report.get();
    expect(findings.map(({ kind }) => kind)).toEqual([
      'overdue-work',
      'idle-holder',
      'undelivered',
      'abandoned-launch',
      'dead-wait',
    ]);
    expect(text).toMatch(/^## default · billing.*Available work: 1.*Live claims.*inside-parked.*\nbox: /s);
    expect(text).not.toContain('outside');
    expect(await world.text({ document: 'billing' })).toBe(text);
  });

  test('combines held scopes, actionable first and machines once, unless a project is given', async () => {
    const world = await start();
    const { fleet, box } = world;
    await box.agent('launched');
    for (const name of ['other', 'unheld']) await fleet.owner.projects.create({ name });
    const lead = await seated(world, { project: 'default' }, { projects: ['default', 'other', 'unheld'] });
    await lead.api.seats.take({ project: 'other' });
    await fleet.item('work', { project: 'other' });
    await fleet.advanceClock(5 * minute);
    const headings = async (input = {}) => (await lead.api.report.get(input)).text.match(/^(## \w+|box:)/gm);
    expect(await headings()).toEqual(['## other', '## default', '## Machines', 'box:']);
    expect(await headings({ project: 'default' })).toEqual(['## default', '## Machines', 'box:']);
    await expect(headings({ project: 'unheld' })).rejects.toMatchObject({ code: 'forbidden' });
  });
});

describe('machines', () => {
  test('counts unregistered launches as used lanes, and marks a full machine AT CAP', async () => {
    const { fleet, text } = await start();
    const small = await addMachine(fleet, 2, 'small');
    for (const name of ['a', 'b']) await small.agent(name);
    await fleet.owner.messages.send({ to: 'a', text: 'go' });
    expect(await text()).toContain(
      'small: lanes 1/2 · free 8.0 GB · load 0.5 on 2 cores\n  claude-cli (a, b): can launch',
    );
    await fleet.owner.messages.send({ to: 'b', text: 'go' });
    expect(await text()).toMatch(/small: lanes 2\/2 .* AT CAP.*\n {2}claude-cli \(a, b\): small has 2 of 2 lanes/);
  });

  test('shows capacity as unreported for a machine with no readings', async () => {
    const { fleet, text } = await start();
    await fleet.owner.machines.add({ name: 'new' });
    await fleet.agent('a', { surface: 'claude-cli', machine: 'new' });
    expect(await text()).toContain('new: capacity unreported');
    expect(await text()).not.toContain('can launch');
  });

  test('shows the launches.preview obstacle for a disabled surface, and keeps its running session', async () => {
    const world = await start();
    const { owner } = world.fleet;
    await launchedHolder(world, 'a');
    await owner.machines.setSurface({ machine: 'box', surface: 'claude-cli', disabledFor: 'a bad build' });
    const { obstacle } = await owner.launches.preview({ agent: 'a' });
    expect(obstacle?.text).toMatch(/a bad build.*machine enable/);
    expect(await world.text()).toContain(`claude-cli (a): ${obstacle?.text}`);
    expect(sectionOf(await world.text(), 'Live claims')).toContain('is at work');
  });

  test('counts sessions by surface, served model and origin, and lists each plan meter', async () => {
    const world = await start();
    await holder(world, 'a');
    const meters = [{ name: 'five_hour', usedPercent: 30, resetsAtMs: null }];
    await (await launchedHolder(world, 'b')).finish({ model: 'large', meters });
    expect(await world.text()).toMatch(
      /api 1 · claude-cli\/large 1\n.*launched 1 · self-run 1\n.*five_hour: 70% left/s,
    );
  });
});

describe('the report fingerprint', () => {
  const printOf = async ({ fleet }: World) => (await fleet.owner.report.get()).fingerprint;

  test('ignores ages, usage percentages and in-flight mail, and changes with a new item', async () => {
    const world = await start();
    const { fleet, box } = world;
    const a = await box.agent('a');
    const prints = new Set();
    for (const usedPercent of [10, 20]) {
      await fleet.owner.messages.send({ to: 'a', text: 'hello' });
      prints.add(await printOf(world));
      await a.turn({ meters: [{ name: 'five_hour', usedPercent, resetsAtMs: null }] });
      await fleet.advanceClock(minute);
      prints.add(await printOf(world));
    }
    expect(prints.size).toBe(1);
    await fleet.item('work');
    expect(prints).not.toContain(await printOf(world));
  });

  test('changes with a delivery’s failure reason', async () => {
    const world = await start();
    await findingFixtures.undelivered(world, 'a');
    const prints = new Set();
    for (const result of ['HTTP 500', 'HTTP 500', 'HTTP 401']) {
      await world.fleet.sql(`update watchbill.turns set attempts = jsonb_set(attempts, '{0,result}', $1)`, [
        JSON.stringify(result),
      ]);
      await world.fleet.advanceClock(second);
      prints.add(await printOf(world));
    }
    expect(prints.size).toBe(2);
  });
});

describe('report.mend by a seat', () => {
  async function mendAsSeat(kind: keyof typeof findingFixtures) {
    const world = await start();
    await findingFixtures[kind](world, 'a');
    await world.fleet.advanceClock(foundWithinMs);
    const projects = (await world.fleet.owner.projects.list()).projects.map(({ name }) => name);
    const { api } = await seated(
      world,
      { project: projects.find((name) => name !== 'default') ?? 'default' },
      { projects },
    );
    const ids = async () =>
      (await api.report.get()).findings.flatMap((one) => (one.kind === kind && one.actionable ? [one.id] : []));
    const [id] = await ids();
    return { mending: api.report.mend({ id }), ids };
  }

  test.each(['process-gone', 'undelivered', 'landed-unclosed', 'dead-wait', 'circular-wait', 'unanswered'] as const)(
    'clears a finding of kind %s',
    async (kind) => {
      const { mending, ids } = await mendAsSeat(kind);
      await mending;
      expect(await ids()).toEqual([]);
    },
  );

  test.each(['vendor-stop', 'budget-spent', 'dead-letter', 'operator-wait'] as const)(
    'is forbidden for %s, whose remedy spends budget or discards data',
    async (kind) => {
      const { mending, ids } = await mendAsSeat(kind);
      await expect(mending).rejects.toMatchObject({ code: 'forbidden' });
      expect(await ids()).toHaveLength(1);
    },
  );

  test('is rejected outside the seat’s document or without a seat, as is report.dismiss', async () => {
    const world = await start();
    const a = await holder(world, 'a');
    await world.fleet.owner.documents.save({ name: 'billing', body: 'Bill people.' });
    const lead = await seated(world, { document: 'billing' });
    await world.fleet.advanceClock(20 * minute);
    const [{ id }] = await world.findings();
    for (const verb of ['mend', 'dismiss'] as const) {
      await expect(lead.api.report[verb]({ id })).rejects.toMatchObject({ code: 'not_found' });
      await expect(a.api.report[verb]({ id })).rejects.toMatchObject({ code: 'forbidden' });
    }
  });

  test('rejects a finding that is not actionable', async () => {
    const world = await start();
    const [a, lead] = [await holder(world, 'a'), await seated(world)];
    await a.api.toolCalls.start({ callId: '1', name: 'Bash', expectedMinutes: 40 });
    await world.fleet.advanceClock(20 * minute);
    const [{ id }] = await world.findings('in-flight');
    await expect(lead.api.report.mend({ id })).rejects.toMatchObject({ code: 'conflict' });
  });
});
