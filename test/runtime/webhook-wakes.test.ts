import { Webhook } from 'standardwebhooks';
import { expect, test } from 'vitest';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { startReceiver } from '../support/web.ts';

const start = useFleet();

test('a webhook wake is signed, retried with the same id, and marked injected on a 2xx', async () => {
  const fleet = await start({ timers: 'workflows', policy: { 'mail.retrySeconds': 0.05 } });
  const receiver = await startReceiver((_, index) => ({
    status: [500, 302][index] ?? 204,
    headers: { location: '/elsewhere' },
  }));
  const { webhookSecret } = await fleet.owner.agents.create({ name: 'a', role: '', webhook: `${receiver.url}/wake` });
  const { id } = await fleet.owner.messages.send({ to: 'a', text: 'héllo' });

  const receipt = async () => (await fleet.owner.messages.why({ messageId: id })).receipts[0];
  await expect.poll(receipt, pollOptions).toMatchObject({ state: 'injected' });
  expect((await receipt()).attempts.map(({ result }) => result)).toEqual(['HTTP 500', 'HTTP 302', 'accepted']);
  expect(new Set(receiver.received.map(({ path, headers }) => `${path} ${headers['webhook-id']}`)).size).toBe(1);
  for (const { body, headers } of receiver.received) {
    const wake = new Webhook(webhookSecret as string).verify(body, headers as Record<string, string>);
    expect(wake).toMatchObject({ id: headers['webhook-id'], messages: [{ id, text: 'héllo' }] });
  }
});

test('delivers a wake by webhook only when the agent has no open stream', async () => {
  const fleet = await start();
  const receiver = await startReceiver();
  const a = await fleet.agent('a', { webhook: receiver.url });
  await a.startUnrelatedTurn();
  await a.api.turns.end();
  await a.disconnect();
  await fleet.owner.messages.send({ to: 'a', text: 'by webhook' });
  await expect
    .poll(() => receiver.received.map(({ body }) => JSON.parse(body).messages[0].text), pollOptions)
    .toEqual(['by webhook']);
});
