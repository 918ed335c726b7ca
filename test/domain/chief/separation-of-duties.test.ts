import { expect, test } from 'vitest';
import { powers } from '../../../src/domain/chief/decisions.ts';
import { decideAll, decision, lapsedWait, reported, runsOf, startWithBrain } from '../../support/chief.ts';
import { minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();

async function startWithAgentChief() {
  const fleet = await start();
  const [lead, worker] = [await fleet.agent('lead'), await fleet.agent('worker')];
  await fleet.owner.chief.set({ agent: 'lead', authority: [...powers] });
  async function decide(action?: Parameters<typeof decision>[1]) {
    await fleet.advanceClock(6 * second);
    const { id, obligations } = (await runsOf(fleet)).at(-1);
    const decisions = action ? [decision(obligations[0], action, { minutes: 60 })] : [];
    return lead.api.chief.decide({ run: id, decisions });
  }
  return { fleet, lead, worker, decide };
}

test.each(['close', 'abandon', 'assign', 'defer', undefined] as const)(
  'chief.decide with %s leaves the chief’s own outcome in review, waiting on the owner',
  async (action) => {
    const { fleet, lead, decide } = await startWithAgentChief();
    const ref = await reported(fleet, lead);
    await decide(action);

    expect(await fleet.getItemStatus(ref)).toBe('in-review');
    const waits = (await fleet.owner.waits.list()).waits.filter(({ summary }) => summary.includes(ref));
    expect(waits).toMatchObject([{ kind: 'question', nextActor: 'owner' }]);
  },
);

test('chief.decide cannot close an item that the chief worked on before another agent reported it', async () => {
  const { fleet, lead, worker, decide } = await startWithAgentChief();
  const ref = await fleet.item('Add an index');
  await lead.api.items.release(await lead.claim(ref));
  await worker.report(ref, 'outcome');

  expect(await decide('close')).toMatchObject({ decisions: [{ action: 'close', result: 'void' }] });
  expect(await fleet.getItemStatus(ref)).toBe('in-review');
});

test('chief.decide closes another agent’s outcome under the name of the chief’s agent', async () => {
  const { fleet, worker, decide } = await startWithAgentChief();
  const ref = await reported(fleet, worker);
  await decide('close');
  expect((await fleet.owner.items.get({ ref })).notes.at(-1).text).toBe('accepted by the chief (lead)');
});

test('work.accept auto closes the outcome of the chief’s agent', async () => {
  const { fleet, lead } = await startWithAgentChief();
  await fleet.owner.policy.set({ values: { 'work.accept': 'auto' } });
  expect(await fleet.getItemStatus(await reported(fleet, lead))).toBe('done');
});

test('an obligation about the chief’s agent reaches the owner although the chief omits it', async () => {
  const { fleet, lead, decide } = await startWithAgentChief();
  await lapsedWait(fleet, lead);
  await decide();
  expect((await fleet.owner.waits.list()).waits).toContainEqual(
    expect.objectContaining({ kind: 'question', nextActor: 'owner' }),
  );
  expect(await fleet.notices()).toMatchObject([{ text: expect.stringContaining('a review') }]);
});

test('a model chief is offered only escalate and park for a spent budget', async () => {
  const { fleet, calls } = await startWithBrain(start, decideAll('defer', { minutes: 1_440 }), {
    policy: { 'report.intervalMinutes': 2, 'budget.projectTurnsPerDay': 0 },
  });
  await fleet.owner.messages.send({ to: 'worker', text: 'hello' });
  await fleet.advanceClock(10 * minute);

  expect(calls.flatMap(({ briefs }) => briefs)).toMatchObject([
    { kind: 'budget-spent', allowed: ['escalate', 'park'] },
  ]);
  expect((await fleet.owner.waits.list()).waits).toContainEqual(
    expect.objectContaining({ kind: 'question', nextActor: 'owner' }),
  );
});
