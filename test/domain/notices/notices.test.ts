import { Webhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { type Fleet, hour, minute, pollOptions, second } from '../../support/fleet.ts';
import { type Answer, startReceiver } from '../../support/web.ts';
import { useNumberedFleet } from './support.ts';

const start = useNumberedFleet();

/** Waits until no delivery is due or in flight. First attempts run in the background after the commit. */
async function settle(fleet: Fleet) {
  const busy = `select from watchbill.deliveries d join watchbill.channels c on c.id = channel_id
    where status = 'pending' and (in_doubt or coalesce(held_until <= $1, true))`;
  await expect.poll(() => fleet.sql(busy, [new Date(fleet.clock.ms)]), pollOptions).toEqual([]);
}

async function notify(fleet: Fleet, count = 1, more = {}) {
  for (let index = 0; index < count; index++) await fleet.owner.notices.create({ text: 'news', ...more });
  await settle(fleet);
}

/** Adds a webhook channel whose receiver responds with `answer`. A test may reassign the result's `answer`. */
async function addChannel(fleet: Fleet, answer: Answer | Promise<Answer> = {}, settings = {}) {
  const far = { answer, timesMs: [] as number[] };
  const { url, received } = await startReceiver(() => {
    far.timesMs.push(fleet.clock.ms);
    return far.answer;
  });
  const { id, secret } = await fleet.owner.channels.add({ kind: 'webhook', url, ...settings });
  const bodies = () => received.map(({ body }) => JSON.parse(body));
  return Object.assign(far, {
    id,
    secret,
    received,
    bodies,
    noticeIds: () => bodies().map(({ notices }) => notices.map((notice: { id: number }) => notice.id)),
    webhookIds: () => received.map(({ headers }) => headers['webhook-id']),
    listed: async () => (await fleet.owner.channels.list()).channels.find((channel) => channel.id === id),
  });
}

function withheldAnswer() {
  let resolve: (answer: Answer) => void;
  const promise = new Promise<Answer>((given) => {
    resolve = given;
  });
  return { promise, resolve: (answer: Answer) => resolve(answer) };
}

const states = async (fleet: Fleet) => (await fleet.notices()).map(({ state }) => state);
const upTo = (last: number, first = 1) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

describe('delivery', () => {
  test('sends a notice once, signed, with control characters and newlines removed', async () => {
    const fleet = await start();
    const channel = await addChannel(fleet);
    await notify(fleet, 1, { text: 'the build\n\u001bfailed' });
    await fleet.advanceClock(48 * hour);

    expect(channel.received).toHaveLength(1);
    const [{ body, headers }] = channel.received;
    const verify = (text: string) =>
      new Webhook(channel.secret as string).verify(text, headers as Record<string, string>);
    expect(verify(body)).toMatchObject({ type: 'notice.attention', text: 'the build failed' });
    expect(() => verify(body.replace('failed', 'passed'))).toThrow('No matching signature');
    expect(await states(fleet)).toEqual(['delivered']);
    expect(fleet.warnings).toEqual([]);
  });

  test('sends a burst individually and in order to a responsive channel', async () => {
    const fleet = await start();
    const channel = await addChannel(fleet);
    await notify(fleet, 25);
    expect(channel.noticeIds()).toEqual(upTo(25).map((id) => [id]));
  });

  test('dead-letters immediately on 404, and waits for Retry-After on 429', async () => {
    const fleet = await start();
    const gone = await addChannel(fleet, { status: 404 });
    const busy = await addChannel(fleet, { status: 429, headers: { 'retry-after': '3600' } });
    await notify(fleet);
    expect(await gone.listed()).toMatchObject({ waiting: 0, deadLetters: 1, lastError: expect.stringMatching(/404/) });
    expect(await busy.listed()).toMatchObject({
      waiting: 1,
      deadLetters: 0,
      nextAttemptAt: '2030-01-01T10:00:00.000Z',
    });

    busy.answer = {};
    await fleet.advanceClock(hour - 1);
    expect(await states(fleet)).toEqual(['pending']);
    await fleet.advanceClock(1);
    expect(await states(fleet)).toEqual(['delivered']);
    expect([gone.received.length, busy.received.length]).toEqual([1, 2]);
  });

  test('retries with the same id and body, backs off from 5 s to 15 min, and resets on success', async () => {
    const fleet = await start();
    const channel = await addChannel(fleet, { status: 503 });
    await notify(fleet);
    await fleet.advanceClock(2 * hour);
    const gapsMs = channel.timesMs.slice(1).map((ms, index) => ms - channel.timesMs[index]);
    for (const [index, seconds] of [5, 10, 20, 40, 80, 160, 320, 640].entries()) {
      expect(gapsMs[index]).toBeGreaterThanOrEqual(seconds * second);
      expect(gapsMs[index]).toBeLessThanOrEqual(seconds * second * 1.25);
    }
    expect(new Set(gapsMs.slice(8))).toEqual(new Set([15 * minute]));
    expect(new Set(channel.received.map(({ headers, body }) => headers['webhook-id'] + body)).size).toBe(1);

    channel.answer = {};
    await fleet.advanceClock(15 * minute);
    expect(await channel.listed()).toMatchObject({ waiting: 0, lastError: null, nextAttemptAt: null });
    channel.answer = { status: 503 };
    await notify(fleet);
    channel.answer = {};
    await fleet.advanceClock(7 * second);
    expect(await states(fleet)).toEqual(['delivered', 'delivered']);
  });

  test('delivers to other channels while one channel hangs', async () => {
    const fleet = await start();
    const { promise, resolve } = withheldAnswer();
    const [stuck, well] = [await addChannel(fleet, promise), await addChannel(fleet)];
    for (const text of ['one', 'two', 'three']) await fleet.owner.notices.create({ text });
    await expect.poll(well.noticeIds, pollOptions).toEqual([[1], [2], [3]]);
    expect(await stuck.listed()).toMatchObject({ waiting: 3, lastError: null });

    resolve({});
    await expect.poll(stuck.noticeIds, pollOptions).toEqual([[1], [2], [3]]);
  });

  test('channels.remove stops delivery and leaves the notices pending', async () => {
    const fleet = await start();
    const channel = await addChannel(fleet, { status: 503 });
    await notify(fleet);
    await fleet.owner.channels.remove({ id: channel.id });
    await fleet.advanceClock(hour);
    expect(channel.received).toHaveLength(1);
    expect(await states(fleet)).toEqual(['pending']);
    await expect(fleet.owner.channels.retry({ id: channel.id })).rejects.toMatchObject({ code: 'not_found' });
  });
});

describe('dead letters', () => {
  test('dead-letters only deliveries failing for 24 h, and channels.retry reuses their webhook id', async () => {
    const fleet = await start();
    const channel = await addChannel(fleet, { status: 500 });
    await notify(fleet);
    await fleet.advanceClock(24 * hour - 1);
    await notify(fleet);
    expect(await channel.listed()).toMatchObject({ waiting: 2, deadLetters: 0 });
    await fleet.advanceClock(16 * minute);
    expect(await channel.listed()).toMatchObject({ waiting: 1, deadLetters: 1, lastError: 'HTTP 500' });

    channel.answer = {};
    expect(await fleet.owner.channels.retry({ id: channel.id })).toEqual({ deadLetters: 1 });
    await settle(fleet);
    expect(channel.noticeIds().slice(-2)).toEqual([[1], [2]]);
    expect(channel.webhookIds().at(-2)).toBe(channel.webhookIds()[0]);
    expect(await channel.listed()).toMatchObject({ waiting: 0, deadLetters: 0, lastError: null });
  });

  test('creates no dead letter during the downtime grace period', async () => {
    const fleet = await start();
    const channel = await addChannel(fleet, { status: 500 });
    await notify(fleet);
    await fleet.simulateDowntime(72 * hour);
    await fleet.advanceClock(5 * minute - 1);
    expect(channel.received.length).toBeGreaterThan(3);
    expect(await channel.listed()).toMatchObject({ waiting: 1, deadLetters: 0 });
    await fleet.advanceClock(15 * minute);
    expect(await channel.listed()).toMatchObject({ waiting: 0, deadLetters: 1 });
  });
});

describe('digests', () => {
  test('sends 110 existing notices to a new channel as one digest', async () => {
    const fleet = await start();
    await notify(fleet, 1, { text: 'urgent' });
    await notify(fleet, 109, { kind: 'outcome' });
    const channel = await addChannel(fleet);
    await settle(fleet);
    await fleet.advanceClock(hour);

    expect(channel.noticeIds()).toEqual([upTo(110)]);
    expect(channel.bodies()[0].text.split('\n')).toEqual([
      '110 notices:',
      '• urgent',
      ...Array(9).fill('• news'),
      '…and 100 more in `watchbill inbox`.',
    ]);
    expect(new Set(await states(fleet))).toEqual(new Set(['delivered']));
  });

  test('sends a new channel open questions, but no other read or delivered notice', async () => {
    const fleet = await start();
    const a = await fleet.agent('a');
    const { ref } = await fleet.owner.items.create({ title: 'deploy' });
    await a.api.items.report({ ref, ...(await a.api.items.claim({ ref })), kind: 'blocked', text: 'where?' });
    await notify(fleet, 2);
    await fleet.owner.notices.read({ ids: [1, 2] });
    const first = await addChannel(fleet);
    await settle(fleet);
    const later = await addChannel(fleet);
    await settle(fleet);
    expect([first.noticeIds(), later.noticeIds()]).toEqual([[[1, 3]], [[1]]]);
    expect(later.bodies()[0].text).toMatch(/^a is blocked on WB-.*where\? \(watchbill answer 1 "…"\)$/);
  });

  test.each([
    [10, upTo(10).map((id) => [id])],
    [11, [upTo(11)]],
    [15, [upTo(15)]],
  ])('sends %i notices queued during an outage as a digest only if they exceed 10', async (count, expected) => {
    const fleet = await start();
    const channel = await addChannel(fleet, { status: 502 });
    for (let index = 0; index < count; index++) {
      await notify(fleet);
      await fleet.advanceClock(20 * minute);
    }
    const failed = channel.received.length;
    channel.answer = {};
    await fleet.advanceClock(hour);
    expect(channel.noticeIds().slice(failed)).toEqual(expected);
  });

  test('retries an attempt with an unknown result under the same id, outside the digest', async () => {
    const fleet = await start();
    const { promise, resolve } = withheldAnswer();
    const channel = await addChannel(fleet, promise);
    for (const _ of upTo(12)) await fleet.owner.notices.create({ text: 'news' });
    await expect.poll(() => channel.received, pollOptions).toHaveLength(1);
    channel.answer = { status: 503 };
    await fleet.advanceClock(minute);
    const failed = channel.received.length;
    channel.answer = {};
    await fleet.advanceClock(hour);
    resolve({});

    expect(channel.noticeIds().slice(failed)).toEqual([[1], upTo(12, 2)]);
    expect(new Set(channel.webhookIds().slice(0, -1)).size).toBe(1);
  });
});

describe('channel settings', () => {
  test('filters existing and new notices by kinds and project', async () => {
    const fleet = await start();
    await fleet.owner.projects.create({ name: 'shop' });
    const oneOfEach = async () => {
      await notify(fleet, 1, { kind: 'outcome' });
      await notify(fleet, 1, { project: 'shop' });
    };
    await oneOfEach();
    const outcomes = await addChannel(fleet, {}, { kinds: ['outcome'] });
    const shop = await addChannel(fleet, {}, { project: 'shop' });
    await settle(fleet);
    const all = await addChannel(fleet);
    await oneOfEach();

    expect([outcomes, shop, all].map(({ noticeIds }) => noticeIds().flat())).toEqual([
      [1, 3],
      [2, 4],
      [3, 4],
    ]);
    expect(shop.bodies()[1].text).toBe('[shop] news');
    expect((await fleet.owner.notices.list({ project: 'shop' })).notices.map(({ id }) => id)).toEqual([2, 4]);
  });

  test.each([
    ['09:00-09:10', 'UTC', '2030-01-01T09:00Z', '2030-01-01T09:10Z'],
    ['22:00-07:00', 'UTC', '2030-01-01T21:59Z', '2030-01-01T21:59Z'],
    ['22:00-07:00', 'Asia/Kathmandu', '2030-01-01T18:20Z', '2030-01-02T01:15Z'],
    // Daylight saving time starts during this night.
    ['22:00-07:00', 'Europe/Berlin', '2030-03-30T22:00Z', '2030-03-31T05:00Z'],
  ])('quietHours %s in %s: a notice created at %s is sent at %s', async (quietHours, timeZone, written, sent) => {
    const fleet = await start();
    await fleet.advanceClock(Date.parse(written) - fleet.clock.ms);
    const channel = await addChannel(fleet, {}, { quietHours, timeZone });
    await notify(fleet);
    await fleet.advanceClock(24 * hour);
    expect(channel.timesMs).toEqual([Date.parse(sent)]);
  });

  test('channels.add validates its input, and no output exposes the URL or token', async () => {
    const fleet = await start();
    const receiver = await startReceiver(({ path, headers }) => ({ status: 403, body: { path, headers } }));
    const [url, token] = [`${receiver.url}/hush?key=hush`, 'hush'];
    const errors = [];
    for (const [input, cause] of [
      [{ kind: 'slack' }, 'needs "url"'],
      [{ kind: 'slack', url: 'hush' }, 'http://'],
      [{ kind: 'discord', url, token }, 'takes no "token"'],
      [{ kind: 'telegram', url, token }, 'needs "chatId"'],
      [{ kind: 'ntfy', url, token: 'hush hush' }, 'without spaces'],
      [{ kind: 'ntfy', url, quietHours: '22-7' }, '22:00-07:00'],
      [{ kind: 'ntfy', url, timeZone: 'Mars/Tharsis' }, 'time zone'],
    ] as const) {
      const error = await fleet.owner.channels.add(input).catch((thrown) => thrown);
      expect(error).toMatchObject({ code: 'invalid_input', message: expect.stringContaining(cause) });
      errors.push(error.message);
    }
    const { secret } = await fleet.owner.channels.add({ kind: 'webhook', url, key: 'k' });
    for (const kind of ['slack', 'discord'] as const) await fleet.owner.channels.add({ kind, url });
    await fleet.owner.channels.add({ kind: 'ntfy', url, token });
    await fleet.owner.channels.add({ kind: 'telegram', url: receiver.url, token: '1:hush', chatId: '42' });
    await notify(fleet);

    const { channels } = await fleet.owner.channels.list();
    expect(channels.map(({ deadLetters }) => deadLetters)).toEqual([1, 1, 1, 1, 1]);
    const keys = await fleet.sql('select t::text from watchbill.idempotency_keys t');
    const shown = JSON.stringify([errors, channels, keys, await fleet.owner.status.get(), fleet.warnings]);
    expect(shown).not.toMatch(/hush|whsec_/);
    expect(await fleet.owner.channels.add({ kind: 'webhook', url, key: 'k' })).toMatchObject({ secret });
  });
});
