import { expect, test } from 'vitest';
import { quoteSubject } from '../../../src/protocol/approval.ts';
import { minute, pollOptions, useFleet } from '../../support/fleet.ts';
import { addMachine } from '../../support/machine.ts';
import { type Answer, startReceiver } from '../../support/web.ts';

const startFleet = useFleet();
const longSubject = `${'\u200b<é'.repeat(660)}the end`;

async function start(kind: 'webhook' | 'slack' | 'discord' | 'ntfy', respond: () => Answer) {
  const fleet = await startFleet({ policy: { 'notices.digestAbove': 2 } });
  const receiver = await startReceiver(respond);
  const agent = await (await addMachine(fleet)).agent('a', { rooms: ['lobby'] });
  await fleet.say('Is the build green?');
  const { relay } = (await agent.begin()).api;
  await fleet.owner.channels.add({ kind, url: `${receiver.url}/topic` });
  const listPending = () => fleet.sql(`select id from watchbill.deliveries where status = 'pending'`);
  return {
    fleet,
    getBodies: () => receiver.received.map(({ body }) => body),
    requestApproval: (subject: string) => relay.requestApproval({ kind: 'command', subject }),
    drainDeliveries: () => expect.poll(() => fleet.advanceClock(minute / 6).then(listPending), pollOptions).toEqual([]),
  };
}

test.each([
  ['webhook', {}, (body: string) => JSON.parse(body).text],
  ['slack', { body: 'ok' }, (body: string) => JSON.parse(body).blocks[0].text.text.replaceAll('&lt;', '<')],
  ['discord', { status: 204 }, (body: string) => JSON.parse(body).content.slice(4, -4)],
  ['ntfy', { body: { event: 'message' } }, (body: string) => body],
] as const)('a %s channel gets a long subject whole', async (kind, answer, getText) => {
  const { getBodies, requestApproval, drainDeliveries } = await start(kind, () => answer);
  await requestApproval(longSubject);
  await drainDeliveries();
  const chunks = getBodies().map((body) => getText(body).replace(/^Approval \d+, part.*\n…?|…$/g, ''));
  expect(chunks.join('')).toContain(quoteSubject(longSubject));
});

test('a digest after an outage excludes approvals', async () => {
  let status = 503;
  const { fleet, getBodies, requestApproval, drainDeliveries } = await start('webhook', () => ({ status }));
  for (const name of ['one', 'two', 'three']) {
    await fleet.owner.notices.create({ text: `Notice ${name}` });
    await requestApproval(`echo ${name}`);
  }
  await fleet.advanceClock(minute);
  status = 200;
  await drainDeliveries();
  const causes = getBodies().map((body) =>
    JSON.parse(body)
      .notices.map(({ cause }) => cause)
      .join(),
  );
  expect(new Set(causes)).toEqual(new Set(['mail', 'approval', 'mail,mail,mail']));
});

test('no later part is sent after a part is refused', async () => {
  const { fleet, getBodies, requestApproval, drainDeliveries } = await start('discord', () => ({ status: 400 }));
  await requestApproval(longSubject);
  await drainDeliveries();
  expect(getBodies()).toEqual([expect.stringContaining('part 1 of')]);
  expect(await fleet.notices()).toMatchObject([{ state: 'pending' }]);
});
