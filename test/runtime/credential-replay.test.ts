import { expect, test } from 'vitest';
import { authenticate } from '../../src/domain/tokens/queries.ts';
import { redeemSignInCode } from '../../src/domain/tokens/sign-in.ts';
import { type Fleet, minute, useFleet } from '../support/fleet.ts';

const start = useFleet();
const notFound = { code: 'not_found' };
const webhook = 'http://127.0.0.1:1/wakes';

function redeemLink(fleet: Fleet, { path }: { path: string }): Promise<string | undefined> {
  return fleet.engine.context.database.transaction((tx) => redeemSignInCode(tx, path.replace('/#code=', '')));
}

test.each([
  ['owner', 0],
  ['owner', 1],
  ['chat', 0],
  ['agent', 0],
] as const)('a repeated tokens.create of kind %s fails once its token %i is revoked', async (kind, index) => {
  const { owner, engine } = await start();
  await owner.agents.create({ name: 'a', role: '' });
  const createToken = () => owner.tokens.create({ kind, name: 'a', key: 'k' });
  const tokens = [await createToken(), await createToken()];
  expect(await authenticate(engine.context.database, tokens[1].token)).toMatchObject({ kind, tokenId: tokens[1].id });

  await owner.tokens.revoke({ id: tokens[index].id });
  await expect(createToken()).rejects.toMatchObject(notFound);
});

test('a repeat returns no credential of an agent’s namesake', async () => {
  const { owner } = await start();
  const calls = [
    () => owner.agents.create({ name: 'a', role: '', key: 'k' }),
    () => owner.agents.update({ name: 'a', webhook, key: 'k' }),
    () => owner.tokens.create({ kind: 'agent', name: 'a', key: 'k' }),
  ];
  for (const call of calls) await call();
  await owner.agents.remove({ name: 'a' });
  await owner.agents.create({ name: 'a', role: '', webhook });

  for (const call of calls) await expect(call()).rejects.toMatchObject(notFound);
});

test('a repeated agents.create fails once its webhook secret is replaced', async () => {
  const { owner } = await start();
  const createAgent = () => owner.agents.create({ name: 'a', role: '', webhook, key: 'k' });
  expect((await createAgent()).webhookSecret).toBe((await createAgent()).webhookSecret);
  await owner.agents.update({ name: 'a', webhook: null });
  await owner.agents.update({ name: 'a', webhook });

  await expect(createAgent()).rejects.toMatchObject(notFound);
});

test('a repeated machines.add fails for a removed machine and for its namesake', async () => {
  const { owner, engine } = await start();
  const addMachine = () => owner.machines.add({ name: 'box', key: 'k' });
  await addMachine();
  expect(await authenticate(engine.context.database, (await addMachine()).token)).toMatchObject({ kind: 'machine' });
  await owner.machines.remove({ name: 'box' });
  await expect(addMachine()).rejects.toMatchObject(notFound);
  expect((await owner.machines.list()).machines).toEqual([]);

  await owner.machines.add({ name: 'box' });
  await expect(addMachine()).rejects.toMatchObject(notFound);
});

test('a repeated tokens.signIn fails once one of its links is used', async () => {
  const fleet = await start();
  await fleet.owner.tokens.signIn({ key: 'k' });
  expect(await redeemLink(fleet, await fleet.owner.tokens.signIn({ key: 'k' }))).toMatch(/^wb_/);
  await expect(fleet.owner.tokens.signIn({ key: 'k' })).rejects.toMatchObject(notFound);
});

test('a repeated tokens.signIn expires with the first link', async () => {
  const fleet = await start();
  await fleet.owner.tokens.signIn({ key: 'k' });
  await fleet.advanceClock(59 * minute);
  const link = await fleet.owner.tokens.signIn({ key: 'k' });
  await fleet.advanceClock(minute);

  expect(await redeemLink(fleet, link)).toBeUndefined();
  await expect(fleet.owner.tokens.signIn({ key: 'k' })).rejects.toMatchObject(notFound);
});

test('a repeated channels.add fails for a removed channel', async () => {
  const { owner } = await start();
  const addChannel = () => owner.channels.add({ kind: 'webhook', url: webhook, key: 'k' });
  await owner.channels.remove({ id: (await addChannel()).id });
  await expect(addChannel()).rejects.toMatchObject(notFound);
});
