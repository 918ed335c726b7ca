import { expect, test } from 'vitest';
import { useDatabase } from './support/database.ts';
import { pollOptions } from './support/fleet.ts';
import { install, sharedServers } from './support/installation.ts';

const teamDatabase = useDatabase({ migrated: false });
const workDatabase = useDatabase({ migrated: false });
const chatDatabase = useDatabase({ migrated: false });

test('the README example gets a reply from one of 3 agents, and from another after that one is killed', async () => {
  const { run, sees, example } = install(sharedServers(teamDatabase));
  await run('up', '--detach');
  const team = example('team');
  await expect.poll(() => team.lines, pollOptions).toHaveLength(3);
  const ask = () => run('say', 'lobby', 'Why is the checkout query slow?', '--wait', '30');
  expect(await ask()).toMatch(/^msg_\w+ goes to dba: .*\ndba: \(scripted\)[^\n]*$/);
  expect(await run('why')).toMatch(/Lineup +dba, frontend, ops\nState +served/);

  process.kill(Number(/dba .* kill (\d+)/.exec(team.lines.join('\n'))?.[1]));
  await sees('agent').toMatch(/dba +reconnecting/);
  expect(await ask()).toMatch(/\nfrontend: \(scripted\).* 2 earlier lines/);
  expect(JSON.parse(await run('figures', '--json')).unaddressed).toMatchObject({ messages: 2, wakes: 2 });
});

test('the work example finishes 2 dependent items after one answer, and delivers each notice once', async () => {
  const { run, sees, example } = install(sharedServers(workDatabase));
  await run('up', '--detach');
  const webhook = example('webhook', { PORT: '0' });
  await expect.poll(() => webhook.lines, pollOptions).toEqual([expect.stringMatching(/^http:/)]);
  await run('channel', 'add', 'webhook', webhook.lines[0] as string);
  await run('item', 'add', 'Which database should we use?');
  await run('item', 'add', 'Write the schema', '--after', 'WB-1', '--accept', 'auto');
  const team = example('team', {}, ['--workers']);

  await expect.poll(() => webhook.lines, pollOptions).toHaveLength(2);
  expect(await run('item')).toMatch(/WB-1 +in-progress .*blocked: .*\nWB-2 +open .*waits for WB-1$/);
  expect(await run('inbox')).toMatch(/^\? +1 .* is blocked on WB-1/);
  expect(await run('answer', 'WB-1', 'PostgreSQL')).toMatch(/WB-1 is unblocked\. worker-\d gets your answer/);

  await expect.poll(() => webhook.lines, pollOptions).toHaveLength(3);
  expect(await run('item')).toMatch(/WB-1 +in-review .*\nWB-2 +open .*waits for WB-1\n\n.*item accept WB-1/);
  await run('item', 'accept', 'WB-1');
  await sees('recap').toMatch(/2 done, 0 in review, 0 blocked/);

  // This wakes a worker about an item that it can no longer claim.
  await run('answer', 'WB-2', 'Thank you.');
  await sees('status').toMatch(/Agents +2 free.*\nmail +0 .*\ndeliveries +0 /s);
  // A channel delivers in order, so any duplicate would arrive before this notice.
  await run('notify', 'The end.');
  await expect.poll(() => webhook.lines.at(-1), pollOptions).toContain('The end.');
  expect(webhook.lines.slice(1, -1)).toEqual([
    expect.stringMatching(/ worker-\d is blocked on WB-1 /),
    expect.stringMatching(/ worker-\d finished WB-1 .*ready for review: .*as you decided/),
    expect.stringMatching(/ worker-\d finished WB-2 "Write the schema": /),
  ]);
  expect(team.lines).toEqual(Array(2).fill(expect.stringContaining('is listening')));
});

test('the chat-server example elects one of its bots to reply', async () => {
  const { child, lines } = install(sharedServers(chatDatabase)).example('chat-server', { PORT: '0' });
  await expect.poll(() => lines, pollOptions).toEqual([expect.stringMatching(/^http:/)]);
  const posted = await fetch(`${lines[0]}/support?as=customer`, { method: 'POST', body: 'Where is my parcel?' });
  expect(await posted.json()).toMatchObject({ routing: { mode: 'one-of-us', woken: ['shipping'] } });
  await expect
    .poll(async () => (await fetch(`${lines[0]}/support`)).json(), pollOptions)
    .toMatchObject([{ author: 'customer' }, { author: 'shipping' }]);

  expect((await fetch(`${lines[0]}/nowhere`, { method: 'POST', body: 'Hello?' })).status).toBe(400);
  expect(await (await fetch(`${lines[0]}/nowhere`)).json()).toEqual([]);
  child.kill();
  expect((await child).exitCode).toBe(0);
});
