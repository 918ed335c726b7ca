import { expect, test } from 'vitest';
import { useFleet } from '../support/fleet.ts';
import { install } from '../support/installation.ts';

const start = useFleet();

test('waits lists each wait with its actor, deadline and timeout action, until it ends', async () => {
  const fleet = await start({ clock: undefined });
  const { url, token } = await fleet.serve();
  const { run } = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token });
  expect(await run('waits')).toBe('Nothing is waiting.');
  expect(JSON.parse(await run('waits', '--json'))).toEqual({ waits: [] });

  const agent = await fleet.agent('coder');
  const { ref } = await fleet.owner.items.create({ title: 'Deploy' });
  await agent.api.items.claim({ ref });
  const output = await run('waits');
  expect(output).toMatch(/^DEADLINE +WAITS ON +KIND +WHAT\n/);
  expect(output).toMatch(
    /^in \d+ (min|h) +coder +claim +.*Deploy.*\n +Then: The claim is released, and the owner is told\.$/m,
  );
  expect(JSON.parse(await run('waits', '--json'))).toEqual({ waits: (await fleet.owner.waits.list()).waits });

  await fleet.owner.projects.create({ name: 'other' });
  expect(await run('waits', '--project', 'other')).toBe('Nothing is waiting.');
});
