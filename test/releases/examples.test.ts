import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connect } from '../../src/http/index.ts';
import { useDatabase } from '../support/database.ts';
import { pollOptions, useFleet } from '../support/fleet.ts';
import { install, sharedServers } from '../support/installation.ts';
import { listReleaseDirectories } from './directories.ts';

const startFleet = useFleet();

describe.each(listReleaseDirectories())('the examples in %s', (directory) => {
  const chatDatabaseUrl = useDatabase({ migrated: false });
  /** `example` takes a path relative to examples/. */
  const getExamplePath = (name: string) => join('..', directory, 'examples', name);

  async function startServer() {
    const fleet = await startFleet({ timers: 'workflows', policy: { 'chief.gatherSeconds': 0.1 } });
    const { url, token } = await fleet.serve();
    const { example } = install({ WATCHBILL_URL: url, WATCHBILL_TOKEN: token });
    async function runExample(name: string, lineCount: number, variables = {}, args: string[] = []) {
      const { lines } = example(getExamplePath(name), variables, args);
      await expect
        .poll(() => lines, pollOptions)
        .toEqual(Array(lineCount).fill(expect.stringMatching(/listening|^http:/)));
      return lines;
    }
    return { owner: connect({ url, token }), runExample };
  }

  test('team.js starts agent.js, which answers a question', async () => {
    const { owner, runExample } = await startServer();
    await runExample('team', 3);
    const { id } = await owner.messages.post({ room: 'lobby', text: 'Why is the checkout query slow?' });
    await expect
      .poll(async () => (await owner.messages.why({ messageId: id })).answer, pollOptions)
      .toMatchObject({ author: 'dba', text: expect.stringContaining('(scripted)') });
  });

  test('worker.js reports an item, chief.js accepts it, and webhook.js prints the notice', async () => {
    const { owner, runExample } = await startServer();
    const worker = await owner.agents.create({ name: 'worker', role: '', takesWork: true });
    const chief = await owner.agents.create({ name: 'lead', role: '' });
    await owner.chief.set({ agent: 'lead' });
    const [webhookLines] = await Promise.all([
      runExample('webhook', 1, { PORT: '0' }),
      runExample('worker', 1, { WATCHBILL_TOKEN: worker.token }),
      runExample('chief', 1, { WATCHBILL_TOKEN: chief.token }),
    ]);
    await owner.channels.add({ kind: 'webhook', url: webhookLines[0] });
    const { ref } = await owner.items.create({ title: 'Write the schema' });
    await expect.poll(() => owner.items.get({ ref }), pollOptions).toMatchObject({ status: 'done' });
    await expect.poll(() => webhookLines.join('\n'), pollOptions).toContain('(scripted) Done');
  });

  test('chat-server.js embeds the client and the worker, and one of its bots answers', async () => {
    const { child, lines } = install(sharedServers(chatDatabaseUrl)).example(getExamplePath('chat-server'), {
      PORT: '0',
    });
    await expect.poll(() => lines, pollOptions).toEqual([expect.stringMatching(/^http:/)]);
    await fetch(`${lines[0]}/support?as=customer`, { method: 'POST', body: 'Where is my parcel?' });
    await expect
      .poll(async () => (await fetch(`${lines[0]}/support`)).json(), pollOptions)
      .toMatchObject([{ author: 'customer' }, { author: 'shipping' }]);
    child.kill();
    expect((await child).exitCode).toBe(0);
  });
});
