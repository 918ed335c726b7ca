import { expect, test } from 'vitest';
import { hour, minute, second, useFleet } from '../../support/fleet.ts';
import { startGitHub } from '../../support/github.ts';
import { addMachine } from '../../support/machine.ts';

const startFleet = useFleet();

async function startLocalLanding() {
  const fleet = await startFleet();
  const machine = await addMachine(fleet);
  const agent = await machine.agent('a', { perItem: true, lands: true, takesWork: true });
  const ref = await fleet.item('Add an index');
  const { api, finish } = await agent.begin();
  await api.items.report({ ref, ...(await api.items.claim({ ref })), kind: 'outcome', text: 'Ready' });
  await finish();
  await fleet.advanceClock(minute);
  return { fleet, machine, ref };
}

test('a local landing creates no notice until its check has passed', async () => {
  const { fleet, machine, ref } = await startLocalLanding();
  expect(await fleet.notices()).toEqual([]);
  const [{ id }] = (await machine.sync()).jobs;
  await machine.relay.landed({ id, ref, result: 'landed', why: '', output: '', commit: null });
  await fleet.advanceClock(5 * second);

  expect(await fleet.notices()).toMatchObject([{ item: ref }]);
});

test('a local landing keeps a deadline after landings.lateHours', async () => {
  const { fleet, ref } = await startLocalLanding();
  await fleet.advanceClock(72 * hour);
  const wait = (await fleet.owner.waits.list()).waits.find(({ kind }) => kind === 'landing');

  expect(wait).toMatchObject({ id: ref, nextActor: 'owner' });
  expect(Date.parse(wait.deadline)).toBeGreaterThan(fleet.clock.ms);
  expect((await fleet.notices()).filter(({ cause }) => cause === 'landing-late').length).toBeGreaterThan(1);
});

test('items.land after a merged pull request starts the landing workflow again', async () => {
  const github = await startGitHub();
  const fleet = await startFleet({ github: github.settings });
  const agent = await fleet.agent('a');
  const claim = await agent.claim(await fleet.item('Two parts'));
  github.set(7, { state: 'MERGED' });
  github.set(8, {});
  await agent.api.items.land({ ...claim, pullRequest: github.url(7) });
  await fleet.advanceClock(0);
  await fleet.sql('delete from watchbill.workflow_outbox');
  await agent.api.items.land({ ...claim, pullRequest: github.url(8) });

  expect(await fleet.sql(`select subject, finished from watchbill.workflow_outbox where kind = 'landing'`)).toEqual([
    { subject: claim.ref, finished: false },
  ]);
});
