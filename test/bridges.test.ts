import { readFileSync } from 'node:fs';
import { Client, Connection } from '@temporalio/client';
import { describe, expect, onTestFinished, test } from 'vitest';
import { platforms } from '../src/domain/notices/bot.ts';
import { connect, type Wake } from '../src/http/index.ts';
import { startChat } from './support/chats/index.ts';
import type { FakeChat } from './support/chats/service.ts';
import { emptyDatabase, useDatabase } from './support/database.ts';
import { pollOptions } from './support/fleet.ts';
import { install, sharedServers, summaryOf } from './support/installation.ts';

const databaseUrl = useDatabase();

type Installation = ReturnType<typeof install>;

async function up({ watchbill, home }: Installation) {
  const child = watchbill('up', '--json');
  const { url, pid, logFile } = await summaryOf(child);
  return {
    url,
    logFile,
    owner: connect({ url, token: readFileSync(home.tokenFile, 'utf8') }),
    /** Sends SIGKILL to the server, and returns its stdout and stderr. */
    async kill() {
      process.kill(pid, 'SIGKILL');
      const { stdout, stderr } = await child;
      return stdout + stderr;
    },
  };
}

/** Starts a server with two agents in the room "lobby", and pairs it with `chat` through the CLI. */
async function startPaired(chat: FakeChat) {
  await emptyDatabase(databaseUrl);
  const { platform, token, appToken, apiUrl = '' } = chat.bot;
  const settings = sharedServers(databaseUrl);
  const installation = install({
    ...settings,
    [`${platform.toUpperCase()}_BOT_TOKEN`]: token,
    ...(appToken && { SLACK_APP_TOKEN: appToken }),
  });
  const server = await up(installation);
  await server.owner.policy.set({ values: { 'notices.backoffSeconds': 0.2 } });
  const tokens: string[] = [];
  for (const name of ['dba', 'web']) tokens.push((await server.owner.agents.create({ name, role: '' })).token);
  await server.owner.rooms.create({ name: 'lobby', agents: ['dba', 'web'] });

  const connecting = installation.watchbill('connect', platform, '--api-url', apiUrl);
  let printed = '';
  connecting.stdout.on('data', (chunk) => {
    printed += chunk;
  });
  await expect.poll(() => printed, pollOptions).toMatch(/[/!]pair \S+\n/);
  await expect.poll(chat.getListenerCount, pollOptions).toBe(1);
  chat.postMessage(/[/!]pair \S+/.exec(printed)?.[0] ?? '');
  expect(await connecting).toMatchObject({ exitCode: 0, stderr: '', stdout: expect.stringContaining('Paired.') });
  await shown(chat, 'Paired as owner');
  return { settings, installation, server, tokens, printed };
}

async function shown(chat: FakeChat, text: string) {
  const find = () => chat.sentMessages.filter((line) => line.text.includes(text));
  await expect.poll(find, { ...pollOptions, message: text }).toHaveLength(1);
  return find()[0];
}

/** Starts agents that reply to each room message with `answer(text)`. */
async function startAgents(url: string, tokens: string[], answer: (text: string) => string) {
  const wakes: Wake[] = [];
  const streams = await Promise.all(
    tokens.map((token) => {
      const api = connect({ url, token });
      return api.listen(async (wake) => {
        wakes.push(wake);
        await api.wakes.ack({ id: wake.id });
        for (const { id, room, text } of wake.messages)
          if (room) await api.messages.post({ room, text: answer(text), replyTo: id });
        await api.turns.end({ wake: wake.id });
      });
    }),
  );
  const close = async () => void (await Promise.all(streams.map((stream) => stream.close())));
  onTestFinished(close);
  return { close, heard: () => wakes.flatMap(({ messages }) => messages.map(({ text }) => text)) };
}

async function historiesOf({
  TEMPORAL_ADDRESS: address,
  WATCHBILL_TASK_QUEUE: queue,
}: ReturnType<typeof sharedServers>) {
  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection });
  let all = '';
  for await (const { history } of workflow.list({ query: `TaskQueue = '${queue}'` }).intoHistories())
    all += JSON.stringify(history);
  await connection.close();
  return all + [...all.matchAll(/"data":"([^"]*)"/g)].map(([, data]) => atob(data)).join();
}

