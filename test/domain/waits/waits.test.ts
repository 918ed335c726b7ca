import { expect, test } from 'vitest';
import { failing, startWithBrain } from '../../support/chief.ts';
import { hour, useFleet } from '../../support/fleet.ts';

const start = useFleet();

test('waits.list gives each wait’s next actor and deadline, earliest first, in pages', async () => {
  const fleet = await start();
  const [a] = await fleet.lobby('a');
  const { id } = await fleet.say('anyone?');
  await (await fleet.agent('worker')).report(await fleet.item('Migrate'), 'blocked', 'May I read staging?');
  const { waits } = await fleet.owner.waits.list();

  expect(waits).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ kind: 'election', id, nextActor: 'a', deadline: (await fleet.election(id)).deadline }),
      expect.objectContaining({ kind: 'turn', id: a.lastWake().id, nextActor: 'a' }),
      expect.objectContaining({ kind: 'question', nextActor: 'owner', summary: expect.stringContaining('staging') }),
    ]),
  );
  const deadlines = waits.map(({ deadline }) => deadline);
  expect(deadlines).toEqual(deadlines.toSorted());
  const firstPage = await fleet.owner.waits.list({ limit: 2 });
  expect([...firstPage.waits, ...(await fleet.owner.waits.list({ after: firstPage.next })).waits]).toEqual(waits);
});

test('waits.list is empty once a question has been answered', async () => {
  const fleet = await start();
  const [a] = await fleet.lobby('a');
  const { id } = await fleet.say('anyone?');
  await a.ack();
  await a.reply(id);
  expect((await fleet.owner.waits.list()).waits).toEqual([]);
  await fleet.advanceClock(48 * hour);
  expect(await fleet.notices()).toEqual([]);
});

test.each([
  ['elections', 'pending'],
  ['requests', 'assigned'],
  ['turns', 'dispatched'],
  ['questions', 'open'],
  ['obligations', 'pending'],
])('a constraint rejects a row of %s with status %s and no deadline', async (table, status) => {
  const fleet = await start();
  await fleet.lobby('a');
  await fleet.say('anyone?');
  await (await fleet.agent('worker')).report(await fleet.item('Migrate'), 'blocked');

  await expect(
    fleet.sql(`update watchbill.${table} set deadline_at = null where status = '${status}'`),
  ).rejects.toMatchObject({ code: expect.stringMatching(/^(23514|23502)$/) });
});

test('waits.list names the owner, who gets reminders, for an obligation while the chief is failing', async () => {
  const { fleet, worker } = await startWithBrain(start, failing, { policy: { 'sessions.parkHours': 1 } });
  await worker.api.sessions.park({ reason: 'a review' });
  await fleet.advanceClock(72 * hour);

  expect((await fleet.owner.waits.list()).waits).toMatchObject([{ kind: 'question', nextActor: 'owner' }]);
  expect((await fleet.notices()).map(({ cause }) => cause)).toEqual(
    expect.arrayContaining(['chief-failing', 'reminder']),
  );
});
