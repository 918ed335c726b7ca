import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { runClaude } from '../../src/relay/drivers/claude.ts';
import { runCodex } from '../../src/relay/drivers/codex.ts';
import { createLocalUser } from '../connect/user.ts';
import { createTurnFixture } from '../relay/turn-fixture.ts';
import { useFleet } from '../support/fleet.ts';
import { startReceiver } from '../support/web.ts';
import {
  createScratchHome,
  createSequentialScript,
  harnesses,
  programs,
  say,
  shell,
  startModel,
  tool,
} from './support/index.ts';

const startFleet = useFleet();

/** These flags simulate a user who approves every permission prompt. */
const flags = {
  claude: [
    '-p',
    '--output-format=stream-json',
    '--verbose',
    '--include-hook-events',
    '--allowedTools=Bash,mcp__watchbill',
  ],
  codex: [
    'exec',
    '--json',
    '-s',
    'danger-full-access',
    '-c',
    'mcp_servers.watchbill.default_tools_approval_mode="approve"',
  ],
};

async function createFixture(harness) {
  const [fleet, model] = await Promise.all([startFleet(), startModel()]);
  const scratchHome = createScratchHome(model);
  onTestFinished(() => model.close().finally(scratchHome.remove));
  const user = await createLocalUser(fleet, scratchHome.env);
  const cwd = await scratchHome.repository();
  const runJson = async (...args) => JSON.parse(await user.run(...args, '--json'));
  const options = { cwd, env: scratchHome.env, extendEnv: false, stdin: 'ignore' } as const;
  const runHarness = () => execa(programs[harness], [...flags[harness], 'Get on with it.'], options);
  return { fleet, model, user, runJson, runHarness, cwd, env: scratchHome.env };
}

describe.each(harnesses)('%s', (harness) => {
  test('records a connected session, delivers its mail, and attributes its claim to it', async () => {
    const { fleet, model, user, runJson, runHarness } = await createFixture(harness);
    expect((await runJson('connect', harness, '--as', 'ada')).todo).toEqual([]);
    expect(await user.getFailedChecks()).toEqual({});
    const ref = await fleet.item('Add the index');
    await user.run('send', 'ada', 'Mail from before the session');

    let midTurnState = null;
    model.script = async ({ count, conversation }) => {
      if (count === 1) await user.run('send', 'ada', 'Mail in the middle of a turn');
      if (count === 3) {
        midTurnState = { conversation, rows: await fleet.sql(sessionsSql), calls: await fleet.sql(callsSql) };
        await user.run('send', 'ada', 'Mail at the last moment');
      }
      return [shell('TOKEN=hunter2 true'), tool('items_claim', { ref })][count - 1] ?? say('Done.');
    };
    await runHarness();

    expect(model.requests.map(({ newText }) => newText)).toEqual([
      expect.stringContaining('Mail from before the session'),
      expect.stringContaining('Mail in the middle of a turn'),
      expect.stringContaining('fence'),
      expect.stringContaining('Mail at the last moment'),
    ]);
    expect(midTurnState.rows).toEqual([
      { surface: `${harness}-operator`, native_id: midTurnState.conversation, holds: true },
    ]);
    expect(midTurnState.calls).toEqual([
      { name: 'Bash', summary: 'TOKEN=[redacted] true', outcome: 'succeeded' },
      { name: 'mcp__watchbill__items_claim', summary: ref, outcome: 'succeeded' },
    ]);
    expect((await runJson('session', 'list')).sessions).toEqual([]);
  });

  test.each(['stopped', 'frozen'])('continues without errors while the server is %s', async (state) => {
    const { model, user, runHarness } = await createFixture(harness);
    await user.run('connect', harness);
    const unresponsiveServer = await startReceiver(() => new Promise(() => {}));
    if (state === 'stopped') user.stopServer();
    else user.serveAt(unresponsiveServer.url);
    model.script = createSequentialScript(shell('echo $((6 * 7))'), say('All done.'));
    const { stdout, stderr } = await runHarness();

    expect(model.requests[1].newText).toContain('42');
    expect(stdout).toContain('All done.');
    const events = stdout.split('\n').map((line) => JSON.parse(line));
    const isErrorEvent = ({ type, item, outcome = 'success' }) =>
      [type, item?.type].includes('error') || outcome !== 'success';
    expect(events.filter(isErrorEvent)).toEqual([]);
    expect(stderr).not.toMatch(/hook|mcp|watchbill/i);
    if (harness === 'claude')
      expect(events.find(({ subtype }) => subtype === 'init').mcp_servers).toMatchObject([{ status: 'connected' }]);
    const hookRequests = unresponsiveServer.received.filter(({ path }) => path.includes('hooks.'));
    expect(hookRequests).toHaveLength(state === 'frozen' ? 1 : 0);
  });
});

