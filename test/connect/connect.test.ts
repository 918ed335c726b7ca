import { chmodSync, existsSync, lstatSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { saveCommand } from '../../src/relay/commands.ts';
import { scratchDirectory } from '../cli/local/support.ts';
import { useFleet } from '../support/fleet.ts';
import { startReceiver } from '../support/web.ts';
import { createLocalUser } from './user.ts';

const startFleet = useFleet();
const userHook = { matcher: 'Bash', hooks: [{ type: 'command', command: 'audit' }] };
const hooks = `{"hooks":  {"PreToolUse":[${JSON.stringify(userHook)}], "Stop": []}}`;
const settings = {
  claude: { '.claude/settings.json': hooks, '.claude.json': '{\r\n\t"userID": 1.0, "mcpServers": {}\r\n}' },
  codex: { '.codex/hooks.json': hooks, '.codex/config.toml': '# Mine\n[mcp_servers.docs] # these\ncommand = "docs"' },
};

async function createFixture(variables = {}) {
  const fleet = await startFleet();
  const user = await createLocalUser(fleet, variables);
  const runJson = async (...args) => JSON.parse(await user.run(...args, '--json'));
  const listAgentTokens = async () => (await runJson('token', 'list')).tokens.filter(({ kind }) => kind === 'agent');
  return { ...user, fleet, runJson, listAgentTokens };
}

test.each(['claude', 'codex'])(
  'connect %s is idempotent, and --undo restores the original settings',
  async (harness) => {
    const user = await createFixture();
    const files = Object.keys(settings[harness]);
    const [symlinkedFile, regularFile] = files;
    for (const file of files) user.write(file === symlinkedFile ? 'dotfiles/kept' : file, settings[harness][file]);
    user.write(`.${harness}/other`, '');
    symlinkSync('../dotfiles/kept', user.path(symlinkedFile));
    chmodSync(user.path(regularFile), 0o664);

    expect(await user.runJson('connect', harness)).toMatchObject({ agent: `sam-${harness}`, changed: { length: 2 } });
    expect((await user.runJson('connect', harness)).changed).toEqual([]);
    expect(JSON.parse(user.read(symlinkedFile)).hooks.PreToolUse).toMatchObject([
      userHook,
      { hooks: [{ type: 'command' }] },
    ]);
    expect(files.map(user.read).join()).not.toContain('wb_');
    const connectionFile = user.connectionFile();
    expect(statSync(connectionFile).mode & 0o777).toBe(0o600);
    expect(await user.listAgentTokens()).toHaveLength(1);

    await user.run('connect', harness, '--undo');
    expect(files.map(user.read)).toEqual(Object.values(settings[harness]));
    expect(lstatSync(user.path(symlinkedFile)).isSymbolicLink()).toBe(true);
    expect(statSync(user.path(regularFile)).mode & 0o777).toBe(0o664);
    expect([existsSync(connectionFile), await user.listAgentTokens()]).toEqual([false, []]);
  },
);

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR', ['.claude.json', 'settings.json']],
  ['codex', 'CODEX_HOME', ['config.toml', 'hooks.json']],
])(
  'connect %s creates its files in %s, and --undo removes them while the server is stopped',
  async (harness, name, files) => {
    const directory = join(scratchDirectory(), 'new');
    const user = await createFixture({ [name]: directory });
    const paths = files.map((file) => join(directory, file));
    expect((await user.runJson('connect', harness)).changed).toEqual(paths);
    user.stopServer();
    expect(await user.run('connect', harness, '--undo')).toContain('watchbill token revoke');
    expect(paths.filter(existsSync)).toEqual([]);
    expect(await user.run('connect', harness, '--undo')).toContain('is not connected');
  },
);

test('--undo preserves the user’s later changes', async () => {
  const user = await createFixture();
  for (const [file, text] of Object.entries(settings.codex)) user.write(file, text);
  await user.run('connect', 'codex');
  const edited = JSON.parse(user.read('.codex/hooks.json'));
  edited.hooks.SessionEnd[0].hooks.push(...userHook.hooks);
  user.write('.codex/hooks.json', JSON.stringify(edited));
  const added = '\n# Later\n[projects."/a"]\ntrust_level = "trusted"\n';
  const approval = '\n[mcp_servers.watchbill.tools.items_claim]\napproval_mode = "approve"\n';
  user.write('.codex/config.toml', user.read('.codex/config.toml') + added + approval);
  expect((await user.runJson('connect', 'codex')).changed).toEqual([]);

  await user.run('connect', 'codex', '--undo');
  expect(JSON.parse(user.read('.codex/hooks.json'))).toEqual({
    hooks: { PreToolUse: [userHook], Stop: [], SessionEnd: [{ hooks: userHook.hooks }] },
  });
  expect(user.read('.codex/config.toml')).toBe(`${settings.codex['.codex/config.toml']}\n${added}`);
});

test.each([
  ['claude', '.claude/settings.json', '{\n// mine\n}', 'is not valid JSON at line 2'],
  ['claude', '.claude/settings.json', '{"hooks": {"Stop": "make"}}', 'has a "hooks.Stop" that is not a list'],
  ['claude', '.claude.json', Buffer.from('{}', 'utf16le'), 'is not UTF-8'],
  ['claude', '.claude.json', '{"mcpServers": {"watchbill": {"url": "x"}}}', 'already has an MCP server'],
  ['codex', '.codex/config.toml', '\nmodel = ', 'is not valid TOML at line 2'],
  ['codex', '.codex/config.toml', 'mcp_servers = { a = { command = "a" } }', 'has mcp_servers in a form that cannot'],
])('connect %s rejects %s containing %j, and changes nothing', async (harness, file, text, message) => {
  const user = await createFixture();
  user.write(file, text);
  const { exitCode, stderr } = await user.watchbill('connect', harness);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining(`${user.path(file)} ${message}`)]);
  expect(Object.keys(settings[harness]).map(user.read).filter(Boolean)).toEqual([String(text)]);
  expect(await user.listAgentTokens()).toEqual([]);
});

