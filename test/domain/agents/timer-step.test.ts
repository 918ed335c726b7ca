import { expect, test } from 'vitest';
import { runTimerStep } from '../../../src/domain/timer-steps.ts';
import { listDueWorkflows } from '../../../src/domain/waits/queries.ts';
import { minute, second, useFleet } from '../../support/fleet.ts';

const start = useFleet();

test('runTimerStep keeps an agent’s workflow open after turns.end until the wake’s deadline', async () => {
  const fleet = await start();
  const a = await fleet.agent('a');
  const lookAtIt = () => runTimerStep(fleet.engine.context, { kind: 'agent', subject: 'a' });
  await a.startUnrelatedTurn();
  await a.api.turns.end();
  expect(await lookAtIt()).toMatchObject({ delayMs: 5 * minute });
  await fleet.advanceClock(5 * minute);
  expect(await lookAtIt()).toMatchObject({ delayMs: null });
  expect(a.wakes).toHaveLength(1);
});

test('turns.end returns an unclaimed invitation to the backlog at once, and leaves no workflow due', async () => {
  const fleet = await start();
  const a = await fleet.agent('a');
  for (const title of ['claimed', 'ignored']) await fleet.owner.items.create({ title, assign: 'a' });
  await fleet.advanceClock(second);
  for (const wake of a.wakes) await a.ack(wake);
  await a.api.items.next();
  await a.api.turns.end();
  expect((await fleet.owner.items.list()).items).toMatchObject([{ holder: 'a' }, { status: 'open', assignee: null }]);
  expect(await fleet.engine.context.database.transaction((tx) => listDueWorkflows(tx, tx.nowMs + 1))).toEqual([]);
});
