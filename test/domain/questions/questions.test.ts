import { describe, expect, test } from 'vitest';
import { type Fleet, hour, minute, pollOptions, useFleet } from '../../support/fleet.ts';
import { startReceiver } from '../../support/web.ts';

const start = useFleet();

async function listOpenQuestions(fleet: Fleet) {
  return (await fleet.notices()).filter(({ awaitsAnswer }) => awaitsAnswer);
}

async function startBlocked(text = 'May I read staging?') {
  const fleet = await start();
  const worker = await fleet.agent('worker');
  const claim = await worker.claim(await fleet.item('Migrate'));
  const block = async (question: string) => {
    await worker.api.items.report({ ...claim, kind: 'blocked', text: question });
    return (await listOpenQuestions(fleet))[0].id;
  };
  const getBlock = async () => (await fleet.owner.items.get({ ref: claim.ref })).blocked;
  return { fleet, worker, block, getBlock, noticeId: await block(text) };
}

describe('notices.answer', () => {
  test('refuses a question that a later block superseded, and keeps the later block', async () => {
    const { fleet, block, getBlock, noticeId } = await startBlocked();
    const laterId = await block('May I drop the production table?');

    await expect(fleet.owner.notices.answer({ id: noticeId, text: 'Yes' })).rejects.toMatchObject({
      code: 'conflict',
      message: expect.stringContaining('is withdrawn'),
    });
    expect(await getBlock()).toBe('May I drop the production table?');
    expect(await listOpenQuestions(fleet)).toMatchObject([{ id: laterId }]);
  });

  test('accepts and delivers one of two concurrent answers', async () => {
    const { fleet, worker, noticeId } = await startBlocked();
    const texts = ['Affirmative', 'Negative'];
    const results = await Promise.allSettled(texts.map((text) => fleet.owner.notices.answer({ id: noticeId, text })));
    const acceptedTexts = texts.filter((_, index) => results[index].status === 'fulfilled');

    expect(acceptedTexts).toHaveLength(1);
    expect(results.find(({ status }) => status === 'rejected').reason.code).toBe('conflict');
    expect(worker.getWakeTexts().flat()).toEqual([expect.stringContaining(acceptedTexts[0])]);
  });

  test('keeps a block when the question was about another obligation of the item', async () => {
    const fleet = await start();
    const worker = await fleet.agent('worker');
    const { ref } = await worker.claim(await fleet.item('Migrate'));
    await fleet.owner.chief.set({ brain: 'off' });
    await worker.api.sessions.park({ reason: 'a review' });
    await fleet.owner.policy.set({ values: { 'sessions.parkHours': 0.01 } });
    await worker.api.sessions.park({ reason: 'a review' });
    await fleet.advanceClock(minute);
    await fleet.owner.items.update({ ref, blocked: 'Frozen until the audit' });
    const question = (await listOpenQuestions(fleet)).find(({ text }) => text.includes('a review'));

    expect(await fleet.owner.notices.answer({ id: question.id, text: 'Keep waiting' })).toMatchObject({
      unblocked: null,
    });
    expect((await fleet.owner.items.get({ ref })).blocked).toBe('Frozen until the audit');
  });

  test('asks again if the item in the answered question stays unclaimed', async () => {
    const fleet = await start({ policy: { 'report.intervalMinutes': 60 } });
    await fleet.item('Unclaimed');
    await fleet.advanceClock(26 * hour);
    const [first] = await listOpenQuestions(fleet);
    await fleet.owner.notices.answer({ id: first.id, text: 'Yes, get it done today' });
    expect(await listOpenQuestions(fleet)).toEqual([]);
    await fleet.advanceClock(3 * hour);

    expect(await listOpenQuestions(fleet)).toMatchObject([{ text: expect.stringContaining('still stands') }]);
  });

  test('delivers the answer after a pause longer than mail.expiryHours', async () => {
    const { fleet, worker, noticeId } = await startBlocked();
    await fleet.owner.projects.pause({});
    await fleet.owner.notices.answer({ id: noticeId, text: 'Go ahead' });
    await fleet.advanceClock(72 * hour);
    expect(worker.wakes).toEqual([]);
    await fleet.owner.projects.resume({});
    await fleet.advanceClock(0);

    expect(worker.getWakeTexts()).toEqual([[expect.stringContaining('Go ahead')]]);
  });
});

test('sends a daily reminder for an open question until it is answered', async () => {
  const { fleet, noticeId } = await startBlocked();
  const countReminders = async () =>
    (await fleet.notices()).filter(({ cause, text }) => cause === 'reminder' && text.includes('staging')).length;
  await fleet.advanceClock(23 * hour);
  expect(await countReminders()).toBe(0);
  await fleet.advanceClock(49 * hour);
  expect(await countReminders()).toBe(2);
  await fleet.owner.notices.answer({ id: noticeId, text: 'Yes' });
  await fleet.advanceClock(48 * hour);
  expect(await countReminders()).toBe(2);
});

test('a question that is answered during a channel outage is not delivered afterwards', async () => {
  const fleet = await start();
  let status = 503;
  const { url, received } = await startReceiver(() => ({ status }));
  await fleet.owner.channels.add({ kind: 'webhook', url });
  await (await fleet.agent('worker')).report(await fleet.item('Migrate'), 'blocked', 'May I read staging?');
  await expect.poll(async () => (await fleet.owner.channels.list()).channels[0].lastError, pollOptions).toBeTruthy();
  await fleet.owner.notices.answer({ id: (await listOpenQuestions(fleet))[0].id, text: 'Yes' });
  await fleet.owner.notices.create({ text: 'Other news' });
  status = 200;
  received.length = 0;
  await fleet.advanceClock(10 * minute);

  const texts = received.flatMap(({ body }) => JSON.parse(body).notices.map(({ text }) => text));
  expect(texts).toEqual(['Other news']);
});