test('connect reuses only an operator agent, and revokes the token that it replaces', async () => {
  const user = await createFixture();
  await user.run('agent', 'add', 'dba');
  expect((await user.watchbill('connect', 'claude', '--as', 'DBA')).stderr).toContain('Choose another name');
  for (const name of ['ada', 'bo', 'Ada']) await user.run('connect', 'claude', '--as', name);
  expect((await user.runJson('connect', 'claude')).agent).toBe('ada');
  expect((await user.listAgentTokens()).map(({ name }) => name).sort()).toEqual(['ada', 'dba']);
});

test('doctor checks each link without side effects, and reports a failed one with its remedy', async () => {
  const user = await createFixture();
  expect(await user.run('doctor')).toContain('No harness is connected');
  await user.run('connect', 'claude');
  await user.run('send', 'sam-claude', 'Hello');
  expect(await user.run('doctor')).toMatch(/hook command +ok.*\n.*MCP tools +ok: \d+ tools/);
  expect((await user.runJson('session', 'list')).sessions).toEqual([]);
  expect((await user.runJson('agent', 'list')).agents).toMatchObject([{ waitingMail: 1 }]);

  user.stopServer();
  expect(await user.getFailedChecks()).toEqual({ server: expect.stringContaining('watchbill up') });
  user.serveAt();
  await user.run('token', 'revoke', (await user.listAgentTokens())[0].id);
  user.write('.claude/settings.json', user.read('.claude/settings.json').replaceAll('/dist/', '/old/dist/'));
  rmSync(user.path('.claude.json'));
  const reconnectRemedy = expect.stringContaining('watchbill connect claude');
  expect(await user.getFailedChecks()).toEqual({
    token: reconnectRemedy,
    'hook settings': reconnectRemedy,
    'MCP settings': reconnectRemedy,
  });
  await user.run('connect', 'claude');
  expect(await user.getFailedChecks()).toEqual({});
  expect(user.read('.claude/settings.json')).not.toContain('/old/');

  user.write('.claude/settings.json', user.read('.claude/settings.json').replace('{', '{"disableAllHooks": true,'));
  expect(Object.keys(await user.getFailedChecks())).toEqual(['hooks enabled']);
});

test('connect tells the user to trust the hooks when codex is not on PATH', async () => {
  const user = await createFixture();
  expect(await user.run('connect', 'codex')).toContain('run /hooks');
  expect(await user.getFailedChecks()).toEqual({ 'hook trust': expect.stringContaining('run /hooks') });
});

async function openBridge(user, env = {}) {
  const { command, args } = JSON.parse(user.read('.claude.json')).mcpServers.watchbill;
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ command, args, env }));
  onTestFinished(() => client.close());
  return client;
}

test.each(['stopped', 'frozen'])(
  'the bridge lists cached tools while the server is %s, and forwards calls after it recovers',
  async (state) => {
    const user = await createFixture();
    await user.run('connect', 'claude');
    const call = { name: 'items_get', arguments: { ref: await user.fleet.item('Add the index') } };
    if (state === 'stopped') user.stopServer();
    else user.serveAt((await startReceiver(() => new Promise(() => {}))).url);
    const client = await openBridge(user);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('items_get');
    user.stopServer();
    expect(await client.callTool(call)).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('not running') }],
    });
    user.serveAt();
    expect((await client.callTool(call)).content[0].text).toContain('Add the index');
  },
);

test('the user’s bridge uses the session’s token in a launched session', async () => {
  const user = await createFixture();
  await user.run('connect', 'claude');
  const { token } = await user.runJson('agent', 'add', 'dba');
  const client = await openBridge(user, { WATCHBILL_SESSION: 's', WATCHBILL_URL: user.url, WATCHBILL_TOKEN: token });
  const ref = await user.fleet.item('Add the index');
  await client.callTool({ name: 'items_claim', arguments: { ref } });
  expect(await user.run('item', 'show', ref)).toContain('dba');
});

test('doctor reports a launched agent’s missing program, working directory and relay', async () => {
  const user = await createFixture();
  const command = { cwd: user.cwd, allow: 'read', commands: [], env: [] } as const;
  await user.fleet.owner.machines.add({ name: 'mini' });
  await user.fleet.owner.agents.create({ name: 'dba', role: '', surface: 'exec', machine: 'mini' });
  const getProgramFailure = async (overrides) => {
    saveCommand(user.home.root, 'dba', { ...command, ...overrides });
    const { program, ...rest } = await user.getFailedChecks();
    expect(rest).toEqual({ relay: expect.stringContaining('watchbill relay') });
    return program;
  };
  expect(await getProgramFailure({ run: 'claude' })).toContain('claude is not on PATH');
  expect(await getProgramFailure({ run: 'acp:A=1 ./gone --acp' })).toContain('./gone is missing');
  expect(await getProgramFailure({ run: `exec:"${process.execPath}" a.js` })).toBeUndefined();
  expect(await getProgramFailure({ run: 'exec:cd a && make' })).toBeUndefined();
  expect(await getProgramFailure({ run: 'claude', cwd: user.path('gone') })).toContain('gone does not exist');
});
