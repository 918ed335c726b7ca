import { expect, test } from 'vitest';
import { pollOptions } from '../support/fleet.ts';
import { install, summaryOf } from '../support/installation.ts';
import { enter, textOf, useBrowser } from './support.ts';

const open = useBrowser();

test('sign-in links from `up` and `open` work, and an election links to its workflow in the Temporal UI', async () => {
  const { watchbill, example, run } = install();
  const { signInUrl = '' } = await summaryOf(watchbill('up', '--json'));
  await textOf((await open(signInUrl)).card('Needs you')).toBe('Nothing needs you');

  const { page, card, go } = await open(await run('open'));
  const team = example('team');
  await expect.poll(() => team.lines.join('\n'), pollOptions).toContain('kill');
  await go('Rooms');
  await enter(card('lobby'), 'Message lobby', 'Why is the checkout query slow?');
  await textOf(card('Election')).toContain('served');

  const [temporal] = await Promise.all([
    page.waitForEvent('popup'),
    page.getByRole('link', { name: 'Temporal UI' }).click(),
  ]);
  await temporal.getByRole('heading', { name: /election\/msg_/ }).waitFor();
}, 120_000);
