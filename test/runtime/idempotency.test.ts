import { expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';

const start = useFleet();

test('a repeated agents.update returns the webhook secret only if the first call did, and never stores it', async () => {
  const fleet = await start();
  const { agents } = fleet.owner;
  await agents.create({ name: 'a', role: '' });
  const setWebhook = () => agents.update({ name: 'a', webhook: 'http://127.0.0.1:1/wakes', key: 'webhook' });
  const setRole = () => agents.update({ name: 'a', role: 'reviewer', key: 'role' });
  const { webhookSecret } = await setWebhook();
  await setRole();

  expect([await setWebhook(), await setRole()]).toEqual([{ name: 'a', webhookSecret }, { name: 'a' }]);
  expect(JSON.stringify(await fleet.sql('select * from watchbill.idempotency_keys'))).not.toContain(webhookSecret);
});