const sessionsSql = `select surface, native_id, exists (select from watchbill.items where holder_session_id = s.id) as holds
  from watchbill.sessions s`;
const callsSql = 'select name, summary, outcome from watchbill.tool_calls order by name';

test('connect makes Codex trust only Watchbill’s hooks, and --undo preserves other trust records', async () => {
  const { user, runHarness } = await createFixture('codex');
  const createHookGroup = (file) => ({ hooks: [{ type: 'command', command: `touch ${user.path(file)}` }] });
  user.write('.codex/hooks.json', JSON.stringify({ hooks: { Stop: [createHookGroup('untrusted')] } }));
  const files = ['.codex/hooks.json', '.codex/config.toml'];
  const originals = files.map(user.read);
  for (const args of [[], [], ['--undo']]) await user.run('connect', 'codex', ...args);
  expect(files.map(user.read)).toEqual(originals);

  await user.run('connect', 'codex');
  await runHarness();
  expect(user.read('untrusted')).toBeNull();

  const config = user.read('.codex/config.toml');
  user.write('.codex/config.toml', config.replace('sha256:', 'sha256:0'));
  expect(await user.getFailedChecks()).toEqual({
    'hook trust': expect.stringContaining('Codex skips 1 of the 8 hooks'),
  });
  const userTrustRecord = `\n[hooks.state."${user.path('.codex/hooks.json')}:stop:2:0"]\ntrusted_hash = "theirs"\n`;
  user.write('.codex/config.toml', config + userTrustRecord);
  const edited = JSON.parse(user.read('.codex/hooks.json'));
  edited.hooks.Stop.push(createHookGroup('later'));
  user.write('.codex/hooks.json', JSON.stringify(edited));
  await user.run('connect', 'codex', '--undo');
  expect(user.read('.codex/config.toml')).toBe(originals[1] + userTrustRecord.replace('stop:2', 'stop:1'));
});

test.each(harnesses)('a launched turn of a connected %s acts only as the launched agent', async (harness) => {
  const { fleet, model, user, runJson, cwd, env } = await createFixture(harness);
  await user.run('connect', harness);
  const { token } = await runJson('agent', 'add', 'dba');
  const ref = await fleet.item('Add the index');
  model.script = createSequentialScript(tool('items_claim', { ref }), say('Mine.'));
  const { turn, captured } = createTurnFixture([], {
    command: [programs[harness]],
    cwd,
    env: { ...env, WATCHBILL_URL: user.url, WATCHBILL_TOKEN: token, WATCHBILL_SESSION: 's1' },
    mcpUrl: `${user.url}/mcp`,
  });
  expect(await { claude: runClaude, codex: runCodex }[harness](turn), captured.log.join('\n')).toMatchObject({
    text: 'Mine.',
  });
  expect(await fleet.sql(sessionsSql)).toMatchObject([{ surface: 'api', holds: true }]);
  expect((await runJson('session', 'list')).sessions).toMatchObject([{ agent: 'dba' }]);
});
