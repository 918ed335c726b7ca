import { expect, test } from 'vitest';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { failures, startGitHub } from '../support/github.ts';

const start = useFleet();

test('the landing workflow polls through an outage until the merge, with no token in its history', async () => {
  const github = await startGitHub();
  const policy = { 'landings.readSeconds': 0.2, 'work.accept': 'landed' };
  const fleet = await start({ timers: 'workflows', github: github.settings, policy });
  const a = await fleet.agent('a');
  const held = await a.claim(await fleet.item('Add an index'));
  github.set(7, { mergeQueueEntry: { state: 'AWAITING_CHECKS' } });
  github.failNext(failures.outage);
  await a.api.items.land({ ...held, pullRequest: github.url(7) });

  const landing = async () => (await fleet.owner.items.get({ ref: held.ref })).landing;
  await expect
    .poll(landing, pollOptions)
    .toMatchObject({ readback: 'queue-entry=AWAITING_CHECKS merge-when-ready=consumed' });
  const workflow = fleet.temporal.workflow.getHandle(`${fleet.options.workflowPrefix}landing/${held.ref}`);
  await expect.poll(() => workflow.query('status'), pollOptions).toMatchObject({ queueEntry: 'AWAITING_CHECKS' });

  github.set(7, { state: 'MERGED', mergedAt: new Date().toISOString(), mergeCommit: { oid: 'abc123' } });
  await workflow.result();
  expect([await fleet.getItemStatus(held.ref), await landing()]).toMatchObject([
    'done',
    { state: 'landed', commit: 'abc123' },
  ]);
  await expect
    .poll(a.getWakeTexts, pollOptions)
    .toMatchObject([expect.arrayContaining([expect.stringContaining('was merged in')])]);

  const history = JSON.stringify(await workflow.fetchHistory());
  const payloads = [...history.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data)).join();
  expect(payloads).toContain(held.ref);
  expect(payloads).not.toContain(github.settings.token);
  expect(fleet.warnings).toEqual([]);
});
