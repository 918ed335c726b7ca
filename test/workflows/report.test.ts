import { expect, test } from 'vitest';
import { pollOptions, useFleet } from '../support/fleet.ts';

const start = useFleet();
const policy = {
  'report.intervalMinutes': 0.005,
  'report.idleMinutes': 0.01,
  'chief.gatherSeconds': 0.05,
  'chief.retrySeconds': 0.5,
};

test('the report and chief workflows nudge an idle holder once, then escalate once, with no seat', async () => {
  const fleet = await start({ timers: 'workflows', policy });
  const worker = await fleet.agent('worker');
  const { ref } = await worker.claim(await fleet.item('work'));
  await expect.poll(fleet.notices, pollOptions).toMatchObject([{ item: ref, awaitsAnswer: true }]);

  const reader = fleet.temporal.workflow.getHandle(`${fleet.options.workflowPrefix}report/chief/default`);
  const reports = new Set<string>();
  const countReports = async () => reports.add(JSON.stringify(await reader.query('status'))).size;
  await expect.poll(countReports, pollOptions).toBeGreaterThan(5);

  expect(worker.getWakeTexts()).toEqual([[expect.stringMatching(/^A nudge from the chief/)]]);
  expect(await fleet.notices()).toMatchObject([{ text: expect.stringContaining('has made no tool call') }]);
  expect(await fleet.obligations()).toMatchObject([{ kind: 'idle-holder' }]);

  await fleet.owner.items.accept({ ref });
  await worker.ack();
  await expect.poll(async () => (await reader.describe()).status.name, pollOptions).toBe('COMPLETED');
  expect([await fleet.obligations(), fleet.warnings]).toEqual([[], []]);
});
