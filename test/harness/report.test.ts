import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { createLocalUser } from '../connect/user.ts';
import { minute, useFleet } from '../support/fleet.ts';
import { createScratchHome, programs, say, shell, startModel, tool } from './support/index.ts';

const startFleet = useFleet();

test('sends a seated Claude Code session at most one digest per interval, and only if it changed or needs a decision', async () => {
  const [fleet, model] = await Promise.all([startFleet({ policy: { 'report.intervalMinutes': 2 } }), startModel()]);
  const scratchHome = createScratchHome(model);
  onTestFinished(() => model.close().finally(scratchHome.remove));
  const user = await createLocalUser(fleet, scratchHome.env);
  await user.run('connect', 'claude', '--as', 'lead');

  // Each step is an action during a model request, and the digest expected in the next request.
  const steps: [() => Promise<unknown>, RegExp | null][] = [
    [() => fleet.advanceClock(0), /0 available, 0 holding, 0 to decide/],
    [() => fleet.advanceClock(minute), null],
    [() => fleet.advanceClock(5 * minute), null],
    [
      () => fleet.item('Add the index').then(() => fleet.advanceClock(2 * minute)),
      /1 available, 0 holding, 0 to decide/,
    ],
    [() => fleet.advanceClock(2 * minute), null],
    [() => fleet.advanceClock(2 * minute), /1 to decide.*Add the index/s],
    [() => fleet.advanceClock(minute), null],
    [() => fleet.advanceClock(minute), /1 to decide.*Add the index/s],
  ];
  model.script = async ({ count }) => {
    if (count === 1) return tool('seats_take');
    await steps[count - 2]?.[0]();
    return count - 2 < steps.length ? shell('true') : say('Done.');
  };
  await execa(programs.claude, ['-p', 'Lead this project.', '--allowedTools=Bash,mcp__watchbill'], {
    cwd: await scratchHome.repository(),
    env: scratchHome.env,
    extendEnv: false,
    stdin: 'ignore',
  });

  const digests = model.requests.map(({ newText }) => newText.split('Watchbill fleet report.').slice(1));
  expect(digests).toEqual([[], [], ...steps.map(([, digest]) => (digest ? [expect.stringMatching(digest)] : []))]);
});
