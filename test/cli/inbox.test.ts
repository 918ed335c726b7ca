import { expect, test } from 'vitest';
import { hour, pollOptions, useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';
import { startReceiver } from '../support/web.ts';

const start = useFleet();

async function startWithCli() {
  const fleet = await start({ clock: undefined });
  const { url, token } = await fleet.serve();
  return { fleet, ...install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token, TZ: 'Europe/Berlin' }) };
}

test('a question shows in the inbox and the recap until it is answered', async () => {
  const { fleet, run, watchbill } = await startWithCli();
  const a = await fleet.agent('a');
  const { ref } = await fleet.owner.items.create({ title: 'deploy' });
  await a.api.items.report({ ref, ...(await a.api.items.claim({ ref })), kind: 'blocked', text: 'where?' });
  expect(await run('inbox')).toMatch(/^\? .*a is blocked on .*where\?\n\n.*watchbill answer \d+/);
  expect(await run('recap')).toMatch(/0 done, 0 in review, 1 blocked.*Open questions.*where\?/s);
  expect(await run('answer', ref, 'staging')).toContain(`${ref} is unblocked. a gets your answer.`);
  expect(await run('inbox')).toBe('Nothing needs you.');

  const { since } = JSON.parse(await run('recap', '--since', '2 days', '--json'));
  expect(Math.round((Date.now() - Date.parse(since)) / hour)).toBe(48);
  expect(await watchbill('recap', '--since', '2months')).toMatchObject({
    failed: true,
    stderr: expect.stringContaining('Write it like 8h'),
  });
});

test('inbox prints a long notice in full, and --all prints it again after it is read', async () => {
  const { fleet, run } = await startWithCli();
  const agent = await fleet.agent('a');
  const text = Array.from({ length: 400 }, (_, index) => `word${index}`).join(' ');
  await agent.api.messages.send({ to: 'owner', text });
  expect(await run('inbox')).toContain(`a writes: ${text}`);
  expect(await run('inbox', '--all')).toContain(`a writes: ${text}`);
});

test('channel commands add a channel with filters, list its error, retry it and remove it', async () => {
  const { fleet, run } = await startWithCli();
  const { url, received } = await startReceiver((_, index) => ({ status: index === 0 ? 404 : 200 }));
  const { id } = JSON.parse(await run('channel', 'add', 'webhook', url, '--only', 'attention', '--json'));
  await run('channel', 'add', 'ntfy', url, '--only', 'outcome', '--quiet', '23:00-07:00', '--project', 'default');
  await run('notify', 'Hello');
  await expect.poll(() => run('channel'), pollOptions).toMatch(/only attention +0 +1 +HTTP 404/);
  expect(await run('channel', 'retry', id)).toBe('Queued 1 dead letter again.');
  await expect.poll(fleet.notices, pollOptions).toMatchObject([{ state: 'delivered' }]);
  expect(received).toHaveLength(2);

  await run('channel', 'remove', id);
  expect((await fleet.owner.channels.list()).channels).toMatchObject([
    { kind: 'ntfy', project: 'default', kinds: ['outcome'], quietHours: '23:00-07:00 Europe/Berlin' },
  ]);
});