describe.each(platforms)('a %s chat', (platform) => {
  test('relays questions, replies, notices and commands, and ignores unpaired users and bots', async () => {
    const chat = await startChat[platform]();
    const { server, tokens, installation } = await startPaired(chat);
    const long = `@everyone <!channel> ${'word '.repeat(900)}the end`;
    const { heard } = await startAgents(server.url, tokens, (text) => (text === 'at length?' ? long : `re ${text}`));

    for (const from of ['stranger', 'bot', 'self'] as const) chat.postMessage('wake up', { from });
    const question = chat.postMessage('why is it slow?', { inThread: true });
    expect(await shown(chat, 're why is it slow?')).toMatchObject({
      text: expect.stringMatching(/^(dba|web): re/),
      threadId: chat.threadId,
      parentId: platform === 'slack' ? chat.threadId : question,
    });

    const ids = ['one', 'two', 'three'].map((text) => chat.postMessage(text));
    chat.redeliverMessage(ids[1]);
    for (const [index, text] of ['one', 'two', 'three'].entries())
      expect((await shown(chat, `re ${text}`)).parentId).toBe(ids[index]);

    const [before, asked] = [chat.sentMessages.length, chat.postMessage('at length?')];
    await shown(chat, 'the end');
    const parts = chat.sentMessages.slice(before);
    expect(parts).toMatchObject(
      Array(platform === 'discord' ? 3 : 2).fill({ parentId: asked, pings: [], unfurls: false }),
    );
    expect(
      parts
        .map(({ text }) => text)
        .join('')
        .replace(/^\w+: /, ''),
    ).toBe(long);
    expect(heard().sort()).toEqual(['at length?', 'one', 'three', 'two', 'why is it slow?']);

    chat.postMessage('!add Deploy the shop');
    await shown(chat, 'Added');
    const [{ ref }] = (await server.owner.items.list({})).items;
    const dba = connect({ url: server.url, token: tokens[0] });
    await dba.items.report({ ref, ...(await dba.items.claim({ ref })), kind: 'blocked', text: 'Which region?' });
    const notice = await shown(chat, 'Which region?');
    // Wait until the server has stored the notice's chat message id, which the reply refers to.
    await expect.poll(async () => (await server.owner.channels.list({})).channels[0].waiting, pollOptions).toBe(0);
    chat.postMessage('eu-1', { replyTo: notice.id });
    await shown(chat, 'Answered notice');
    await expect.poll(() => heard().join(), pollOptions).toContain('eu-1');

    chat.postMessage(`${chat.mention} /status`);
    await shown(chat, 'Agents:');
    expect(await installation.run('bridge', 'list')).toMatch(/lobby +owner +connected/);
  }, 120_000);

  test('receives a reply once after a 429, an outage and SIGKILL, and no output contains a token', async () => {
    const chat = await startChat[platform]();
    const { server, tokens, installation, settings, printed } = await startPaired(chat);
    const dba = connect({ url: server.url, token: tokens[0] });
    const question = chat.postMessage('still there?');
    const lines = async () =>
      (await server.owner.messages.list({ room: 'lobby' })).messages.filter(({ text }) => text === 'still there?');
    await expect.poll(lines, pollOptions).toHaveLength(1);
    const [{ id: replyTo }] = await lines();
    const lastError = async () => (await server.owner.channels.list({})).channels[0].lastError;

    chat.service.rateLimitedCount = Number.POSITIVE_INFINITY;
    await dba.messages.post({ room: 'lobby', text: 'I am.', replyTo });
    await expect.poll(lastError, pollOptions).toContain('429');
    Object.assign(chat.service, { rateLimitedCount: 0, isDown: true }).dropConnections();
    await expect.poll(lastError, pollOptions).toContain('502');
    await installation.sees('bridge', 'list').toContain('did not answer');
    const failed = await installation.watchbill('connect', platform, '--api-url', chat.service.url);
    expect(failed).toMatchObject({ failed: true, stderr: expect.stringContaining('did not answer') });
    const seen = [printed, failed.stdout, failed.stderr];
    for (const command of ['bridge list', 'channel list', 'status', 'report'])
      seen.push((await installation.watchbill(...command.split(' '), '--json')).stdout);
    seen.push(await server.kill());

    chat.service.isDown = false;
    const { logFile } = await up(installation);
    expect((await shown(chat, 'dba: I am.')).parentId).toBe(question);
    await expect.poll(chat.getListenerCount, pollOptions).toBe(1);
    chat.postMessage('!status');
    await shown(chat, 'Agents:');
    await shown(chat, 'dba: I am.');

    const [log, histories] = [readFileSync(logFile, 'utf8'), await historiesOf(settings)];
    expect([log, histories]).toEqual([
      expect.stringContaining('connection is down'),
      expect.stringContaining('notifier/'),
    ]);
    for (const text of [...seen, log, histories]) expect(text).not.toMatch(/(telegram|slack|socket|discord)-secret/);
  }, 120_000);
});

test('one of two servers holds the bot connection, and the other takes over after SIGKILL', async () => {
  const chat = await startChat.slack();
  const { server, settings } = await startPaired(chat);
  await up(install(settings));
  chat.postMessage('!help');
  await expect.poll(() => chat.sentMessages, pollOptions).toHaveLength(2);
  expect(chat.service.paths.filter((path) => path === '/apps.connections.open')).toHaveLength(2); // Setup, then holder.

  await server.kill();
  chat.postMessage('!status');
  await shown(chat, 'Agents:');
  expect(chat.getListenerCount()).toBe(1);
}, 120_000);

test.each([
  ['telegram', '/setprivacy'],
  ['slack', '"socket_mode_enabled":true'],
  ['discord', 'Message Content Intent'],
])('connect %s prints setup instructions with no token and no server', async (platform, step) => {
  const { stdout, stderr } = await install().watchbill('connect', platform);
  expect(stdout + stderr).toContain(step);
});
