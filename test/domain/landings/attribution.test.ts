import { describe, expect, test } from 'vitest';
import { hour, minute, useFleet } from '../../support/fleet.ts';
import { type Fields, startGitHub } from '../../support/github.ts';
import { addMachine } from '../../support/machine.ts';

const startFleet = useFleet();

describe.each(['review', 'landed'])('items.land when work.accept is %s', (accept) => {
  async function start() {
    const github = await startGitHub();
    const fleet = await startFleet({ github: github.settings, policy: { 'work.accept': accept } });
    const agent = await fleet.agent('a');
    const ref = await fleet.item('Add an index');
    const getTimestamp = (offsetMs = 0) => new Date(fleet.clock.ms + offsetMs).toISOString();
    const mergePullRequest = (fields: Fields = {}) =>
      github.set(7, { state: 'MERGED', mergedAt: getTimestamp(), mergeCommit: { oid: 'abc123' }, ...fields });
    /** Submits pull request 7 and reports an outcome. Returns the item's status after the rules chief has run. */
    async function submitPullRequest(itemRef = ref, { reportsFirst = false } = {}) {
      const claim = await agent.claim(itemRef);
      await agent.api.items.land({ ...claim, pullRequest: github.url(7) });
      if (!reportsFirst) await fleet.advanceClock(0);
      if ((await fleet.getItemStatus(itemRef)) === 'in-progress')
        await agent.api.items.report({ ...claim, kind: 'outcome', text: 'Done.' });
      await fleet.advanceClock(minute);
      return fleet.getItemStatus(itemRef);
    }
    return { fleet, github, agent, ref, getTimestamp, mergePullRequest, submitPullRequest };
  }

  test('closes the item for a pull request that was opened after the claim and merged before the call', async () => {
    const { fleet, agent, ref, getTimestamp, mergePullRequest, submitPullRequest } = await start();
    await agent.claim(ref);
    await fleet.advanceClock(2 * minute);
    mergePullRequest({ createdAt: getTimestamp(-minute), mergedAt: getTimestamp(-minute) });
    expect(await submitPullRequest()).toBe('done');
  });

  test.each([false, true])('asks the owner about a merge before the claim (reportsFirst: %s)', async (reportsFirst) => {
    const { fleet, ref, getTimestamp, mergePullRequest, submitPullRequest } = await start();
    mergePullRequest({ mergedAt: getTimestamp(-hour) });
    expect(await submitPullRequest(ref, { reportsFirst })).toBe('in-review');
    expect(await fleet.notices()).toContainEqual(
      expect.objectContaining({
        awaitsAnswer: true,
        text: expect.stringContaining('merged before the item was claimed'),
      }),
    );
    expect(await fleet.owner.items.accept({ ref })).toMatchObject({ status: 'done' });
  });

  test('leaves the item in review for a pull request that was opened before the claim', async () => {
    const { getTimestamp, mergePullRequest, submitPullRequest } = await start();
    mergePullRequest({ createdAt: getTimestamp(-hour) });
    expect(await submitPullRequest()).toBe('in-review');
  });

  test('leaves the item in review for a pull request that landed another item', async () => {
    const { fleet, mergePullRequest, submitPullRequest } = await start();
    const other = await fleet.item('Other work');
    mergePullRequest();
    expect(await submitPullRequest()).toBe('done');
    mergePullRequest();
    expect(await submitPullRequest(other)).toBe('in-review');
  });

  test('leaves the item in review for a pull request from another item’s branch', async () => {
    const { fleet, mergePullRequest, submitPullRequest } = await start();
    const other = await (await addMachine(fleet)).agent('b', { perItem: true });
    await fleet.item('Other work', { assign: 'b' });
    mergePullRequest({ headRefName: (await other.begin()).item?.branch });
    expect(await submitPullRequest()).toBe('in-review');
  });

  test('leaves a reopened item in review for the pull request that closed it before', async () => {
    const { fleet, ref, mergePullRequest, submitPullRequest } = await start();
    mergePullRequest();
    expect(await submitPullRequest()).toBe('done');
    await fleet.owner.items.reopen({ ref });
    expect(await submitPullRequest()).toBe('in-review');
  });
});
