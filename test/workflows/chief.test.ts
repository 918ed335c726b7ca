import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { decision, reported, runsOf } from '../support/chief.ts';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { answer, type ModelStep, scriptedKey, scriptedUsage, startModelServer } from '../support/model-server.ts';

const start = useFleet();
const policy = { 'chief.gatherSeconds': 0.05, 'chief.retrySeconds': 0.1, 'chief.uncertainMinutes': 0.002 };

function collectGarbage() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
}

test.each(['anthropic', 'openai'] as const)(
  'the chief workflow retries after invalid output, a 429 and a timeout from %s, then closes the item',
  async (provider) => {
    const script: ModelStep[] = [
      { kind: 'answer', text: 'Looks fine to me!' },
      answer({ decisions: [{ obligation: 1, action: 'delete-everything' }] }),
      { kind: 'fail', status: 429, message: `Too many requests with ${scriptedKey}` },
      { kind: 'hang' },
    ];
    const model = await startModelServer(script);
    onTestFinished(() => model.close());
    const fleet = await start({
      timers: 'workflows',
      chiefModel: model.settings(provider),
      policy: { ...policy, 'chief.modelSeconds': 3 },
    });
    const ref = await reported(fleet, await fleet.agent('worker'));
    const [{ id }] = await fleet.obligations();
    script.push(answer({ decisions: [decision(id, 'close')] }));
    await fleet.owner.chief.set({ brain: 'model' });

    // Force a collection during the hung request: an unreferenced timeout signal would be collected and never fire.
    await expect.poll(() => model.requests.length, pollOptions).toBeGreaterThanOrEqual(4);
    collectGarbage();
    await expect.poll(() => fleet.getItemStatus(ref), pollOptions).toBe('done');
    expect((await runsOf(fleet)).map(({ error }) => error)).toEqual([
      expect.stringContaining('could not be read'),
      expect.stringContaining('could not be read'),
      expect.stringContaining('Too many requests with [key]'),
      expect.stringContaining('did not answer in time'),
      null,
    ]);
    expect(model.requests).toHaveLength(5);
    expect((await fleet.owner.recap.get()).modelUsage).toMatchObject([
      { purpose: 'chief', calls: 3, inputTokens: 3 * scriptedUsage.inputTokens },
    ]);

    const workflow = fleet.temporal.workflow.getHandle(`${fleet.options.workflowPrefix}chief/default`);
    expect(await workflow.query('status')).toMatchObject({ brain: 'model' });
    expect((await workflow.describe()).status.name).toBe('RUNNING');
  },
);

test('chief.set rejects the model brain when no model is configured', async () => {
  await expect((await start()).owner.chief.set({ brain: 'model' })).rejects.toThrow('WATCHBILL_CHIEF_MODEL');
});
